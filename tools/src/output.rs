//! Standard output: text that has colour only on a terminal, or JSON.

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use serde_json::Value;
use std::io::{ErrorKind, Write};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const NOTABLE: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Whether a file's contents have gone to standard output, which no text may then follow.
static HAS_DATA: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
pub struct Format {
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
}

impl Format {
    /// Prints a command's result in the form that was asked for. The text is a list of lines.
    pub fn print(&self, json: impl FnOnce() -> Value, text: impl FnOnce() -> Vec<String>) -> Result<()> {
        let lines = if self.json { vec![json().to_string()] } else { text() };
        print(&(lines.join("\n") + "\n"))
    }
}

pub fn print(text: &str) -> Result<()> {
    if HAS_DATA.load(Relaxed) {
        // With standard error closed, the data is still good.
        let _ = anstream::stderr().write_all(text.as_bytes());
        return Ok(());
    }
    write(anstream::stdout().lock(), text.as_bytes())
}

/// Writes bytes as they are. From then on text goes to standard error.
pub fn print_data(bytes: &[u8]) -> Result<()> {
    HAS_DATA.store(true, Relaxed);
    write(std::io::stdout().lock(), bytes)
}

/// Runs `work` with all that it prints going to standard error.
pub fn diverted<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let own = std::io::stdout().as_fd().try_clone_to_owned()?;
    rustix::stdio::dup2_stdout(std::io::stderr())?;
    let outcome = work();
    rustix::stdio::dup2_stdout(own)?;
    outcome
}

/// A reader that has seen enough, as `head` does, is no error.
fn write(mut stream: impl Write, bytes: &[u8]) -> Result<()> {
    match stream.write_all(bytes).and_then(|()| stream.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Such as "1 file" or "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn size(bytes: u64) -> String {
    const UNITS: [&str; 5] = ["bytes", "KiB", "MiB", "GiB", "TiB"];
    let power = (bytes.max(1).ilog(1024) as usize).min(UNITS.len() - 1);
    let number = bytes as f64 / 1024f64.powi(power as i32);
    format!("{} {}", (number * 10.0).round() / 10.0, UNITS[power])
}

pub fn time(duration: Duration) -> String {
    match duration.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds @ 1e-3.. => format!("{:.2} ms", seconds * 1e3),
        seconds => format!("{:.1} µs", seconds * 1e6),
    }
}
