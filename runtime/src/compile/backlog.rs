//! The compilations that have been started and do not run yet: their order, and how they are shared out between cores.

use super::{Batch, Compilation};
use std::sync::Arc;

/// Small kernels share a compiler, whose start takes about as long as one of them. Each then waits for the others, so
/// a batch has about this many milliseconds of work at most.
const MAX_BATCH_MILLISECONDS: u64 = 400;

/// The most likely to be needed come first.
#[derive(Default)]
pub struct Backlog(Vec<Arc<Compilation>>);

impl Backlog {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn add(&mut self, compilation: &Arc<Compilation>) {
        if !self.0.iter().any(|other| Arc::ptr_eq(other, compilation)) {
            let place = self.0.partition_point(|other| rank(other) <= rank(compilation));
            self.0.insert(place, compilation.clone());
        }
    }

    pub fn remove(&mut self, is_unwanted: impl Fn(&Compilation) -> bool) {
        self.0.retain(|compilation| !is_unwanted(compilation));
    }

    /// A batch of this compilation alone, which need not have been started.
    pub fn take(&mut self, compilation: &Arc<Compilation>, free_cores: usize) -> Batch {
        self.0.retain(|other| !Arc::ptr_eq(other, compilation));
        self.batch(vec![compilation.clone()], free_cores)
    }

    /// A batch of the first compilation, and of others up to one core's share of all the work.
    pub fn take_next(&mut self, free_cores: usize) -> Option<Batch> {
        let share = milliseconds(&self.0).div_ceil(free_cores as u64).min(MAX_BATCH_MILLISECONDS);
        let mut all = std::mem::take(&mut self.0).into_iter();
        let mut members = vec![all.next()?];
        for other in all {
            let fits = milliseconds(&members) + u64::from(other.milliseconds / 2) <= share;
            if fits && can_share_a_compiler(&members[0], &other) {
                members.push(other);
            } else {
                self.0.push(other);
            }
        }
        Some(self.batch(members, free_cores))
    }

    /// It gets the free cores in proportion to its part of the work.
    fn batch(&self, members: Vec<Arc<Compilation>>, free_cores: usize) -> Batch {
        let own = milliseconds(&members);
        let total = own + milliseconds(&self.0);
        let cores = (free_cores as u64 * own + total / 2) / total;
        Batch { members, cores: cores.max(1) as usize, cancel: 0.into() }
    }
}

/// Lower is sooner. A variant is known to be needed. A program with few kernels mostly uses them all, and one with many
/// is a library.
fn rank(compilation: &Compilation) -> usize {
    if compilation.wanted.is_plain() { compilation.origin.metadata.kernels.len() } else { 0 }
}

fn milliseconds(compilations: &[Arc<Compilation>]) -> u64 {
    compilations.iter().map(|compilation| u64::from(compilation.milliseconds)).sum()
}

fn can_share_a_compiler(one: &Compilation, other: &Compilation) -> bool {
    Arc::ptr_eq(&one.origin, &other.origin) && one.wanted.is_plain() && other.wanted.is_plain()
}
