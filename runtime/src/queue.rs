//! Queues, and the protocol by which an agent consumes one.

use crate::platform::{AtomicU32, Mutex, MutexGuard, lock};
use crate::ring::Ring;
use crate::signal::{Awaited, Condition, HandleForm, OwnedSignal};
use crate::unit_mask::UnitMask;
use crate::wait::{self, MICROSECOND};
use crate::{AgentId, Barrier, Error, Object, Packet, QueueHeader, Result, Signal, ValueBarrier, supervisor};
use gangway_host::fork::Process;
use gangway_host::thread::{self, Thread};
use hsa_sys::{HSA_QUEUE_FEATURE_KERNEL_DISPATCH, hsa_queue_t, hsa_queue_type32_t, hsa_signal_t, hsa_status_t};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

/// How long a consumer spins for its next packet. It outlasts the wake-up of a producer that slept on the last one.
const SPIN_FOR_PACKET: u64 = 200 * MICROSECOND;
const SPIN_FOR_BARRIER: u64 = 40 * MICROSECOND;

/// Hears of the error that stopped a queue. It may destroy the queue.
pub type ErrorCallback = Box<dyn Fn(hsa_status_t, *mut hsa_queue_t) + Send + Sync>;

pub struct Queue {
    ring: Ring,
    doorbell: OwnedSignal,
    stop: AtomicU32,
    /// Whether completion signals get the times of their packets.
    pub(crate) is_profiled: AtomicBool,
    pub units: UnitMask,
    /// Held by the [`Consumer`].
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
        let stop = AtomicU32::new(0);
        let busy = Mutex::new(());
        let process = Process::current();
        let units = UnitMask::new(units);
        Ok(Queue { ring, doorbell, stop, is_profiled: false.into(), units, busy, on_error, is_amdgpu, process })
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

    /// Not zero once the queue is inactive. Running kernels poll it.
    pub fn stop_flag(&self) -> &AtomicU32 {
        &self.stop
    }

    #[inline]
    fn is_stopped(&self) -> bool {
        self.stop.load(SeqCst) != 0
    }

    /// Cancels the running packet, and returns once the agent has let go of it. No later packet runs.
    pub(crate) fn inactivate(&self) {
        self.stop.store(1, SeqCst);
        if self.process.is_current() {
            self.doorbell.signal.sleepers().wake();
            drop(lock(&self.busy));
        }
    }

    /// Runs an agent's loop over the packets. An error ends the queue's work, and goes to its callback.
    pub fn consume(&self, process: impl FnOnce(Consumer<'_>) -> Result<()>) {
        let Err(error) = process(Consumer { queue: self, index: 0, written: 0, start: None, _busy: lock(&self.busy) })
        else {
            return;
        };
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
        match &self.on_error {
            Some(callback) => callback(error.status(), self.header().pointer()),
            None => supervisor::notify(),
        }
    }
}

/// The agent's end of a queue.
pub struct Consumer<'a> {
    queue: &'a Queue,
    index: u64,
    /// The write index as last read. Reading it seldom leaves its cache line with the producer.
    written: u64,
    /// When the packet in hand was taken, if the queue is profiled.
    start: Option<u64>,
    _busy: MutexGuard<'a, ()>,
}

impl Consumer<'_> {
    /// The index of the packet in hand.
    pub fn packet_id(&self) -> u64 {
        self.index
    }

    /// Waits for the next packet, and calls `before_sleep` if that takes a while. `None` once the queue is inactive.
    #[inline]
    pub fn receive(&mut self, before_sleep: impl FnOnce()) -> Result<Option<Packet>> {
        let queue = self.queue;
        let mut poll = || if queue.is_stopped() { Some(false) } else { self.has_packet().then_some(true) };
        let received = wait::spin(SPIN_FOR_PACKET, &mut poll).unwrap_or_else(|| {
            before_sleep();
            wait::until(&[queue.doorbell.signal.sleepers()], 0, poll)
        });
        self.restart_clock();
        received.then(|| queue.ring.take(self.index).decode()).transpose()
    }

    /// Makes this the start of the packet in hand, so that its profile leaves out what the agent did to prepare it.
    #[inline]
    pub fn restart_clock(&mut self) {
        self.start = self.queue.is_profiled.load(Relaxed).then(wait::now);
    }

    /// Some producers write the header before the body and move the write index last, so both must be there.
    #[inline]
    fn has_packet(&mut self) -> bool {
        if !self.queue.ring.is_ready(self.index) {
            return false;
        }
        if self.written <= self.index {
            self.written = self.queue.header().write_index().load(Acquire);
        }
        self.written > self.index
    }

    /// Waits until a barrier packet's dependencies are met or the queue is inactive.
    pub fn wait_for(&self, barrier: &Barrier) -> Result<()> {
        let named = barrier.dependencies.iter().filter(|signal| signal.handle != 0);
        let awaited = named.map(|signal| {
            let signal = Signal::from_handle(signal.handle).map_err(|_| bad_dependency("does not exist"))?;
            Ok(Awaited { signal, condition: Condition::Equal, operand: 0 })
        });
        let mut pending: Vec<Awaited> = awaited.collect::<Result<_>>()?;
        let signals = pending.iter().map(|awaited| awaited.signal).chain([self.queue.doorbell.signal]);
        let sources: Vec<_> = signals.map(Signal::sleepers).collect();
        let count = pending.len();
        wait::until(&sources, SPIN_FOR_BARRIER, || {
            let mut is_abandoned = false;
            pending.retain(|awaited| {
                // In this order, a signal that reaches 0 and is then destroyed counts as met.
                let is_alive = awaited.signal.is_alive();
                let is_met = awaited.poll().is_some();
                is_abandoned |= !is_alive && !is_met;
                !is_met
            });
            let met = if barrier.needs_all { pending.is_empty() } else { pending.len() < count };
            if met || self.queue.is_stopped() {
                return Some(Ok(()));
            }
            is_abandoned.then(|| Err(bad_dependency("was destroyed before it reached 0")))
        })
    }

    /// The same for a barrier-value packet.
    pub fn wait_for_value(&self, barrier: &ValueBarrier) -> Result<()> {
        if barrier.dependency.handle == 0 {
            return Ok(());
        }
        let signal = Signal::from_handle(barrier.dependency.handle).map_err(|_| bad_dependency("does not exist"))?;
        wait::until(&[signal.sleepers(), self.queue.doorbell.signal.sleepers()], SPIN_FOR_BARRIER, || {
            let is_alive = signal.is_alive();
            let is_met = barrier.condition.holds(signal.load() & barrier.mask, barrier.operand) && signal.is_ours();
            if is_met || self.queue.is_stopped() {
                return Some(Ok(()));
            }
            (!is_alive).then(|| Err(bad_dependency("was destroyed before it met the condition")))
        })
    }

    /// Finishes the packet in hand: moves the read index, and then decrements the signal. A packet that may have been
    /// cancelled does not complete.
    #[inline]
    pub fn complete(&mut self, signal: hsa_signal_t) -> Result<()> {
        if self.queue.is_stopped() {
            return Ok(());
        }
        self.index += 1;
        self.queue.header().read_index().store(self.index, Release);
        if signal.handle != 0 {
            let signal = Signal::from_handle(signal.handle);
            signal.map_err(|error| error.because("a packet's completion signal does not exist"))?.complete(self.start);
        }
        Ok(())
    }
}

fn bad_dependency(how: &str) -> Error {
    Error::INVALID_SIGNAL.because(format_args!("a barrier packet depends on a signal that {how}"))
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
            Some(running) if self.queue.process.is_current() => thread::join(running),
            inherited => std::mem::forget(inherited),
        }
    }
}
