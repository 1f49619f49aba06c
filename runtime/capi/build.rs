//! Gives the library the name and the symbol version that programs were linked against.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

const SONAME: &str = "libhsa-runtime64.so.1";

fn main() -> io::Result<()> {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    // The node is empty because each entry point names its own version.
    let script = out.join("versions.map");
    std::fs::write(&script, "ROCR_1 { };\n")?;
    println!("cargo::rerun-if-changed=build.rs");
    // Cargo would pass `rustc-link-arg-cdylib` on to the OpenCL driver, which must not get this SONAME.
    println!("cargo::rustc-link-arg=-Wl,--version-script={}", script.display());
    // Unloading the library would pull the code from under its threads.
    println!("cargo::rustc-link-arg=-Wl,-soname,{SONAME},-z,nodelete");
    // glibc takes the dynamic loader's lock to register a thread-local variable's destructor. This renames the standard
    // library's weak reference to that function, so that it finds none and keeps the destructors in a list of its own.
    println!("cargo::rustc-link-arg=-Wl,--wrap=__cxa_thread_atexit_impl");

    // Cargo allows no hyphen in a library's name, so the real names are links to the file that it is about to make.
    let profile = out.ancestors().nth(3).expect("OUT_DIR is PROFILE/build/PACKAGE/out");
    [SONAME, "libhsa-runtime64.so"].iter().try_for_each(|name| link(&profile.join(name)))
}

fn link(path: &Path) -> io::Result<()> {
    match std::os::unix::fs::symlink("deps/libhsa_runtime64.so", path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(()),
        result => result,
    }
}
