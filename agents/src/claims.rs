//! Which thread runs which work-groups of a dispatch.
//!
//! Each thread starts with a range of its own, the same from one launch to the next, so it finds its data in its own
//! caches. One that runs out steals from the end of another's range. Where a work-group may wait for an earlier one,
//! there is only one range, and all threads claim from its start.

use crate::policy::Chunks;
use gangway_host::sync::Padded;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

pub struct Claims {
    /// What is left of each range, [packed](pack), in units.
    ranges: Box<[Padded<AtomicU64>]>,
    groups: u64,
    /// The work-groups in a unit: one, unless there are billions.
    unit: u64,
    chunks: Chunks,
}

#[derive(Clone, Copy)]
enum End {
    Front,
    Back,
}

fn pack(units: Range<u64>) -> u64 {
    units.start << 32 | units.end
}

fn unpack(word: u64) -> Range<u64> {
    word >> 32..word & u64::from(u32::MAX)
}

impl Claims {
    pub fn new(groups: u64, chunks: Chunks) -> Claims {
        let unit = groups.div_ceil(u32::MAX.into()).max(1);
        let units = groups.div_ceil(unit);
        let count = u64::from(chunks.ranges);
        let range = |number: u64| Padded(pack(units * number / count..units * (number + 1) / count).into());
        Claims { ranges: (0..count).map(range).collect(), groups, unit, chunks }
    }

    /// About how many work-groups nobody has claimed. It is 0 only if there are none.
    pub fn unclaimed(&self) -> u64 {
        let units = self.ranges.iter().map(|range| unpack(range.0.load(Relaxed)));
        units.map(|left| (left.end - left.start).saturating_mul(self.unit)).fold(0, u64::saturating_add)
    }

    /// The next work-groups for a thread. The packet processor is number 0, and the pool's workers follow.
    pub fn claim(&self, thread: usize) -> Option<Range<u64>> {
        let count = self.ranges.len();
        let own = if thread == 0 || count == 1 { 0 } else { 1 + (thread - 1) % (count - 1) };
        let mut others = (1..count).map(|step| (own + step) % count);
        self.take(own, End::Front).or_else(|| others.find_map(|other| self.take(other, End::Back)))
    }

    /// Claims all that is left, and returns how many work-groups that is.
    pub fn abandon(&self) -> u64 {
        let left = self.ranges.iter().map(|range| self.to_groups(unpack(range.0.swap(0, Relaxed))));
        left.map(|groups| groups.end - groups.start).sum()
    }

    fn take(&self, range: usize, end: End) -> Option<Range<u64>> {
        let mut taken = 0..0;
        let split = |word: u64| {
            let left = unpack(word);
            let groups = self.to_groups(left.clone());
            let size = self.chunks.size(groups.end - groups.start).div_ceil(self.unit);
            let rest;
            (taken, rest) = match end {
                End::Front => (left.start..left.start + size, left.start + size..left.end),
                End::Back => (left.end - size..left.end, left.start..left.end - size),
            };
            (size != 0).then_some(pack(rest))
        };
        self.ranges[range].0.fetch_update(Relaxed, Relaxed, split).ok()?;
        Some(self.to_groups(taken))
    }

    fn to_groups(&self, units: Range<u64>) -> Range<u64> {
        let group = |unit: u64| unit.saturating_mul(self.unit).min(self.groups);
        group(units.start)..group(units.end)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What threads claim that take turns in this order, over and over.
    fn claimed(groups: u64, ranges: u32, turns: &[usize]) -> Vec<(usize, Range<u64>)> {
        let claims = Claims::new(groups, Chunks { ranges, divisor: 8, least: 3, most: u64::MAX });
        turns.iter().cycle().map_while(|&thread| Some((thread, claims.claim(thread)?))).collect()
    }

    #[test]
    fn every_group_is_claimed_once_whoever_comes() {
        for groups in [2, 1000, 1 << 40, u64::MAX - 1] {
            for (ranges, turns) in [(1, &[0, 1, 2][..]), (4, &[0]), (4, &[3, 1, 7, 0]), (2, &[1, 1, 0])] {
                let mut chunks = Vec::from_iter(claimed(groups, ranges, turns).into_iter().map(|(_, chunk)| chunk));
                chunks.sort_by_key(|chunk| chunk.start);
                assert!(chunks.windows(2).all(|pair| pair[0].end == pair[1].start));
                assert_eq!((chunks[0].start, chunks[chunks.len() - 1].end), (0, groups));
            }
        }
    }

    #[test]
    fn threads_of_one_speed_keep_to_their_ranges() {
        assert!(claimed(1000, 2, &[0, 1]).iter().all(|(thread, chunk)| chunk.start / 500 == *thread as u64));
    }

    #[test]
    fn one_range_is_claimed_in_order() {
        assert!(claimed(1000, 1, &[2, 0, 1]).is_sorted_by_key(|(_, chunk)| chunk.start));
    }
}
