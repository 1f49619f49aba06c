//! Regions, and the memory that the runtime allocates.

use crate::{AgentId, Error, Result, guard, poison};
use gangway_code_object::checks::Check;
use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// The alignment and the granule of the global region's allocations.
pub const ALLOCATION_ALIGNMENT: usize = 128;

pub const PAGE: usize = 4 << 10;
pub(crate) const HUGE_PAGE: usize = 2 << 20;
/// The bytes of a huge page in which a large allocation may start, and how much later the next one does. That is no
/// multiple of a page, since the first cache and the forwarding of stores tell addresses apart only within one.
const COLOUR_RANGE: usize = 32 * PAGE;
const COLOUR_STEP: usize = 5 * PAGE + 9 * ALLOCATION_ALIGNMENT;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// The host's memory: fine-grained, and fit for kernel arguments.
    Global,
    /// A GPU's own coarse-grained memory, in which programs keep their buffers. Here that is the host's too.
    Device(AgentId),
    /// What each of an agent's work-groups has to itself.
    Group(AgentId),
}

impl Region {
    pub fn is_global(self) -> bool {
        match self {
            Region::Global | Region::Device(_) => true,
            Region::Group(_) => false,
        }
    }
}

/// Where a block comes from.
#[derive(Clone, Copy, PartialEq)]
enum Source {
    Malloc,
    /// This leaves fresh pages untouched, but cannot align.
    Calloc,
    Mmap,
}

/// Memory from the system, since the global allocator has a reserve that is not for this.
pub(crate) struct Heap {
    source: Source,
    block: NonNull<u8>,
    layout: Layout,
    /// Where in the block the aligned bytes are.
    skipped: usize,
    size: usize,
}

// SAFETY: this only owns the memory, and gives out no reference to it.
unsafe impl Send for Heap {}
// SAFETY: as for Send.
unsafe impl Sync for Heap {}

impl Heap {
    fn new(size: usize, alignment: usize, source: Source) -> Option<Heap> {
        let wanted = Layout::from_size_align(size.max(1), alignment).ok()?.pad_to_align();
        let is_huge = wanted.size() >= HUGE_PAGE && alignment <= HUGE_PAGE;
        let layout = match (is_huge, source) {
            (true, _) => Layout::array::<u8>(wanted.size().checked_add(HUGE_PAGE + COLOUR_RANGE)?).ok()?,
            (false, Source::Calloc | Source::Mmap) => Layout::array::<u8>(wanted.size() + alignment).ok()?,
            (false, Source::Malloc) => wanted,
        };
        let block = NonNull::new(match source {
            // SAFETY: the size is not zero.
            Source::Malloc => unsafe { System.alloc(layout) },
            // SAFETY: the same.
            Source::Calloc => unsafe { System.alloc_zeroed(layout) },
            Source::Mmap => map_zeros(layout.size())?,
        })?;
        let skipped = match is_huge {
            true => start_on_huge_pages(block, wanted),
            false => block.addr().get().wrapping_neg() % alignment,
        };
        Some(Heap { source, block, layout, skipped, size: wanted.size() })
    }

    fn start(&self) -> *mut u8 {
        self.block.as_ptr().wrapping_add(self.skipped)
    }

    pub fn range(&self) -> Range<usize> {
        self.start().addr()..self.start().addr() + self.size
    }
}

fn map_zeros(size: usize) -> Option<*mut u8> {
    let access = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: a new mapping, at an address of the system's choice.
    let start =
        unsafe { libc::mmap(std::ptr::null_mut(), size, access, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, -1, 0) };
    (start != libc::MAP_FAILED).then_some(start.cast())
}

/// Asks for huge pages, which spare a kernel most of its page faults and misses of the TLB. Returns where in the block
/// the bytes should start: at a different place each time, lest all buffers share the sets of the caches.
fn start_on_huge_pages(block: NonNull<u8>, wanted: Layout) -> usize {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    let to_boundary = block.addr().get().wrapping_neg() % HUGE_PAGE;
    let colour = COUNT.fetch_add(COLOUR_STEP, Relaxed) % COLOUR_RANGE / wanted.align() * wanted.align();
    let length = (colour + wanted.size()) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: the range is in the block, and the advice changes no contents. A system that refuses it keeps small pages.
    unsafe { libc::madvise(block.as_ptr().add(to_boundary).cast(), length, libc::MADV_HUGEPAGE) };
    to_boundary + colour
}

impl Drop for Heap {
    fn drop(&mut self) {
        match self.source {
            // SAFETY: the memory was allocated with this layout.
            Source::Malloc | Source::Calloc => unsafe { System.dealloc(self.block.as_ptr(), self.layout) },
            // SAFETY: it was mapped with this size.
            Source::Mmap => _ = unsafe { libc::munmap(self.block.as_ptr().cast(), self.layout.size()) },
        }
    }
}

/// Memory that programs and kernels use through its address.
pub(crate) struct Allocation {
    /// `None` only while it is dropped.
    memory: Option<Heap>,
    /// Not 0 if the [`guard`] knows of it.
    margin: usize,
}

impl Allocation {
    /// Memory with any contents, in whole granules.
    pub fn new(size: usize, alignment: usize) -> Result<Allocation> {
        Allocation::make(size, alignment, Source::Malloc)
    }

    /// Zeros in a mapping of their own, and so above the mappings that come later.
    pub fn mapped(size: usize, alignment: usize) -> Result<Allocation> {
        Allocation::make(size, alignment, Source::Mmap)
    }

    fn make(size: usize, alignment: usize, source: Source) -> Result<Allocation> {
        let alignment = alignment.max(ALLOCATION_ALIGNMENT);
        let margin = guard::margin(size, alignment);
        let source = if margin != 0 && size >= poison::LEAST_MAPPED { Source::Mmap } else { source };
        let memory = Heap::new(size.saturating_add(2 * margin), alignment, source).ok_or(Error::OUT_OF_RESOURCES)?;
        if margin != 0 {
            let start = memory.range().start + margin;
            guard::add(&memory, start..start + size);
        }
        Ok(Allocation { memory: Some(memory), margin })
    }

    /// Memory that starts with `prefix`, and is zero after that.
    pub fn initialized(size: usize, alignment: usize, prefix: &[u8]) -> Result<Allocation> {
        let allocation = Allocation::make(size.max(prefix.len()), alignment, Source::Calloc)?;
        // SAFETY: the memory is new, and at least as long as the prefix.
        unsafe { allocation.start().copy_from_nonoverlapping(prefix.as_ptr(), prefix.len()) };
        Ok(allocation)
    }

    /// In a checked run, marks the first bytes of a new allocation as uninitialized.
    pub fn poison(&self, size: usize) {
        if self.margin != 0 && guard::checks().has(Check::Uninitialized) {
            // SAFETY: nobody else knows the memory yet, and `make` has mapped it if it is that large.
            unsafe { poison::fill(self.start(), size) };
        }
    }

    pub fn start(&self) -> *mut u8 {
        self.memory.as_ref().map_or(std::ptr::null_mut(), |memory| memory.start().wrapping_add(self.margin))
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.memory.take_if(|_| self.margin != 0).into_iter().for_each(guard::free);
    }
}
