//! What a thread needs to run kernels, and the services through which they use it.

use crate::coroutines::{Scheduler, Wait};
use crate::dispatch::volume;
use crate::groups::Groups;
use crate::requests::{self, Asker};
use gangway_code_object::abi::{Group, Launch, MEMORY_ALIGNMENT, Plan, Request, Services, WorkItem, status};
use memmap2::MmapMut;
use std::cell::Cell;
use std::ffi::c_void;
use std::sync::atomic::Ordering::Relaxed;

/// The least memory that a worker maps for its kernels.
const MIN_MEMORY: usize = 64 << 10;

/// Room on both sides of a group's memory. A masked access is very slow if its inactive lanes are on no page.
const MARGIN: usize = MEMORY_ALIGNMENT;

#[link(name = "m")]
unsafe extern "C" {
    fn fmaf(a: f32, b: f32, c: f32) -> f32;
    fn fma(a: f64, b: f64, c: f64) -> f64;
}

pub static SERVICES: Services = Services { run_groups, run_items, barrier, pause, fmaf, fma, request };

/// Services run inside one another, so they share the worker and it keeps its state in cells.
#[derive(Default)]
pub struct Worker {
    memory: Cell<Option<MmapMut>>,
    scheduler: Scheduler,
}

impl Worker {
    pub fn as_pointer(&self) -> *mut c_void {
        std::ptr::from_ref(self).cast_mut().cast()
    }

    /// # Safety
    ///
    /// The pointer is from `as_pointer`, on this thread, and the kernel that got it has not returned.
    unsafe fn from_pointer<'a>(pointer: *mut c_void) -> &'a Worker {
        // SAFETY: the caller's promise.
        unsafe { &*pointer.cast() }
    }

    /// The memory is aligned to a page, which is more than the ABI promises.
    fn reserve(&self, size: usize) -> Option<*mut u8> {
        let mut memory = match self.memory.take() {
            Some(memory) if memory.len() >= size => memory,
            _ => MmapMut::map_anon(size.checked_next_multiple_of(MIN_MEMORY)?.max(MIN_MEMORY)).ok()?,
        };
        let start = memory.as_mut_ptr();
        self.memory.set(Some(memory));
        Some(start)
    }
}

unsafe extern "C" fn run_groups(
    launch: *const Launch,
    worker: *mut c_void,
    plan: *const Plan,
    first: u64,
    count: u64,
) -> u32 {
    // SAFETY: a kernel passes the launch and the worker that it was given, and its own plan.
    let (Some(groups), own) = (unsafe { (Groups::new(&*launch, &*plan), Worker::from_pointer(worker)) }) else {
        return status::DONE;
    };
    let [private, state, size] = groups.memory_layout();
    match own.reserve(size as usize + 2 * MARGIN) {
        Some(start) => {
            groups.run(worker, [0, private, state].map(|offset| (start.addr() + MARGIN) as u64 + offset), first, count)
        }
        None => status::OUT_OF_MEMORY,
    }
}

unsafe extern "C" fn run_items(worker: *mut c_void, item: WorkItem, group: *mut c_void, count: u32) -> u32 {
    // SAFETY: a kernel passes the worker that it was given.
    let worker = unsafe { Worker::from_pointer(worker) };
    // SAFETY: it also passes a function of its own, with the argument that the function expects.
    match worker.scheduler.run(count, &|index| unsafe { item(group, index) }) {
        Ok(()) => status::DONE,
        Err(_) => status::OUT_OF_MEMORY,
    }
}

unsafe extern "C" fn barrier(worker: *mut c_void) {
    // SAFETY: a kernel passes the worker that it was given.
    unsafe { Worker::from_pointer(worker) }.scheduler.suspend(Wait::Barrier);
}

unsafe extern "C" fn pause(worker: *mut c_void) {
    // SAFETY: a kernel passes the worker that it was given.
    unsafe { Worker::from_pointer(worker) }.scheduler.suspend(Wait::Turn);
}

unsafe extern "C" fn request(group: *const Group, request: Request, target: u64, a: u64, b: u64) -> u64 {
    // SAFETY: a kernel passes the group that it was given, whose worker and launch are live while it runs.
    let (extent, worker, cancel) =
        unsafe { ((*group).extent, Worker::from_pointer((*group).worker), &*(*(*group).launch).cancel) };
    let pause = || {
        worker.scheduler.suspend(Wait::Turn);
        cancel.load(Relaxed) == 0
    };
    requests::serve(&Asker { group_items: volume(extent), pause: &pause }, request, target, a, b)
}
