//! Memory that the runtime allocates, so that a checked kernel knows where it ends.

use anyhow::Result;
use gangway_hsa::{Agent, Allocation};
use libc::{PROT_NONE, PROT_READ, PROT_WRITE, c_int};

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
    /// Memory in the agent's global region that holds a copy of `bytes`, and is no larger.
    pub fn new(agent: &Agent, bytes: &[u8]) -> Result<Memory> {
        let mut memory = Memory::reserve(agent, bytes.len())?;
        memory.settle(0, bytes);
        Ok(memory)
    }

    /// The same between two pages that cannot be accessed, so that a kernel which runs past an end crashes, and does
    /// not quietly change this process's own data.
    pub fn fenced(agent: &Agent, bytes: &[u8]) -> Result<Memory> {
        let inside = bytes.len().next_multiple_of(PAGE);
        let mut memory = Memory::reserve(agent, inside + 3 * PAGE)?;
        let below = memory.start.align_offset(PAGE);
        let above = below + PAGE + inside;
        memory.fences = vec![memory.start.wrapping_add(below), memory.start.wrapping_add(above)];
        memory.settle(above - bytes.len().next_multiple_of(ALIGNMENT), bytes);
        memory.protect_fences(PROT_NONE);
        Ok(memory)
    }

    fn reserve(agent: &Agent, size: usize) -> Result<Memory> {
        // A larger alignment than the runtime's own would add padding, in which a check finds no fault.
        let allocation = agent.allocate(size.max(1), 1)?;
        let start = std::ptr::with_exposed_provenance_mut(allocation.range().start);
        Ok(Memory { start, size, fences: Vec::new(), _allocation: allocation })
    }

    /// Narrows fresh memory to the part at `offset`, which gets these bytes.
    fn settle(&mut self, offset: usize, bytes: &[u8]) {
        assert!(offset + bytes.len() <= self.size);
        self.start = self.start.wrapping_add(offset);
        self.size = bytes.len();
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
        // SAFETY: the memory is ours and initialized. Kernels use it only within `Kernel::run`, which is unsafe.
        unsafe { std::slice::from_raw_parts_mut(self.start, self.size) }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.protect_fences(PROT_READ | PROT_WRITE);
    }
}
