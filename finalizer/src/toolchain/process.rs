//! Running a tool that writes one file, with no shell in between and none of the host program's habits.

use super::{Environment, scratch};
use crate::limits::Deadline;
use gangway_host::streams;
use nix::fcntl::OFlag;
use nix::spawn::{PosixSpawnAttr, PosixSpawnFileActions, PosixSpawnFlags, posix_spawn};
use nix::sys::signal::{SigSet, Signal, killpg};
use nix::sys::stat::Mode;
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::{errno::Errno, unistd::Pid};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::ffi::{CString, OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The host program's settings for its own compilers, and those that a tool gets from us.
#[rustfmt::skip]
const UNSET: &[&str] = &[
    "CPATH", "C_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS", "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "GCC_COMPARE_DEBUG",
    "CLANG_NO_DEFAULT_CONFIG", "LC_ALL", "TMPDIR",
];
/// Of a tool's messages, in bytes.
const MAX_MESSAGES: usize = 16 << 20;
/// How often the clock and the tool are looked at while it says nothing. A process that exits waits this long.
const PERIOD: Duration = Duration::from_millis(4);

/// Dropping it ends the tool, and all that the tool has started.
pub struct Run {
    /// Also that of its process group. `None` once it has ended.
    id: Option<Pid>,
    pipe: File,
    output: PathBuf,
}

pub struct Outcome {
    /// What the tool wrote on standard error.
    pub messages: String,
    /// The file, or how the tool ended without it.
    pub output: Result<PathBuf, String>,
}

/// Changes when a tool is replaced. Finding it starts no process.
pub fn identity(tool: &Path) -> String {
    format!("{tool:?} {:?}", tool.metadata().map(|file| (file.size(), file.mtime(), file.mtime_nsec())).ok())
}

fn c_strings(all: impl Iterator<Item = OsString>) -> io::Result<Vec<CString>> {
    all.map(|text| Ok(CString::new(text.into_vec())?)).collect()
}

impl Run {
    /// The tool's temporary files go beside its output.
    pub fn start(
        tool: &Path,
        words: impl IntoIterator<Item: AsRef<OsStr>>,
        output: PathBuf,
        environment: &Environment,
    ) -> io::Result<Run> {
        let words = words.into_iter().map(|word| word.as_ref().to_owned());
        let words = c_strings([tool.into()].into_iter().chain(words).chain(["-o".into(), output.clone().into()]))?;
        let own = [
            // A distribution's configuration files add flags that are meant for the host.
            ("CLANG_NO_DEFAULT_CONFIG".into(), "1".into()),
            ("LC_ALL".into(), "C".into()),
            ("TMPDIR".into(), output.with_file_name("").into()),
        ];
        let settings = environment.variables().filter(|(name, _)| !UNSET.iter().any(|unset| name == unset)).chain(own);
        let settings = c_strings(settings.map(|(name, value)| [name, value].join("=".as_ref())))?;

        let (pipe, tool_end) = io::pipe()?;
        let pipe = streams::away_from(pipe)?;
        let tool_end = streams::away_from(tool_end)?;
        let mut actions = PosixSpawnFileActions::init()?;
        actions.add_open(0, "/dev/null", OFlag::O_RDWR, Mode::empty())?;
        actions.add_dup2(0, 1)?;
        actions.add_dup2(tool_end.as_raw_fd(), 2)?;
        // Blocked and ignored signals would last beyond the exec.
        let mut attributes = PosixSpawnAttr::init()?;
        attributes.set_sigmask(&SigSet::empty())?;
        attributes.set_sigdefault(&SigSet::all())?;
        attributes.set_flags(
            PosixSpawnFlags::POSIX_SPAWN_SETSIGMASK
                | PosixSpawnFlags::POSIX_SPAWN_SETSIGDEF
                | PosixSpawnFlags::POSIX_SPAWN_SETPGROUP,
        )?;
        Ok(Run { id: Some(posix_spawn(tool, &actions, &attributes, &words, &settings)?), pipe, output })
    }

    /// The error is a [shortage](scratch::is_shortage), or says that the deadline has passed.
    pub fn finish(mut self) -> io::Result<Outcome> {
        let mut messages = Vec::new();
        let mut nap = Duration::from_micros(20);
        // The pipe's end tells nothing: a forked child of the host may hold it open, and a tool may close it early.
        let failure = loop {
            let is_open = self.listen(&mut messages, PERIOD)?.is_none_or(|count| count != 0);
            if let Some(failure) = self.try_wait()? {
                break failure;
            }
            Deadline::current().map_or(Ok(()), Deadline::check).map_err(io::Error::other)?;
            if !is_open {
                std::thread::sleep(nap);
                nap = PERIOD.min(nap + nap / 4);
            }
        };
        while messages.len() < MAX_MESSAGES && self.listen(&mut messages, Duration::ZERO)?.is_some_and(|it| it != 0) {}
        let messages = String::from_utf8_lossy(&messages).into_owned();
        // The host program may have reaped the tool, or ignore SIGCHLD. Then only the output can tell.
        let is_written = self.output.metadata().is_ok_and(|file| file.len() != 0);
        let failure = failure.or((!is_written).then(|| "it wrote no file".into()));
        scratch::check_for_shortage(&self.output, failure.as_ref().map_or("", |_| &messages))?;
        Ok(Outcome { messages, output: failure.map_or_else(|| Ok(self.output.clone()), Err) })
    }

    /// Reads once, and gives the number of bytes unless the time is up first.
    fn listen(&mut self, messages: &mut Vec<u8>, time: Duration) -> io::Result<Option<usize>> {
        let timeout = Timespec { tv_sec: 0, tv_nsec: time.subsec_nanos().into() };
        match poll(&mut [PollFd::new(&self.pipe, PollFlags::IN)], Some(&timeout)) {
            Err(rustix::io::Errno::INTR) if time.is_zero() => return self.listen(messages, time),
            Ok(0) | Err(rustix::io::Errno::INTR) => return Ok(None),
            ready => ready?,
        };
        let mut bytes = [0; 4096];
        let count = self.pipe.read(&mut bytes)?;
        messages.extend(bytes[..count].iter().take(MAX_MESSAGES - messages.len()));
        Ok(Some(count))
    }

    /// `Some` once the tool has ended, with how if it is known to have failed.
    fn try_wait(&mut self) -> io::Result<Option<Option<String>>> {
        let failure = match waitpid(self.id, Some(WaitPidFlag::WNOHANG)) {
            Ok(WaitStatus::Exited(_, 0)) | Err(Errno::ECHILD) => None,
            Ok(WaitStatus::Exited(_, status)) => Some(format!("exit status: {status}")),
            Ok(WaitStatus::Signaled(_, signal, _)) => Some(format!("it was killed by {signal}")),
            other => return other.map(|_| None).map_err(io::Error::from),
        };
        self.id = None;
        Ok(Some(failure))
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        // Once the host program has reaped the tool, its ID may be another's.
        if let Some(id) = self.id
            && matches!(self.try_wait(), Ok(None))
            && killpg(id, Signal::SIGKILL).is_ok()
        {
            while waitpid(id, None) == Err(Errno::EINTR) {}
        }
    }
}
