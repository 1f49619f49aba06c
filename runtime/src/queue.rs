//! Queues, from their making to the error or the call that stops them.

use crate::consumer::{Aside, Consumer, Cursor};
use crate::platform::{AtomicU32, Mutex, lock};
use crate::ring::Ring;
use crate::signal::{HandleForm, OwnedSignal};
use crate::unit_mask::UnitMask;
use crate::{AgentId, Error, Object, QueueHeader, Result, guard, joins, supervisor};
use gangway_host::fork::Process;
use gangway_host::thread::Thread;
use hsa_sys::{HSA_QUEUE_FEATURE_KERNEL_DISPATCH, hsa_queue_t, hsa_queue_type32_t, hsa_signal_t, hsa_status_t};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};

/// The bits of a queue's state. After either, no packet starts.
const INACTIVE: u32 = 1;
const FAILED: u32 = 2;

/// Hears of the error that stopped a queue. It may destroy the queue.
pub type ErrorCallback = Box<dyn Fn(hsa_status_t, *mut hsa_queue_t) + Send + Sync>;

pub struct Queue {
    pub(crate) ring: Ring,
    pub(crate) doorbell: OwnedSignal,
    pub(crate) cursor: Mutex<Cursor>,
    pub(crate) aside: Aside,
    stop: AtomicU32,
    state: AtomicU32,
    /// The first error, with the index of its packet.
    failure: Mutex<Option<(u64, Error)>>,
    is_checked: AtomicBool,
    /// Whether completion signals get the times of their packets.
    pub(crate) is_profiled: AtomicBool,
    pub units: UnitMask,
    /// Held for as long as packets may run.
    busy: Mutex<()>,
    on_error: Option<ErrorCallback>,
    is_amdgpu: bool,
    /// Only this one has the consumer.
    process: Process,
}

impl Queue {
    pub(crate) fn new(
        size: u32,
        kind: hsa_queue_type32_t,
        units: u32,
        is_amdgpu: bool,
        on_error: Option<ErrorCallback>,
    ) -> Result<Queue> {
        let doorbell = OwnedSignal::new(0, HandleForm::of(is_amdgpu))?;
        let ring = Ring::new(size, kind, HSA_QUEUE_FEATURE_KERNEL_DISPATCH, hsa_signal_t { handle: doorbell.handle })?;
        Ok(Queue {
            ring,
            doorbell,
            cursor: Mutex::default(),
            aside: Aside::default(),
            stop: AtomicU32::new(0),
            state: AtomicU32::new(0),
            failure: Mutex::default(),
            is_checked: guard::is_enabled().into(),
            is_profiled: false.into(),
            units: UnitMask::new(units),
            busy: Mutex::new(()),
            on_error,
            is_amdgpu,
            process: Process::current(),
        })
    }

    pub fn header(&self) -> &'static QueueHeader {
        self.ring.header
    }

    pub fn id(&self) -> u64 {
        self.ring.id
    }

    pub fn doorbell_handle(&self) -> u64 {
        self.doorbell.handle
    }

    /// Not zero once the queue is inactive, or a kernel has faulted. Running kernels poll it.
    pub fn stop_flag(&self) -> &AtomicU32 {
        &self.stop
    }

    #[inline]
    pub fn is_stopped(&self) -> bool {
        self.stop.load(SeqCst) != 0
    }

    pub(crate) fn is_inactive(&self) -> bool {
        self.state.load(SeqCst) & INACTIVE != 0
    }

    /// Whether no further packet will start. Those before a bad one still run to their ends.
    #[inline]
    pub(crate) fn is_over(&self) -> bool {
        self.state.load(SeqCst) != 0 || self.is_stopped()
    }

    /// For a kernel that is checked although the run is not.
    pub fn note_checked_kernel(&self) {
        self.is_checked.store(true, Relaxed);
    }

    /// Cancels the running packets, and returns once the agent has let go of them. No later packet runs.
    pub(crate) fn inactivate(&self) {
        self.stop.store(1, SeqCst);
        self.state.fetch_or(INACTIVE, SeqCst);
        if self.process.is_current() {
            self.doorbell.signal.sleepers().wake();
            drop(lock(&self.busy));
        }
    }

    /// Runs an agent's loop over the packets. An error ends the queue's work, and goes to its callback.
    pub fn consume(&self, process: impl FnOnce(&mut Consumer) -> Result<()>) {
        let busy = lock(&self.busy);
        self.assist(process);
        self.wait_for_assistants();
        let Some((index, error)) = lock(&self.failure).take() else { return };
        self.header().read_index().store(index, Release);
        self.tell_of(&error);
        if let Some(callback) = &self.on_error {
            drop(busy);
            callback(error.status(), self.header().pointer());
        } else if !supervisor::notify() && self.is_checked.load(Relaxed) {
            self.dismiss_packets();
        }
    }

    /// Lets one more thread take packets, by [`Consumer::try_receive`]. Its error comes out of [`Queue::consume`].
    pub fn assist(&self, process: impl FnOnce(&mut Consumer) -> Result<()>) {
        let mut consumer = Consumer::new(self);
        if let Err(error) = process(&mut consumer) {
            lock(&self.failure).get_or_insert((consumer.packet_id(), error));
            self.state.fetch_or(FAILED, SeqCst);
            self.doorbell.signal.sleepers().wake();
        }
    }

    fn tell_of(&self, error: &Error) {
        let error = error.clone().because(format_args!("a queue has stopped: {error}"));
        // A status says what was wrong with a packet, but not what a kernel did. Nor does it help the user of HIP or
        // OpenMP, who has never seen the packet.
        let faults = [Error::EXCEPTION, Error::ILLEGAL_INSTRUCTION, Error::OUT_OF_RESOURCES];
        let is_fault = faults.iter().any(|fault| fault.status() == error.status());
        if is_fault || self.is_amdgpu || self.on_error.is_none() {
            error.print();
        } else {
            log::warn!("{error}");
        }
    }
}

/// A queue that the program consumes itself, and whose doorbell is the program's too.
pub(crate) struct SoftQueue(pub Ring);

impl Object for SoftQueue {
    const INVALID: Error = Error::INVALID_QUEUE;
    const KIND: &str = "soft queues";
}

/// A queue together with the thread that consumes it, which ends when this is dropped.
pub(crate) struct ServedQueue {
    pub agent: AgentId,
    pub size: u32,
    pub queue: Arc<Queue>,
    pub thread: Option<Thread>,
}

impl Object for ServedQueue {
    const INVALID: Error = Error::INVALID_QUEUE;
    const KIND: &str = "queues";
}

impl Drop for ServedQueue {
    fn drop(&mut self) {
        self.queue.inactivate();
        match self.thread.take() {
            Some(running) if self.queue.process.is_current() => joins::join(running),
            inherited => std::mem::forget(inherited),
        }
    }
}
