//! Looks for the tools that Gangway does not start by itself.

use anyhow::{Context, Result};
use gangway_finalizer::Environment;
use std::ffi::CString;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const OPENCL_LOADER: &str = "libOpenCL.so.1";

/// The first of the assembler and the linker that this GCC cannot find.
pub fn missing_binutil(compiler: &Path) -> Option<&'static str> {
    ["as", "ld"].into_iter().find(|name| {
        // GCC prints the path of one in its own folders, or else the name that it will look for in `PATH`.
        let said = Environment::current().command(compiler).arg(format!("-print-prog-name={name}")).output();
        said.is_ok_and(|said| said.status.success() && is_missing(String::from_utf8_lossy(&said.stdout).trim()))
    })
}

fn is_missing(program: &str) -> bool {
    !program.is_empty() && which::which_in(program, Some(Environment::current().path_for_tools()), ".").is_err()
}

/// The library through which OpenCL programs reach a driver: an active conda environment's, or else the system's.
pub fn opencl_loader() -> Result<PathBuf> {
    let in_conda = std::env::var_os("CONDA_PREFIX").map(|prefix| Path::new(&prefix).join("lib").join(OPENCL_LOADER));
    let mut candidates = in_conda.into_iter().chain([OPENCL_LOADER.into()]);
    candidates.find(|path| can_load(path)).with_context(|| {
        format!("there is no ICD loader ({OPENCL_LOADER}), which OpenCL programs need unless they bring their own")
    })
}

fn can_load(library: &Path) -> bool {
    let Ok(name) = CString::new(library.as_os_str().as_bytes()) else { return false };
    // SAFETY: the name is a C string. A loader opens no driver until one of its functions is called.
    !unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_LAZY) }.is_null()
}
