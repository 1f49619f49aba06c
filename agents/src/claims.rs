//! Which thread runs which work-groups of a dispatch.
//!
//! Each thread has a *seat*, and each seat a range, the same from one launch to the next. So a thread finds its data in its
//! own caches. One that runs out steals from the ends of other ranges, the nearest first. Where a work-group may wait for an
//! earlier one, there is only one range, and all threads claim from its start.

use crate::line::Line;
use crate::policy::Chunks;
use std::ops::Range;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

/// So many neighbouring seats are a *crew*, and share their counters. Only whole crews count in those of the dispatch.
pub const CREW: usize = 8;

pub struct Claims {
    /// What is left of each range, [packed](pack), in units.
    ranges: Box<[Line<AtomicU64>]>,
    /// For each crew, the work-groups of its ranges that have been neither run nor abandoned.
    unfinished: Box<[Line<AtomicU64>]>,
    unfinished_crews: Line<AtomicUsize>,
    /// Set by the first thread to find all ranges empty, which spares the others the search.
    is_exhausted: Line<AtomicBool>,
    groups: u64,
    /// The work-groups in a unit: one, unless there are billions.
    unit: u64,
    chunks: Chunks,
}

/// One thread's way through the ranges. What it has claimed counts as finished once it has claimed more, or has found no more.
pub struct Claimer<'a> {
    claims: &'a Claims,
    own: usize,
    /// The range from which it claims is `own ^ step`. That stays in its crew at first, and then in ever larger halves.
    step: usize,
    /// The work-groups that it has yet to count, and their crew.
    uncounted: u64,
    crew: usize,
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
    /// There is at least one work-group for each range.
    pub fn new(groups: u64, chunks: Chunks) -> Claims {
        let unit = groups.div_ceil(u32::MAX.into()).max(1);
        let units = groups.div_ceil(unit);
        let count = chunks.ranges as usize;
        let start = |range: usize| units * range.min(count) as u64 / count as u64;
        let first_group = |range: usize| start(range).saturating_mul(unit).min(groups);
        let ranges = (0..count).map(|range| Line::new(pack(start(range)..start(range + 1)).into()));
        let crews = (0..count).step_by(CREW).map(|range| first_group(range + CREW) - first_group(range));
        Claims {
            ranges: ranges.collect(),
            unfinished: crews.map(|groups| Line::new(groups.into())).collect(),
            unfinished_crews: Line::new(count.div_ceil(CREW).into()),
            is_exhausted: Line::default(),
            groups,
            unit,
            chunks,
        }
    }

    /// About how many work-groups nobody has claimed. It is 0 only if there are none.
    pub fn unclaimed(&self) -> u64 {
        let units = self.ranges.iter().map(|range| unpack(range.for_reading().load(Relaxed)));
        units.map(|left| (left.end - left.start).saturating_mul(self.unit)).fold(0, u64::saturating_add)
    }

    /// Whether a thread has found that nothing is left to claim.
    pub fn is_exhausted(&self) -> bool {
        self.is_exhausted.for_reading().load(Relaxed)
    }

    pub fn is_finished(&self) -> bool {
        self.unfinished_crews.for_reading().load(SeqCst) == 0
    }

    /// The thread that starts the dispatch has seat 0.
    pub fn claimer(&self, seat: usize) -> Claimer<'_> {
        let own = seat % self.ranges.len();
        Claimer { claims: self, own, step: 0, uncounted: 0, crew: own / CREW }
    }

    /// Claims all that is left, and counts it as finished.
    pub fn abandon(&self) {
        for (number, range) in self.ranges.iter().enumerate() {
            let groups = self.to_groups(unpack(range.for_writing().swap(0, Relaxed)));
            self.count(number / CREW, groups.end - groups.start);
        }
    }

    fn count(&self, crew: usize, groups: u64) {
        if groups != 0 && self.unfinished[crew].for_writing().fetch_sub(groups, SeqCst) == groups {
            self.unfinished_crews.for_writing().fetch_sub(1, SeqCst);
        }
    }

    fn take(&self, range: usize, end: End) -> Option<Range<u64>> {
        let range = self.ranges.get(range)?;
        let mut word = range.for_reading().load(Relaxed);
        loop {
            let left = Some(unpack(word)).filter(|left| !left.is_empty())?;
            let groups = self.to_groups(left.clone());
            let size = self.chunks.size(groups.end - groups.start).div_ceil(self.unit);
            let (taken, rest) = match end {
                End::Front => (left.start..left.start + size, left.start + size..left.end),
                End::Back => (left.end - size..left.end, left.start..left.end - size),
            };
            match range.for_writing().compare_exchange(word, pack(rest), Relaxed, Relaxed) {
                Ok(_) => return Some(self.to_groups(taken)),
                Err(changed) => word = changed,
            }
        }
    }

    fn to_groups(&self, units: Range<u64>) -> Range<u64> {
        let group = |unit: u64| unit.saturating_mul(self.unit).min(self.groups);
        group(units.start)..group(units.end)
    }
}

impl Claimer<'_> {
    fn count(&mut self) {
        self.claims.count(self.crew, std::mem::take(&mut self.uncounted));
    }
}

impl Iterator for Claimer<'_> {
    type Item = Range<u64>;

    fn next(&mut self) -> Option<Range<u64>> {
        let claims = self.claims;
        while self.step < claims.ranges.len().next_power_of_two() && !claims.is_exhausted() {
            let range = self.own ^ self.step;
            if range / CREW != self.crew {
                self.count();
                self.crew = range / CREW;
            }
            if let Some(chunk) = claims.take(range, if self.step == 0 { End::Front } else { End::Back }) {
                self.uncounted += chunk.end - chunk.start;
                return Some(chunk);
            }
            self.step += 1;
        }
        if !claims.is_exhausted() {
            claims.is_exhausted.for_writing().store(true, Relaxed);
        }
        self.count();
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What threads claim that take turns in this order, over and over.
    fn claimed(groups: u64, ranges: u32, seats: &[usize]) -> Vec<(usize, Range<u64>)> {
        let claims = Claims::new(groups, Chunks { ranges, divisor: 8, least: 3, most: u64::MAX });
        let mut claimers = Vec::from_iter(seats.iter().map(|&seat| (seat, claims.claimer(seat))));
        let mut chunks = Vec::new();
        while !claimers.is_empty() {
            claimers.retain_mut(|(seat, claimer)| {
                let Some(chunk) = claimer.next() else { return false };
                assert!(!claims.is_finished());
                chunks.push((*seat, chunk));
                true
            });
        }
        assert!(claims.is_finished());
        chunks
    }

    #[test]
    fn every_group_is_claimed_once_whoever_comes() {
        let cases: [(u32, &[usize]); 6] =
            [(1, &[0, 1, 2]), (4, &[0]), (4, &[3, 1, 7, 0]), (2, &[1, 1, 0]), (11, &[10]), (100, &[99, 5, 64])];
        for groups in [100, 1000, 1 << 40, u64::MAX - 1] {
            for (ranges, seats) in cases {
                let mut chunks = Vec::from_iter(claimed(groups, ranges, seats).into_iter().map(|(_, chunk)| chunk));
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
    fn a_thief_goes_to_its_neighbours_first() {
        let mut victims = Vec::from_iter(claimed(1600, 16, &[5]).iter().map(|(_, chunk)| chunk.start / 100));
        victims.dedup();
        assert_eq!(victims[..9], [5, 4, 7, 6, 1, 0, 3, 2, 13]);
    }

    #[test]
    fn one_range_is_claimed_in_order() {
        assert!(claimed(1000, 1, &[2, 0, 1]).is_sorted_by_key(|(_, chunk)| chunk.start));
    }
}
