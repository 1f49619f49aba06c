//! Hashes the sources that decide what the finalizer makes, so that two builds share no cache entry by mistake.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

/// The crate's own code, that of the crates whose code goes into kernels or options, and the versions of all others.
const SOURCES: [&str; 5] = ["src", "code-object/src", "build-options/src", "../image/src", "../Cargo.lock"];

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    for source in SOURCES {
        println!("cargo::rerun-if-changed={source}");
        add(Path::new(source), &mut hasher)?;
    }
    std::env::var_os("TARGET").hash(&mut hasher);
    println!("cargo::rustc-env=FINALIZER_HASH={:016x}", hasher.finish());
    Ok(())
}

fn add(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    path.hash(hasher);
    if !path.is_dir() {
        fs::read(path)?.hash(hasher);
        return Ok(());
    }
    let mut entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    entries.iter().try_for_each(|entry| add(&entry.path(), hasher))
}
