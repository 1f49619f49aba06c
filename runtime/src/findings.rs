//! The faults of a checked run that stop no kernel. Each is printed once, and counted.

use gangway_code_object::checks::Check;
use gangway_host::sync::lock;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::sync::Mutex;

/// Names a file that gets one line for each finding. That is how `gangway exec` counts those of other processes.
pub const VARIABLE: &str = "GANGWAY_FINDINGS";

static KNOWN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());

#[derive(Clone, Debug)]
pub struct Finding {
    /// `None` for what no choice of checks turns off.
    pub check: Option<Check>,
    pub kernel: String,
    /// Such as `a data race`.
    pub title: String,
    /// Such as `at offset 8 of tile, in group memory`. It may be empty.
    pub detail: String,
    /// The variable or the argument, and the offset in it.
    pub variable: Option<String>,
    pub offset: Option<i64>,
    /// The fault itself is the last.
    pub events: Vec<Event>,
    /// Whether it stops its queue, which prints it.
    pub stops: bool,
}

/// Something that a work-item did.
#[derive(Clone, Debug)]
pub struct Event {
    /// Its absolute ID.
    pub work_item: [u64; 3],
    /// Such as `work-item (1, 0, 0) loaded`.
    pub text: String,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// As reports show it, such as `scan.cl:12` or `code offset 96`.
    pub name: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The text of that line.
    pub source: Option<String>,
}

/// Does nothing if the same fault of the source has been added before.
pub fn add(finding: &Finding) {
    let mut places = Vec::from_iter(finding.events.iter().map(|event| &event.place));
    places.sort();
    if !lock(&KNOWN).insert(format!("{} {} {places:?}", finding.title, finding.kernel)) {
        return;
    }
    let mut report = format!("{} in kernel {}, {}", finding.title, finding.kernel, finding.detail);
    for event in &finding.events {
        report += &format!("\n  {} at {}", event.text, event.place.name);
    }
    // Either is enough for the user to hear of it.
    if !finding.stops {
        let _ = std::io::stderr().write_all(format!("gangway: {report}\n").as_bytes());
    }
    if let Some(path) = std::env::var_os(VARIABLE) {
        let line = format!("{}\n", report.escape_debug());
        let _ = File::options().append(true).open(path).and_then(|mut file| file.write_all(line.as_bytes()));
    }
}

pub fn count() -> usize {
    lock(&KNOWN).len()
}
