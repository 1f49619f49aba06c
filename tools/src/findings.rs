//! Turns the findings of a checked run into the command's failure.

use crate::failure::Status;
use anyhow::{Context, Result};
use gangway_runtime::findings::VARIABLE;
use rustix::process::{Signal, set_parent_process_death_signal};
use std::io::Write;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use tempfile::NamedTempFile;

/// What a shell adds to the number of the signal that ended a program.
const SIGNALLED: i32 = 128;

fn summary(count: usize) -> String {
    format!("the checks found {count} {}", if count == 1 { "fault" } else { "faults" })
}

pub fn fail_if_any(count: usize) -> Result<()> {
    if count == 0 { Ok(()) } else { Err(Status::Fault.because(summary(count))) }
}

/// Collects those of a program and of all that it starts.
pub struct Tally(NamedTempFile);

impl Tally {
    pub fn new(command: &mut Command) -> Result<Tally> {
        let file = NamedTempFile::new().context("cannot make a file for the findings")?;
        command.env(VARIABLE, std::path::absolute(file.path())?);
        // SAFETY: it makes one system call, and touches no memory.
        unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?)) };
        Ok(Tally(file))
    }

    /// Gives the program's exit status. Findings make it a failure, unless it is one already.
    pub fn wait(self, mut program: Child) -> Result<i32> {
        for signal in [libc::SIGINT, libc::SIGQUIT] {
            // SAFETY: no handler is installed. The terminal sends these to the program too, which may want to go on.
            unsafe { libc::signal(signal, libc::SIG_IGN) };
        }
        let end = program.wait()?;
        let status = end.code().or(end.signal().map(|signal| SIGNALLED + signal)).unwrap_or(1);
        let count = std::fs::read_to_string(self.0.path()).context("cannot read the findings")?.lines().count();
        if count == 0 {
            return Ok(status);
        }
        // With standard error closed, the status still tells.
        let _ = writeln!(std::io::stderr(), "gangway: {}", summary(count));
        Ok(if status == 0 { Status::Fault as i32 } else { status })
    }
}
