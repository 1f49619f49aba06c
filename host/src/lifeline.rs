//! Lets another process learn that this one has ended, or has executed another program.
//!
//! It reads from a pipe into which nothing is ever written, and sees the pipe's end once the system has closed our side.
//! A forked child would keep that side open, so it closes its copies at once.

use crate::fork::Process;
use crate::streams;
use crate::sync::lock_briefly;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::sync::Mutex;

/// Our side of each pipe.
static HELD: Mutex<Vec<File>> = Mutex::new(Vec::new());

/// Dropping it ends the pipe too.
pub struct Lifeline {
    descriptor: RawFd,
    process: Process,
}

impl Lifeline {
    /// Also returns the side for the other process.
    pub fn new() -> io::Result<(Lifeline, File)> {
        let mut held = lock_briefly(&HELD);
        let (theirs, ours) = io::pipe()?;
        let theirs = streams::away_from(theirs)?;
        let ours = streams::away_from(ours)?;
        let descriptor = ours.as_raw_fd();
        held.push(ours);
        Ok((Lifeline { descriptor, process: Process::current() }, theirs))
    }
}

impl Drop for Lifeline {
    fn drop(&mut self) {
        if self.process.is_current() {
            lock_briefly(&HELD).retain(|file| file.as_raw_fd() != self.descriptor);
        }
    }
}

/// For a child that has just been forked.
pub(crate) fn close_inherited() {
    if let Ok(mut held) = HELD.try_lock() {
        held.clear();
    }
}
