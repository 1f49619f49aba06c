//! The standard streams, which the program may have closed.

use rustix::io::{Errno, fcntl_dupfd_cloexec, write};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};

const STREAMS: i32 = 3;

/// Writes on standard error, if that is open. It takes no lock, which a forked child might find held.
pub fn print(text: &str) {
    let mut rest = text.as_bytes();
    while !rest.is_empty() {
        match write(rustix::stdio::stderr(), rest) {
            Ok(written @ 1..) => rest = &rest[written..],
            Err(Errno::INTR) => {}
            Ok(0) | Err(_) => return,
        }
    }
}

/// Moves a new file from a closed stream's number, where it would get what is printed, or be replaced.
pub fn away_from(file: impl Into<OwnedFd>) -> io::Result<File> {
    let file = file.into();
    Ok(if file.as_raw_fd() < STREAMS { fcntl_dupfd_cloexec(&file, STREAMS)? } else { file }.into())
}
