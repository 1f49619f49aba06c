//! A signal and an idle queue for kernels to count on.

use crate::library::AGENT;
use gangway_hsa::{Ring, Signal};
use hsa_sys::{hsa_queue_load_write_index_scacquire, hsa_queue_store_write_index_screlease};
use std::sync::Arc;

pub struct Tally {
    queue: Arc<Ring>,
    signal: Signal,
}

impl Default for Tally {
    fn default() -> Tally {
        Tally { queue: Ring::new(&AGENT, false).unwrap(), signal: Signal::new(0).unwrap() }
    }
}

impl Tally {
    pub fn signal(&self) -> u64 {
        self.signal.handle().handle
    }

    pub fn queue(&self) -> u64 {
        self.queue.as_raw().expose_provenance() as u64
    }

    /// The signal's value and the queue's write index. Both start again from zero.
    pub fn take(&self) -> [u64; 2] {
        // SAFETY: the queue exists, and never gets a packet.
        let index = unsafe {
            let index = hsa_queue_load_write_index_scacquire(self.queue.as_raw());
            hsa_queue_store_write_index_screlease(self.queue.as_raw(), 0);
            index
        };
        [self.signal.exchange(0) as u64, index]
    }
}
