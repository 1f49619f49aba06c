//! Collects the findings of a program and of all that it starts.

use super::FindingsFile;
use crate::failure::Status;
use anyhow::{Context, Result};
use gangway_runtime::findings::{self, Finding, VARIABLE};
use rustix::process::{Signal, set_parent_process_death_signal};
use std::collections::BTreeSet;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use tempfile::NamedTempFile;

/// What a shell adds to the number of the signal that ended a program.
const SIGNALLED: i32 = 128;

pub struct Tally {
    /// Every process appends to this.
    collected: NamedTempFile,
    output: Option<FindingsFile>,
}

impl Tally {
    pub fn new(command: &mut Command, output: Option<FindingsFile>) -> Result<Tally> {
        let collected = NamedTempFile::new().context("cannot make a file for the findings")?;
        command.env(VARIABLE, std::path::absolute(collected.path())?);
        // SAFETY: it makes one system call, and touches no memory.
        unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::TERM))?)) };
        Ok(Tally { collected, output })
    }

    /// Gives the program's exit status. Findings make it a failure, unless it is one already.
    pub fn wait(self, mut program: Child) -> Result<i32> {
        for signal in [libc::SIGINT, libc::SIGQUIT] {
            // SAFETY: no handler is installed. The terminal sends these to the program too, which may want to go on.
            unsafe { libc::signal(signal, libc::SIG_IGN) };
        }
        let end = program.wait()?;
        let status = end.code().or(end.signal().map(|signal| SIGNALLED + signal)).unwrap_or(1);
        let found = self.read().context("cannot read the findings")?;
        // This command may itself run under another.
        found.iter().for_each(findings::pass_on);
        if let Some(output) = &self.output {
            output.write(&found)?;
        }
        if found.is_empty() {
            return Ok(status);
        }
        super::print_count(&found);
        Ok(if status == 0 { Status::Fault as i32 } else { status })
    }

    /// Each fault of the source once, as the first process saw it.
    fn read(&self) -> Result<Vec<Finding>> {
        let text = std::fs::read_to_string(self.collected.path())?;
        let mut found: Vec<Finding> = text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        let mut seen = BTreeSet::new();
        found.retain(|finding| seen.insert(finding.identity()));
        Ok(found)
    }
}
