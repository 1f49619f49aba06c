//! Links the tests to the library that cargo builds, as an application is linked.

use std::path::PathBuf;

fn main() {
    let out = PathBuf::from(std::env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    // The library is not there yet, but cargo finishes dependencies before it links a test.
    let profile = out.ancestors().nth(3).expect("OUT_DIR is PROFILE/build/PACKAGE/out");
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-link-search=native={}", profile.join("deps").display());
    println!("cargo::rustc-link-lib=dylib=hsa_runtime64");
    // The old kind of search path comes before `LD_LIBRARY_PATH`, which may lead to another runtime.
    println!("cargo::rustc-link-arg=-Wl,--disable-new-dtags,-rpath,{}", profile.display());
}
