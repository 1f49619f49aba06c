//! Checks the options of `clCompileProgram`, and makes clang's flags of them.

use super::Error;
use std::path::{Path, PathBuf};

#[rustfmt::skip]
const FIXED: &[&str] = &[
    "-x", "cl", "-c", "-target", "spir64", "-emit-llvm", "-cl-kernel-arg-info", "-nostdlibinc", "-fno-crash-diagnostics",
    // llvm-spirv refuses some of what LLVM's optimizer makes. So nothing is inlined, and `inline` has to define its function.
    "-O0", "-fgnu89-inline",
    // Under the first, clang's header offers every feature that SPIR has.
    "-U__SPIR__", "-D__OPENCL_VERSION__=300",
    // Clang knows only the extensions that change the language.
    "-Dcl_khr_image2d_from_buffer=1", "-Dcl_khr_srgb_image_writes=1",
];

const EXTENSIONS: &[&str] = &[
    "cl_khr_3d_image_writes",
    "cl_khr_byte_addressable_store",
    "cl_khr_depth_images",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
];

/// Those of OpenCL C 3.0, apart from `__opencl_c_int64`, which clang always has.
const FEATURES: &[&str] = &[
    "__opencl_c_fp64",
    "__opencl_c_images",
    "__opencl_c_3d_image_writes",
    "__opencl_c_read_write_images",
    "__opencl_c_generic_address_space",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_atomic_scope_all_devices",
];

const VERSIONS: &[&str] = &["CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"];

/// Options that clang takes as they are.
const PASSED: &[&str] = &[
    "-w",
    "-cl-single-precision-constant",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-uniform-work-group-size",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
];

/// Options that ask for what every module has, or that make no difference to it.
#[rustfmt::skip]
const IGNORED: &[&str] = &[
    "-g", "-cl-kernel-arg-info", "-cl-denorms-are-zero", "-cl-strict-aliasing", "-cl-no-subgroup-ifp",
    "-cl-opt-disable", "-O0", "-O1", "-O2", "-O3",
];

#[derive(Debug)]
pub struct Flags {
    pub words: Vec<String>,
    /// Where `#include` looks, in order.
    pub search: Vec<PathBuf>,
}

impl Flags {
    /// Words are quoted as in a shell, and nothing in them is expanded.
    pub fn parse(options: &str) -> Result<Flags, Error> {
        let bad = |why: String| Error::BadOption(why);
        let words = shlex::split(&options.replace('\r', " "));
        let mut words = words.ok_or_else(|| bad("the build options end inside a quotation".into()))?.into_iter();
        let (mut given, mut search, mut version) = (Vec::new(), Vec::new(), "CL1.2");
        while let Some(word) = words.next() {
            if let Some((option @ ("-D" | "-U" | "-I"), joined)) = word.split_at_checked(2) {
                let value = if joined.is_empty() { words.next() } else { Some(joined.into()) };
                let value = value.ok_or_else(|| bad(format!("the build option {option} needs a value")))?;
                if option == "-I" {
                    // Clang gives a meaning to a first `-`, `=` or `@`.
                    search.push(Path::new(".").join(value));
                } else if value.starts_with(|first: char| first.is_alphabetic() || first == '_') {
                    given.push(format!("{option}{value}"));
                } else {
                    return Err(bad(format!("the build option {option} needs a macro's name, and has {value:?}")));
                }
            } else if let Some(name) = word.strip_prefix("-cl-std=") {
                let unknown = || bad(format!("-cl-std is {name:?}, and none of {}", VERSIONS.join(", ")));
                version = VERSIONS.iter().find(|known| known.eq_ignore_ascii_case(name)).ok_or_else(unknown)?;
            } else if PASSED.contains(&&*word) || is_about_warnings(&word) {
                given.push(word);
            } else if !IGNORED.contains(&&*word) {
                return Err(bad(format!("{word:?} is no build option")));
            }
        }
        Ok(Flags { words: language(version).chain(given).collect(), search })
    }
}

/// With a comma, `-W` would hand any option on to another tool.
fn is_about_warnings(word: &str) -> bool {
    word.starts_with("-W") && !word.contains(',')
}

fn language(version: &str) -> impl Iterator<Item = String> {
    let features = if version == "CL3.0" { FEATURES } else { &[] };
    let offered: String = EXTENSIONS.iter().chain(features).map(|name| format!(",+{name}")).collect();
    let chosen = [format!("-cl-std={version}"), "-Xclang".into(), format!("-cl-ext=-all{offered}")];
    // Clang leaves some of the features' macros to its header.
    FIXED.iter().map(|&flag| flag.into()).chain(chosen).chain(features.iter().map(|name| format!("-D{name}=1")))
}
