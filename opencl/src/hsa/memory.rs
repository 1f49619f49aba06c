//! Memory from the runtime, whose bounds a checked run knows.

use super::Agent;
use crate::error::Result;
use hsa_sys::{HSA_STATUS_SUCCESS, hsa_memory_allocate, hsa_memory_free};
use opencl_sys::CL_MEM_OBJECT_ALLOCATION_FAILURE;
use std::ffi::c_void;
use std::ops::Range;

const HUGE_PAGE: usize = 2 << 20;

pub struct Allocation {
    /// What the runtime returned.
    base: usize,
    range: Range<usize>,
}

impl Agent {
    pub fn allocate(&self, size: usize, alignment: usize) -> Result<Allocation> {
        let padding = alignment.saturating_sub(self.alignment);
        let mut base = std::ptr::null_mut();
        // SAFETY: the result goes to a local.
        if unsafe { hsa_memory_allocate(self.region, size + padding, &mut base) } != HSA_STATUS_SUCCESS {
            return Err(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        }
        let start = (base as usize).next_multiple_of(alignment);
        let huge = start.next_multiple_of(HUGE_PAGE)..(start + size) / HUGE_PAGE * HUGE_PAGE;
        if !huge.is_empty() {
            // SAFETY: the pages are the allocation's, and the advice changes no contents. It saves most page faults.
            unsafe { libc::madvise(huge.start as *mut c_void, huge.len(), libc::MADV_HUGEPAGE) };
        }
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
