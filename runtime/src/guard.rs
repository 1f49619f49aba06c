//! What a checked run knows of the runtime's allocations.
//!
//! Each has a margin on both sides that belongs to nobody else, and a freed one is kept for a while. So an address in
//! either tells which allocation a kernel has missed.

use crate::memory::Heap;
use crate::poison;
use gangway_code_object::checks::Checks;
use gangway_host::capacity;
use gangway_host::sync::{read, write};
use std::collections::{BTreeMap, VecDeque};
use std::ops::Range;
use std::sync::RwLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

/// A margin is as large as its allocation, within these bounds. Its pages are never touched.
const MARGINS: Range<usize> = 16 << 10..256 << 20;
/// Freed allocations are kept up to this many bytes, margins included, or a quarter of the memory if that is less. The
/// last one is kept in any case.
const MAX_KEPT: usize = 1 << 30;

static IS_ENABLED: AtomicBool = AtomicBool::new(false);
static FREES: AtomicU64 = AtomicU64::new(0);
static KNOWN: RwLock<Known> =
    RwLock::new(Known { checks: Checks::DEFAULT, extents: BTreeMap::new(), kept: VecDeque::new(), kept_bytes: 0 });

struct Known {
    checks: Checks,
    /// By where the first margin starts, with where the second ends.
    extents: BTreeMap<usize, (usize, Extent)>,
    kept: VecDeque<Heap>,
    kept_bytes: usize,
}

/// The bytes that the program asked for.
#[derive(Clone)]
pub struct Extent {
    pub bytes: Range<usize>,
    pub is_freed: bool,
}

/// Turning it off lets go of all that was kept.
pub fn enable(checks: Option<Checks>) {
    IS_ENABLED.store(checks.is_some(), Relaxed);
    let mut known = write(&KNOWN);
    known.checks = checks.unwrap_or(Checks::DEFAULT);
    known.release(0, 0);
}

pub(crate) fn is_enabled() -> bool {
    IS_ENABLED.load(Relaxed)
}

/// What checked kernels look for.
pub fn checks() -> Checks {
    read(&KNOWN).checks
}

/// The margin for a new allocation, which is 0 unless the run is checked.
pub(crate) fn margin(size: usize, alignment: usize) -> usize {
    if is_enabled() { size.clamp(MARGINS.start, MARGINS.end).next_multiple_of(alignment) } else { 0 }
}

pub(crate) fn add(memory: &Heap, bytes: Range<usize>) {
    write(&KNOWN).extents.insert(memory.range().start, (memory.range().end, Extent { bytes, is_freed: false }));
}

pub(crate) fn free(memory: Heap) {
    poison::forget(memory.range());
    let mut known = write(&KNOWN);
    known.extents.entry(memory.range().start).and_modify(|(_, extent)| extent.is_freed = true);
    known.kept_bytes += memory.range().len();
    known.kept.push_back(memory);
    if IS_ENABLED.load(Relaxed) {
        known.release(MAX_KEPT.min(capacity::memory() / 4), 1)
    } else {
        known.release(0, 0)
    }
    FREES.fetch_add(1, Release);
}

/// Changes whenever something is freed.
pub fn frees() -> u64 {
    FREES.load(Acquire)
}

/// The allocation that has an address in it or in its margins. If there is none, the gap between those around it.
pub fn find(address: usize) -> Result<Extent, Range<usize>> {
    let known = read(&KNOWN);
    match known.extents.range(..=address).next_back().map(|(_, found)| found) {
        Some((end, extent)) if address < *end => Ok(extent.clone()),
        before => {
            let next = known.extents.range(address..).next().map_or(usize::MAX, |(&start, _)| start);
            Err(before.map_or(0, |&(end, _)| end)..next)
        }
    }
}

impl Known {
    fn release(&mut self, bytes: usize, count: usize) {
        while self.kept_bytes > bytes
            && self.kept.len() > count
            && let Some(oldest) = self.kept.pop_front()
        {
            self.kept_bytes -= oldest.range().len();
            self.extents.remove(&oldest.range().start);
        }
    }
}
