//! Finds data races: two accesses to one byte, of which one writes and not both are atomic, that nothing orders.
//!
//! The `shadow` has the last accesses to each word. The work-group's `clock` tells whether a barrier came between one of
//! them and a new access, and the dispatch's `releases` whether atomics and fences did.

mod clock;
mod releases;
mod shadow;

pub use releases::Releases;
pub use shadow::{Actor, GlobalShadow, Record};

use super::Caller;
use super::bounds::Memory;
use super::history::History;
use super::raw::Bytes;
use crate::grid::volume;
use clock::Clock;
use gangway_code_object::abi::{Group, Launch};
use gangway_code_object::checks::Check;
use gangway_code_object::probe::mark;
use gangway_host::sync::lock;
use shadow::{Cell, PAGE, Page, SharedPage, WORD};
use std::ops::Range;

/// How many pages, and how many settled words, a detector remembers.
const RECENT_PAGES: usize = 2048;
const SETTLED_WORDS: usize = 2048;

#[derive(Clone, Copy)]
pub enum Touch {
    Load,
    /// The detector makes it, with this value.
    Store(u64),
    Atomic {
        has_written: bool,
    },
}

/// One watcher's part.
pub struct Detector {
    clock: Clock,
    /// The shadow of group memory, each page with the work-group that has last touched it.
    group_pages: Vec<(u32, Page)>,
    recent_pages: Box<[Option<(usize, SharedPage)>; RECENT_PAGES]>,
    /// Words that two work-groups have loaded and none has written. Further loads would add nothing, but contend.
    settled: Box<[usize; SETTLED_WORDS]>,
    /// Whether there has been a store to global memory since the last fence.
    has_stored: bool,
    /// Whether the running work-item does its share of an asynchronous copy.
    pub is_copying: bool,
}

/// An access that is compared with those before it.
struct Access<'a> {
    record: Record,
    /// Who makes it, also for a copy.
    item: usize,
    address: usize,
    memory: Memory,
    clock: &'a Clock,
    history: &'a History,
}

/// What an access has found in its cells.
#[derive(Default)]
struct Found {
    race: Option<Record>,
    is_settled: bool,
}

/// Neighbouring rows of a matrix would all get the same place by their low bits.
fn spread(number: usize, places: usize) -> usize {
    (number ^ (number / places) ^ (number / places / places)) % places
}

impl Detector {
    pub fn new() -> Detector {
        Detector {
            clock: Clock::default(),
            group_pages: Vec::new(),
            recent_pages: Box::new([const { None }; RECENT_PAGES]),
            settled: Box::new([0; SETTLED_WORDS]),
            has_stored: false,
            is_copying: false,
        }
    }

    pub fn start_group(&mut self, history: &History, group: &Group, launch: &Launch) {
        let [width, height, _] = launch.group_count;
        let [x, y, z] = group.id;
        let number = z.wrapping_mul(height).wrapping_add(y).wrapping_mul(width).wrapping_add(x);
        self.clock.start_group(number, volume(group.extent) as usize, history.sub_group_size);
        self.group_pages.resize_with((launch.group_segment_size as usize).div_ceil(PAGE), Default::default);
    }

    /// Tells whether this work-item is the first to go on.
    pub fn pass_barrier(&mut self, round: u64, marks: u16) -> bool {
        self.clock.pass_barrier(round, marks)
    }

    pub fn has_barrier_after(&self, earlier: Record) -> bool {
        self.clock.has_barrier_after(earlier)
    }

    pub fn pass_sub_group_barrier(&mut self, item: usize, round: u64) {
        self.clock.pass_sub_group_barrier(item, round);
    }

    pub fn fence(&mut self, history: &History, item: usize, marks: u16) {
        if !history.is_machine_code {
            self.clock.fence(item, marks);
        } else if self.has_stored {
            self.has_stored = false;
            self.clock.fence_blindly(&history.releases);
        }
    }

    /// Acquires or releases at an address, without an access.
    pub fn synchronize(&mut self, history: &History, item: usize, address: usize, marks: u16) {
        if marks & mark::ACQUIRES != 0 {
            self.clock.read(&history.releases, item, address, marks);
        } else {
            self.clock.write(&history.releases, item, address, marks);
        }
    }

    /// Gives an earlier access that races with this one, and then this one.
    #[inline(always)]
    pub fn touch(
        &mut self,
        history: &History,
        caller: &Caller,
        memory: Memory,
        bytes: Bytes,
        touch: Touch,
    ) -> Option<[Record; 2]> {
        match touch {
            Touch::Load if self.is_settled(bytes) => None,
            Touch::Load => self.visit(history, caller, memory, bytes, touch),
            Touch::Store(_) => {
                self.has_stored |= memory == Memory::Global;
                self.visit(history, caller, memory, bytes, touch)
            }
            // What is volatile in the LDS is read through a flat address, and looks like an atomic load.
            Touch::Atomic { .. }
                if history.is_machine_code
                    && memory == Memory::Group
                    && !caller.site.has(mark::WRITES | mark::ACQUIRES) =>
            {
                self.visit(history, caller, memory, bytes, Touch::Load)
            }
            Touch::Atomic { has_written } => self.touch_atomically(history, caller, memory, bytes, has_written),
        }
    }

    fn touch_atomically(
        &mut self,
        history: &History,
        caller: &Caller,
        memory: Memory,
        bytes: Bytes,
        has_written: bool,
    ) -> Option<[Record; 2]> {
        let site = caller.site;
        let marks = if memory == Memory::Group { site.marks | mark::NARROW } else { site.marks };
        if site.has(mark::READS) && !history.is_machine_code {
            self.clock.read(&history.releases, caller.item, bytes.address(), marks);
        }
        let observes = history.is_machine_code && !site.has(mark::UNUSED);
        // What an update adds to was initialized before it, and not by a release that it sees.
        let observes_first = observes && (!has_written || site.has(mark::REPLACES));
        if observes_first {
            self.clock.observe_blindly(caller.item, memory);
        }
        let race = self.visit(history, caller, memory, bytes, Touch::Atomic { has_written });
        if observes && !observes_first {
            self.clock.observe_blindly(caller.item, memory);
        }
        if has_written && !history.is_machine_code {
            self.clock.write(&history.releases, caller.item, bytes.address(), marks);
        }
        race
    }

    #[inline(always)]
    fn is_settled(&self, bytes: Bytes) -> bool {
        let key = settled_key(bytes);
        self.settled[spread(bytes.address() / WORD, SETTLED_WORDS)] == key
    }

    #[inline(always)]
    fn visit(
        &mut self,
        history: &History,
        caller: &Caller,
        memory: Memory,
        bytes: Bytes,
        touch: Touch,
    ) -> Option<[Record; 2]> {
        let value = if let Touch::Store(value) = touch { Some(value) } else { None };
        let actor = if self.is_copying { Actor::Copier } else { Actor::Item(caller.item) };
        let clock = &self.clock;
        let record = Record::new(caller.site, actor, touch, clock.group, clock.time);
        let access = Access { record, item: caller.item, address: bytes.address(), memory, clock, history };
        let start = bytes.address() - if memory == Memory::Group { caller.group.group_memory as usize } else { 0 };
        // An access that is misaligned across two pages counts only in the first.
        let within = start % PAGE..(start % PAGE + bytes.range().len()).min(PAGE);
        let found = if memory == Memory::Group {
            let (owner, page) = &mut self.group_pages[start / PAGE];
            if std::mem::replace(owner, clock.group) != clock.group {
                page.clear();
            }
            access.visit(page, within, bytes, value)
        } else {
            let recent = &mut self.recent_pages[spread(start / PAGE, RECENT_PAGES)];
            if recent.as_ref().is_none_or(|(number, _)| *number != start / PAGE) {
                *recent = history.shadow.page(start / PAGE).map(|page| (start / PAGE, page));
            }
            let Some((_, page)) = recent else {
                value.into_iter().for_each(|value| bytes.write(value));
                return None;
            };
            let page = &mut *lock(page);
            let size = page.size();
            let found = access.visit(page, within, bytes, value);
            if page.size() != size {
                history.shadow.count_growth(page.size() - size, &history.kernel);
            }
            found
        };
        if found.is_settled {
            self.settled[spread(bytes.address() / WORD, SETTLED_WORDS)] = settled_key(bytes);
        }
        found.race.map(|earlier| [earlier, record])
    }
}

#[inline(always)]
fn settled_key(bytes: Bytes) -> usize {
    bytes.address() << 4 | bytes.range().len()
}

impl Access<'_> {
    /// A store happens here, so that it is in the same order with other threads' as its record is.
    #[inline(always)]
    fn visit(&self, page: &mut Page, within: Range<usize>, bytes: Bytes, value: Option<u64>) -> Found {
        let (cells, width) = page.cells(within);
        let mut found = Found { race: None, is_settled: value.is_none() };
        let Some(value) = value else {
            for cell in cells {
                self.find_race(cell, true, &mut found.race);
                self.remember(cell);
                found.is_settled &= is_settled(cell);
            }
            return found;
        };
        let mut changes = if self.history.checks.has(Check::SameValueRaces) { u64::MAX } else { bytes.read() ^ value };
        bytes.write(value);
        for cell in cells {
            let is_changed = changes & (u64::MAX >> (64 - 8 * width)) != 0;
            changes >>= 8 * width;
            self.find_race(cell, is_changed, &mut found.race);
            *cell = Cell { store: self.record, ..Cell::default() };
        }
        found
    }

    #[inline(always)]
    fn find_race(&self, cell: &Cell, minds_store: bool, race: &mut Option<Record>) {
        if self.races(cell.others[1], cell) {
            *race = Some(cell.others[1]);
        }
        if self.races(cell.others[0], cell) {
            *race = Some(cell.others[0]);
        }
        if minds_store && self.races(cell.store, cell) {
            *race = Some(cell.store);
        }
    }

    #[inline(always)]
    fn races(&self, earlier: Record, cell: &Cell) -> bool {
        earlier.exists()
            && (earlier.writes() || self.record.writes())
            && !self.clock.is_plainly_before(earlier, self.record, self.memory)
            && self.races_unless_synchronized(earlier, cell)
    }

    /// For two accesses of which one writes, and that no barrier of their work-group orders.
    #[inline(never)]
    fn races_unless_synchronized(&self, earlier: Record, cell: &Cell) -> bool {
        let own = self.record;
        if earlier.is_atomic() && own.is_atomic() {
            let has_narrow_scope = || earlier.site().has(mark::NARROW) || own.site().has(mark::NARROW);
            if earlier.group() == own.group() || !has_narrow_scope() {
                return false;
            }
        }
        let last_meeting = self.clock.last_meeting(earlier, self.item);
        if last_meeting.is_some_and(|time| earlier.time() < time) || self.clock.time == u32::MAX {
            return false;
        }
        if !self.history.is_machine_code {
            return !self.clock.has_acquired(&self.history.releases, earlier, self.item, self.address);
        }
        if last_meeting.is_some() {
            // In lockstep, only the lanes of one instruction have no order.
            return earlier.is_plain_store() && earlier.site().code_offset == own.site().code_offset;
        }
        !may_both_be_atomic([earlier, own]) && !self.may_be_synchronized(earlier, cell)
    }

    /// In machine code. Another work-group sees a store only after a fence, unless that store was itself atomic.
    fn may_be_synchronized(&self, earlier: Record, cell: &Cell) -> bool {
        let needs_fence = earlier.is_plain_store()
            && earlier.group() != self.record.group()
            && !cell.others.iter().any(|other| other.is_atomic());
        self.clock.may_have_observed(earlier, self.item) && (!needs_fence || self.history.releases.is_fenced(earlier))
    }

    /// Keeps a load or an atomic access, unless the two that are there stand for it.
    #[inline(always)]
    fn remember(&self, cell: &mut Cell) {
        let own = self.record;
        let is_replaced = |other: Record| {
            !other.exists() || other.is_like(own) && self.clock.is_plainly_before(other, own, self.memory)
        };
        let [first, second] = &mut cell.others;
        if is_replaced(*first) {
            *first = own;
            return;
        }
        let is_of_new_kind = !first.is_like(own) && !second.is_like(own);
        let is_of_new_group = first.is_like(*second) && first.group() == second.group() && first.group() != own.group();
        if is_replaced(*second) || is_of_new_kind || is_of_new_group {
            *second = own;
        }
    }
}

#[inline(always)]
fn is_settled(cell: &Cell) -> bool {
    let [first, second] = cell.others;
    let are_loads = second.is_like(first) && !first.writes() && !first.is_atomic();
    are_loads && first.group() != second.group() && !cell.store.exists()
}

/// In machine code an atomic store looks like any other, and so does the load with which a loop of compare-and-exchanges
/// starts. So each is taken for an atomic one where it meets what it would go with.
fn may_both_be_atomic(pair: [Record; 2]) -> bool {
    let exchanges = |record: &Record| record.is_atomic() && record.site().has(mark::REPLACES);
    let polls = |record: &Record| record.is_atomic() && !record.writes();
    pair.iter().any(exchanges) || pair.iter().any(polls) && pair.iter().any(|record| record.is_plain_store())
}
