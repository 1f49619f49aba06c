//! What a thread needs to run kernels.

use crate::check::Watcher;
use crate::coroutines::Scheduler;
use crate::job::JobRef;
use crate::stacks;
use crate::tuner::Tuner;
use crate::wave_slots::{WaveSlot, WaveSlots};
use gangway_code_object::abi::{MAX_ALIGNMENT, MEMORY_MARGIN, Plan};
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
    pub resident_job: RefCell<Option<JobRef>>,
    /// Only while it runs a checked kernel.
    pub watcher: RefCell<Option<Box<Watcher>>>,
    /// See [`Group::answer`](gangway_code_object::abi::Group::answer).
    pub answer: Cell<[u64; 2]>,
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
            watcher: RefCell::default(),
            answer: Cell::default(),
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

    /// Cancels the dispatch, and tells whether this is its first fault. Once it is cancelled, its work-items no longer do
    /// what the kernel says.
    pub fn stop(&self, fault: Error, cancel: &AtomicU32) -> bool {
        let is_first = cancel.swap(1, SeqCst) == 0;
        if is_first {
            self.fault.set(Some(fault));
        }
        is_first
    }

    #[inline]
    pub fn tell_watcher(&self, tell: impl FnOnce(&mut Watcher)) {
        if let Some(watcher) = &mut *self.watcher.borrow_mut() {
            tell(watcher);
        }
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
        self.tell_watcher(|watcher| watcher.use_memory(start.addr()..start.addr() + memory.len()));
        self.memory.set(Some(memory));
        Some((start.addr() + MARGIN_BEFORE) as u64)
    }
}
