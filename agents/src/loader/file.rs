//! A code object as a file in memory.

use gangway_code_object::CodeObject;
use gangway_host::streams;
use gangway_runtime::Error;
use rustix::fs::{MemfdFlags, memfd_create};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;

/// Of the kernels' names in that of the file.
const MAX_NAME: usize = 200;

pub fn create(code: &CodeObject) -> io::Result<File> {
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
    Ok(file)
}

/// A path to the file that no other loaded library has. `None` if `/proc` does not show this process.
///
/// The loader takes a path that it has seen for the library that it loaded then, and descriptors' numbers are used
/// again. So the path spells out the file's inode number, in components that lead nowhere: `./` for 1 and `/` for 0.
pub fn unique_path(file: &File) -> Option<String> {
    let inode = file.metadata().ok()?.ino();
    let bits: String = format!("{inode:b}").chars().map(|bit| if bit == '1' { "./" } else { "/" }).collect();
    // A debugger opens the path too, and "self" would then be the debugger. Once the main thread has ended, only the
    // other threads' folders have the descriptors.
    let lasts = std::fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())).is_ok();
    let owner = std::fs::read_link(if lasts { "/proc/self" } else { "/proc/thread-self" }).ok()?;
    Some(format!("/proc/{}/fd/{bits}{}", owner.display(), file.as_raw_fd()))
}

pub fn failure(error: io::Error) -> Error {
    Error::OUT_OF_RESOURCES.because(format_args!("cannot make a file in memory for a code object: {error}"))
}
