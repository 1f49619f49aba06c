//! Where one worker gets its calls, and sleeps between them.

use super::Call;
use crate::line::Line;
use gangway_host::cores::{self, Allowed};
use gangway_host::sync::lock;
use gangway_host::thread::Thread;
use gangway_runtime::wait::{self, MICROSECOND};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// How long a worker spins for another call before it sleeps.
const SPIN_FOR_CALL: u64 = 200 * MICROSECOND;

#[derive(Default)]
pub struct Mailbox(Line<Contents>);

/// The flags change only under the lock, and are read without it.
#[derive(Default)]
#[repr(C)]
struct Contents {
    /// Whether the worker has yet to see its call, or that it is to end.
    has_news: AtomicBool,
    has_call: AtomicBool,
    wake: Condvar,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// It stays here while the worker is busy with it.
    call: Option<Call>,
    /// The core on which the worker has gone to sleep.
    sleeps_on: Option<usize>,
    /// Its cores, while it is kept off that of the thread which called it.
    allowed: Option<Box<Allowed>>,
    thread: Option<Thread>,
    is_closed: bool,
}

impl Mailbox {
    fn lock(&self) -> MutexGuard<'_, State> {
        lock(&self.0.for_writing().state)
    }

    pub fn is_empty(&self) -> bool {
        !self.0.for_reading().has_call.load(SeqCst)
    }

    /// Returns whether the worker was free. It is not woken on the caller's `core`.
    pub fn offer(&self, call: &Call, core: usize, start: impl FnOnce() -> Option<Thread>) -> bool {
        let contents = self.0.for_reading();
        let mut state = self.lock();
        if state.is_closed || state.call.as_ref().is_some_and(|earlier| !earlier.is_over()) {
            return false;
        }
        let is_new = state.thread.is_none();
        if is_new {
            state.thread = start();
        }
        let Some(thread) = &state.thread else { return false };
        if (is_new || state.sleeps_on == Some(core)) && state.allowed.is_none() {
            state.allowed = cores::keep_off(thread, core).map(Box::new);
        }
        let earlier = state.call.replace(call.clone());
        let is_asleep = state.sleeps_on.take().is_some();
        contents.has_call.store(true, Relaxed);
        contents.has_news.store(true, Relaxed);
        drop(state);
        if is_asleep {
            contents.wake.notify_one();
        }
        drop(earlier);
        true
    }

    /// For the worker, once it is done with its last call. `None` if it is to end.
    pub fn next_call(&self, when_free: impl FnOnce()) -> Option<Call> {
        let contents = self.0.for_reading();
        let has_news = || contents.has_news.load(Relaxed);
        let mut state = self.lock();
        if !has_news() {
            let done = state.call.take();
            contents.has_call.store(false, SeqCst);
            drop(state);
            drop(done);
            when_free();
            wait::spin(SPIN_FOR_CALL, || has_news().then_some(()));
            state = self.lock();
        }
        while !has_news() {
            state.sleeps_on = Some(cores::current());
            state = contents.wake.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        if state.is_closed {
            return None;
        }
        contents.has_news.store(false, Relaxed);
        state.allowed.take().into_iter().for_each(|allowed| allowed.restore());
        state.call.clone()
    }

    /// Tells the worker to end, and returns its thread if it has one.
    pub fn close(&self) -> Option<Thread> {
        let contents = self.0.for_reading();
        let mut state = self.lock();
        state.is_closed = true;
        state.call = None;
        contents.has_news.store(true, Relaxed);
        contents.wake.notify_one();
        state.thread.take()
    }
}
