//! `gangway compile`: finalizes ahead of time, or shows a stage on the way.

use crate::amdgpu::MachineCode;
use crate::failure::usage;
use crate::files::{self, Destination};
use crate::input::Contents;
use crate::output::{self, Format};
use crate::{explain, opencl, progress, settings};
use anyhow::Result;
use gangway_code_object::Metadata;
use gangway_finalizer::opencl::Tools;
use gangway_finalizer::{Options, Translation};
use serde_json::json;
use std::path::{Path, PathBuf};

/// Finalize kernels into a code object, which runs where there is no compiler
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gangway compile add.hsail                     Writes add.hsaco, for this CPU
  gangway compile main.hsail lib.brig --target avx2 -o app.hsaco
  gangway compile blur.cl -D RADIUS=3 --spirv   Writes blur.spv
  gangway compile add.hsail --emit asm | less
  gangway compile ./saxpy -k saxpy --emit c     Shows a kernel of a HIP program")]
pub struct Arguments {
    /// OpenCL C, SPIR-V, HSAIL or BRIG files to link, a code object to finalize again, or a file with AMD's code
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Where to write [default: the first FILE's name with .hsaco or .spv, or standard output for a stage]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Show a stage, and make no code object
    #[arg(long, value_name = "STAGE")]
    emit: Option<Stage>,
    /// Show only the kernel of AMD's that has this in its name
    #[arg(short, long, value_name = "NAME", requires = "emit")]
    kernel: Option<String>,
    /// Make a SPIR-V module of one OpenCL C file, and no code object
    #[arg(long, conflicts_with_all = ["emit", "target", "no_vectorize", "debug", "check"])]
    spirv: bool,
    #[command(flatten)]
    code: settings::Code,
    /// Compile for gdb
    #[arg(short = 'g', long)]
    debug: bool,
    /// Build in the checks for bad accesses and barriers
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Stage {
    /// Gangway's IR, after all passes
    Ir,
    /// The C that goes to the compiler
    C,
    /// The assembly that the compiler makes of it
    Asm,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let Arguments { files, format, .. } = arguments;
    if arguments.spirv {
        return write_spirv(arguments);
    }
    let words = [("-g ", arguments.debug), ("-fcheck", arguments.check)];
    let words: String = words.iter().filter(|(_, on)| *on).map(|(word, _)| *word).collect();
    let input = match Contents::read(files, &arguments.code.build.for_finalizer(&words))? {
        Contents::Own(input) => input,
        Contents::Amdgpu(code) => return emit_amdgpu(arguments, &code, &words),
    };
    if arguments.kernel.is_some() {
        return Err(usage!("--kernel is for AMD's code objects, whose kernels are translated one at a time"));
    }
    let (program, options) = input.program(&arguments.code, &words)?;
    if let Some(stage) = arguments.emit {
        return emit(arguments, stage, &options, || Ok(program.translate(&options)?));
    }
    let path = arguments.output.clone().unwrap_or_else(|| named_after(&files[0], "hsaco"));
    let destination = destination(&path, files)?;
    let code = progress::during(|| "Compiling".into(), || program.finalize(&options))?;
    destination.write(code.bytes())?;
    report(format, &path, code.metadata())
}

fn emit_amdgpu(arguments: &Arguments, code: &MachineCode, words: &str) -> Result<()> {
    let Some(stage) = arguments.emit else {
        return Err(usage!("AMD's kernels are compiled as their program runs; name a stage to show with --emit"));
    };
    let options = arguments.code.apply(settings::options(words)?);
    let kernels = code.choose(arguments.kernel.as_deref())?;
    emit(arguments, stage, &options, || code.translator(&options)(&kernels))
}

/// Says what has been written.
fn report(format: &Format, path: &Path, metadata: &Metadata) -> Result<()> {
    let path = path.to_string_lossy();
    let target = metadata.target.name();
    let kernels = Vec::from_iter(metadata.kernels.iter().filter(|kernel| !kernel.is_constructor));
    format.print(
        || json!({"output": path, "target": target, "kernels": Vec::from_iter(kernels.iter().copied().map(explain::describe))}),
        || vec![format!("Wrote {path}: {} for {target}", output::count(kernels.len(), "kernel"))],
    )
}

fn write_spirv(arguments: &Arguments) -> Result<()> {
    let file = match &arguments.files[..] {
        [file] if opencl::is_source(file) => file,
        _ => return Err(usage!("--spirv takes one file, whose name ends in .cl")),
    };
    let path = arguments.output.clone().unwrap_or_else(|| named_after(file, "spv"));
    let destination = destination(&path, &arguments.files)?;
    let source = files::read(file)?;
    destination.write(&arguments.code.build.compile(&source, file, &Tools::for_spirv()?)?)?;
    let path = path.to_string_lossy();
    arguments.format.print(|| json!({"output": path}), || vec![format!("Wrote {path}")])
}

pub fn named_after(input: &Path, extension: &str) -> PathBuf {
    Path::new(input.file_name().unwrap_or_default()).with_extension(extension)
}

pub fn destination(path: &Path, inputs: &[PathBuf]) -> Result<Destination> {
    let destination = Destination::new(path)?;
    if inputs.iter().any(|file| destination.replaces(file)) {
        return Err(usage!("the output would replace the input {}; name another file with --output", path.display()));
    }
    Ok(destination)
}

fn emit(
    arguments: &Arguments,
    stage: Stage,
    options: &Options,
    translate: impl FnOnce() -> Result<Translation>,
) -> Result<()> {
    let Arguments { files, format, output, .. } = arguments;
    let destination = output.as_ref().map(|path| destination(path, files)).transpose()?;
    let work = || -> Result<_> {
        let translation = translate()?;
        let text = match stage {
            Stage::Ir => translation.ir,
            Stage::C => translation.c,
            Stage::Asm => translation.assembly(options)?,
        };
        Ok((text, translation.metadata))
    };
    let (text, metadata) = progress::during(|| "Compiling".into(), work)?;
    let Some((path, destination)) = output.as_ref().zip(destination) else {
        return format
            .print(|| json!({"target": options.target.name(), "text": text}), || vec![text.trim_end().into()]);
    };
    destination.write(text.as_bytes())?;
    report(format, path, &metadata)
}
