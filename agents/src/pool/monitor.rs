//! A thread that notices when a dispatch which should be short is not. While such dispatches come it looks now and then, so
//! that they need wake nobody.

use gangway_host::crowding;
use gangway_host::sync::lock;
use gangway_host::thread::{self, Thread};
use gangway_runtime::wait::{self, MICROSECOND};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

/// How long a watch lasts before the first look.
const SLOW: u64 = 100 * MICROSECOND;
const PERIOD: u64 = 1000 * MICROSECOND;
/// Stands for both while other processes crowd the cores. A short dispatch then often waits for a time slice, and each
/// look interrupts another thread.
const WHEN_CROWDED: u64 = 10_000 * MICROSECOND;

/// Returns whether it is to be called again.
type Look = Arc<dyn Fn() -> bool + Send + Sync>;

#[derive(Default)]
pub struct Monitor {
    state: Mutex<State>,
    wake: Condvar,
}

#[derive(Default)]
struct State {
    entries: Vec<Entry>,
    /// How many there have been, which numbers them.
    count: u64,
    /// Whether the thread will look again by itself.
    is_on_duty: bool,
    /// The nanoseconds between its looks, as the last watch wants them.
    period: u64,
    thread: Option<Thread>,
    is_closed: bool,
}

#[derive(Clone)]
struct Entry {
    number: u64,
    slow_at: u64,
    look: Look,
}

/// No further look starts once this is dropped.
pub struct Watch {
    monitor: Arc<Monitor>,
    number: u64,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.monitor.remove(self.number);
    }
}

impl Monitor {
    pub fn watch(self: &Arc<Self>, look: Look) -> Watch {
        let now = wait::now();
        let is_crowded = crowding::is_crowded(now);
        let slow_at = now + if is_crowded { WHEN_CROWDED } else { SLOW };
        let mut state = lock(&self.state);
        state.period = if is_crowded { WHEN_CROWDED } else { PERIOD };
        state.count += 1;
        let number = state.count;
        state.entries.push(Entry { number, slow_at, look });
        if state.thread.is_none() && !state.is_closed {
            let monitor = self.clone();
            let started = thread::spawn("gangway-monitor", move || monitor.serve());
            state.thread = started.inspect_err(|error| log::warn!("slow dispatches go unnoticed: {error}")).ok();
        }
        if !std::mem::replace(&mut state.is_on_duty, true) {
            self.wake.notify_one();
        }
        Watch { monitor: self.clone(), number }
    }

    /// Tells the thread to end, and returns it if there is one.
    pub fn close(&self) -> Option<Thread> {
        let mut state = lock(&self.state);
        state.is_closed = true;
        self.wake.notify_one();
        state.thread.take()
    }

    fn remove(&self, number: u64) {
        lock(&self.state).entries.retain(|entry| entry.number != number);
    }

    fn serve(&self) {
        let mut seen = 0;
        let mut state = lock(&self.state);
        while !state.is_closed {
            state.is_on_duty = state.count != seen || !state.entries.is_empty();
            seen = state.count;
            if !state.is_on_duty {
                state = self.wake.wait(state).unwrap_or_else(PoisonError::into_inner);
                continue;
            }
            let period = Duration::from_nanos(state.period);
            state = self.wake.wait_timeout(state, period).unwrap_or_else(PoisonError::into_inner).0;
            let now = wait::now();
            let slow = Vec::from_iter(state.entries.iter().filter(|entry| entry.slow_at <= now).cloned());
            drop(state);
            slow.into_iter().filter(|entry| !(entry.look)()).for_each(|entry| self.remove(entry.number));
            state = lock(&self.state);
        }
    }
}
