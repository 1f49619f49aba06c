//! Memory for buffers and for shared memory.

use crate::error::Result;
use gangway_hsa::{Agent, Allocation};
use opencl_sys::CL_MEM_OBJECT_ALLOCATION_FAILURE;
use std::ffi::c_void;

const HUGE_PAGE: usize = 2 << 20;

pub fn allocate(agent: &Agent, size: usize, alignment: usize) -> Result<Allocation> {
    let allocation = agent.allocate(size, alignment).map_err(|_| CL_MEM_OBJECT_ALLOCATION_FAILURE)?;
    let range = allocation.range();
    let huge = range.start.next_multiple_of(HUGE_PAGE)..range.end / HUGE_PAGE * HUGE_PAGE;
    if !huge.is_empty() {
        // SAFETY: the pages are the allocation's, and the advice changes no contents. It saves most page faults.
        unsafe { libc::madvise(huge.start as *mut c_void, huge.len(), libc::MADV_HUGEPAGE) };
    }
    Ok(allocation)
}
