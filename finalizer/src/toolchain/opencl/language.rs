//! The versions, extensions and features of OpenCL C that programs are offered.

use super::Error;
use gangway_build_options::extensions::{EXTENSIONS, FEATURES};

pub const DEFAULT_VERSION: &str = "CL1.2";
const VERSIONS: &[&str] = &["CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0", "CLC++", "CLC++1.0", "CLC++2021"];

/// Under the first, clang's header offers every feature that SPIR has.
const MACROS: &[&str] = &["-U__SPIR__", "-D__OPENCL_VERSION__=300"];

/// A program's variables last as long as it does, and nothing could see what their destructors do.
const CXX_FLAGS: &[&str] = &["-fno-c++-static-destructors", "-fno-threadsafe-statics"];

/// The version that `-cl-std=` names.
pub fn version(name: &str) -> Result<&'static str, Error> {
    let known = VERSIONS.iter().copied().find(|known| known.eq_ignore_ascii_case(name));
    known.ok_or_else(|| Error::BadOption(format!("-cl-std is {name:?}, and none of {}", VERSIONS.join(", "))))
}

pub fn is_cxx(version: &str) -> bool {
    version.starts_with("CLC++")
}

/// `prelude.h` takes back the features that clang's header defines and we lack.
pub fn flags(version: &str) -> Vec<String> {
    let extensions = EXTENSIONS.iter().filter(|extension| extension.has_macro).map(|extension| extension.name);
    // OpenCL C 1 has no features of its own, but clang declares the dot products by theirs.
    let features = FEATURES.iter().filter(|name| !version.starts_with("CL1.") || name.contains("integer_dot_product"));
    let names = Vec::from_iter(extensions.chain(features.copied()));
    let offered = String::from_iter(names.iter().map(|name| format!(",+{name}")));
    let mut flags = vec![format!("-cl-std={version}"), "-Xclang".into(), format!("-cl-ext=-all{offered}")];
    flags.extend(MACROS.iter().chain(if is_cxx(version) { CXX_FLAGS } else { &[] }).map(|&flag| flag.into()));
    // Clang has macros only for those that it knows, and leaves some of them to its header.
    flags.extend(names.iter().map(|name| format!("-D{name}=1")));
    flags
}
