//! The compute units that a queue's kernels may run on.

use gangway_host::sync::lock_briefly;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

pub struct UnitMask {
    /// How many the agent has.
    count: u32,
    /// Their numbers, in rising order. `None` stands for all.
    chosen: Mutex<Option<Vec<u32>>>,
    is_new: AtomicBool,
}

impl UnitMask {
    pub(crate) fn new(count: u32) -> UnitMask {
        UnitMask { count, chosen: Mutex::new(None), is_new: AtomicBool::new(false) }
    }

    pub fn get(&self) -> Vec<u32> {
        let chosen = lock_briefly(&self.chosen).clone();
        chosen.unwrap_or_else(|| (0..self.count).collect())
    }

    /// Returns false, and changes nothing, if that chooses none of the agent's units.
    pub fn set(&self, is_chosen: impl Fn(u32) -> bool) -> bool {
        let units = Vec::from_iter((0..self.count).filter(|&unit| is_chosen(unit)));
        if units.is_empty() {
            return false;
        }
        *lock_briefly(&self.chosen) = Some(units);
        self.is_new.store(true, Relaxed);
        true
    }

    #[inline]
    pub(crate) fn has_changed(&self) -> bool {
        self.is_new.load(Relaxed)
    }

    /// For the agent, before each packet: the units, if they have been set since it last asked.
    #[inline]
    pub fn take_change(&self) -> Option<Vec<u32>> {
        (self.has_changed() && self.is_new.swap(false, Relaxed)).then(|| self.get())
    }
}
