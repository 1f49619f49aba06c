//! Running a tool that writes one file, with no shell in between and none of the host program's habits.

use super::Environment;
use super::scratch::{self, Scratch};
use super::spawn::{self, Spawn, Stream};
use crate::limits::Deadline;
use gangway_host::streams;
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::{errno::Errno, unistd::Pid};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// The host program's settings that no tool gets.
#[rustfmt::skip]
const UNSET: &[&str] = &[
    // For its own compilers.
    "CPATH", "C_INCLUDE_PATH", "CCC_OVERRIDE_OPTIONS", "DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "GCC_COMPARE_DEBUG",
    // For watching the program itself, as sanitizers and profilers do. `LD_LIBRARY_PATH` stays, which a tool may need.
    "LD_PRELOAD", "LD_AUDIT", "LD_DEBUG", "LD_DEBUG_OUTPUT", "LD_PROFILE", "LD_SHOW_AUXV",
];
/// Of a tool's messages, in bytes.
const MAX_MESSAGES: usize = 16 << 20;
/// How often the clock and the tool are looked at while it says nothing. A process that exits waits this long.
const PERIOD: Duration = Duration::from_millis(4);

/// Dropping it ends a tool that still runs, with all that runs in its folder.
pub struct Run {
    /// `None` once it has ended.
    id: Option<Pid>,
    group: Pid,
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

impl Environment {
    /// For asking a tool about itself. It does not get the variables that a compilation would not get.
    pub fn command(&self, tool: &Path) -> std::process::Command {
        let mut command = std::process::Command::new(tool);
        command.env_clear().envs(self.variables().filter(|(name, _)| is_passed_on(name)));
        command
    }
}

fn is_passed_on(name: &OsString) -> bool {
    UNSET.iter().all(|unset| name != unset)
}

fn settings(scratch: &Scratch) -> Vec<(OsString, OsString)> {
    let own: [(OsString, OsString); _] = [
        // A distribution's configuration files add flags that are meant for the host.
        ("CLANG_NO_DEFAULT_CONFIG".into(), "1".into()),
        ("LC_ALL".into(), "C".into()),
        ("PATH".into(), scratch.environment.path_for_tools()),
        ("TMPDIR".into(), scratch.path().into()),
    ];
    let mut settings = Vec::from_iter(scratch.environment.variables());
    settings.retain(|(name, _)| is_passed_on(name));
    settings.retain(|(name, _)| own.iter().all(|(replaced, _)| name != replaced));
    settings.extend(own);
    settings
}

impl Run {
    /// The output is in the folder, and the tool's temporary files go there too.
    pub fn start(
        scratch: &Scratch,
        tool: &Path,
        words: impl IntoIterator<Item: AsRef<OsStr>>,
        output: PathBuf,
    ) -> io::Result<Run> {
        let mut words = Vec::from_iter(words.into_iter().map(|word| word.as_ref().to_owned()));
        words.extend(["-o".into(), output.clone().into()]);
        let (pipe, tool_end) = io::pipe()?;
        let pipe = streams::away_from(pipe)?;
        let stream = Stream::Errors(streams::away_from(tool_end)?);
        let group = scratch.group();
        let id = Spawn { program: tool, words: &words, settings: &settings(scratch), stream }.start(group)?;
        Ok(Run { id: Some(id), group: group.unwrap_or(id), pipe, output })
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
        if let Some(id) = self.id
            && matches!(self.try_wait(), Ok(None))
        {
            spawn::kill_group(self.group, id);
        }
    }
}
