//! A lock for a few instructions, on paths where each atomic operation counts.

use crate::fork::{Delay, Process};
use std::cell::UnsafeCell;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

const FREE: u32 = u32::MAX;
/// After so many tries its holder has probably lost its core, and the waiter sleeps between further ones.
const SPINS: u32 = 200;
const PAUSE: Duration = Duration::from_micros(20);

/// Forks wait only for its writers. A reader changes nothing, so a child takes the lock over from one that stayed behind.
pub struct SpinLock<T> {
    /// The generation of the holder's process.
    holder: AtomicU32,
    value: UnsafeCell<T>,
}

// SAFETY: one thread at a time reaches the value.
unsafe impl<T: Send> Sync for SpinLock<T> {}

struct Held<'a>(&'a AtomicU32);

impl Drop for Held<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.store(FREE, Release);
    }
}

impl<T> SpinLock<T> {
    pub const fn new(value: T) -> SpinLock<T> {
        SpinLock { holder: AtomicU32::new(FREE), value: UnsafeCell::new(value) }
    }

    #[inline]
    pub fn read<R>(&self, look: impl FnOnce(&T) -> R) -> R {
        let _held = self.take();
        // SAFETY: the lock is held.
        look(unsafe { &*self.value.get() })
    }

    pub fn write<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let _delay = Delay::begin();
        let _held = self.take();
        // SAFETY: the lock is held.
        change(unsafe { &mut *self.value.get() })
    }

    #[inline]
    fn take(&self) -> Held<'_> {
        let own = Process::current().generation();
        let mut tries = 0;
        // Any other value is `FREE`, or that of a thread which this process does not have.
        while self.holder.load(Relaxed) == own || self.holder.swap(own, Acquire) == own {
            if tries < SPINS {
                tries += 1;
                std::hint::spin_loop();
            } else {
                std::thread::sleep(PAUSE);
            }
        }
        Held(&self.holder)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writers_take_turns() {
        let lock = SpinLock::new(0);
        let count = || (0..20_000).for_each(|_| lock.write(|sum| *sum += 1));
        std::thread::scope(|scope| drop([(); 4].map(|()| scope.spawn(count))));
        assert_eq!(lock.read(|sum| *sum), 80_000);
    }

    #[test]
    fn a_lock_that_another_generation_holds_is_taken_over() {
        let lock = SpinLock::new(7);
        lock.holder.store(Process::current().generation() + 1, Relaxed);
        assert_eq!(lock.read(|value| *value), 7);
    }
}
