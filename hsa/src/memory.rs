//! Memory from the runtime, whose bounds a checked run knows.

use crate::raw::call;
use crate::{Agent, Result};
use hsa_sys::{hsa_memory_allocate, hsa_memory_free};
use std::ffi::c_void;
use std::ops::Range;

pub struct Allocation {
    /// What the runtime returned.
    base: usize,
    range: Range<usize>,
}

impl Agent {
    /// The size is not 0.
    pub fn allocate(&self, size: usize, alignment: usize) -> Result<Allocation> {
        let padding = alignment.saturating_sub(self.global_region.alignment);
        let mut base = std::ptr::null_mut();
        // SAFETY: the result goes to a local.
        unsafe { call!(hsa_memory_allocate(self.global_region.handle, size.saturating_add(padding), &mut base)) }?;
        let start = (base as usize).next_multiple_of(alignment);
        Ok(Allocation { base: base as usize, range: start..start + size })
    }
}

impl Allocation {
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: this is the memory's one owner.
        unsafe { hsa_memory_free(self.base as *mut c_void) };
    }
}
