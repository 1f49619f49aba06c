//! Signals. Each lives in a slot, and its handle has one of two [forms](HandleForm).
//!
//! Every operation is sequentially consistent: a change must be ordered before the test for sleepers in any case.

use crate::platform::{AtomicI64, AtomicU32, fence};
use crate::slots::Slots;
use crate::wait::{self, MICROSECOND, Sleepers};
use crate::{Error, Object, Result};
use hsa_sys::*;
use std::sync::atomic as unordered;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

/// How long a waiter spins when it would rather sleep, and when it would rather not.
const SPIN_BLOCKED: u64 = 40 * MICROSECOND;
const SPIN_ACTIVE: u64 = 200 * MICROSECOND;

/// An address says nothing of a generation, so this many signals are destroyed before a stale one is valid again.
const ADDRESS_QUARANTINE: usize = 4096;
/// AMD's device library sends only the low byte of an event's ID with an interrupt.
const EVENT_CLASSES: u32 = 256;

static SLOTS: Slots<Slot> = Slots::new();

/// It starts as an `amd_signal_t`, whose reserved fields hold what else the fast paths need.
#[derive(Default)]
#[repr(C, align(64))]
pub(crate) struct Slot {
    pub kind: unordered::AtomicI64,
    pub value: AtomicI64,
    /// Not being null, it makes a kernel that has changed the value send an [interrupt](Signal::interrupt).
    pub mailbox_address: unordered::AtomicUsize,
    /// The slot's index.
    pub event_id: unordered::AtomicU32,
    /// Odd while the slot is in use.
    generation: AtomicU32,
    /// The start and the end of the last profiled work that it completed. A change of the value publishes them.
    pub times: [unordered::AtomicU64; 2],
    /// Kernels store the event's ID here, and nobody reads it.
    mailbox: unordered::AtomicU64,
    sleepers: Sleepers,
}

#[derive(Clone, Copy)]
pub enum HandleForm {
    /// An odd number, with the slot's index above its lowest bit and the slot's generation in its upper half.
    Numbered,
    /// The address of the slot, through which AMD's kernels and the HIP runtime reach a signal.
    Address,
}

impl HandleForm {
    pub fn of(is_amdgpu: bool) -> HandleForm {
        if is_amdgpu { HandleForm::Address } else { HandleForm::Numbered }
    }
}

/// What a waiter wants of a signal's value.
#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    GreaterOrEqual,
}

impl Condition {
    #[inline]
    pub fn from_number(number: hsa_signal_condition_t) -> Option<Condition> {
        match number {
            HSA_SIGNAL_CONDITION_EQ => Some(Condition::Equal),
            HSA_SIGNAL_CONDITION_NE => Some(Condition::NotEqual),
            HSA_SIGNAL_CONDITION_LT => Some(Condition::Less),
            HSA_SIGNAL_CONDITION_GTE => Some(Condition::GreaterOrEqual),
            _ => None,
        }
    }

    #[inline]
    pub fn holds(self, value: i64, operand: i64) -> bool {
        match self {
            Condition::Equal => value == operand,
            Condition::NotEqual => value != operand,
            Condition::Less => value < operand,
            Condition::GreaterOrEqual => value >= operand,
        }
    }
}

/// A signal that was alive when it was looked up.
#[derive(Clone, Copy)]
pub struct Signal {
    slot: &'static Slot,
    generation: u32,
}

impl Signal {
    #[inline]
    pub fn from_handle(handle: u64) -> Result<Signal> {
        let is_numbered = handle & 1 == 1;
        let found = if is_numbered { SLOTS.get(handle as u32 >> 1) } else { SLOTS.at_address(handle as usize) };
        let Some(slot) = found else { return Err(Error::INVALID_SIGNAL) };
        let generation = slot.generation.load(Acquire);
        let is_in_use = generation & 1 == 1;
        let is_stale = is_numbered && generation != (handle >> 32) as u32;
        if is_in_use && !is_stale { Ok(Signal { slot, generation }) } else { Err(Error::INVALID_SIGNAL) }
    }

    /// Wakes whoever waits for a signal whose value a kernel has changed by itself. Others may wake in vain.
    pub fn interrupt(event_id: u32) {
        fence(SeqCst);
        let indexes = (event_id % EVENT_CLASSES..).step_by(EVENT_CLASSES as usize);
        indexes.map_while(|index| SLOTS.get(index)).for_each(|slot| slot.sleepers.wake());
    }

    /// The address of the value. A store to it wakes nobody, so from now on the signal's waiters poll.
    pub fn expose_value(self) -> *mut i64 {
        self.slot.sleepers.set_polling(true);
        self.slot.sleepers.wake();
        std::ptr::from_ref(&self.slot.value).cast_mut().cast()
    }

    #[inline]
    pub(crate) fn is_alive(self) -> bool {
        self.slot.generation.load(Acquire) == self.generation
    }

    /// Whether the slot holds this signal's value, or the last that it had.
    pub(crate) fn is_ours(self) -> bool {
        self.slot.generation.load(Acquire).wrapping_sub(self.generation) <= 1
    }

    pub(crate) fn sleepers(self) -> &'static Sleepers {
        &self.slot.sleepers
    }

    #[inline]
    pub fn load(self) -> i64 {
        self.slot.value.load(SeqCst)
    }

    /// Stores, and wakes nobody.
    #[inline]
    pub fn store_silently(self, value: i64) {
        self.slot.value.store(value, SeqCst);
    }

    /// Returns the value from before, as do the other changes. All wake sleepers even if the value stays the same,
    /// since a doorbell may be rung twice with one index.
    #[inline]
    pub fn exchange(self, value: i64) -> i64 {
        self.change(|atomic| atomic.swap(value, SeqCst))
    }

    #[inline]
    pub fn compare_exchange(self, expected: i64, value: i64) -> i64 {
        self.change(|atomic| atomic.compare_exchange(expected, value, SeqCst, SeqCst).unwrap_or_else(|found| found))
    }

    #[inline]
    pub fn fetch_add(self, value: i64) -> i64 {
        self.change(|atomic| atomic.fetch_add(value, SeqCst))
    }

    #[inline]
    pub fn fetch_sub(self, value: i64) -> i64 {
        self.change(|atomic| atomic.fetch_sub(value, SeqCst))
    }

    #[inline]
    pub fn fetch_and(self, value: i64) -> i64 {
        self.change(|atomic| atomic.fetch_and(value, SeqCst))
    }

    #[inline]
    pub fn fetch_or(self, value: i64) -> i64 {
        self.change(|atomic| atomic.fetch_or(value, SeqCst))
    }

    #[inline]
    pub fn fetch_xor(self, value: i64) -> i64 {
        self.change(|atomic| atomic.fetch_xor(value, SeqCst))
    }

    /// Reports the end of a packet or a copy. A profiled one gives the time of its start.
    #[inline]
    pub fn complete(self, start: Option<u64>) {
        if let Some(start) = start {
            self.slot.times[0].store(start / wait::TICK, Relaxed);
            self.slot.times[1].store(wait::now() / wait::TICK, Relaxed);
        }
        self.fetch_sub(1);
    }

    /// The timestamps at which the last profiled packet or copy started and ended; 0 if there was none.
    pub fn times(self) -> [u64; 2] {
        self.slot.times.each_ref().map(|time| time.load(Relaxed))
    }

    #[inline]
    fn change(self, operation: impl FnOnce(&AtomicI64) -> i64) -> i64 {
        let before = operation(&self.slot.value);
        self.slot.sleepers.wake();
        before
    }

    /// Waits until the condition holds, `timeout` ticks have passed or the signal is destroyed, and returns the last
    /// value seen. An `active` waiter spins for longer.
    pub fn wait(self, condition: Condition, operand: i64, timeout: u64, active: bool) -> i64 {
        let poll = || Some(self.load()).filter(|&value| condition.holds(value, operand) || !self.is_alive());
        wait_on(|| [self.sleepers()], timeout, active, poll).unwrap_or_else(|| self.load())
    }
}

/// A condition on a signal's value.
#[derive(Clone, Copy)]
pub struct Awaited {
    pub signal: Signal,
    pub condition: Condition,
    pub operand: i64,
}

impl Awaited {
    /// The value, if it meets the condition and the slot is not another signal's by now.
    pub(crate) fn poll(&self) -> Option<i64> {
        Some(self.signal.load()).filter(|&value| self.condition.holds(value, self.operand) && self.signal.is_ours())
    }

    /// The value that met each, once all have held at some time. `None` as for [`Awaited::wait_any`].
    pub fn wait_all(all: &[Awaited], timeout: u64, active: bool) -> Option<Vec<i64>> {
        let deadline = (wait::now() / wait::TICK).saturating_add(timeout);
        let mut values = vec![0; all.len()];
        let mut pending = all.to_vec();
        let mut places = Vec::from_iter(0..all.len());
        while !pending.is_empty() {
            let left = deadline.saturating_sub(wait::now() / wait::TICK);
            let (index, value) = Awaited::wait_any(&pending, left, active)?;
            pending.swap_remove(index);
            values[places.swap_remove(index)] = value;
        }
        Some(values)
    }

    /// The index and the value of the first that holds. `None` if `timeout` ticks pass or a signal is destroyed first.
    pub fn wait_any(all: &[Awaited], timeout: u64, active: bool) -> Option<(usize, i64)> {
        let poll = || {
            let any_destroyed = all.iter().any(|awaited| !awaited.signal.is_alive());
            let found = all.iter().enumerate().find_map(|(index, awaited)| Some((index, awaited.poll()?)));
            (found.is_some() || any_destroyed).then_some(found)
        };
        let sources = || all.iter().map(|awaited| awaited.signal.sleepers()).collect::<Vec<_>>();
        wait_on(sources, timeout, active, poll).flatten()
    }
}

/// Spins and then sleeps, for `timeout` ticks in all.
#[inline]
fn wait_on<T, Sources: AsRef<[&'static Sleepers]>>(
    sources: impl FnOnce() -> Sources,
    timeout: u64,
    active: bool,
    poll: impl Fn() -> Option<T>,
) -> Option<T> {
    let spin = if active { SPIN_ACTIVE } else { SPIN_BLOCKED };
    wait::within(sources, spin, timeout.saturating_mul(wait::TICK), poll)
}

/// The owner of a signal, whose handle ends with it.
pub(crate) struct OwnedSignal {
    pub signal: Signal,
    pub handle: u64,
    /// That of its slot.
    index: u32,
}

impl Object for OwnedSignal {
    const INVALID: Error = Error::INVALID_SIGNAL;
    const KIND: &str = "signals";
}

impl OwnedSignal {
    pub fn new(value: i64, form: HandleForm) -> Result<OwnedSignal> {
        let (index, slot) = match form {
            HandleForm::Numbered => SLOTS.acquire()?,
            HandleForm::Address => SLOTS.acquire_after(ADDRESS_QUARANTINE)?,
        };
        slot.kind.store(AMD_SIGNAL_KIND_USER.into(), Relaxed);
        slot.mailbox_address.store(slot.mailbox.as_ptr().expose_provenance(), Relaxed);
        slot.event_id.store(index, Relaxed);
        slot.sleepers.set_polling(false);
        slot.times.iter().for_each(|time| time.store(0, Relaxed));
        // Whoever reads the new value through a stale handle then sees the new generation too.
        let generation = slot.generation.fetch_add(1, SeqCst).wrapping_add(1);
        slot.value.store(value, Release);
        let handle = match form {
            HandleForm::Numbered => u64::from(generation) << 32 | u64::from(index) << 1 | 1,
            HandleForm::Address => std::ptr::from_ref(slot).expose_provenance() as u64,
        };
        Ok(OwnedSignal { signal: Signal { slot, generation }, handle, index })
    }
}

impl Drop for OwnedSignal {
    fn drop(&mut self) {
        let slot = self.signal.slot;
        slot.kind.store(AMD_SIGNAL_KIND_INVALID.into(), Relaxed);
        slot.generation.fetch_add(1, SeqCst);
        slot.sleepers.wake();
        SLOTS.release(self.index);
    }
}
