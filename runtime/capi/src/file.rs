//! The program's own files. Nothing here closes one or moves its offset.

use crate::argument::Argument;
use crate::boundary::require_room;
use crate::untrusted::COPIES;
use gangway_runtime::{Error, Result};
use hsa_sys::hsa_file_t;
use rustix::fs::{OFlags, fcntl_getfl};
use std::fs::File;
use std::io;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::os::unix::fs::FileExt;

/// An open regular file.
pub struct ProgramFile(ManuallyDrop<File>);

impl Argument for ProgramFile {
    type C = hsa_file_t;

    unsafe fn from_c(descriptor: hsa_file_t) -> Result<Self> {
        // SAFETY: this only asks whether the descriptor is open.
        if unsafe { libc::fcntl(descriptor, libc::F_GETFD) } < 0 {
            return Err(Error::INVALID_FILE);
        }
        // SAFETY: it is open, the API has the program keep it so for as long as it is used, and it is never dropped.
        let file = ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) });
        if !file.metadata().map_err(failed)?.is_file() {
            return Err(Error::INVALID_FILE.because("a code object's file has to be a regular file"));
        }
        Ok(ProgramFile(file))
    }
}

impl ProgramFile {
    pub fn as_file(&self) -> &File {
        &self.0
    }

    /// All of the file, from its start.
    pub fn read(&self) -> Result<Vec<u8>> {
        self.read_part(0, self.0.metadata().map_err(failed)?.len() as usize)
    }

    pub fn read_part(&self, offset: usize, size: usize) -> Result<Vec<u8>> {
        self.require_access(OFlags::RDONLY)?;
        if offset.saturating_add(size) as u64 > self.0.metadata().map_err(failed)?.len() {
            return Err(Error::INVALID_CODE_OBJECT.because("a code object reaches past the end of its file"));
        }
        let mut bytes = Vec::new();
        require_room(size.saturating_mul(COPIES))?;
        bytes.resize(size, 0);
        self.0.read_exact_at(&mut bytes, offset as u64).map_err(failed)?;
        Ok(bytes)
    }

    /// Makes these bytes all that the file holds.
    pub fn replace(&self, bytes: &[u8]) -> Result<()> {
        self.require_access(OFlags::WRONLY)?;
        self.0.set_len(0).and_then(|()| self.0.write_all_at(bytes, 0)).map_err(failed)
    }

    fn require_access(&self, needed: OFlags) -> Result<()> {
        let mode = fcntl_getfl(&*self.0).map_err(|error| failed(error.into()))? & OFlags::ACCMODE;
        if mode == needed || mode == OFlags::RDWR {
            return Ok(());
        }
        let purpose = if needed == OFlags::WRONLY { "writing" } else { "reading" };
        Err(Error::INVALID_FILE.because(format_args!("a code object's file is not open for {purpose}")))
    }
}

fn failed(error: io::Error) -> Error {
    Error::INVALID_FILE.because(format_args!("cannot use a code object's file: {error}"))
}
