//! Keeps the driver's copy of the HSA library to itself.

use std::path::PathBuf;

fn main() -> std::io::Result<()> {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    // The HSA functions name this version, so it has to exist.
    let script = out.join("versions.map");
    std::fs::write(&script, "ROCR_1 { };\n")?;
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-arg=-Wl,--version-script={}", script.display());
    // Hidden, those functions can neither stand in for ROCr's nor be replaced by them.
    println!("cargo::rustc-link-arg=-Wl,--exclude-libs,ALL");
    // Unloading the library would pull the code from under its threads.
    println!("cargo::rustc-link-arg=-Wl,-z,nodelete");
    // glibc takes the dynamic loader's lock to register a thread-local variable's destructor. This renames the standard
    // library's weak reference to that function, so that it finds none and keeps the destructors in a list of its own.
    println!("cargo::rustc-link-arg=-Wl,--wrap=__cxa_thread_atexit_impl");
    Ok(())
}
