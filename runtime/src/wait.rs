//! Waiting: spin, then yield, then sleep on a futex word of the waiter's own.
//!
//! A waker changes its state and then reads the count of sleepers; a sleeper raises that count and then reads the
//! state. Both do so in sequentially consistent order, so one of them always sees the other.

use crate::platform::{AtomicU32, Mutex, POLLS_PER_TURN, fence, futex_wait, futex_wake, lock_briefly};
use crate::yielding::{note_vain_spin, skips_spin};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

pub use crate::platform::now;
pub use crate::yielding::try_yield;

// Times here are in nanoseconds.
pub const MICROSECOND: u64 = 1000;
pub const SECOND: u64 = 1_000_000 * MICROSECOND;
/// The unit of the API's timestamps and timeouts, whose clock may run at no more than 400 MHz.
pub const TICK: u64 = 10;
/// A timeout that never ends.
pub const FOREVER: u64 = u64::MAX;

/// How long a spinner keeps its core. After that it yields on each turn, since the thread that it waits for may
/// need that very core.
const HOLD_CORE: u64 = 2 * MICROSECOND;
/// How long a spinner goes on that [may not yield](try_yield). That is about what sleeping and waking cost.
const SPIN_ON_BUSY_CORE: u64 = 10 * MICROSECOND;
/// How long a waiter sleeps at a time if what it waits for may change without a wake.
const POLLING_PERIOD: u64 = 200 * MICROSECOND;

/// The threads that sleep until something changes.
#[derive(Default)]
#[repr(C)]
pub struct Sleepers {
    /// It comes first, so that a signal has it in the cache line of its value.
    count: AtomicU32,
    is_polling: AtomicBool,
    words: Mutex<Vec<Arc<AtomicU32>>>,
}

const ASLEEP: u32 = 0;
const WOKEN: u32 = 1;

impl Sleepers {
    /// Call this after a sequentially consistent change. With nobody asleep it is one load.
    #[inline]
    pub fn wake(&self) {
        if self.count.load(SeqCst) != 0 {
            self.wake_all();
        }
    }

    /// Says whether changes may come without a wake. Those who are asleep learn of it when they are next woken.
    pub(crate) fn set_polling(&self, is_polling: bool) {
        self.is_polling.store(is_polling, SeqCst);
    }

    #[cold]
    fn wake_all(&self) {
        // A woken thread often takes over this core, and its first act is to take the lock.
        let asleep: Vec<_> =
            lock_briefly(&self.words).iter().filter(|word| word.swap(WOKEN, SeqCst) == ASLEEP).cloned().collect();
        for word in asleep {
            futex_wake(&word);
        }
    }

    fn add(&self, word: &Arc<AtomicU32>) {
        lock_briefly(&self.words).push(word.clone());
        self.count.fetch_add(1, SeqCst);
    }

    fn remove(&self, word: &Arc<AtomicU32>) {
        self.count.fetch_sub(1, SeqCst);
        lock_briefly(&self.words).retain(|other| !Arc::ptr_eq(other, word));
    }
}

/// Polls for about `duration` without sleeping, or only briefly if another process keeps this core busy.
#[inline]
pub fn spin<T>(duration: u64, mut poll: impl FnMut() -> Option<T>) -> Option<T> {
    poll().or_else(|| spin_since(now(), duration, poll))
}

#[inline]
fn spin_since<T>(start: u64, duration: u64, mut poll: impl FnMut() -> Option<T>) -> Option<T> {
    if duration == 0 || skips_spin() {
        return None;
    }
    let mut elapsed = 0;
    while elapsed < duration {
        let has_yielded = elapsed >= HOLD_CORE && try_yield();
        if !has_yielded && elapsed >= SPIN_ON_BUSY_CORE {
            note_vain_spin();
            return None;
        }
        let polls = if has_yielded { 1 } else { POLLS_PER_TURN };
        for _ in 0..polls {
            std::hint::spin_loop();
            if let Some(result) = poll() {
                return Some(result);
            }
        }
        elapsed = now() - start;
    }
    None
}

/// Polls each time that one of the `sources` wakes its sleepers. Gives up only when `timeout` has passed.
pub fn sleep<T>(sources: &[&Sleepers], timeout: u64, mut poll: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = now().saturating_add(timeout);
    let word = Arc::new(AtomicU32::new(ASLEEP));
    sources.iter().for_each(|source| source.add(&word));
    let result = loop {
        word.store(ASLEEP, SeqCst);
        fence(SeqCst);
        let result = poll();
        let left = deadline.saturating_sub(now());
        if result.is_some() || left == 0 {
            break result;
        }
        let is_polling = sources.iter().any(|source| source.is_polling.load(Relaxed));
        let limit = if is_polling { Some(left.min(POLLING_PERIOD)) } else { (deadline != FOREVER).then_some(left) };
        // A wake, a timeout and an interruption all lead to the same next step.
        futex_wait(&word, ASLEEP, limit);
    };
    sources.iter().for_each(|source| source.remove(&word));
    result
}

/// Spins for `duration`, and then sleeps for as long as it takes.
pub fn until<T>(sources: &[&Sleepers], duration: u64, mut poll: impl FnMut() -> Option<T>) -> T {
    spin(duration, &mut poll).or_else(|| sleep(sources, FOREVER, poll)).expect("an endless wait ends with a result")
}

/// Spins for `duration` and then sleeps, and gives up once `timeout` has passed in all.
#[inline]
pub fn within<'a, T, Sources: AsRef<[&'a Sleepers]>>(
    sources: impl FnOnce() -> Sources,
    duration: u64,
    timeout: u64,
    mut poll: impl FnMut() -> Option<T>,
) -> Option<T> {
    if let Some(result) = poll() {
        return Some(result);
    }
    let start = now();
    if let Some(result) = spin_since(start, duration.min(timeout), &mut poll) {
        return Some(result);
    }
    let left = timeout.saturating_sub(now() - start);
    if left == 0 { None } else { sleep(sources().as_ref(), left, poll) }
}
