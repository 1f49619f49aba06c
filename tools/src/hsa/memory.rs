//! Memory that the runtime allocates, so that a checked kernel knows where it ends.

use super::{Agent, Owned, Runtime, call};
use anyhow::{Context, Result};
use hsa_sys::*;
use libc::{PROT_NONE, PROT_READ, PROT_WRITE, c_int};
use std::ffi::c_void;
use std::marker::PhantomData;

const PAGE: usize = 4096;
/// That of the runtime's allocations, and the most that HSAIL can ask for.
const ALIGNMENT: usize = 256;

pub struct Memory<'a> {
    start: *mut u8,
    size: usize,
    /// Pages of the allocation that nobody may touch.
    fences: Vec<*mut u8>,
    _allocation: Owned<*mut c_void>,
    runtime: PhantomData<&'a Runtime>,
}

impl Runtime {
    /// Memory in the agent's global region that holds a copy of `bytes`, and is no larger.
    pub fn allocate(&self, agent: &Agent, bytes: &[u8]) -> Result<Memory<'_>> {
        let mut memory = self.reserve(agent, bytes.len())?;
        memory.settle(0, bytes);
        Ok(memory)
    }

    /// The same between two pages that cannot be accessed, so that a kernel which runs past an end crashes, and does
    /// not quietly change this process's own data.
    pub fn allocate_fenced(&self, agent: &Agent, bytes: &[u8]) -> Result<Memory<'_>> {
        let inside = bytes.len().next_multiple_of(PAGE);
        let mut memory = self.reserve(agent, inside + 3 * PAGE)?;
        let below = memory.start.align_offset(PAGE);
        let above = below + PAGE + inside;
        memory.fences = vec![memory.start.wrapping_add(below), memory.start.wrapping_add(above)];
        memory.settle(above - bytes.len().next_multiple_of(ALIGNMENT), bytes);
        memory.protect_fences(PROT_NONE);
        Ok(memory)
    }

    fn reserve(&self, agent: &Agent, size: usize) -> Result<Memory<'_>> {
        let region = agent.region("global").context("the agent has no global region")?;
        let mut start = std::ptr::null_mut();
        // SAFETY: the result goes to a local of its type.
        unsafe { call!(hsa_memory_allocate(region.handle, size.max(1), &mut start)) }?;
        let _allocation = Owned(start, hsa_memory_free);
        Ok(Memory { start: start.cast(), size, fences: Vec::new(), _allocation, runtime: PhantomData })
    }
}

impl Memory<'_> {
    /// Narrows fresh memory to the part at `offset`, which gets these bytes.
    fn settle(&mut self, offset: usize, bytes: &[u8]) {
        assert!(offset + bytes.len() <= self.size);
        (self.start, self.size) = (self.start.wrapping_add(offset), bytes.len());
        // SAFETY: the part is within the allocation, which is new.
        unsafe { self.start.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }

    /// A failure only leaves a buffer without its fence.
    fn protect_fences(&self, protection: c_int) {
        for &page in &self.fences {
            // SAFETY: the page is wholly within the allocation, and outside the part that is in use.
            unsafe { libc::mprotect(page.cast(), PAGE, protection) };
        }
    }

    pub fn address(&self) -> *const u8 {
        self.start
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the memory is ours and initialized. Kernels use it only within `Queue::run`, which is unsafe.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.size) }
    }
}

impl Drop for Memory<'_> {
    fn drop(&mut self) {
        self.protect_fences(PROT_READ | PROT_WRITE);
    }
}
