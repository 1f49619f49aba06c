//! Reads memory whose size may be a lie, as that of a truncated file is.

use gangway_runtime::{Error, Result};
use rustix::fs::{MemfdFlags, memfd_create};
use std::ffi::c_void;
use std::io::{self, Read, Seek};
use std::os::fd::AsRawFd;

pub const COPIES: usize = 4;

/// Up to `size` bytes from `start`: fewer if the memory ends before that.
pub fn read(start: *const c_void, size: usize) -> Result<Vec<u8>> {
    through_file(start, size)
        .map_err(|error| Error::OUT_OF_RESOURCES.because(format_args!("cannot copy {size} bytes: {error}")))
}

/// The operating system does the reading, so a bad address is an error and not a fault.
fn through_file(start: *const c_void, size: usize) -> io::Result<Vec<u8>> {
    let mut file = gangway_host::streams::away_from(memfd_create("gangway-copy", MemfdFlags::CLOEXEC)?)?;
    let mut copied = 0;
    while copied < size {
        // SAFETY: write only reads the memory, and checks each address.
        let written = unsafe { libc::write(file.as_raw_fd(), start.wrapping_byte_add(copied), size - copied) };
        match usize::try_from(written).map_err(|_| io::Error::last_os_error()) {
            Ok(0) => break,
            Ok(written) => copied += written,
            Err(error) if error.raw_os_error() == Some(libc::EFAULT) => break,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    // Whoever parses it makes more copies.
    if !gangway_host::memory::has_room(COPIES * copied) {
        return Err(io::ErrorKind::OutOfMemory.into());
    }
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}
