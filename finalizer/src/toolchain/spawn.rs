//! Starting a program with none of the host program's habits, and killing it.

use nix::errno::Errno;
use nix::fcntl::OFlag;
use nix::spawn::{PosixSpawnAttr, PosixSpawnFileActions, PosixSpawnFlags, posix_spawn};
use nix::sys::signal::{SigSet, Signal, killpg};
use nix::sys::stat::Mode;
use nix::sys::wait::waitpid;
use nix::unistd::Pid;
use std::ffi::{CString, OsString};
use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::path::Path;

/// The one standard stream that does not lead to `/dev/null`.
pub enum Stream {
    Input(File),
    Errors(File),
}

pub struct Spawn<'a> {
    pub program: &'a Path,
    pub words: &'a [OsString],
    /// Its whole environment.
    pub settings: &'a [(OsString, OsString)],
    pub stream: Stream,
}

fn c_strings(all: impl Iterator<Item = OsString>) -> io::Result<Vec<CString>> {
    all.map(|text| Ok(CString::new(text.into_vec())?)).collect()
}

impl Spawn<'_> {
    /// Starts it in a process group, or as the leader of a new one. That takes no longer in a large host.
    pub fn start(&self, group: Option<Pid>) -> io::Result<Pid> {
        let words = c_strings([self.program.into()].into_iter().chain(self.words.iter().cloned()))?;
        let settings = self.settings.iter().map(|(name, value)| [name.as_os_str(), value].join("=".as_ref()));
        let settings = c_strings(settings)?;

        let mut actions = PosixSpawnFileActions::init()?;
        actions.add_open(0, "/dev/null", OFlag::O_RDWR, Mode::empty())?;
        actions.add_dup2(0, 1)?;
        actions.add_dup2(0, 2)?;
        match &self.stream {
            Stream::Input(file) => actions.add_dup2(file.as_raw_fd(), 0)?,
            Stream::Errors(file) => actions.add_dup2(file.as_raw_fd(), 2)?,
        }
        // Blocked and ignored signals would last beyond the exec.
        let mut attributes = PosixSpawnAttr::init()?;
        attributes.set_sigmask(&SigSet::empty())?;
        attributes.set_sigdefault(&SigSet::all())?;
        attributes.set_pgroup(group.unwrap_or(Pid::from_raw(0)))?;
        attributes.set_flags(
            PosixSpawnFlags::POSIX_SPAWN_SETSIGMASK
                | PosixSpawnFlags::POSIX_SPAWN_SETSIGDEF
                | PosixSpawnFlags::POSIX_SPAWN_SETPGROUP,
        )?;
        Ok(posix_spawn(self.program, &actions, &attributes, &words, &settings)?)
    }
}

/// Kills a process group, and reaps our child in it. That must not have been reaped yet, or its ID may be another's.
pub fn kill_group(group: Pid, child: Pid) {
    if killpg(group, Signal::SIGKILL).is_ok() {
        while waitpid(child, None) == Err(Errno::EINTR) {}
    }
}
