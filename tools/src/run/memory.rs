//! Memory that the runtime allocates, so that a checked kernel knows where it ends.

use anyhow::Result;
use gangway_hsa::{Agent, Allocation};
use libc::{PROT_NONE, PROT_READ, PROT_WRITE, c_int};
use std::ops::Range;

const PAGE: usize = 4096;
/// The most that HSAIL can ask for.
const ALIGNMENT: usize = 256;

pub struct Memory {
    start: *mut u8,
    size: usize,
    /// Pages of the allocation that nobody may touch.
    fences: Vec<*mut u8>,
    _allocation: Allocation,
}

impl Memory {
    /// Exactly so many bytes in the agent's global region, as the runtime hands them out.
    pub fn new(agent: &Agent, size: usize) -> Result<Memory> {
        // A larger alignment than the runtime's own would add padding, in which a check finds no fault.
        let allocation = agent.allocate(size.max(1), 1)?;
        let start = std::ptr::with_exposed_provenance_mut(allocation.range().start);
        Ok(Memory { start, size, fences: Vec::new(), _allocation: allocation })
    }

    /// The same between two pages that cannot be accessed, so that a kernel which runs past an end crashes, and does
    /// not quietly change this process's own data.
    pub fn fenced(agent: &Agent, size: usize) -> Result<Memory> {
        let inside = size.next_multiple_of(PAGE);
        let mut memory = Memory::new(agent, inside + 3 * PAGE)?;
        let below = memory.start.align_offset(PAGE);
        let above = below + PAGE + inside;
        memory.fences = vec![memory.start.wrapping_add(below), memory.start.wrapping_add(above)];
        memory.start = memory.start.wrapping_add(above - size.next_multiple_of(ALIGNMENT));
        memory.size = size;
        memory.protect_fences(PROT_NONE);
        Ok(memory)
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

    pub fn addresses(&self) -> Range<usize> {
        self.start.addr()..self.start.addr() + self.size
    }

    pub fn write(&mut self, bytes: &[u8]) {
        assert_eq!(bytes.len(), self.size);
        // SAFETY: the memory is ours and has that size. Kernels use it only within `Kernel::run`, which is unsafe.
        unsafe { self.start.copy_from_nonoverlapping(bytes.as_ptr(), self.size) };
    }

    pub fn read(&self, bytes: &mut [u8]) {
        assert_eq!(bytes.len(), self.size);
        // SAFETY: as for writing. Bytes that nobody has set have whatever values the runtime left in them.
        unsafe { self.start.copy_to_nonoverlapping(bytes.as_mut_ptr(), self.size) };
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.protect_fences(PROT_READ | PROT_WRITE);
    }
}
