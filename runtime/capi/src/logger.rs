//! Sends the `log` crate's output to standard error, if `GANGWAY_LOG` asks for it.

use log::{LevelFilter, Log, Metadata, Record};
use std::io::Write;

struct Logger;

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &Record<'_>) {
        let line = format!("gangway: {}: {}\n", record.level().as_str().to_lowercase(), record.args());
        let _ = std::io::stderr().write_all(line.as_bytes());
    }

    fn flush(&self) {}
}

/// The setting is a level's name. Anything else but 0 means `info`.
pub fn start() {
    let Some(setting) = std::env::var_os("GANGWAY_LOG").filter(|value| !value.is_empty() && value != "0") else {
        return;
    };
    // This fails after an earlier start, or in a Rust program with a logger of its own. Either logger will do.
    let _ = log::set_logger(&Logger);
    log::set_max_level(setting.to_string_lossy().parse().unwrap_or(LevelFilter::Info));
}
