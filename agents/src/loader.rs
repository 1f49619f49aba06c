//! Loads a code object from memory, with the system's dynamic loader.

use gangway_code_object::abi::{Entry, Function};
use gangway_code_object::{CodeObject, Debug, Metadata};
use gangway_host::fork::Delay;
use gangway_host::{memory, streams};
use gangway_runtime::{Error, LoadedCode, Result};
use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};
use rustix::fs::{MemfdFlags, memfd_create};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// Of the kernels' names in that of a file in memory.
const MAX_NAME: usize = 200;

pub struct Library {
    entries: Vec<Entry>,
    functions: Vec<Function>,
    /// `None` only while it is dropped.
    library: Option<unix::Library>,
    /// Stays open for a debugger that attaches later.
    _file: Option<File>,
}

impl Library {
    pub fn load(code: &CodeObject) -> Result<Library> {
        check_cpu(code.metadata())?;
        let refused = |error| Error::INVALID_CODE_OBJECT.because(format_args!("cannot load the code object: {error}"));
        // A child that is forked while the loader is at work cannot use it.
        let _delay = Delay::begin();
        // SAFETY: the checksum says that the finalizer made this code, and it generates no initializers.
        let open = |path: &Path| unsafe { unix::Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) };
        // The file on disk is part of a cache, and may be gone or damaged by now.
        let is_whole = |path: &&Path| std::fs::read(path).is_ok_and(|bytes| bytes.starts_with(code.bytes()));
        let (library, file) = match code.file.as_deref().filter(is_whole).and_then(|path| open(path).ok()) {
            Some(library) => (library, None),
            None => {
                let (file, path) = memory_file(code).map_err(|error| {
                    Error::OUT_OF_RESOURCES
                        .because(format_args!("cannot make a file in memory for a code object: {error}"))
                })?;
                // The loader's errors are only text.
                let is_short = || file.try_clone().is_err() || !memory::system_has_room(2 * code.bytes().len());
                let library = open(path.as_ref()).map_err(|error| match is_short() {
                    true => Error::OUT_OF_RESOURCES.because(refused(error)),
                    false => refused(error),
                })?;
                (library, Some(file).filter(|_| code.metadata().debug != Debug::None))
            }
        };
        let entries = code.metadata().kernels.iter().map(|kernel| {
            // SAFETY: the format gives every kernel's entry this type.
            unsafe { library.get::<Entry>(kernel.entry.as_bytes()) }.map(|entry| *entry).map_err(refused)
        });
        let functions = code.metadata().indirect_functions.iter().map(|function| {
            // SAFETY: and every indirect function this one.
            unsafe { library.get::<Function>(function.entry.as_bytes()) }.map(|entry| *entry).map_err(refused)
        });
        let (entries, functions) = (entries.collect::<Result<_>>()?, functions.collect::<Result<_>>()?);
        Ok(Library { entries, functions, library: Some(library), _file: file })
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        let _delay = Delay::begin();
        drop(self.library.take());
    }
}

impl LoadedCode for Library {
    fn entry(&self, kernel: usize) -> Entry {
        self.entries[kernel]
    }

    fn function(&self, index: usize) -> Function {
        self.functions[index]
    }
}

fn check_cpu(code: &Metadata) -> Result<()> {
    let problem = if code.architecture != std::env::consts::ARCH {
        format!("is for {} processors", code.architecture)
    } else if let Some(feature) = code.target.missing_feature() {
        format!("was finalized for {}, and this CPU lacks {feature}", code.target.name())
    } else {
        return Ok(());
    };
    Err(Error::INCOMPATIBLE_ARGUMENTS.because(format_args!("the code object {problem}")))
}

/// A file with the code object, and a path to it that no other loaded library has.
///
/// The loader takes a path that it has seen for the library that it loaded then, and descriptors' numbers are used
/// again. So the path spells out the file's inode number, in components that lead nowhere: `./` for 1 and `/` for 0.
fn memory_file(code: &CodeObject) -> io::Result<(File, String)> {
    // A profiler cannot read the file's symbols, but it shows this name.
    let kernels = code.metadata().kernels.iter().map(|kernel| kernel.symbol.name.replace('&', " "));
    let name: String = kernels
        .collect::<String>()
        .chars()
        .filter(|&c| c.is_ascii_alphanumeric() || "_ ".contains(c))
        .take(MAX_NAME)
        .collect();
    let mut file = streams::away_from(memfd_create(format!("gangway{name}"), MemfdFlags::CLOEXEC)?)?;
    file.write_all(code.bytes())?;
    let inode = file.metadata()?.ino();
    let bits: String = format!("{inode:b}").chars().map(|bit| if bit == '1' { "./" } else { "/" }).collect();
    // A debugger opens the path too, and "self" would then be the debugger. Once the main thread has ended, only the
    // other threads' folders have the descriptors.
    let lasts = std::fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())).is_ok();
    let owner = std::fs::read_link(if lasts { "/proc/self" } else { "/proc/thread-self" })?;
    let path = format!("/proc/{}/fd/{bits}{}", owner.display(), file.as_raw_fd());
    Ok((file, path))
}
