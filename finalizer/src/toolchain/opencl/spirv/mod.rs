//! From OpenCL C to SPIR-V, by way of llvm-spirv.
//!
//! That translator gets some valid IR wrong without a word. Each such fault has a module here, which mends the IR text
//! before the translator sees it, or the module afterwards.

mod classes;
mod offsets;
mod overflow;
mod overloads;
mod primer;
mod words;

use super::Compiled;
use super::clang::{Clang, Ir, LINES, Request, Step};
use super::tools;
use crate::toolchain::process::Outcome;
use crate::toolchain::scratch::Scratch;
use overloads::Overloads;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

/// llvm-spirv refuses some of what LLVM's optimizer makes.
const UNOPTIMIZED: &[&str] = &["-O0"];

/// Those that the device's extensions of OpenCL C need.
const EXTENSIONS: &str = "--spirv-ext=+SPV_INTEL_subgroups,+SPV_KHR_subgroup_rotate,+SPV_KHR_bit_instructions,\
    +SPV_KHR_integer_dot_product,+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max";

const CAUSE_LINES: usize = 4;
const CAUSE_WIDTH: usize = 300;
const ADVICE: &str = "clang accepts this source, and Gangway can build it without SPIR-V\n";

pub fn compile(clang: &Clang<'_>, translator: &Path) -> Step<Compiled> {
    let names = if clang.flags.describes_variables { &["-fno-discard-value-names"][..] } else { &[] };
    let with_lines = [UNOPTIMIZED, LINES, names].concat();
    let primer = primer::source();
    let mut complaint = String::new();
    // The translator aborts on some samplers and on some debugging information.
    for (flags, preamble) in [(&with_lines[..], ""), (&with_lines, &primer), (UNOPTIMIZED, &primer)] {
        let request = Request { flags, built_in_attribute: Some(overloads::BUILT_IN_MARK), preamble };
        let ir = match clang.compile(&request)? {
            Ok(ir) => ir,
            Err(log) => return Ok(Err(log)),
        };
        match translate(clang, translator, &ir)? {
            Ok(module) => return Ok(Ok(Compiled { module, log: ir.log })),
            Err(error) => {
                log::info!("a translation to SPIR-V failed: {error}");
                complaint = ir.log + &error + ADVICE;
            }
        }
    }
    Ok(Err(complaint))
}

fn translate(clang: &Clang<'_>, translator: &Path, ir: &Ir) -> Step<Vec<u8>> {
    let overloads = Overloads::of(ir);
    let text = match classes::expand(&overflow::expand(&overloads.disguise(&ir.text))) {
        Ok(text) => text,
        Err(error) => return Ok(Err(error)),
    };
    let scratch = clang.folder.scratch;
    let mended = clang.folder.file("mended.ll");
    fs::write(&mended, text)?;
    let assemble = ["-x", "ir", "-target", "spir64", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"];
    let bitcode = match convert(scratch, clang.path, &assemble, &mended, "bc")? {
        Ok(bitcode) => bitcode,
        Err(error) => return Ok(Err(error)),
    };
    let flags = ["--preserve-ocl-kernel-arg-type-metadata-through-string", EXTENSIONS];
    let translated = match convert(scratch, translator, &flags, &bitcode, "spv")? {
        Ok(path) => overloads.restore(fs::read(path)?),
        Err(error) => return Ok(Err(error)),
    };
    let Some(module) = words::from_bytes(&translated) else {
        return Ok(Err(tools::failure(translator, "it wrote no SPIR-V module", "")));
    };
    Ok(Ok(words::to_bytes(&offsets::cast_bases(&primer::remove(&module)))))
}

/// Has a tool make a file with another extension of `input`.
fn convert(scratch: &Scratch, tool: &Path, flags: &[&str], input: &Path, extension: &str) -> Step<PathBuf> {
    let words = Vec::from_iter(flags.iter().map(OsString::from).chain([input.into()]));
    let Outcome { messages, output } = tools::run(scratch, tool, &words, input.with_extension(extension))?;
    Ok(output.map_err(|status| tools::failure(tool, &status, &cause(&messages))))
}

/// The start of a tool's messages, which may go on with a whole table or a stack dump.
fn cause(messages: &str) -> String {
    let lines = messages.lines().take_while(|line| !line.starts_with("PLEASE submit")).take(CAUSE_LINES);
    lines.map(|line| format!("{line:.CAUSE_WIDTH$}\n")).collect()
}
