//! What a thread needs to run kernels.

use crate::checker::Checker;
use crate::coroutines::{Scheduler, Wait};
use crate::job::Job;
use crate::races::Detector;
use crate::report::Report;
use crate::stacks;
use crate::tuner::Tuner;
use crate::wave_slots::{WaveSlot, WaveSlots};
use gangway_code_object::abi::{MAX_ALIGNMENT, MEMORY_MARGIN, Plan, Request};
use gangway_runtime::{Error, Result};
use memmap2::MmapMut;
use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

/// How many kernels a worker keeps a tuner for.
const TUNERS: usize = 16;
const SLOT_RETRY: Duration = Duration::from_micros(100);

/// The least memory that a worker maps for its kernels.
const MIN_MEMORY: usize = 64 << 10;

/// Room on both sides of a group's memory. A masked access is very slow if its inactive lanes are on no page.
const MARGIN_BEFORE: usize = MEMORY_MARGIN.next_multiple_of(MAX_ALIGNMENT);
const MARGIN_AFTER: usize = MEMORY_MARGIN;

/// Services run inside one another, so they share the worker and it keeps its state in cells.
pub struct Worker {
    pub wave_slots: Arc<WaveSlots>,
    memory: Cell<Option<MmapMut>>,
    pub scheduler: Scheduler,
    /// Only lends its stack, to kernels that may need more than a thread has.
    pub outer: Scheduler,
    /// The job that it works on, if that wants to hear of work-groups that spin.
    pub resident_job: RefCell<Option<Arc<Job>>>,
    checker: Checker,
    /// Only while it runs a checked kernel.
    pub detector: RefCell<Option<Detector>>,
    /// For the kernels that ran last, by the address of their bodies.
    tuners: [(Cell<usize>, Cell<Tuner>); TUNERS],
    next_tuner: Cell<usize>,
    /// These two last for one call of a kernel's entry.
    wave_slot: Cell<Option<WaveSlot>>,
    fault: Cell<Option<Error>>,
}

impl Worker {
    pub fn new(wave_slots: Arc<WaveSlots>) -> Worker {
        Worker {
            wave_slots,
            memory: Cell::default(),
            scheduler: Scheduler::default(),
            outer: Scheduler::default(),
            resident_job: RefCell::default(),
            checker: Checker::default(),
            detector: RefCell::default(),
            tuners: Default::default(),
            next_tuner: Cell::default(),
            wave_slot: Cell::default(),
            fault: Cell::default(),
        }
    }

    /// Waits for a slot if the worker has none yet, unless the dispatch is cancelled.
    pub fn wave_slot(&self, cancel: &AtomicU32) -> Option<WaveSlot> {
        while self.wave_slot.get().is_none() && cancel.load(Relaxed) == 0 {
            match self.wave_slots.acquire() {
                Some(slot) => self.wave_slot.set(Some(slot)),
                None => std::thread::sleep(SLOT_RETRY),
            }
        }
        self.wave_slot.get()
    }

    pub fn pause(&self) {
        self.resident_job.borrow().iter().for_each(|job| job.note_spinning(self));
        self.scheduler.pause();
    }

    /// Only a kernel with a scalar alternative has a use for its tuner.
    pub fn tuner(&self, plan: &Plan) -> &Cell<Tuner> {
        let kernel = plan.bodies.addr();
        let known = self.tuners.iter().find(|(owner, _)| plan.scalar_alternative.is_null() || owner.get() == kernel);
        if let Some((_, tuner)) = known {
            return tuner;
        }
        let oldest = self.next_tuner.get();
        self.next_tuner.set((oldest + 1) % TUNERS);
        let (owner, tuner) = &self.tuners[oldest];
        owner.set(kernel);
        tuner.set(Tuner::new());
        tuner
    }

    /// The first fault is kept, and cancels the dispatch.
    pub fn handle_report(&self, request: Request, report: &Report, cancel: &AtomicU32) {
        let group_count = report.launch.group_count;
        let outcome = match request {
            // Once the dispatch is cancelled, an access may be one that a check has refused.
            Request::NoteAccess if cancel.load(Relaxed) != 0 => return,
            Request::NoteAccess => return self.note_access(report),
            Request::NoteValue => return self.tell_detector(|it| it.next_value = report.detail),
            Request::NoteRelease => return self.tell_detector(|it| it.release(report.group, group_count)),
            Request::NoteFbarrier => return self.tell_detector(|it| it.release_and_observe(report.group, group_count)),
            Request::NoteCopyStart => return self.tell_detector(|it| it.is_copying = true),
            Request::NoteCopyEnd => return self.tell_detector(|it| it.is_copying = false),
            Request::NoteSubGroupBarrier => return self.tell_detector(|it| it.pass_sub_group_barrier(report)),
            Request::CheckAccess => self.checker.access(report),
            Request::CheckBarrier => self.checked_barrier(report),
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

    fn checked_barrier(&self, report: &Report) -> Result<()> {
        if self.checker.barrier(report, || self.scheduler.suspend(Wait::Barrier))? {
            self.tell_detector(|it| it.pass_barrier(report));
        }
        Ok(())
    }

    pub fn tell_detector(&self, tell: impl FnOnce(&mut Detector)) {
        if let Some(detector) = &mut *self.detector.borrow_mut() {
            tell(detector);
        }
    }

    fn note_access(&self, report: &Report) {
        let is_in_group =
            report.detail.wrapping_sub(report.group.group_memory) < report.launch.group_segment_size.into();
        if !is_in_group && self.checker.is_in_segments(report.detail) {
            return;
        }
        self.tell_detector(|it| it.access(report, is_in_group));
    }

    /// Tidies up after a kernel's entry has returned, and gives its fault.
    #[inline]
    pub fn finish(&self) -> Result<()> {
        if let Some(slot) = self.wave_slot.take() {
            self.wave_slots.release(slot);
        }
        self.fault.take().map_or(Ok(()), Err)
    }

    pub fn as_pointer(&self) -> *mut c_void {
        std::ptr::from_ref(self).cast_mut().cast()
    }

    /// # Safety
    ///
    /// The pointer is from `as_pointer`, on this thread, and the kernel that got it has not returned.
    pub unsafe fn from_pointer<'a>(pointer: *mut c_void) -> &'a Worker {
        // SAFETY: the caller's promise.
        unsafe { &*pointer.cast() }
    }

    /// The address of a work-group's memory, which is a multiple of [`MAX_ALIGNMENT`]. If it is `sparse`, most of it
    /// stays untouched.
    pub fn reserve(&self, size: usize, sparse: bool) -> Option<u64> {
        let size = MARGIN_BEFORE + size + MARGIN_AFTER;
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
        Some((start.addr() + MARGIN_BEFORE) as u64)
    }
}
