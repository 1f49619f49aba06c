//! The faults that a checked run finds. Each is reported once, and counted at the end.

mod source;
mod text;

pub use text::{source_line, summary};

use gangway_code_object::checks::Check;
use gangway_host::fork::PerProcess;
use gangway_host::sync::lock;
use gangway_host::{exit, streams};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::sync::{Arc, Mutex};

/// Names a file that gets a line of JSON for each finding. That is how `gangway exec` hears of those of other processes.
pub const VARIABLE: &str = "GANGWAY_FINDINGS";

/// A forked child starts with none, and never takes its parent's lock.
static KNOWN: PerProcess<Mutex<Known>> = PerProcess::new();

#[derive(Default)]
struct Known {
    identities: BTreeSet<Identity>,
    /// Those that nobody has [taken](take).
    findings: Vec<Finding>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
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
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    /// Its absolute ID.
    pub work_item: [u64; 3],
    /// Such as `work-item (1, 0, 0) loaded`.
    pub text: String,
    pub place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    /// As reports show it, such as `scan.cl:12` or `code offset 96`.
    pub name: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// The text of that line.
    pub source: Option<String>,
}

/// What makes two findings the same fault of the source, whichever work-items and addresses showed it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Identity {
    /// A place alone may be as vague as an offset, or a line of a source without a name.
    kernel: String,
    title: String,
    places: BTreeSet<Place>,
    stops: bool,
}

impl Finding {
    pub fn identity(&self) -> Identity {
        Identity {
            kernel: self.kernel.clone(),
            title: self.title.clone(),
            places: self.events.iter().map(|event| event.place.clone()).collect(),
            stops: self.stops,
        }
    }
}

fn known() -> Arc<Mutex<Known>> {
    KNOWN.get(Mutex::default)
}

/// Does nothing if the same fault of the source has been added before.
pub fn add(finding: &Finding) {
    let known = known();
    let is_new = lock(&known).identities.insert(finding.identity());
    if !is_new {
        return;
    }
    let mut finding = finding.clone();
    for event in &mut finding.events {
        event.place.source = source::whole_line(&event.place);
    }
    if !finding.stops {
        streams::print(&text::report(&finding));
    }
    pass_on(&finding);
    lock(&known).findings.push(finding);
    exit::at_the_very_end(print_count);
}

/// This process's findings so far. The caller reports their count, so the library does not.
pub fn take() -> Vec<Finding> {
    std::mem::take(&mut lock(&known()).findings)
}

/// Tells the `gangway exec` under which this process runs, if there is one.
pub fn pass_on(finding: &Finding) {
    let Some(path) = collecting_file() else { return };
    let append = || -> io::Result<()> {
        let line = serde_json::to_string(finding)? + "\n";
        let file = File::options().append(true).open(&path)?;
        // One write keeps the lines of several processes apart.
        streams::away_from(file)?.write_all(line.as_bytes())
    };
    if let Err(error) = append() {
        streams::print(&format!("gangway: cannot add a finding to {}: {error}\n", path.display()));
    }
}

fn collecting_file() -> Option<OsString> {
    std::env::var_os(VARIABLE).filter(|path| !path.is_empty())
}

/// A queue that stopped has said enough, and `gangway exec` counts for all its processes.
fn print_count() {
    let findings = take();
    if findings.iter().any(|finding| !finding.stops) && collecting_file().is_none() {
        streams::print(&format!("gangway: {}\n", summary(findings.len())));
    }
}
