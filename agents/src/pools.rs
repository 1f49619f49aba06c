//! The agent's pools: one for all compute units, and one for each mask that a queue keeps to.
//!
//! The threads of such a queue and of its pool may run only on the cores of those units. So any number of queues with one
//! mask together use no more than that many cores, and still none waits for another.

use crate::pool::OwnedPool;
use crate::wave_slots::WaveSlots;
use gangway_host::cores::{self, Cores};
use gangway_host::sync::lock;
use gangway_host::topology::Topology;
use std::sync::{Arc, Mutex, Weak};

pub struct Pools {
    pub whole: Arc<OwnedPool>,
    /// Each with its compute units. It ends with its last queue.
    parts: Mutex<Vec<(Vec<u32>, Weak<OwnedPool>)>>,
    wave_slots: Arc<WaveSlots>,
    topology: Arc<Topology>,
}

impl Pools {
    pub fn new(units: u32, topology: Arc<Topology>) -> Pools {
        let wave_slots = Arc::new(WaveSlots::new(units));
        let whole = Arc::new(OwnedPool::new(units, wave_slots.clone(), None));
        Pools { whole, parts: Mutex::default(), wave_slots, topology }
    }

    /// Moves the calling thread to these compute units, and returns their pool.
    pub fn enter(&self, units: Vec<u32>) -> Arc<OwnedPool> {
        if units.len() == self.whole.threads() as usize {
            cores::release();
            return self.whole.clone();
        }
        let cores = Cores::of(units.iter().filter_map(|&unit| Some(self.topology.core(unit)?.number)));
        if !cores::confine(cores) {
            log::warn!("a queue cannot be kept to the cores of compute units {units:?}, but only to as many threads");
        }
        let mut parts = lock(&self.parts);
        parts.retain(|(_, pool)| pool.strong_count() != 0);
        if let Some(pool) = parts.iter().find(|(other, _)| *other == units).and_then(|(_, pool)| pool.upgrade()) {
            return pool;
        }
        let pool = Arc::new(OwnedPool::new(units.len() as u32, self.wave_slots.clone(), Some(cores)));
        parts.push((units, Arc::downgrade(&pool)));
        pool
    }
}
