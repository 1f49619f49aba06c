//! What a thread needs to run kernels, and the services through which they use it.

use crate::checker::Checker;
use crate::coroutines::{Scheduler, Wait};
use crate::dispatch::volume;
use crate::groups::Groups;
use crate::library::library;
use crate::race::Race;
use crate::report::Report;
use crate::requests::{self, Asker};
use crate::seats::{Seat, Seats};
use crate::{print, stacks};
use gangway_code_object::abi::{
    Group, Launch, MAX_ALIGNMENT, MEMORY_ALIGNMENT, Plan, Request, Services, WorkItem, status,
};
use gangway_runtime::{Error, Result};
use memmap2::MmapMut;
use std::cell::Cell;
use std::ffi::{CStr, c_void};
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

const RACES: usize = 16;
const SEAT_WAIT: Duration = Duration::from_micros(100);

/// The least memory that a worker maps for its kernels.
const MIN_MEMORY: usize = 64 << 10;

/// Room on both sides of a group's memory. A masked access is very slow if its inactive lanes are on no page.
const MARGIN_BEFORE: usize = MAX_ALIGNMENT;
const MARGIN_AFTER: usize = MEMORY_ALIGNMENT;

#[link(name = "m")]
unsafe extern "C" {
    fn fmaf(a: f32, b: f32, c: f32) -> f32;
    fn fma(a: f64, b: f64, c: f64) -> f64;
}

pub static SERVICES: Services = Services { run_groups, run_items, barrier, pause, fmaf, fma, request, library };

/// Services run inside one another, so they share the worker and it keeps its state in cells.
pub struct Worker {
    pub seats: Arc<Seats>,
    memory: Cell<Option<MmapMut>>,
    scheduler: Scheduler,
    /// Only lends its stack, to kernels that may need more than a thread has.
    outer: Scheduler,
    checker: Checker,
    /// For the kernels that ran last, by the address of their bodies.
    races: [(Cell<usize>, Cell<Race>); RACES],
    next_race: Cell<usize>,
    /// These two last for one call of a kernel's entry.
    seat: Cell<Option<Seat>>,
    fault: Cell<Option<Error>>,
}

impl Worker {
    pub fn new(seats: Arc<Seats>) -> Worker {
        let (memory, scheduler, outer, checker, races, next_race, seat, fault) = Default::default();
        Worker { seats, memory, scheduler, outer, checker, races, next_race, seat, fault }
    }

    /// Waits for a seat if the worker has none yet, unless the dispatch is cancelled.
    pub fn seat(&self, cancel: &AtomicU32) -> Option<Seat> {
        while self.seat.get().is_none() && cancel.load(Relaxed) == 0 {
            self.seat.set(self.seats.take().or_else(|| {
                std::thread::sleep(SEAT_WAIT);
                None
            }));
        }
        self.seat.get()
    }

    pub fn pause(&self) {
        self.scheduler.suspend(Wait::Turn);
    }

    /// Only a kernel with a rival has a use for its race.
    fn race(&self, plan: &Plan) -> &Cell<Race> {
        let known = self.races.iter().find(|(owner, _)| plan.rival.is_null() || owner.get() == plan.bodies.addr());
        known.map(|(_, race)| race).unwrap_or_else(|| {
            let (owner, race) = &self.races[self.next_race.replace((self.next_race.get() + 1) % RACES)];
            owner.set(plan.bodies.addr());
            race.set(Race::new());
            race
        })
    }

    /// The first fault is kept, and cancels the dispatch.
    fn hear(&self, request: Request, report: &Report, cancel: &AtomicU32) {
        let outcome = match request {
            Request::CheckAccess => self.checker.access(report),
            Request::CheckBarrier => self.checker.barrier(report, || self.scheduler.suspend(Wait::Barrier)),
            Request::EnterCall | Request::LeaveCall => return self.checker.call(report, request == Request::EnterCall),
            fault => report.fault(fault),
        };
        // Once a dispatch is cancelled, its work-items no longer do what the kernel says.
        if let Err(error) = outcome
            && cancel.swap(1, SeqCst) == 0
        {
            self.fault.set(Some(error));
        }
    }

    /// Tidies up after a kernel's entry has returned, and gives its fault.
    #[inline]
    pub fn finish(&self) -> Result<()> {
        if let Some(seat) = self.seat.take() {
            self.seats.leave(seat);
        }
        self.fault.take().map_or(Ok(()), Err)
    }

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

    /// The memory is aligned to a page, which is at least [`MAX_ALIGNMENT`]. If it is `sparse`, most stays untouched.
    fn reserve(&self, size: usize, sparse: bool) -> Option<*mut u8> {
        let mut memory = match self.memory.take() {
            Some(memory) if memory.len() >= size => memory,
            _ => {
                let size = size.checked_next_multiple_of(MIN_MEMORY)?.max(MIN_MEMORY);
                let mut memory = if sparse { stacks::map_sparsely(size) } else { MmapMut::map_anon(size) }.ok()?;
                // No kernel touches the first margin, so this gives it a page.
                memory[MARGIN_BEFORE - 1] = 1;
                memory
            }
        };
        let start = memory.as_mut_ptr();
        self.checker.start(start.addr()..start.addr() + memory.len());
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
    // SAFETY: as above.
    let (native_stack, race) = unsafe { ((*launch).native_stack_size, own.race(&*plan)) };
    let [private, state, size] = groups.memory_layout();
    let size = MARGIN_BEFORE + size as usize + MARGIN_AFTER;
    let Some(start) = own.reserve(size, native_stack != 0) else { return status::OUT_OF_MEMORY };
    let memory = [0, private, state].map(|offset| (start.addr() + MARGIN_BEFORE) as u64 + offset);
    if native_stack == 0 {
        return groups.run(worker, memory, first, count, race);
    }
    let outcome = Cell::new(status::DONE);
    let ran = own.outer.run(1, native_stack, &|_| outcome.set(groups.run(worker, memory, first, count, race)));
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
    unsafe { Worker::from_pointer(worker) }.scheduler.suspend(Wait::Barrier);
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
        Request::ReadImage => return unsafe { crate::images::read(target, a, b) }.unwrap_or(0),
        Request::WriteTexel => {
            // SAFETY: the same, and the kernel has checked the coordinates.
            unsafe { crate::images::write(target, [a, b]) };
            return 0;
        }
        _ => {}
    }
    if !request.is_report() {
        return requests::serve(&Asker { group_items: volume(group.extent), worker, cancel }, request, target, a, b);
    }
    // SAFETY: a report names its place with a string in the kernel's code object.
    let place = &|| unsafe { CStr::from_ptr(std::ptr::with_exposed_provenance(b as usize)) };
    worker.hear(request, &Report { launch, group, detail: target, about: a, place }, cancel);
    0
}
