//! The checks that a checked kernel leaves to its agent: flat and global addresses, and barriers.

use crate::grid::volume;
use crate::report::{Report, bytes};
use gangway_runtime::guard::{self, Extent};
use gangway_runtime::{Error, Result};
use rustix::mm::{MsyncFlags, msync};
use std::cell::{Cell, RefCell};
use std::ffi::CString;
use std::ops::Range;

/// How many valid ranges a worker remembers.
const RECENT: usize = 8;
/// The program's own memory is asked about in runs of this many bytes where it can be, and else by the page.
const RUN: usize = 2 << 20;
/// The bytes of `s_load_dwordx16`.
const WIDEST_LOAD: usize = 64;

/// A worker's state. It holds for one call of a kernel's entry.
#[derive(Default)]
pub struct Checker {
    /// Where the worker keeps the group and private segments.
    segments: Cell<(usize, usize)>,
    recent: [Cell<(usize, usize)>; RECENT],
    next: Cell<usize>,
    /// The count of frees for which the recent ranges hold.
    frees: Cell<Option<u64>>,
    /// The barrier at which work-items wait, how many do, and how many barriers the worker has seen passed.
    barrier: RefCell<Barrier>,
    waiting: Cell<u64>,
    round: Cell<u64>,
    /// The calls that work-items are in, outermost first, by their flattened local IDs.
    calls: RefCell<Vec<Vec<u64>>>,
}

#[derive(Default)]
struct Barrier {
    place: CString,
    instruction: u64,
    calls: Vec<u64>,
}

impl Checker {
    pub fn start(&self, segments: Range<usize>) {
        self.segments.set((segments.start, segments.end));
        self.frees.set(None);
        self.waiting.set(0);
        self.calls.borrow_mut().clear();
    }

    pub fn access(&self, report: &Report) -> Result<()> {
        let frees = Some(guard::frees());
        if self.frees.replace(frees) != frees {
            self.recent.iter().for_each(|range| range.set((0, 0)));
        }
        let start = report.detail as usize;
        let size = report.access_size();
        if self.is_in_segments(report.detail) {
            return Err(report.blame_access("through a flat address, outside its group and private segments"));
        }
        if loads_arguments(report) {
            return Ok(());
        }
        if !self.recent.iter().map(Cell::get).any(|(low, high)| low <= start && start.saturating_add(size) <= high) {
            let valid =
                valid_range(start, size).map_err(|why| report.blame_access(format_args!("at {start:#x}, {why}")))?;
            self.recent[self.next.replace((self.next.get() + 1) % RECENT)].set((valid.start, valid.end));
        }
        Ok(())
    }

    /// A work-item enters a call, or leaves its last.
    pub fn call(&self, report: &Report, enters: bool) {
        let mut all = self.calls.borrow_mut();
        let item = usize::from(report.flat_local_id());
        if all.len() <= item {
            all.resize(item + 1, Vec::new());
        }
        if enters {
            all[item].push(report.detail);
        } else {
            all[item].pop();
        }
    }

    /// The first work-item to come says which barrier the others have to come to.
    fn arrive(&self, report: &Report) -> Result<()> {
        let place = (report.place)();
        let all = self.calls.borrow();
        let mut first = self.barrier.borrow_mut();
        let calls = all.get(usize::from(report.flat_local_id())).map_or(&[][..], Vec::as_slice);
        if self.waiting.replace(self.waiting.get() + 1) == 0 {
            place.clone_into(&mut first.place);
            first.instruction = report.detail;
            calls.clone_into(&mut first.calls);
        }
        let what = if first.instruction != report.detail || *first.place != *place {
            format!("while others of its group wait at the barrier at {}", first.place.to_string_lossy())
        } else if first.calls != calls {
            "that others of its group reached through other calls".into()
        } else {
            return Ok(());
        };
        Err(report.blame(Error::EXCEPTION, format_args!("reached a barrier {what}")))
    }

    /// Whether an address is in the group segment or in a private one.
    pub fn is_in_segments(&self, address: u64) -> bool {
        let (low, high) = self.segments.get();
        (low..high).contains(&(address as usize))
    }

    /// `wait` returns once every work-item waits or has returned. Tells whether this one is the first to go on.
    pub fn barrier(&self, report: &Report, wait: impl FnOnce()) -> Result<bool> {
        let round = self.round.get();
        self.arrive(report)?;
        wait();
        // The first to go on speaks for all.
        let is_first = self.round.get() == round;
        if is_first {
            self.round.set(round + 1);
            let came = self.waiting.replace(0);
            let all = volume(report.group.extent);
            if came != all {
                let what = format!("waits at a barrier that only {came} of its group's {all} work-items reached");
                return Err(report.blame(Error::EXCEPTION, what));
            }
        }
        Ok(is_first)
    }
}

/// AMD's compilers load several arguments at once, and such a load may end past the last of them.
fn loads_arguments(report: &Report) -> bool {
    let launch = report.launch;
    let offset = (report.detail as usize).wrapping_sub(launch.kernarg.addr());
    let readable = (launch.kernarg_segment_size as usize).next_multiple_of(WIDEST_LOAD) + WIDEST_LOAD;
    let has_arguments = launch.kernarg_segment_size != 0 && !launch.kernarg.is_null();
    let is_amds = launch.packet != 0;
    is_amds && report.is_load() && has_arguments && offset.saturating_add(report.access_size()) <= readable
}

/// Memory around an access that is all valid, or what is wrong with the access.
fn valid_range(start: usize, size: usize) -> Result<Range<usize>, String> {
    let end = start.saturating_add(size);
    match guard::find(start) {
        Ok(Extent { bytes: buffer, is_freed }) => {
            let offset = start.wrapping_sub(buffer.start) as isize;
            let length = bytes(buffer.len());
            match is_freed {
                true => Err(format!("offset {offset} in a freed buffer of {length}")),
                false if offset < 0 => Err(format!("offset {offset}, before the start of a buffer of {length}")),
                false if end > buffer.end => Err(format!("offset {offset}, past the end of a buffer of {length}")),
                false => Ok(buffer),
            }
        }
        Err(gap) => {
            let around = |unit: usize| Some(start - start % unit..end.checked_next_multiple_of(unit)?);
            let mapped = [RUN, rustix::param::page_size()].into_iter().filter_map(around).find(is_mapped);
            mapped.map(|range| range.start.max(gap.start)..range.end.min(gap.end)).ok_or("which is not mapped".into())
        }
    }
}

fn is_mapped(pages: &Range<usize>) -> bool {
    // SAFETY: an asynchronous sync touches no memory, and fails if a page is not mapped.
    unsafe { msync(std::ptr::without_provenance_mut(pages.start), pages.len(), MsyncFlags::ASYNC) }.is_ok()
}
