//! Turns the findings of a checked run into a file, and into the command's failure.

mod file;
mod sarif;
mod tally;

pub use file::{FindingsFile, Flags};
pub use tally::Tally;

use crate::failure::Status;
use anyhow::Result;
use gangway_runtime::findings::{Finding, summary};
use std::io::Write;

pub fn fail_if_any(findings: &[Finding]) -> Result<()> {
    if findings.is_empty() { Ok(()) } else { Err(Status::Fault.because(summary(findings.len()))) }
}

pub fn print_count(findings: &[Finding]) {
    // With standard error closed, the status still tells.
    let _ = writeln!(std::io::stderr(), "gangway: {}", summary(findings.len()));
}
