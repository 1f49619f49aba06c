//! What the threads of one checked dispatch share.

use super::bounds::valid_range;
use super::races::{GlobalShadow, Releases};
use super::raw::Bytes;
use super::unset::Frontier;
use gangway_code_object::AddressSpace;
use gangway_code_object::abi::{Launch, OVERLAP_OFFSET, REACH_TAG, Reach, reach};
use gangway_code_object::checks::Checks;
use gangway_host::sync::Padded;
use gangway_runtime::{Kernel, guard};
use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32};

const ATOMIC_LOCKS: usize = 64;

pub struct History {
    pub kernel: String,
    pub checks: Checks,
    pub is_machine_code: bool,
    pub sub_group_size: usize,
    /// The arguments that are pointers, or may be, in the order of their offsets.
    pub pointers: Vec<Pointer>,
    /// The names and the addresses of the program's variables.
    pub variables: Vec<(String, Range<usize>)>,
    /// Whether the launch tells the memory of all those that are not null, and none has any of another's.
    pub has_separate_buffers: bool,
    pub shadow: GlobalShadow,
    pub releases: Releases,
    pub frontier: Frontier,
    atomic_locks: [Padded<AtomicBool>; ATOMIC_LOCKS],
}

pub struct Pointer {
    pub name: String,
    pub kernarg_offset: u32,
    pub is_local: bool,
    /// An offset in the group segment, if it is local.
    pub value: usize,
    /// These three are what the launch says of its memory, if anything.
    pub reach: Option<Range<usize>>,
    pub permission: u32,
    pub mapped: Vec<(Range<usize>, u32)>,
}

impl History {
    /// # Safety
    ///
    /// The launch's arguments are what its kernel expects.
    pub unsafe fn new(kernel: &Kernel, launch: &Launch) -> History {
        let metadata = kernel.metadata();
        let names = kernel
            .origin()
            .0
            .metadata()
            .variables
            .iter()
            .map(|it| (source_name(metadata, &it.symbol.name), it.size as usize));
        let starts = kernel.variables().iter().map(|&start| start as usize);
        let mut pointers = find_pointers(metadata, launch);
        if metadata.has_global_offset {
            // SAFETY: the caller's promise.
            unsafe { read_reaches(launch) }.into_iter().for_each(|reach| add_reach(&mut pointers, reach));
        }
        History {
            kernel: metadata.symbol.to_string(),
            checks: guard::checks(),
            is_machine_code: kernel.is_machine_code(),
            sub_group_size: metadata.sub_group_size.max(1) as usize,
            has_separate_buffers: are_separate(&pointers),
            pointers,
            variables: names.zip(starts).map(|((name, size), start)| (name, start..start + size)).collect(),
            shadow: GlobalShadow::default(),
            releases: Releases::default(),
            frontier: Frontier::default(),
            atomic_locks: std::array::from_fn(|_| Padded::default()),
        }
    }

    #[inline]
    pub fn pointer_at(&self, kernarg_offset: u32) -> Option<&Pointer> {
        self.pointers.iter().find(|pointer| pointer.kernarg_offset == kernarg_offset)
    }

    fn atomic_lock(&self, address: usize) -> &AtomicBool {
        &self.atomic_locks[address / size_of::<u64>() % ATOMIC_LOCKS].0
    }

    /// Keeps other threads from seeing an atomic access before its probes have. A cancelled kernel leaves the lock taken.
    pub fn lock_atomic(&self, address: usize, cancel: &AtomicU32) {
        let lock = self.atomic_lock(address);
        while lock.swap(true, Acquire) && cancel.load(Relaxed) == 0 {
            std::thread::yield_now();
        }
    }

    pub fn unlock_atomic(&self, address: usize) {
        self.atomic_lock(address).store(false, Release);
    }
}

/// Only HSAIL's own names start with `&`.
fn source_name(kernel: &gangway_code_object::Kernel, symbol: &str) -> String {
    if kernel.has_global_offset { symbol.trim_start_matches('&') } else { symbol }.into()
}

/// `None` if the program has not allocated that much, which the kernel's own load will report.
fn read_kernarg(launch: &Launch, offset: u32, size: u8) -> Option<u64> {
    let address = launch.kernarg.expose_provenance() + offset as usize;
    valid_range(address, size.into()).ok()?;
    // SAFETY: that has found them valid.
    Some(unsafe { Bytes::new(address, size) }.read())
}

fn find_pointers(kernel: &gangway_code_object::Kernel, launch: &Launch) -> Vec<Pointer> {
    let mut pointers = Vec::new();
    for (index, argument) in kernel.arguments.iter().enumerate() {
        let space = argument.declaration.as_ref().map(|declared| declared.space);
        let is_pointer = space.map_or(argument.size == 8, |space| space != AddressSpace::Private);
        let read = || read_kernarg(launch, argument.offset, argument.size as u8);
        let Some(value) = is_pointer.then(read).flatten() else { continue };
        pointers.push(Pointer {
            name: if argument.name.is_empty() { format!("argument {}", index + 1) } else { argument.name.clone() },
            kernarg_offset: argument.offset,
            is_local: space == Some(AddressSpace::Local),
            value: value as usize,
            reach: None,
            permission: reach::READ_WRITE,
            mapped: Vec::new(),
        });
    }
    pointers
}

/// # Safety
///
/// If the arguments have [`REACH_TAG`], the table that it announces follows them.
unsafe fn read_reaches(launch: &Launch) -> Vec<Reach> {
    let word = read_kernarg(launch, OVERLAP_OFFSET, 8).filter(|word| word >> 32 == u64::from(REACH_TAG));
    let count = word.map_or(0, |word| word as u32 as usize);
    let table = launch.kernarg.wrapping_add(launch.kernarg_segment_size.next_multiple_of(8) as usize).cast::<Reach>();
    // SAFETY: the caller's promise.
    (0..count).map(|index| unsafe { table.add(index).read_unaligned() }).collect()
}

fn are_separate(pointers: &[Pointer]) -> bool {
    let buffers = pointers.iter().filter(|pointer| !pointer.is_local && pointer.value != 0);
    let Some(mut reaches) = buffers.map(|pointer| pointer.reach.clone()).collect::<Option<Vec<_>>>() else {
        return false;
    };
    reaches.sort_by_key(|reach| reach.start);
    reaches.array_windows().all(|[first, second]| first.end <= second.start)
}

fn add_reach(pointers: &mut [Pointer], Reach { start, size, argument, kind }: Reach) {
    let Some(pointer) = pointers.iter_mut().find(|pointer| pointer.kernarg_offset == argument) else { return };
    let range = start as usize..start.saturating_add(size) as usize;
    if matches!(kind, reach::MAPPED_FOR_READING | reach::MAPPED_FOR_WRITING) {
        pointer.mapped.push((range, kind));
    } else {
        pointer.reach = Some(range);
        pointer.permission = kind;
    }
}
