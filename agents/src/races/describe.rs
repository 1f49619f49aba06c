//! The words for a race.

use super::History;
use super::shadow::{COPIER, Record};
use crate::report::{Report, bytes};
use gangway_code_object::checks::Check;
use gangway_runtime::findings::{Event, Finding, Place};
use gangway_runtime::{findings, guard};

pub struct Race<'a, 'r> {
    /// That of the later access.
    pub report: &'a Report<'r>,
    pub history: &'a History,
    pub is_in_group: bool,
    pub earlier: Record,
    pub later: Record,
}

/// The inverse of flattening an ID.
fn coordinates(flat: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [flat % width, flat / width % height, flat / width / height]
}

impl Race<'_, '_> {
    pub fn add_finding(&self) {
        let numbers = [self.earlier.place, self.later.place];
        if !self.history.is_new(numbers) {
            return;
        }
        let kernel = &self.history.kernel;
        findings::add(&Finding {
            check: Some(Check::Races),
            kernel: kernel.clone(),
            title: "a data race".into(),
            detail: format!("at {}", self.memory()),
            variable: None,
            offset: None,
            events: vec![self.access(&self.earlier), self.access(&self.later)],
            stops: false,
        });
    }

    fn memory(&self) -> String {
        let address = self.report.detail as usize;
        if self.is_in_group {
            return format!("offset {} of group memory", self.report.detail - self.report.group.group_memory);
        }
        match guard::find(address) {
            Ok(buffer) => {
                format!("offset {} of a buffer of {}", address - buffer.bytes.start, bytes(buffer.bytes.len()))
            }
            Err(_) => format!("the address {address:#x}"),
        }
    }

    fn access(&self, record: &Record) -> Event {
        let launch = self.report.launch;
        let group = coordinates(record.group, launch.group_count);
        let origin = [0, 1, 2].map(|axis| group[axis] * launch.group_size[axis]);
        let extent = [0, 1, 2].map(|axis| launch.group_size[axis].min(launch.grid_size[axis] - origin[axis]));
        let item = match record.item {
            COPIER => format!("an asynchronous copy of the group of {}", self.report.name_item(origin, [0; 3])),
            item => self.report.name_item(origin, coordinates(item.into(), extent)),
        };
        let verb = match (record.writes, record.is_atomic) {
            (false, false) => "loaded",
            (false, true) => "loaded atomically",
            (true, false) => "stored",
            (true, true) => "wrote atomically",
        };
        let place = Place { name: self.history.place(record.place), file: None, line: None, source: None };
        Event { work_item: [0; 3], text: format!("{item} {verb}"), place }
    }
}
