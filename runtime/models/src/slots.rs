//! Stands in for the runtime's slots, which are used again: loom's objects last for only one execution.

use crate::Result;
use gangway_host::sync::lock;
use std::sync::Mutex;

pub struct Slots<T: 'static>(Mutex<Vec<&'static T>>);

impl<T: Default> Slots<T> {
    pub const fn new() -> Self {
        Slots(Mutex::new(Vec::new()))
    }

    pub fn acquire(&self) -> Result<(u32, &'static T)> {
        let slot = Box::leak(Box::default());
        let mut slots = lock(&self.0);
        slots.push(slot);
        Ok((slots.len() as u32 - 1, slot))
    }

    pub fn acquire_after(&self, _quarantine: usize) -> Result<(u32, &'static T)> {
        self.acquire()
    }

    pub fn release(&self, _index: u32) {}

    pub fn get(&self, index: u32) -> Option<&'static T> {
        lock(&self.0).get(index as usize).copied()
    }

    pub fn at_address(&self, address: usize) -> Option<&'static T> {
        lock(&self.0).iter().copied().rfind(|&slot| std::ptr::from_ref(slot).addr() == address)
    }
}
