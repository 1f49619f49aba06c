//! The protocol by which an agent's threads consume a queue.
//!
//! Whoever holds the queue's [`Cursor`] takes the next packet, and usually keeps the cursor until that has completed. A thread
//! that *sets its packet aside* lets go of the cursor earlier, so that others can start the packets without the barrier bit.

use crate::packet::{self, RawPacket};
use crate::platform::{AtomicU32, Mutex, MutexGuard, lock};
use crate::queue::Queue;
use crate::signal::{Awaited, Condition};
use crate::wait::{self, MICROSECOND, Sleepers};
use crate::{Barrier, Error, Packet, Result, Signal, ValueBarrier};
use hsa_sys::hsa_signal_t;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

/// How long a consumer spins for its next packet. It outlasts the wake-up of a producer that slept on the last one.
const SPIN_FOR_PACKET: u64 = 200 * MICROSECOND;
const SPIN_FOR_BARRIER: u64 = 40 * MICROSECOND;

#[derive(Default)]
pub(crate) struct Cursor {
    /// That of the packet which its holder has in hand, or else of the next one.
    index: u64,
    /// The write index as last read. Reading it seldom leaves its cache line with the producer.
    written: u64,
    /// False only if no packet is aside.
    has_company: bool,
    /// Whether a dispatch has ever come without the barrier bit.
    has_unordered: bool,
}

/// The packets that have been set aside.
#[derive(Default)]
pub(crate) struct Aside {
    window: Mutex<Window>,
    /// How many of them a thread is still busy with.
    running: AtomicU32,
    sleepers: Sleepers,
}

#[derive(Default)]
struct Window {
    /// Those that have not completed, oldest first.
    open: Vec<Taken>,
    /// The cursor's index.
    next: u64,
}

#[derive(Clone, Copy)]
struct Taken {
    id: u64,
    completion_signal: hsa_signal_t,
}

impl Window {
    /// It passes a packet only once all earlier ones have completed too.
    fn read_index(&self) -> u64 {
        self.open.first().map_or(self.next, |oldest| oldest.id)
    }
}

/// One thread's end of a queue.
pub struct Consumer<'a> {
    queue: &'a Queue,
    /// A packet in hand without this is aside.
    cursor: Option<MutexGuard<'a, Cursor>>,
    in_hand: Option<Taken>,
    /// That of the packet which it has taken last.
    id: u64,
    /// When that was, if the queue is profiled.
    start: Option<u64>,
}

impl Queue {
    /// Some producers write the header before the body and move the write index last, so both must be there.
    #[inline]
    fn header_at(&self, index: u64, written: &mut u64) -> Option<u16> {
        let header = self.ring.ready_header(index)?;
        if *written <= index {
            *written = self.header().write_index().load(Acquire);
        }
        (*written > index).then_some(header)
    }

    fn has_unordered_at(&self, index: u64, written: &mut u64) -> bool {
        self.header_at(index, written).is_some_and(packet::is_unordered_dispatch)
            && !self.is_over()
            && !self.units.has_changed()
    }

    /// Whether a thread that came now would find a dispatch to start beside those that run.
    pub fn has_packet_for_assistant(&self) -> bool {
        self.cursor.try_lock().is_ok_and(|mut cursor| self.has_unordered_at(cursor.index, &mut cursor.written))
    }

    /// Ends [`Consumer::stand_by`], after a sequentially consistent change that gives it work.
    pub fn ask_for_help(&self) {
        self.aside.sleepers.wake();
    }

    fn wait_until_none_is_aside(&self) {
        let aside = &self.aside;
        wait::until(&[&aside.sleepers], SPIN_FOR_PACKET, || (aside.running.load(SeqCst) == 0).then_some(()));
    }

    /// Once the queue [is over](Queue::is_over), waits for all other consumers.
    pub(crate) fn wait_for_assistants(&self) {
        let _cursor = lock(&self.cursor);
        self.wait_until_none_is_aside();
    }

    /// After a failure, completes what is open and all later packets without running them, until the queue is inactive.
    pub(crate) fn dismiss_packets(&self) {
        let dismiss =
            |signal: hsa_signal_t| Signal::from_handle(signal.handle).into_iter().for_each(|it| it.complete(None));
        let Cursor { index, written, .. } = &mut *lock(&self.cursor);
        self.header().read_index().store(*index, Release);
        lock(&self.aside.window).open.drain(..).for_each(|taken| dismiss(taken.completion_signal));
        loop {
            let poll = || if self.is_inactive() { Some(false) } else { self.header_at(*index, written).map(|_| true) };
            if !wait::until(&[self.doorbell.signal.sleepers()], SPIN_FOR_PACKET, poll) {
                return;
            }
            let packet = self.ring.take(*index);
            *index += 1;
            self.header().read_index().store(*index, Release);
            dismiss(packet.completion_signal());
        }
    }
}

impl<'a> Consumer<'a> {
    pub(crate) fn new(queue: &'a Queue) -> Consumer<'a> {
        Consumer { queue, cursor: None, in_hand: None, id: 0, start: None }
    }

    /// The index of the packet in hand.
    pub fn packet_id(&self) -> u64 {
        self.id
    }

    /// Waits until the next packet may start, and calls `before_sleep` if none comes for a while. `None` once the queue is
    /// over. Only the queue's own thread waits like this.
    #[inline]
    pub fn receive(&mut self, before_sleep: impl FnOnce()) -> Result<Option<Packet>> {
        let queue = self.queue;
        let cursor = &mut **self.cursor.get_or_insert_with(|| lock(&queue.cursor));
        let mut poll =
            || if queue.is_over() { Some(None) } else { queue.header_at(cursor.index, &mut cursor.written).map(Some) };
        let received = wait::spin(SPIN_FOR_PACKET, &mut poll).unwrap_or_else(|| {
            before_sleep();
            wait::until(&[queue.doorbell.signal.sleepers()], 0, poll)
        });
        let Some(header) = received else { return Ok(None) };
        if cursor.has_company && packet::has_barrier_bit(header) {
            queue.wait_until_none_is_aside();
            cursor.has_company = false;
            if queue.is_over() {
                return Ok(None);
            }
        }
        cursor.has_unordered |= packet::is_unordered_dispatch(header);
        let index = cursor.index;
        self.take(index).decode().map(Some)
    }

    /// For the queue's own thread, between two packets. Waits for as long as it has none to start while assistants run others.
    /// Returns early if they [ask for help](Queue::ask_for_help), with what `find_work` has found.
    #[inline]
    pub fn stand_by<T>(&mut self, find_work: impl Fn() -> Option<T>) -> Option<T> {
        let queue = self.queue;
        let cursor = &mut **self.cursor.get_or_insert_with(|| lock(&queue.cursor));
        if !cursor.has_company {
            return None;
        }
        let poll = || {
            let work = find_work();
            let may_start =
                queue.header_at(cursor.index, &mut cursor.written).is_some_and(|it| !packet::has_barrier_bit(it));
            let is_alone = queue.aside.running.load(SeqCst) == 0;
            (work.is_some() || may_start || is_alone || queue.is_over()).then_some(work)
        };
        let work = wait::until(&[queue.doorbell.signal.sleepers(), &queue.aside.sleepers], SPIN_FOR_PACKET, poll)?;
        self.cursor = None;
        Some(work)
    }

    /// Takes the next packet and sets it aside, if it is a dispatch that may start now and no thread holds the cursor.
    /// `is_welcome` is asked while this one holds it.
    pub fn try_receive(&mut self, is_welcome: impl FnOnce() -> bool) -> Option<Result<Packet>> {
        let queue = self.queue;
        let mut cursor = queue.cursor.try_lock().ok()?;
        let index = cursor.index;
        if !queue.has_unordered_at(index, &mut cursor.written) || !is_welcome() {
            return None;
        }
        self.cursor = Some(cursor);
        let packet = self.take(index);
        self.set_aside();
        Some(packet.decode())
    }

    #[inline]
    fn take(&mut self, index: u64) -> RawPacket {
        self.restart_clock();
        let packet = self.queue.ring.take(index);
        self.id = index;
        self.in_hand = Some(Taken { id: index, completion_signal: packet.completion_signal() });
        packet
    }

    /// Makes this the start of the packet in hand, so that its profile leaves out what the agent did to prepare it.
    #[inline]
    pub fn restart_clock(&mut self) {
        self.start = self.queue.is_profiled.load(Relaxed).then(wait::now);
    }

    /// False as long as all of the queue's dispatches have had the barrier bit.
    #[inline]
    pub fn expects_overlap(&self) -> bool {
        self.cursor.as_ref().is_none_or(|cursor| cursor.has_unordered)
    }

    /// Lets others take the packets behind the one in hand.
    pub fn set_aside(&mut self) {
        let Some(taken) = self.in_hand else { return };
        let Some(mut cursor) = self.cursor.take() else { return };
        cursor.index += 1;
        cursor.has_company = true;
        self.queue.aside.running.fetch_add(1, SeqCst);
        let mut window = lock(&self.queue.aside.window);
        window.open.push(taken);
        window.next = cursor.index;
    }

    /// Waits for all packets before the one in hand, which is not aside.
    pub fn wait_for_earlier(&self) {
        self.queue.wait_until_none_is_aside();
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
            if met || self.queue.is_over() {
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
            if is_met || self.queue.is_over() {
                return Some(Ok(()));
            }
            (!is_alive).then(|| Err(bad_dependency("was destroyed before it met the condition")))
        })
    }

    /// Finishes the packet in hand: moves the read index, and then decrements the signal. A packet that may have been
    /// cancelled does not complete, nor does one that still holds the cursor when an earlier one has failed.
    #[inline]
    pub fn complete(&mut self) -> Result<()> {
        let Some(taken) = self.in_hand else { return Ok(()) };
        let queue = self.queue;
        let Some(cursor) = &mut self.cursor else { return self.complete_aside(taken) };
        if queue.is_over() {
            return Ok(());
        }
        self.in_hand = None;
        cursor.index += 1;
        if cursor.has_company {
            let mut window = lock(&queue.aside.window);
            window.next = cursor.index;
            queue.header().read_index().store(window.read_index(), Release);
            cursor.has_company = queue.aside.running.load(SeqCst) != 0;
        } else {
            queue.header().read_index().store(cursor.index, Release);
        }
        self.signal(taken)
    }

    fn complete_aside(&mut self, taken: Taken) -> Result<()> {
        if !self.queue.is_stopped() {
            let mut window = lock(&self.queue.aside.window);
            window.open.retain(|open| open.id != taken.id);
            self.queue.header().read_index().store(window.read_index(), Release);
            drop(window);
            self.signal(taken)?;
        }
        self.let_go();
        Ok(())
    }

    #[inline]
    fn signal(&self, taken: Taken) -> Result<()> {
        if taken.completion_signal.handle != 0 {
            let signal = Signal::from_handle(taken.completion_signal.handle);
            signal.map_err(|error| error.because("a packet's completion signal does not exist"))?.complete(self.start);
        }
        Ok(())
    }

    /// A packet that has not completed stays open. Only those that are aside are listed as open, so it becomes one first.
    fn let_go(&mut self) {
        self.set_aside();
        if self.in_hand.take().is_some() {
            self.queue.aside.running.fetch_sub(1, SeqCst);
            self.queue.aside.sleepers.wake();
        }
    }
}

impl Drop for Consumer<'_> {
    fn drop(&mut self) {
        self.let_go();
    }
}

fn bad_dependency(how: &str) -> Error {
    Error::INVALID_SIGNAL.because(format_args!("a barrier packet depends on a signal that {how}"))
}
