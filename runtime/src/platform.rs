//! What signals and queues need of the machine: atomics, a lock, a clock and a futex.
//!
//! `runtime/models` compiles their code against a stand-in for this module, so they take these from nowhere else.

use crate::wait::SECOND;
use rustix::thread::futex::{self, Timespec};

pub use gangway_host::sync::{lock, lock_briefly};
pub use std::sync::atomic::{AtomicI64, AtomicU32, AtomicU64, fence};
pub use std::sync::{Mutex, MutexGuard};

/// How often a spinner polls between two looks at the clock.
pub const POLLS_PER_TURN: u32 = 16;

/// The monotonic clock, in nanoseconds.
///
/// This is the C library's call. rustix would look for the vDSO with `dlsym`, which takes the dynamic loader's lock.
#[inline]
pub fn now() -> u64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the result goes to a local of its type.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &mut time) };
    time.tv_sec as u64 * SECOND + time.tv_nsec as u64
}

/// Sleeps if the word has this value. Does not tell a wake from a timeout or an interruption.
pub fn futex_wait(word: &AtomicU32, value: u32, timeout: Option<u64>) {
    let timeout = timeout.map(|time| Timespec { tv_sec: (time / SECOND) as _, tv_nsec: (time % SECOND) as _ });
    let _ = futex::wait(word, futex::Flags::PRIVATE, value, timeout.as_ref());
}

/// Wakes the thread that sleeps on the word, if there is one.
pub fn futex_wake(word: &AtomicU32) {
    let _ = futex::wake(word, futex::Flags::PRIVATE, 1);
}
