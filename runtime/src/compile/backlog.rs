//! The compilations that have been started and do not run yet, and how they are shared out between cores.

use super::{Batch, Compilation};
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Small kernels share a compiler, whose start takes about as long as one of them. Each then waits for the others, so
/// a batch has at most this many milliseconds of work.
const MAX_BATCH_MILLISECONDS: u64 = 400;

#[derive(Default)]
pub struct Backlog(VecDeque<Arc<Compilation>>);

impl Backlog {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn add(&mut self, compilation: &Arc<Compilation>) {
        if !self.0.iter().any(|other| Arc::ptr_eq(other, compilation)) {
            self.0.push_back(compilation.clone());
        }
    }

    /// A batch with the oldest compilation that is still wanted.
    pub fn take_next(&mut self, free_cores: usize) -> Option<Batch> {
        self.0.retain(|it| it.origin.cancel.load(Relaxed) == 0 && it.result().is_none());
        let first = self.0.pop_front()?;
        Some(self.take(first, free_cores))
    }

    /// A batch with this compilation, which need not have been started, and with up to one core's share of the work.
    pub fn take(&mut self, first: Arc<Compilation>, free_cores: usize) -> Batch {
        self.0.retain(|other| !Arc::ptr_eq(other, &first));
        let mut own = u64::from(first.milliseconds);
        let total = own + self.0.iter().map(|it| u64::from(it.milliseconds)).sum::<u64>();
        let share = total.div_ceil(free_cores as u64).min(MAX_BATCH_MILLISECONDS);
        let mut members = vec![first];
        for other in std::mem::take(&mut self.0) {
            let milliseconds = u64::from(other.milliseconds);
            if can_share_a_compiler(&members[0], &other) && own + milliseconds / 2 <= share {
                own += milliseconds;
                members.push(other);
            } else {
                self.0.push_back(other);
            }
        }
        // A batch that is most of the work gets most of the cores.
        let cores = (free_cores as u64 * own + total / 2) / total;
        Batch { members, cores: cores.max(1) as usize }
    }
}

fn can_share_a_compiler(one: &Compilation, other: &Compilation) -> bool {
    Arc::ptr_eq(&one.origin, &other.origin) && one.wanted.is_plain() && other.wanted.is_plain()
}
