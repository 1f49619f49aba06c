//! Sends the `log` crate's output to standard error, if `GANGWAY_LOG` asks for it.

use gangway_code_object::switch;
use log::{LevelFilter, Log, Metadata, Record};

struct Logger;

impl Log for Logger {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= log::max_level()
    }

    fn log(&self, record: &Record<'_>) {
        let line = format!("gangway: {}: {}\n", record.level().as_str().to_lowercase(), record.args());
        gangway_host::streams::print(&line);
    }

    fn flush(&self) {}
}

/// The setting is a level's name, or a switch for `info`.
pub fn start() -> Result<(), String> {
    let level = match std::env::var("GANGWAY_LOG").ok().and_then(|name| name.parse().ok()) {
        Some(level) => level,
        None if switch::read("GANGWAY_LOG", &["error", "warn", "info", "debug"])? == Some(true) => LevelFilter::Info,
        None => LevelFilter::Off,
    };
    if level != LevelFilter::Off {
        // This fails after an earlier start, or in a Rust program with a logger of its own. Either logger will do.
        let _ = log::set_logger(&Logger);
        log::set_max_level(level);
    }
    Ok(())
}
