//! Stands in for the runtime's slots, which are used again: loom's objects last for only one execution.

use crate::Result;
use std::any::Any;
use std::cell::RefCell;
use std::marker::PhantomData;

thread_local! {
    /// This execution's slots, of every type.
    static ALL: RefCell<Vec<&'static dyn Any>> = RefCell::default();
}

pub fn start_execution() {
    ALL.take();
}

pub struct Slots<T>(PhantomData<T>);

impl<T: Default + 'static> Slots<T> {
    pub const fn new() -> Self {
        Slots(PhantomData)
    }

    pub fn acquire(&self) -> Result<(u32, &'static T)> {
        let slot: &T = Box::leak(Box::default());
        let index = ALL.with_borrow(Vec::len);
        ALL.with_borrow_mut(|all| all.push(slot));
        Ok((index as u32, slot))
    }

    pub fn acquire_after(&self, _quarantine: usize) -> Result<(u32, &'static T)> {
        self.acquire()
    }

    pub fn release(&self, _index: u32) {}

    pub fn get(&self, index: u32) -> Option<&'static T> {
        ALL.with_borrow(|all| all.get(index as usize).copied())?.downcast_ref()
    }

    pub fn at_address(&self, address: usize) -> Option<&'static T> {
        let is_there = |slot: &&dyn Any| std::ptr::from_ref(*slot).addr() == address;
        ALL.with_borrow(|all| all.iter().copied().find(is_there))?.downcast_ref()
    }
}
