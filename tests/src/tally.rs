//! A signal and an idle queue for kernels to count on.

use crate::library::hsa;
use crate::queue::Queue;

pub struct Tally(Queue);

impl Default for Tally {
    fn default() -> Tally {
        Tally(Queue::new())
    }
}

impl Tally {
    pub fn signal(&self) -> u64 {
        self.0.done.handle
    }

    pub fn queue(&self) -> u64 {
        self.0.queue.expose_provenance() as u64
    }

    /// The signal's value and the queue's write index. Both start again from zero.
    pub fn take(&self) -> [u64; 2] {
        // SAFETY: the queue exists, and its doorbell is never rung.
        unsafe {
            let index = hsa!(hsa_queue_load_write_index_acquire(self.0.queue));
            hsa!(hsa_queue_store_write_index_release(self.0.queue, 0));
            [hsa!(hsa_signal_exchange_acq_rel(self.0.done, 0)) as u64, index]
        }
    }
}
