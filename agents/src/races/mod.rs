//! Finds data races: two accesses to one byte, of which one writes and not both are atomic, that nothing orders.
//!
//! Barriers are followed exactly. Fences and atomics are followed for whole work-groups, which takes more accesses for
//! ordered than are. So a race may be missed, but correct synchronization is never reported.

mod describe;
mod history;
mod shadow;

pub use history::History;

use crate::report::Report;
use describe::Race;
use gangway_code_object::abi::{Group, access, unfenced};
use rustc_hash::FxHashMap;
use shadow::{COPIER, Cell, PAGE, Page, Pages, Record};
use std::ops::Range;
use std::sync::Arc;

/// Each sub-group lies within such a run of flattened IDs.
const LARGEST_SUB_GROUP: u16 = 32;

/// One worker's part, for one call of a kernel's entry.
pub struct Detector {
    history: Arc<History>,
    /// The numbers of places, by the addresses of their names.
    places: FxHashMap<u64, u32>,
    group: GroupState,
    /// Whether the running work-item does its share of an asynchronous copy.
    pub is_copying: bool,
    /// What the next plain store writes.
    pub next_value: u64,
}

/// Of the work-group that runs.
#[derive(Default)]
struct GroupState {
    id: Option<[u32; 3]>,
    number: u32,
    memory: Pages,
    /// The barriers that it has passed, with a fence for group memory and with one for global memory.
    group_barriers: u32,
    global_barriers: u32,
    /// For each work-item.
    sub_group_barriers: Vec<u32>,
    releases: u32,
    /// Whether it has made an atomic access, and so may have seen a release.
    has_observed: bool,
}

/// An access that is compared with those before it.
struct Access<'a> {
    record: Record,
    has_observed: bool,
    history: &'a History,
}

impl Detector {
    pub fn new(history: Arc<History>) -> Detector {
        Detector {
            history,
            places: FxHashMap::default(),
            group: GroupState::default(),
            is_copying: false,
            next_value: 0,
        }
    }

    fn enter(&mut self, report: &Report) -> &mut GroupState {
        self.enter_group(report.group, report.launch.group_count)
    }

    fn enter_group(&mut self, group: &Group, [width, height, _]: [u32; 3]) -> &mut GroupState {
        if self.group.id != Some(group.id) {
            let [x, y, z] = group.id;
            let number = z.wrapping_mul(height).wrapping_add(y).wrapping_mul(width).wrapping_add(x);
            self.group = GroupState { id: Some(group.id), number, ..GroupState::default() };
        }
        &mut self.group
    }

    /// Once for the whole work-group.
    pub fn pass_barrier(&mut self, report: &Report) {
        let group = self.enter(report);
        let fences = |memory| u32::from(report.access() & memory == 0);
        group.group_barriers = group.group_barriers.wrapping_add(fences(unfenced::GROUP));
        group.global_barriers = group.global_barriers.wrapping_add(fences(unfenced::GLOBAL));
    }

    pub fn pass_sub_group_barrier(&mut self, report: &Report) {
        let counts = &mut self.enter(report).sub_group_barriers;
        let item = usize::from(report.flat_local_id());
        counts.resize(counts.len().max(item + 1), 0);
        counts[item] = counts[item].wrapping_add(1);
    }

    pub fn release(&mut self, group: &Group, group_count: [u32; 3]) {
        let state = self.enter_group(group, group_count);
        state.releases = state.releases.wrapping_add(1);
        self.history.set_releases(self.group.number, self.group.releases);
    }

    /// For a signal, a queue's index or an fbarrier.
    pub fn release_and_observe(&mut self, group: &Group, group_count: [u32; 3]) {
        self.release(group, group_count);
        self.group.has_observed = true;
    }

    pub fn access(&mut self, report: &Report, is_in_group: bool) {
        let record = self.record(report, is_in_group);
        let own = Access { record, has_observed: self.group.has_observed, history: &self.history };
        let value = self.next_value.to_le_bytes();
        let stored = if record.writes && !record.is_atomic { &value[..report.access_size()] } else { &[] };
        let start = report.detail as usize;
        let mut race = None;
        for (number, bytes) in shadow::parts(start..start + report.access_size()) {
            let stored = stored.get(number * PAGE + bytes.start - start..).unwrap_or_default();
            let mut visit = |page: &mut Page| race = race.or(own.visit(page, bytes.clone(), stored));
            if is_in_group {
                visit(self.group.memory.entry(number).or_insert_with(Page::new));
            } else {
                self.history.with_global_page(number, visit);
            }
        }
        if let Some(earlier) = race {
            Race { report, history: &self.history, is_in_group, earlier, later: record }.add_finding();
        }
        self.group.has_observed |= record.is_atomic;
    }

    fn record(&mut self, report: &Report, is_in_group: bool) -> Record {
        let place =
            *self.places.entry(report.place_address).or_insert_with(|| self.history.number_place((report.place)()));
        let item = if self.is_copying { COPIER } else { report.flat_local_id() };
        let group = self.enter(report);
        Record {
            group: group.number,
            item,
            is_atomic: report.access() & access::ATOMIC != 0,
            writes: report.access() & access::STORE != 0,
            place,
            barriers: if is_in_group { group.group_barriers } else { group.global_barriers },
            sub_group_barriers: group.sub_group_barriers.get(usize::from(item)).copied().unwrap_or(0),
            releases: group.releases,
        }
    }
}

impl Access<'_> {
    /// Gives an earlier access that races with this one. Only a plain store has `stored` bytes.
    fn visit(&self, page: &mut Page, bytes: Range<usize>, stored: &[u8]) -> Option<Record> {
        let (cells, width) = page.cells(bytes);
        let mut values =
            stored.chunks(width).map(|bytes| bytes.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte)));
        let mut found = None;
        for cell in cells {
            let conflict = self.visit_cell(cell, values.next());
            found = found.or(conflict);
        }
        found
    }

    /// Only a plain store has a `value`.
    fn visit_cell(&self, cell: &mut Cell, value: Option<u32>) -> Option<Record> {
        let store = cell.store.as_ref().filter(|_| value != Some(cell.value));
        let conflict = store.into_iter().chain(cell.others.iter().flatten()).find(|it| self.races_with(it)).copied();
        if let Some(value) = value {
            cell.store = Some(self.record);
            cell.value = value;
        } else {
            let takes_first = cell.others[0].is_none_or(|first| self.follows_in_group(&first));
            cell.others[usize::from(!takes_first)] = Some(self.record);
        }
        conflict
    }

    fn races_with(&self, earlier: &Record) -> bool {
        let own = &self.record;
        let conflicts = (earlier.writes || own.writes) && !(earlier.is_atomic && own.is_atomic);
        conflicts && !self.follows_in_group(earlier) && !self.may_be_synchronized(earlier)
    }

    /// A compare-and-exchange is noted once it has written, so what it has released may have come in between.
    fn may_be_synchronized(&self, earlier: &Record) -> bool {
        let own = &self.record;
        let may_be_late = own.is_atomic && own.writes && own.releases != 0;
        self.has_observed && (may_be_late || self.history.is_released(earlier))
    }

    /// Whether the work-item itself or a barrier puts it after the other.
    fn follows_in_group(&self, earlier: &Record) -> bool {
        let own = &self.record;
        let is_near = earlier.item / LARGEST_SUB_GROUP == own.item / LARGEST_SUB_GROUP;
        let has_met = is_near && earlier.sub_group_barriers != own.sub_group_barriers;
        earlier.group == own.group && (earlier.item == own.item || earlier.barriers != own.barriers || has_met)
    }
}
