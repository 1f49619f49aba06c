//! Runs a dispatch in rounds of a few milliseconds, while a variant for it may yet come.
//!
//! After each round its time counts towards the variant, and the remaining work-groups can change to that. So even a
//! program's only dispatch neither waits for the compiler nor stays slow.

use crate::variants::Candidate;
use gangway_runtime::Result;
use gangway_runtime::wait::{self, MICROSECOND};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// Threads wait for each other at the end of a round, so one should take at least this long.
const ROUND: u64 = 2_000 * MICROSECOND;
/// How much a round grows after one that was too short.
const GROWTH: u64 = 4;
/// The fewest work-groups in a round, for each thread.
const GROUPS_PER_THREAD: u64 = 4;

pub struct Rounds<'a> {
    pub candidate: &'a Candidate,
    pub groups: u64,
    pub group_items: u64,
    pub threads: u64,
}

impl Rounds<'_> {
    /// Has `run` take the work-groups in order until none is left or `is_over`. Returns those that remain.
    pub fn run(&self, mut run: impl FnMut(Range<u64>) -> Result<()>, is_over: impl Fn() -> bool) -> Result<Range<u64>> {
        let remembered = self.candidate.round_items.load(Relaxed) / self.group_items;
        let mut size = remembered.max(self.threads * GROUPS_PER_THREAD);
        let mut rest = 0..self.groups;
        while !rest.is_empty() && !is_over() {
            let count = size.min(rest.end - rest.start);
            let start = wait::now();
            run(rest.start..rest.start + count)?;
            let time = wait::now() - start;
            rest.start += count;
            self.candidate.charge(time * self.threads.min(count));
            if time < ROUND && count == size {
                size = size.saturating_mul(GROWTH);
                self.candidate.round_items.store(size.saturating_mul(self.group_items), Relaxed);
            }
        }
        Ok(rest)
    }
}
