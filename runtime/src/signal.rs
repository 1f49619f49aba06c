//! Signals. A handle is a slot's index, with the slot's generation in its upper half.
//!
//! Every operation is sequentially consistent: a change must be ordered before the test for sleepers in any case.

use crate::slots::Slots;
use crate::wait::{self, MICROSECOND, Sleepers};
use crate::{Error, Object, Result};
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicI64, AtomicU32};

/// How long a waiter spins when it would rather sleep, and when it would rather not.
const SPIN_BLOCKED: u64 = 40 * MICROSECOND;
const SPIN_ACTIVE: u64 = 200 * MICROSECOND;

static SLOTS: Slots<Slot> = Slots::new();

#[derive(Default)]
#[repr(align(64))]
struct Slot {
    value: AtomicI64,
    /// Odd while the slot is in use.
    generation: AtomicU32,
    sleepers: Sleepers,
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
        self.slot.value.store(value, Release);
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

    #[inline]
    fn change(self, operation: impl FnOnce(&AtomicI64) -> i64) -> i64 {
        let before = operation(&self.slot.value);
        self.slot.sleepers.wake();
        before
    }

    /// Waits until the condition holds, `timeout` ticks have passed or the signal is destroyed, and returns the last
    /// value seen. An `active` waiter spins for longer.
    pub fn wait(self, condition: Condition, operand: i64, timeout: u64, active: bool) -> i64 {
        let timeout = timeout.saturating_mul(wait::TICK);
        let poll = || Some(self.load()).filter(|&value| condition.holds(value, operand) || !self.is_alive());
        let spin = timeout.min(if active { SPIN_ACTIVE } else { SPIN_BLOCKED });
        wait::spin(spin, poll)
            .or_else(|| (timeout > spin).then(|| wait::sleep(&[self.sleepers()], timeout - spin, poll)).flatten())
            .unwrap_or_else(|| self.load())
    }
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
        slot.value.store(value, Release);
        let generation = slot.generation.fetch_add(1, SeqCst).wrapping_add(1);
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_handle_stays_invalid_when_its_slot_is_used_again() {
        let stale = OwnedSignal::new(0).unwrap().0.handle();
        for _ in 0..1000 {
            let signal = OwnedSignal::new(0).unwrap();
            assert!(Signal::from_handle(signal.0.handle()).is_ok());
            assert!(Signal::from_handle(stale).is_err() && Signal::from_handle(0).is_err());
        }
    }

    #[test]
    fn no_wake_is_lost_between_two_sleepers() {
        let owner = OwnedSignal::new(0).unwrap();
        let signal = owner.0;
        let play = move |first: i64| {
            for turn in (first..4000).step_by(2) {
                wait::until(&[signal.sleepers()], 0, || (signal.load() == turn).then_some(()));
                signal.fetch_add(1);
            }
        };
        std::thread::scope(|scope| {
            scope.spawn(move || play(1));
            play(0);
        });
        assert_eq!(signal.load(), 4000);
    }
}
