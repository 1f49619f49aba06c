//! Running out of memory, on which Rust would end the process.
//!
//! When the system refuses an allocation, a reserve serves it. That lets the call in hand finish, and [`has_room`] has
//! later ones refused until the system has memory again. Work that can outgrow the reserve asks before each large step.

use crate::sync::lock_briefly;
use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous, munmap};
use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::ptr::{NonNull, null_mut};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Its pages are not touched until they are needed.
const RESERVE_SIZE: usize = 32 << 20;
/// Steps up to this size rely on the reserve.
const SMALL: usize = RESERVE_SIZE / 8;
/// What the system must have to spare for a shortage to count as over.
const MARGIN: usize = 1 << 20;

struct Space(UnsafeCell<[MaybeUninit<u8>; RESERVE_SIZE]>);

// SAFETY: only `RESERVE` gives out parts of it.
unsafe impl Sync for Space {}

type Heap = rlsf::Tlsf<'static, u32, u8, 24, 8>;

static SPACE: Space = Space(UnsafeCell::new([MaybeUninit::uninit(); RESERVE_SIZE]));
/// With whether it has been given the space.
static RESERVE: Mutex<(Heap, bool)> = Mutex::new((Heap::new(), false));
static IS_SHORT: AtomicBool = AtomicBool::new(false);

/// Whether work may start that allocates up to about this many bytes.
#[inline]
pub fn has_room(bytes: usize) -> bool {
    (bytes <= SMALL && !IS_SHORT.load(Relaxed)) || system_has_room(bytes)
}

/// The same for allocations that the reserve cannot serve, such as the C library's.
#[cold]
pub fn system_has_room(bytes: usize) -> bool {
    // Freeing a large block would have glibc raise its threshold for mapping, and so change the program's heap.
    let size = bytes.saturating_add(MARGIN);
    let access = ProtFlags::READ | ProtFlags::WRITE;
    // SAFETY: the mapping is new, and nothing refers to it.
    let probe = unsafe { mmap_anonymous(null_mut(), size, access, MapFlags::PRIVATE).and_then(|at| munmap(at, size)) };
    if probe.is_err() {
        return false;
    }
    IS_SHORT.store(false, Relaxed);
    true
}

/// The system's allocator, and the reserve behind it.
pub struct Allocator;

#[cold]
fn from_reserve(layout: Layout) -> *mut u8 {
    IS_SHORT.store(true, Relaxed);
    let (heap, has_space) = &mut *lock_briefly(&RESERVE);
    if !std::mem::replace(has_space, true) {
        // SAFETY: this is the only reference that is ever made.
        heap.insert_free_block(unsafe { &mut *SPACE.0.get() });
    }
    heap.allocate(layout).map_or(null_mut(), NonNull::as_ptr)
}

#[inline]
fn is_in_reserve(block: *mut u8) -> bool {
    block.addr().wrapping_sub(SPACE.0.get().addr()) < RESERVE_SIZE
}

// SAFETY: each block comes from one of two allocators, and its address tells which one gets it back.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        NonNull::new(unsafe { System.alloc(layout) }).map_or_else(|| from_reserve(layout), NonNull::as_ptr)
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise. A block from the reserve has the size that is cleared.
        unsafe {
            let block = NonNull::new(System.alloc_zeroed(layout));
            let block =
                block.or_else(|| NonNull::new(from_reserve(layout)).inspect(|it| it.write_bytes(0, layout.size())));
            block.map_or(null_mut(), NonNull::as_ptr)
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe {
            match is_in_reserve(block) {
                true => lock_briefly(&RESERVE).0.deallocate(NonNull::new_unchecked(block), layout.align()),
                false => System.dealloc(block, layout),
            }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the caller's promise. The two blocks are apart, and neither is smaller than what is copied.
        unsafe {
            if !is_in_reserve(block)
                && let Some(resized) = NonNull::new(System.realloc(block, layout, size))
            {
                return resized.as_ptr();
            }
            let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, size.min(layout.size()));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}
