//! Regions, and the memory that the runtime allocates.

use crate::{AgentId, Error, Result};
use std::alloc::Layout;
use std::ptr::NonNull;
use std::sync::LazyLock;

/// The alignment and the granule of the global region's allocations.
pub const ALLOCATION_ALIGNMENT: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// The host's memory: fine-grained, and fit for kernel arguments.
    Global,
    /// What each of an agent's work-groups has to itself.
    Group(AgentId),
}

/// The machine's physical memory, in bytes.
pub(crate) static PHYSICAL_SIZE: LazyLock<usize> = LazyLock::new(|| {
    // SAFETY: sysconf takes no pointers.
    let [pages, size] = [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
    usize::try_from(pages.saturating_mul(size)).unwrap_or(0)
});

/// Heap memory that programs and kernels use through its address.
pub(crate) struct Allocation {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: this only owns the memory, and gives out no reference to it.
unsafe impl Send for Allocation {}
// SAFETY: as for Send.
unsafe impl Sync for Allocation {}

impl Allocation {
    /// Memory with any contents, in whole granules.
    pub fn new(size: usize, alignment: usize) -> Result<Allocation> {
        let layout = Layout::from_size_align(size.max(1), alignment.max(ALLOCATION_ALIGNMENT));
        let layout = layout.map_err(|_| Error::OUT_OF_RESOURCES)?.pad_to_align();
        // SAFETY: the size is not zero.
        let start = NonNull::new(unsafe { std::alloc::alloc(layout) }).ok_or(Error::OUT_OF_RESOURCES)?;
        Ok(Allocation { start, layout })
    }

    /// Memory that starts with `prefix`, and is zero after that.
    pub fn initialized(size: usize, alignment: usize, prefix: &[u8]) -> Result<Allocation> {
        let allocation = Allocation::new(size.max(prefix.len()), alignment)?;
        // SAFETY: the memory is new, and at least as long as the prefix.
        unsafe {
            allocation.start.write_bytes(0, allocation.layout.size());
            allocation.start().copy_from_nonoverlapping(prefix.as_ptr(), prefix.len());
        }
        Ok(allocation)
    }

    pub fn start(&self) -> *mut u8 {
        self.start.as_ptr()
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: the memory was allocated with this layout.
        unsafe { std::alloc::dealloc(self.start(), self.layout) }
    }
}
