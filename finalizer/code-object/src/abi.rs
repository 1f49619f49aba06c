//! How an agent calls a kernel. `abi.h` says the same in C.
//!
//! Stored code objects depend on these layouts, so each only ever grows at its end.

use crate::probe::Site;
use serde::{Deserialize, Serialize};
use std::ffi::c_void;
use std::sync::atomic::AtomicU32;

/// The C form of this module, which starts every generated source.
pub const C_HEADER: &str = include_str!("abi.h");

/// The least alignment of each part of a [`Group`]'s memory.
pub const MEMORY_ALIGNMENT: usize = 256;

/// The largest alignment that a variable or an argument may ask for.
pub const MAX_ALIGNMENT: usize = 4096;

/// The bytes before and after a [`Group`]'s memory that a kernel may read, and write back unchanged.
pub const MEMORY_MARGIN: usize = 4096;

/// Where a kernel with a global offset finds out which of its buffers overlap: a `u64` at this kernarg offset. If its
/// upper half is [`OVERLAP_TAG`], bit `n` says that no other argument points into the memory of the kernel's `n`th pointer
/// to global or constant memory. Any other value says nothing.
pub const OVERLAP_OFFSET: u32 = 24;
pub const OVERLAP_TAG: u32 = 0x6e1d_a9c3;

/// In place of [`OVERLAP_TAG`], for a checked kernel. The lower half then counts the [`Reach`]es that follow the kernarg
/// segment, from the next multiple of 8 bytes on.
pub const REACH_TAG: u32 = 0x4b7e_52d1;

/// Addresses that belong to a pointer argument. Those of group memory are offsets.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Reach {
    pub start: u64,
    pub size: u64,
    /// The argument's kernarg offset.
    pub argument: u32,
    /// One of [`reach`].
    pub kind: u32,
}

/// An argument has one of the first three, for all of its memory, and any number of the others.
pub mod reach {
    pub const READ_WRITE: u32 = 0;
    pub const READ_ONLY: u32 = 1;
    pub const WRITE_ONLY: u32 = 2;
    pub const MAPPED_FOR_READING: u32 = 3;
    pub const MAPPED_FOR_WRITING: u32 = 4;
}

/// Runs the `count` work-groups from flattened ID `first` on, in order, on the calling thread, and returns a
/// [`status`]. `worker` is the agent's own, and only goes back to the services.
///
/// The caller provides the default floating-point environment, and finds it unchanged.
pub type Entry = unsafe extern "C" fn(launch: *const Launch, worker: *mut c_void, first: u64, count: u64) -> u32;

/// The body of work-item number `index` of a group.
pub type WorkItem = unsafe extern "C" fn(group: *mut c_void, index: u32);

/// A function that is not inlined. `stack` is the first free private address, and `arguments` has the private address
/// of each result and argument. The caller polls for cancellation afterwards.
pub type Function =
    unsafe extern "C" fn(item: *mut Item, variables: *const u64, stack: u32, arguments: *const u32) -> u32;

/// The most that [`Launch::private_segment_size`] is for a kernel with a dynamic call stack.
pub const MAX_STACK_SEGMENT_SIZE: u32 = 8 << 20;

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
    /// The address of each of the code object's variables. For AMD's code there is one: that of the image.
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
    /// Bytes for each work-item, at least the kernel's own. A kernel with a dynamic call stack uses them all, and
    /// gets a multiple of [`MEMORY_ALIGNMENT`] and of its private segment's alignment.
    pub private_segment_size: u32,
    /// Bytes of the processor's stack that such a kernel's functions may use, for each work-item. Otherwise 0.
    pub native_stack_size: u32,
    pub kernarg_segment_size: u32,
    /// Null, unless this is a part of a longer grid. Only a kernel that was finalized for that reads it.
    pub slice: *const Slice,
    /// Not zero if the packet's work-groups have one work-item each, and those here are runs of them. Only for a kernel
    /// that says it can.
    pub packs_groups: u32,
    /// The addresses of the dispatch packet and of its queue, which AMD's kernels read. For others the first is 0.
    pub packet: u64,
    pub queue: u64,
}

/// What has to be added to a [`Launch`]'s IDs and sizes to give those of the whole grid, in each dimension.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Slice {
    pub first_item: [u64; 3],
    pub first_group: [u64; 3],
    /// The work-items and the work-groups of the other slices.
    pub other_items: [u64; 3],
    pub other_groups: [u64; 3],
}

/// What generated code asks of its agent.
#[repr(C)]
pub struct Services {
    /// Does what an [`Entry`] has to, with the kernel's bodies.
    pub run_groups: unsafe extern "C" fn(
        launch: *const Launch,
        worker: *mut c_void,
        plan: *const Plan,
        first: u64,
        count: u64,
    ) -> u32,
    /// Runs work-items `0..count` of one group as coroutines, in order, until all have returned. Returns a [`status`].
    pub run_items: unsafe extern "C" fn(worker: *mut c_void, item: WorkItem, group: *mut c_void, count: u32) -> u32,
    /// Inside `run_items`: waits until every work-item that has not returned waits here too.
    pub barrier: unsafe extern "C" fn(worker: *mut c_void),
    /// A spin loop calls it on each turn. It lets other threads run now and then, and inside `run_items` the group's
    /// other work-items.
    pub pause: unsafe extern "C" fn(worker: *mut c_void),
    /// The C library's, for CPUs with no fused multiply-add.
    pub fmaf: unsafe extern "C" fn(f32, f32, f32) -> f32,
    pub fma: unsafe extern "C" fn(f64, f64, f64) -> f64,
    /// Does what a [`Request`] says. One that waits needs `run_items`.
    pub request: unsafe extern "C" fn(group: *const Group, request: Request, target: u64, a: u64, b: u64) -> u64,
    /// A mathematical function. One with a single argument ignores `y`.
    pub library: extern "C" fn(function: Library, x: f64, y: f64) -> f64,
    /// See [`probe`](crate::probe).
    pub probe: unsafe extern "C" fn(group: *const Group, site: *const Site, u64, u64, u64, u64, u64) -> u64,
}

/// Each is OpenCL's function of that name, within its error bound for `double`. Generated code has these as numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[repr(u32)]
pub enum Library {
    Acos,
    Acosh,
    Acospi,
    Asin,
    Asinh,
    Asinpi,
    Atan,
    Atan2,
    Atanh,
    Atanpi,
    Atan2pi,
    Cbrt,
    Cos,
    Cosh,
    Cospi,
    Erf,
    Erfc,
    Exp,
    Exp2,
    Exp10,
    Expm1,
    Fmod,
    Lgamma,
    Log,
    Log2,
    Log10,
    Log1p,
    Pow,
    Powr,
    /// The second result of `remquo`.
    Quotient,
    Remainder,
    Rootn,
    Sin,
    Sinh,
    Sinpi,
    Tan,
    Tanh,
    Tanpi,
    Tgamma,
}

/// Most are operations on the signal or the queue `target`, in sequentially consistent order, and give the value that
/// they found. Generated code has these as numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Hash, Serialize, Deserialize)]
#[repr(u32)]
pub enum Request {
    Timestamp,
    SignalLoad,
    SignalExchange,
    /// Stores `b` if it finds `a`.
    SignalCompareExchange,
    SignalAdd,
    SignalSubtract,
    SignalAnd,
    SignalOr,
    SignalXor,
    /// These four compare the signal with `a`, for at most `b` ticks.
    WaitEqual,
    WaitNotEqual,
    WaitLess,
    WaitGreaterOrEqual,
    LoadReadIndex,
    StoreReadIndex,
    LoadWriteIndex,
    StoreWriteIndex,
    AddWriteIndex,
    CompareExchangeWriteIndex,
    ComputeUnit,
    LastComputeUnit,
    /// For the work-item whose flattened local ID is `target`.
    Wavefront,
    LastWavefront,
    /// OpenCL's `printf`, with the format at `target`. At `a` are `b` `u64`s, one for each scalar and each element of a
    /// vector: an integer extended with zeros, a float as an `f64`, or a flat address. Gives 0, or all ones on failure.
    Print,
    /// The C library's, on the `f64`s in `target` and, for the last two, `a`. Only stored code objects ask for these.
    Erfc,
    Gamma,
    Fmod,
    Remainder,
    /// From here to `OutsideKernarg` they are reports of faults, which cancel the dispatch and stop its queue. `a` has the low
    /// 16 bits of the work-item's absolute ID in x, y and z, and then the bytes of the access if there is one. `b` is the address of a C
    /// string that names the place in the source. Here `target` is the instruction's operand.
    DebugTrap,
    /// `target` has the [`exception`] bits.
    Break,
    StackOverflow,
    NullCall,
    /// `target` is the offset. The numbers around it belong to checked code from before there were probes, which is
    /// finalized again when it is loaded.
    OutsideKernarg = 34,
    /// Gives two channels of the image `target`. `a` has x and y. `b` has z, then a byte with the number of the `Read`,
    /// then one that is 1 for blue and alpha, and last the sampler's tag.
    ReadImage = 40,
    /// Writes the channels in `a` and `b`. `target` is a texel's address with its image's tag.
    WriteTexel,
    /// An operation across a sub-group's lanes. `target` is a [`Meeting`](crate::collective::Meeting), `a` the
    /// work-item's value and `b` its operand.
    Meet,
    /// `target` is a [`Collection`](crate::collective::Collection). `a` and `b` are the offsets of the values and of the
    /// total in the group segment.
    Collect,
    /// A report, and a fault: AMD's `s_trap` with the number in `target`.
    Trap,
    /// A report, and a fault: AMD's code jumps to `target`, where no function starts and no call returns.
    WildJump,
    /// Says that the kernel has changed a signal's value by itself. `target` is that signal's event ID, or its low bits.
    Interrupt,
}

/// The floating-point exceptions.
pub mod exception {
    pub const INVALID: u32 = 1;
    pub const DIVIDE_BY_ZERO: u32 = 2;
    pub const OVERFLOW: u32 = 4;
    pub const UNDERFLOW: u32 = 8;
    pub const INEXACT: u32 = 16;
    pub const ALL: u32 = 31;
}

impl Request {
    pub fn is_report(self) -> bool {
        (Request::DebugTrap..=Request::OutsideKernarg).contains(&self)
            || matches!(self, Request::Trap | Request::WildJump)
    }

    /// Whether its result can change while a work-item runs.
    pub fn observes(self) -> bool {
        self < Request::ComputeUnit
    }

    pub fn waits(self) -> bool {
        use Request::*;
        matches!(self, WaitEqual | WaitNotEqual | WaitLess | WaitGreaterOrEqual | Meet)
    }
}

/// How a kernel runs a work-group.
#[repr(C)]
pub struct Plan {
    /// The best first. The last one takes any rectangle of a work-group, and the others only what their gangs fill.
    pub bodies: *const Body,
    pub body_count: u32,
    /// Bytes for each work-item.
    pub private_size: u32,
    /// Not zero if work-items wait for each other. One body then runs the whole work-group, and each gang needs
    /// private memory and state of its own. Otherwise the gangs share those of one.
    pub waits: u32,
    /// Null, or a body that takes any rectangle too, and may be faster than the others or slower.
    pub scalar_alternative: *const Body,
}

/// A kernel's code for one shape of gang. This stands in arrays, so it cannot grow.
#[repr(C)]
pub struct Body {
    /// Runs the work-items with local IDs `left..right` in x and `top..bottom` in y, and any in z. Neither range is
    /// empty. Returns a [`status`].
    pub run: unsafe extern "C" fn(*const Launch, *const Group, left: u32, right: u32, top: u32, bottom: u32) -> u32,
    /// Returns zero if the body must not run the group. It reads only the launch, the origin and the extent, and if
    /// it admits a box of work-items, it admits every group inside it.
    pub guard: Option<unsafe extern "C" fn(*const Launch, *const Group) -> u32>,
    /// A gang's size in x and in y, each a power of two.
    pub width: u32,
    pub rows: u32,
    /// 1 if a row's last gang may be partial, and 2 if the last rows' gangs may be too.
    pub is_masked: u32,
    /// Bytes that each gang keeps across barriers.
    pub state_size: u32,
}

/// The work-group that a body runs.
#[repr(C)]
pub struct Group {
    pub launch: *const Launch,
    pub worker: *mut c_void,
    /// Addresses of memory with any contents. The first is a multiple of [`MAX_ALIGNMENT`], and the second of every
    /// power of two up to that which divides [`Plan::private_size`].
    pub group_memory: u64,
    pub private_memory: u64,
    pub state: u64,
    pub id: [u32; 3],
    /// The absolute ID of the first work-item.
    pub origin: [u32; 3],
    /// The size, which is smaller at the grid's edge.
    pub extent: [u32; 3],
    /// The shadow and the origin of what the last probe gave.
    pub answer: *const [u64; 2],
}

/// The work-item that runs a [`Function`].
#[repr(C)]
pub struct Item {
    pub group: *const Group,
    pub private_memory: u64,
    /// The lowest address at which a function's native frame may start.
    pub stack_limit: u64,
    pub local_id: [u32; 3],
    /// The [`exception`] flags of the DETECT policy.
    pub detected: u32,
}

/// What the handle of an indirect function points to.
#[repr(C)]
pub struct Descriptor {
    pub function: Function,
    /// The address of a list like [`Launch::variables`], for the function's own code object.
    pub variables: u64,
}
