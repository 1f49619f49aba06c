//! The faults of a checked run that stop no kernel. Each is printed once, and counted.

use gangway_host::sync::lock;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::sync::Mutex;

/// Names a file that gets one line for each finding. That is how `gangway exec` counts those of other processes.
pub const VARIABLE: &str = "GANGWAY_FINDINGS";

static KNOWN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

/// `identity` is equal for those that are the same fault of the source.
pub fn add(identity: String, report: &str) {
    if !lock(&KNOWN).insert(identity) {
        return;
    }
    // Either is enough for the user to hear of it.
    let _ = std::io::stderr().write_all(format!("gangway: {report}\n").as_bytes());
    if let Some(path) = std::env::var_os(VARIABLE) {
        let line = format!("{}\n", report.escape_debug());
        let _ = File::options().append(true).open(path).and_then(|mut file| file.write_all(line.as_bytes()));
    }
}

pub fn count() -> usize {
    lock(&KNOWN).len()
}
