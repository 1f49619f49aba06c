//! How an agent calls a kernel. `abi.h` says the same in C.
//!
//! Stored code objects depend on these layouts, so each only ever grows at its end.

use std::ffi::c_void;
use std::sync::atomic::AtomicU32;

/// The C form of this module, which starts every generated source.
pub const C_HEADER: &str = include_str!("abi.h");

/// The alignment of what [`Services::reserve`] returns.
pub const MEMORY_ALIGNMENT: usize = 256;

/// Runs the `count` work-groups from flattened ID `first` on, in order, on the calling thread, and returns a
/// [`status`]. `worker` is the agent's own, and only goes back to the services.
///
/// The caller provides the default floating-point environment, and finds it unchanged.
pub type Entry = unsafe extern "C" fn(launch: *const Launch, worker: *mut c_void, first: u64, count: u64) -> u32;

/// The body of work-item number `index` of a group.
pub type WorkItem = unsafe extern "C" fn(group: *mut c_void, index: u32);

/// What an [`Entry`] returns.
pub mod status {
    /// The groups have run, or the dispatch was cancelled.
    pub const DONE: u32 = 0;
    /// There was no memory for the group's segments or its work-items' stacks.
    pub const OUT_OF_MEMORY: u32 = 1;
}

/// One dispatch. Unused dimensions have size 1, and no size is 0.
#[repr(C)]
pub struct Launch {
    pub services: *const Services,
    /// The address of each of the code object's variables.
    pub variables: *const u64,
    /// The arguments, at any alignment.
    pub kernarg: *const u8,
    /// Once this is not zero, the kernel returns soon.
    pub cancel: *const AtomicU32,
    pub packet_id: u64,
    pub completion_signal: u64,
    pub grid_size: [u32; 3],
    pub group_size: [u32; 3],
    /// Work-groups in each dimension, partial ones included.
    pub group_count: [u32; 3],
    pub dimensions: u32,
    /// Bytes for each work-group, at least the kernel's own.
    pub group_segment_size: u32,
    /// Bytes for each work-item, at least the kernel's own.
    pub private_segment_size: u32,
}

/// What generated code asks of its agent.
#[repr(C)]
pub struct Services {
    /// At least `size` bytes with any contents, which belong to the kernel until it returns or reserves again.
    /// Null if there is no memory.
    pub reserve: unsafe extern "C" fn(worker: *mut c_void, size: u64) -> *mut u8,
    /// Runs work-items `0..count` of one group as coroutines, in order, until all have returned. Returns a [`status`].
    pub run_items: unsafe extern "C" fn(worker: *mut c_void, item: WorkItem, group: *mut c_void, count: u32) -> u32,
    /// Inside `run_items`: waits until every work-item that has not returned waits here too.
    pub barrier: unsafe extern "C" fn(worker: *mut c_void),
    /// Inside `run_items`: lets the group's other work-items run. A spin loop calls it on each turn.
    pub pause: unsafe extern "C" fn(worker: *mut c_void),
    /// The C library's, for CPUs with no fused multiply-add.
    pub fmaf: unsafe extern "C" fn(f32, f32, f32) -> f32,
    pub fma: unsafe extern "C" fn(f64, f64, f64) -> f64,
}
