//! Tells the command where the files are that it embeds.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    // The libraries are not there yet, but cargo finishes dependencies before it compiles the command.
    let libraries = out.ancestors().nth(3).expect("OUT_DIR is PROFILE/build/PACKAGE/out").join("deps");
    let escaped: String = libraries.as_os_str().as_encoded_bytes().iter().map(|byte| format!("\\{byte:03o}")).collect();
    println!("cargo::rustc-env=LIBRARIES_FOR_ASSEMBLER={escaped}");

    let folder = Path::new("../include/hsa");
    println!("cargo::rerun-if-changed={}", folder.display());
    let mut rows = Vec::new();
    for entry in fs::read_dir(folder)? {
        let (name, path) = entry.and_then(|entry| Ok((entry.file_name(), entry.path().canonicalize()?)))?;
        if path.extension().is_some_and(|extension| extension == "h") {
            rows.push(format!("({name:?}, include_bytes!({path:?})),"));
        }
    }
    rows.sort();
    fs::write(out.join("headers.rs"), format!("&[{}]", rows.concat()))
}
