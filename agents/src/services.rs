//! The table of functions through which generated code calls its agent.

use crate::check::probe;
use crate::combine::across_group;
use crate::coroutines::Wait;
use crate::grid::volume;
use crate::groups::Groups;
use crate::library::library;
use crate::report::Report;
use crate::requests::{self, Asker};
use crate::worker::Worker;
use crate::{images, print};
use gangway_code_object::abi::{Group, Launch, Plan, Request, Services, WorkItem, status};
use gangway_code_object::collective::{Collection, Meeting};
use gangway_code_object::probe::mark;
use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::slice::from_raw_parts_mut;

#[link(name = "m")]
unsafe extern "C" {
    fn fmaf(a: f32, b: f32, c: f32) -> f32;
    fn fma(a: f64, b: f64, c: f64) -> f64;
}

pub static SERVICES: Services = Services { run_groups, run_items, barrier, pause, fmaf, fma, request, library, probe };

unsafe extern "C" fn run_groups(
    launch: *const Launch,
    worker: *mut c_void,
    plan: *const Plan,
    first: u64,
    count: u64,
) -> u32 {
    // SAFETY: a kernel passes the launch and the worker that it was given, and its own plan.
    let (launch, plan, own) = unsafe { (&*launch, &*plan, Worker::from_pointer(worker)) };
    // SAFETY: the kernel's entry made the plan, and waits for this call.
    let Some(groups) = (unsafe { Groups::new(launch, plan) }) else {
        return status::DONE;
    };
    let native_stack = launch.native_stack_size;
    let [private, state, size] = groups.memory_layout();
    let Some(start) = own.reserve(size as usize, native_stack != 0) else {
        return status::OUT_OF_MEMORY;
    };
    let memory = [start, start + private, start + state];
    if native_stack == 0 {
        return groups.run(own, memory, first, count);
    }
    let outcome = Cell::new(status::DONE);
    let ran = own.outer.run(1, native_stack, &|_| outcome.set(groups.run(own, memory, first, count)));
    ran.map_or(status::OUT_OF_MEMORY, |()| outcome.get())
}

unsafe extern "C" fn run_items(worker: *mut c_void, item: WorkItem, group: *mut c_void, count: u32) -> u32 {
    // SAFETY: a kernel passes the worker and the group that it was given.
    let (worker, launch) = unsafe { (Worker::from_pointer(worker), &*(*group.cast::<Group>()).launch) };
    // SAFETY: it also passes a function of its own, which expects that group.
    match worker.scheduler.run(count, launch.native_stack_size, &|index| unsafe { item(group, index) }) {
        Ok(()) => status::DONE,
        Err(_) => status::OUT_OF_MEMORY,
    }
}

unsafe extern "C" fn barrier(worker: *mut c_void) {
    // SAFETY: a kernel passes the worker that it was given.
    let worker = unsafe { Worker::from_pointer(worker) };
    worker.scheduler.suspend(Wait::Barrier);
    worker.tell_watcher(|watcher| watcher.pass_barrier(worker.scheduler.round()));
}

unsafe extern "C" fn pause(worker: *mut c_void) {
    // SAFETY: a kernel passes the worker that it was given.
    unsafe { Worker::from_pointer(worker) }.pause();
}

unsafe extern "C" fn request(group: *const Group, request: Request, target: u64, a: u64, b: u64) -> u64 {
    // SAFETY: a kernel passes the group that it was given, whose worker and launch are live while it runs.
    let (group, worker, launch) = unsafe { (&*group, Worker::from_pointer((*group).worker), &*(*group).launch) };
    // SAFETY: the flag lives as long as the launch.
    let cancel = unsafe { &*launch.cancel };
    match request {
        // SAFETY: a kernel passes what the ABI says. That the values fit the format is its author's promise, as in C.
        Request::Print => return unsafe { print::print(target, a, b) },
        // SAFETY: a program passes only images that exist.
        Request::ReadImage => return unsafe { images::read(target, a, b) }.unwrap_or(0),
        Request::WriteTexel => {
            // SAFETY: the same, and the kernel has checked the coordinates.
            unsafe { images::write(target, [a, b]) };
            return 0;
        }
        Request::Meet => {
            let result = Meeting::from_bits(target).map_or(0, |meeting| worker.scheduler.meet(meeting, a, b));
            worker.tell_watcher(|watcher| watcher.pass_meeting(&worker.scheduler));
            return result;
        }
        Request::Collect => {
            if let Some(collection) = Collection::from_bits(target) {
                // SAFETY: a kernel passes the offsets of variables that it keeps for this.
                unsafe { collect(group, collection, [a, b]) };
                worker.tell_watcher(|watcher| watcher.collect(group, collection, [a, b]));
            }
            return 0;
        }
        _ => {}
    }
    if !request.is_report() {
        let synchronize = |marks| {
            if request.observes() && request != Request::Timestamp {
                worker.tell_watcher(|watcher| watcher.use_signal(worker.scheduler.running_index(), marks));
            }
        };
        synchronize(mark::RELEASES);
        let found =
            requests::serve(&Asker { group_items: volume(group.extent), worker, cancel }, request, target, a, b);
        synchronize(mark::ACQUIRES);
        return found;
    }
    // SAFETY: a report names its place with a string in the kernel's code object.
    let place = unsafe { CStr::from_ptr(std::ptr::with_exposed_provenance(b as usize)) };
    let report = Report { launch, group, detail: target, about: a, place };
    let error = report.fault(request);
    if worker.stop(error.clone(), cancel) {
        worker.tell_watcher(|watcher| watcher.note_fault(&report, &error));
    }
    0
}

/// # Safety
///
/// The offsets are those of two variables as [`Request::Collect`] says, which are aligned and which only this thread uses.
unsafe fn collect(group: &Group, collection: Collection, offsets: [u64; 2]) {
    let [values, total] =
        offsets.map(|offset| std::ptr::with_exposed_provenance_mut::<u64>((group.group_memory + offset) as usize));
    let count = volume(group.extent) as usize;
    // SAFETY: the caller's promise.
    unsafe {
        match collection {
            Collection::Broadcast => *total = *values,
            Collection::Combine(combination) if combination.is_wide => {
                across_group(combination, from_raw_parts_mut(values, count), &mut *total);
            }
            Collection::Combine(combination) => {
                across_group::<u32>(combination, from_raw_parts_mut(values.cast(), count), &mut *total.cast());
            }
        }
    }
}
