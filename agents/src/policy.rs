//! How a grid is cut up, and when it is shared between threads. Nothing here changes a result.

use crate::grid::volume;
use crate::residency;
use gangway_code_object::{self as format, Path};
use gangway_host::crowding;
use gangway_runtime::{Kernel, wait};
use std::sync::atomic::Ordering::Relaxed;

/// The instructions that a group should run, over all its work-items, to hide the cost of starting it.
const GROUP_INSTRUCTIONS: u64 = 1 << 17;
const MAX_GROUP_ITEMS: u64 = 4096;
/// The most work-items in a group whose cost is unknown.
const MAX_LOOPING_GROUP_ITEMS: u64 = 1024;
/// How many groups of unknown cost each thread should get, so that uneven ones balance.
const GROUPS_PER_THREAD: u64 = 32;

/// The nanoseconds of work that pay for one more thread.
const WORK_PER_THREAD: f32 = 10_000.0;
/// The same while other processes crowd the cores. A helper may then lose its core for a time slice, with a chunk in hand.
const WORK_PER_CROWDED_THREAD: f32 = 2_000_000.0;
/// First guesses at the nanoseconds that one instruction takes for one work-item.
const GANG_INSTRUCTION: f32 = 0.04;
const SCALAR_INSTRUCTION: f32 = 0.3;

/// A dispatch this long is worth calling a worker for packets that have yet to come.
const WORTH_A_GUESS: f32 = 100_000.0;

/// A thread takes its fair share of the remaining groups, divided by this.
const CHUNKS_PER_SHARE: u64 = 4;
/// Or the rest of a range, divided by this. That costs less, and all the work may lie in a part of one.
const CHUNKS_PER_RANGE: u64 = 8;
/// With fewer lanes in use than this, work-groups of one work-item are not worth packing.
const MIN_PACKED_LANES: u64 = 3;
/// The instructions that pay for claiming a chunk.
const MIN_CHUNK_INSTRUCTIONS: u64 = 1 << 15;
/// A kernel without loops does not poll for cancellation, so its chunks must not be long.
const MAX_CHUNK_ITEMS: u64 = 1 << 20;

/// The group size for a kernel that cannot observe its groups: whole tiles, along x first, since memory mostly runs
/// that way. A grid of one row gets groups of one row.
#[inline]
pub fn cut(grid: [u32; 3], [width, height]: [u32; 2], cost: Option<u32>, threads: u32) -> [u32; 3] {
    let width = width.max(1);
    let height = if grid[1] == 1 { 1 } else { height.max(1) };
    if grid[0] <= width && grid[1] <= height {
        return [width, height, 1];
    }
    let items = match cost {
        Some(cost) => (GROUP_INSTRUCTIONS / u64::from(cost.max(1))).min(MAX_GROUP_ITEMS),
        None => (volume(grid) / (u64::from(threads) * GROUPS_PER_THREAD)).min(MAX_LOOPING_GROUP_ITEMS),
    };
    // Powers of two divide the usual grids evenly.
    let tiles = 1 << (items as u32 / width / height).max(1).ilog2();
    let across = grid[0].div_ceil(width).min(tiles);
    let down = grid[1].div_ceil(height).min(tiles / across);
    [across * width, down * height, 1]
}

/// The runs in which work-groups of one work-item are packed into gangs, if that leaves every thread enough of them.
pub fn pack(grid: [u32; 3], lanes: u32, threads: u32) -> Option<[u32; 3]> {
    let share = volume(grid).div_ceil(threads.into()).min(grid[0].into());
    (share >= MIN_PACKED_LANES).then(|| cut(grid, [share.min(lanes.into()) as u32, 1], None, threads))
}

#[derive(Clone, Copy)]
pub struct Plan {
    /// How many pool workers should join at once.
    pub helpers: u32,
    /// Whether more should join if it proves slow: its loops may take longer than they did last time.
    pub is_watched: bool,
    pub chunks: Chunks,
    /// Whether any work-group may wait for any other: see [`residency`].
    pub is_resident: bool,
    pub length: Length,
}

/// What a dispatch is expected to take, for those that might run beside it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Length {
    /// Less than a worker's start would.
    Short,
    /// The same, but it has loops.
    ProbablyShort,
    Medium,
    /// Or unknown.
    Long,
}

/// How many groups a thread claims at a time. Chunks shrink towards the end, so that all threads finish together.
#[derive(Clone, Copy)]
pub struct Chunks {
    /// How many ranges the groups start in.
    pub ranges: u32,
    pub divisor: u64,
    pub least: u64,
    pub most: u64,
}

impl Chunks {
    pub fn size(&self, remaining: u64) -> u64 {
        (remaining / self.divisor).max(self.least).min(self.most).min(remaining)
    }
}

/// The nanoseconds that a work-item took last time, or else a guess if one can be made.
fn pace(kernel: &Kernel, metadata: &format::Kernel) -> Option<f32> {
    let instruction = if metadata.path == Path::Gangs { GANG_INSTRUCTION } else { SCALAR_INSTRUCTION };
    let measured = Some(f32::from_bits(kernel.pace.load(Relaxed))).filter(|&pace| pace > 0.0);
    measured.or(metadata.cost.map(|cost| cost as f32 * instruction))
}

/// `metadata` is that of the code which runs.
pub fn plan(kernel: &Kernel, metadata: &format::Kernel, items: u64, groups: u64, threads: u32) -> Plan {
    let pace = pace(kernel, metadata).unwrap_or(f32::INFINITY);
    let useful = groups.min(threads.into()) as u32;
    let nanoseconds = pace * items as f32;
    let paid_for = threads_paid_for(nanoseconds, useful, || crowding::is_crowded(wait::now()));
    let group_items = items.div_ceil(groups);
    let ranges = if metadata.has_independent_groups { paid_for } else { 1 };
    let is_resident = is_resident(kernel, metadata, items, threads);
    let chunks = Chunks {
        ranges,
        divisor: if ranges > 1 { CHUNKS_PER_RANGE } else { u64::from(threads) * CHUNKS_PER_SHARE },
        least: metadata.cost.map_or(1, |cost| MIN_CHUNK_INSTRUCTIONS.div_ceil(u64::from(cost.max(1)) * group_items)),
        most: if is_resident { 1 } else { MAX_CHUNK_ITEMS.div_ceil(group_items) },
    };
    let is_watched = paid_for < useful && metadata.cost.is_none();
    Plan { helpers: paid_for - 1, is_watched, chunks, is_resident, length: length(nanoseconds, metadata) }
}

/// A dispatch that is too small to share does not pay for asking.
fn threads_paid_for(nanoseconds: f32, useful: u32, is_crowded: impl FnOnce() -> bool) -> u32 {
    let at = |work_per_thread: f32| ((nanoseconds / work_per_thread) as u32).clamp(1, useful);
    let on_free_cores = at(WORK_PER_THREAD);
    if on_free_cores > 1 && is_crowded() { at(WORK_PER_CROWDED_THREAD) } else { on_free_cores }
}

fn length(nanoseconds: f32, metadata: &format::Kernel) -> Length {
    match nanoseconds {
        ..WORK_PER_THREAD if metadata.cost.is_some() => Length::Short,
        ..WORK_PER_THREAD => Length::ProbablyShort,
        ..WORTH_A_GUESS => Length::Medium,
        _ => Length::Long,
    }
}

/// The same as [`Length::Short`], without a plan or a measurement.
#[inline]
pub fn is_surely_short(metadata: &format::Kernel, items: u64) -> bool {
    metadata.cost.is_some_and(|cost| cost as f32 * items as f32 * SCALAR_INSTRUCTION < WORK_PER_THREAD)
}

/// Only a kernel with loops can wait.
pub fn is_resident(kernel: &Kernel, metadata: &format::Kernel, items: u64, threads: u32) -> bool {
    let may_wait = !metadata.has_independent_groups && metadata.cost.is_none();
    kernel.is_machine_code() && may_wait && residency::fits(items, threads)
}

/// The part of a dispatch that one thread ran.
#[derive(Clone, Copy)]
pub struct Share {
    pub groups: u64,
    pub nanoseconds: u64,
}

/// Notes the kernel's nanoseconds per work-item, for its next dispatch.
pub fn record(kernel: &Kernel, items: u64, groups: u64, share: Share) {
    if share.groups != 0 {
        let pace = share.nanoseconds as f32 / share.groups as f32 * groups as f32 / items as f32;
        kernel.pace.store(pace.to_bits(), Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_are_whole_tiles() {
        let sizes = [1, 2, 7, 64, 1000, u32::MAX];
        for (x, y) in sizes.into_iter().flat_map(|x| sizes.map(|y| (x, y))) {
            for cost in [None, Some(0), Some(20), Some(u32::MAX)] {
                let [width, height, depth] = cut([x, y, 3], [48, 4], cost, 8);
                assert!(width > 0 && width % 48 == 0 && depth == 1);
                assert!(if y == 1 { height == 1 } else { height > 0 && height % 4 == 0 });
                assert!(u64::from(width * height) <= MAX_GROUP_ITEMS);
            }
        }
    }

    #[test]
    fn a_small_grid_of_unknown_cost_has_groups_for_every_thread() {
        assert_eq!(cut([1024, 1, 1], [64, 1], None, 16), [64, 1, 1]);
    }

    #[test]
    fn packing_leaves_no_thread_idle() {
        assert_eq!(pack([12, 1, 1], 8, 2), Some([6, 1, 1]));
        assert_eq!(pack([100, 1, 1], 8, 2), Some([8, 1, 1]));
        assert_eq!(pack([4, 1, 1], 8, 2), None);
    }

    #[test]
    fn crowded_cores_are_shared_only_for_long_dispatches() {
        assert_eq!(threads_paid_for(1e6, 8, || false), 8);
        assert_eq!(threads_paid_for(1e6, 8, || true), 1);
        assert_eq!(threads_paid_for(1e8, 8, || true), 8);
        assert_eq!(threads_paid_for(f32::INFINITY, 8, || true), 8);
    }

    #[test]
    fn chunks_shrink_and_cover_every_group() {
        let chunks = Chunks { ranges: 1, divisor: 8, least: 3, most: 500 };
        let mut remaining = 10_000;
        let mut last = 500;
        while remaining > 0 {
            let size = chunks.size(remaining);
            assert!((1..=last).contains(&size));
            remaining -= size;
            last = size;
        }
        assert!(last <= 3);
    }
}
