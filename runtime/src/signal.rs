//! Signals. A handle is a slot's index, with the slot's generation in its upper half.
//!
//! Every operation is sequentially consistent: a change must be ordered before the test for sleepers in any case.

use crate::platform::{AtomicI64, AtomicU32};
use crate::slots::Slots;
use crate::wait::{self, MICROSECOND, Sleepers};
use crate::{Error, Object, Result};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

/// How long a waiter spins when it would rather sleep, and when it would rather not.
const SPIN_BLOCKED: u64 = 40 * MICROSECOND;
const SPIN_ACTIVE: u64 = 200 * MICROSECOND;

static SLOTS: Slots<Slot> = Slots::new();

#[derive(Default)]
#[repr(C, align(64))]
struct Slot {
    value: AtomicI64,
    /// Odd while the slot is in use.
    generation: AtomicU32,
    sleepers: Sleepers,
    /// The start and the end of the last profiled work that it completed. A change of the value publishes them.
    times: [AtomicU64; 2],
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
    handle: u64,
}

impl Signal {
    #[inline]
    pub fn from_handle(handle: u64) -> Result<Signal> {
        let slot = SLOTS.get(handle as u32).filter(|_| handle >> 32 & 1 == 1);
        match slot.map(|slot| Signal { slot, handle }) {
            Some(signal) if signal.is_alive() => Ok(signal),
            _ => Err(Error::INVALID_SIGNAL),
        }
    }

    pub fn handle(self) -> u64 {
        self.handle
    }

    #[inline]
    pub(crate) fn is_alive(self) -> bool {
        self.slot.generation.load(Acquire) == (self.handle >> 32) as u32
    }

    /// Whether the slot holds this signal's value, or the last that it had.
    fn is_ours(self) -> bool {
        self.slot.generation.load(Acquire).wrapping_sub((self.handle >> 32) as u32) <= 1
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
pub(crate) struct OwnedSignal(pub Signal);

impl Object for OwnedSignal {
    const INVALID: Error = Error::INVALID_SIGNAL;
    const KIND: &str = "signals";
}

impl OwnedSignal {
    pub fn new(value: i64) -> Result<OwnedSignal> {
        let (index, slot) = SLOTS.acquire()?;
        slot.times.iter().for_each(|time| time.store(0, Relaxed));
        // Whoever reads the new value through a stale handle then sees the new generation too.
        let generation = slot.generation.fetch_add(1, SeqCst).wrapping_add(1);
        slot.value.store(value, Release);
        Ok(OwnedSignal(Signal { slot, handle: u64::from(generation) << 32 | u64::from(index) }))
    }
}

impl Drop for OwnedSignal {
    fn drop(&mut self) {
        self.0.slot.generation.fetch_add(1, SeqCst);
        self.0.slot.sleepers.wake();
        SLOTS.release(self.0.handle as u32);
    }
}
