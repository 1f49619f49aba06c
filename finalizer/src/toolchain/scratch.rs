//! The folder in which tools work, and the shortages that stop them.

use super::janitor::Janitor;
use super::{Cache, Environment, privacy};
use crate::Options;
use nix::unistd::Pid;
use rustix::io::Errno;
use std::fs::Permissions;
use std::io::{self, ErrorKind};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use tempfile::TempDir;

/// How gcc, binutils and LLVM say that the machine has run out of something.
const COMPLAINTS: [(&str, ErrorKind); 8] = [
    ("No space left on device", ErrorKind::StorageFull),
    ("Disk quota exceeded", ErrorKind::StorageFull),
    ("out of memory", ErrorKind::OutOfMemory),
    ("memory exhausted", ErrorKind::OutOfMemory),
    ("Cannot allocate memory", ErrorKind::OutOfMemory),
    ("failed to map segment", ErrorKind::OutOfMemory),
    ("Resource temporarily unavailable", ErrorKind::WouldBlock),
    ("Too many open files", ErrorKind::WouldBlock),
];

/// Whether there was not enough of memory, disk space, processes or descriptors.
pub fn is_shortage(error: &io::Error) -> bool {
    is_full(error)
        || matches!(error.kind(), ErrorKind::OutOfMemory | ErrorKind::WouldBlock)
        || matches!(Errno::from_io_error(error), Some(Errno::MFILE | Errno::NFILE))
}

fn is_full(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge)
}

/// Gives an error another text, and leaves it a shortage if it is one.
pub fn explain(error: io::Error, context: impl std::fmt::Display) -> io::Error {
    let kind = if is_shortage(&error) && !is_full(&error) { ErrorKind::WouldBlock } else { error.kind() };
    io::Error::new(kind, format!("{context}: {error}"))
}

/// After a tool has written `output`, or has failed with these messages.
pub fn check_for_shortage(output: &Path, messages: &str) -> io::Result<()> {
    // clang's count of the errors in a source, whose lines may say anything.
    let lines = messages.lines().filter(|_| !messages.trim_end().ends_with(" generated."));
    for line in lines {
        if let Some(&(_, kind)) = COMPLAINTS.iter().find(|(words, _)| line.contains(words)) {
            return Err(io::Error::new(kind, line));
        }
    }
    // llvm-spirv does not notice that it could write only a part.
    match rustix::fs::statvfs(output.with_file_name("")) {
        Ok(disk) if disk.f_blocks != 0 && disk.f_bfree == 0 => Err(Errno::NOSPC.into()),
        _ => Ok(()),
    }
}

/// A temporary folder, which goes when this is dropped or the process ends.
pub struct Scratch<'a> {
    pub environment: &'a Environment,
    /// It is dropped first, so the janitor is there for as long as the folder is.
    folder: TempDir,
    janitor: Option<Janitor>,
}

impl<'a> Scratch<'a> {
    fn new(parent: &Path, environment: &'a Environment) -> io::Result<Scratch<'a>> {
        let private = Permissions::from_mode(privacy::FOLDER_MODE);
        let folder = tempfile::Builder::new().prefix("gangway").permissions(private).tempdir_in(parent);
        let folder = folder.map_err(|error| explain(error, "cannot make a temporary folder; set TMPDIR"))?;
        privacy::undo_umask(folder.path());
        let janitor = Janitor::start(folder.path(), environment)
            .inspect_err(|error| log::warn!("a compiler may outlive the program, since /bin/sh cannot start: {error}"));
        Ok(Scratch { environment, folder, janitor: janitor.ok() })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// The process group in which a tool cannot outlive the process, if there is one.
    pub fn group(&self) -> Option<Pid> {
        self.janitor.as_ref()?.group()
    }
}

/// Works in a new folder in the temporary one, or in the cache's if that cannot be written or is full.
pub fn in_folder<T>(options: &Options, work: impl Fn(&Scratch) -> io::Result<T>) -> io::Result<T> {
    let make = |parent: &Path| Scratch::new(parent, &options.environment);
    let error = match make(&options.environment.temporary_folder()).map(|folder| work(&folder)) {
        Ok(Err(error)) if is_full(&error) => error,
        Ok(outcome) => return outcome,
        Err(error) => error,
    };
    let other = options.cache.as_deref().filter(|folder| Cache::problem(folder).is_none());
    let Some(folder) = other.and_then(|parent| make(parent).ok()) else { return Err(error) };
    log::warn!("working in the cache's folder: {error}");
    work(&folder)
}
