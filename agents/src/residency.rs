//! Work-groups that a GPU would hold all at once may wait for each other in any order. Here each has to have a thread for
//! that, so more threads start while those that run only spin.

use crate::job::JobRef;
use crate::wave_slots::WaveSlots;
use crate::worker::Worker;
use gangway_host::thread::{self, Thread};
use gangway_runtime::wait::{self, MICROSECOND};
use std::sync::Arc;

/// How many work-items AMD's agent says that a compute unit holds.
const UNIT_ITEMS: u64 = 2048;
/// How long work-groups spin with none starting, until one more thread does.
const PATIENCE: u64 = 1000 * MICROSECOND;

/// Whether a GPU with so many compute units would hold so many work-items.
pub fn fits(items: u64, units: u32) -> bool {
    items <= u64::from(units) * UNIT_ITEMS
}

/// The threads that one job has got on top of the pool's.
#[derive(Default)]
pub struct ExtraThreads {
    threads: Vec<Thread>,
    /// How many work-groups have been waiting to start, and since when.
    unclaimed: u64,
    since: u64,
}

impl ExtraThreads {
    /// For a thread whose work-group spins.
    pub fn add_if_stalled(&mut self, job: &JobRef, wave_slots: &Arc<WaveSlots>) {
        let now = wait::now();
        if std::mem::replace(&mut self.unclaimed, job.claims.unclaimed()) != self.unclaimed {
            self.since = now;
        }
        if self.unclaimed == 0 || now - self.since < PATIENCE {
            return;
        }
        self.since = now;
        let job = job.clone();
        let wave_slots = wave_slots.clone();
        match thread::spawn("gangway-extra", move || _ = job.work(&Worker::new(wave_slots), 0)) {
            Ok(thread) => self.threads.push(thread),
            Err(error) => log::warn!("work-groups wait, and no thread can start for the others: {error}"),
        }
    }

    pub fn join(self) {
        self.threads.into_iter().for_each(thread::join);
    }
}
