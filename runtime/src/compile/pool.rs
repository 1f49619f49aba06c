//! The threads that compile in the background. Each ends when it finds no work that it may take.
//!
//! They leave one core to the program, unless that waits for them. When the process exits they are cancelled, and the
//! exit waits until their compilers and temporary folders are gone.

use super::backlog::Backlog;
use super::{Batch, Compilation, Origin};
use crate::wait::MICROSECOND;
use crate::{Error, Result};
use gangway_host::fork::PerProcess;
use gangway_host::sync::lock;
use gangway_host::{cancel, exit, thread};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Programs create their kernels in bursts. A new thread lets a burst end, so that its kernels can share compilers.
const BURST: Duration = Duration::from_micros(500);
/// How often a thread that waits looks whether its own work has been cancelled.
const CANCEL_PERIOD: Duration = Duration::from_millis(10);
/// How long cancelled threads are waited for. One that takes longer is inside a pass, and has nothing to clean up.
const PATIENCE: Duration = Duration::from_secs(1);
/// After this much [parallel work](note_parallel_work), no kernel is compiled on a guess any more.
const SETTLED: u64 = 50_000 * MICROSECOND;

/// Its nanoseconds since a compilation was last started or needed.
static PARALLEL_WORK: AtomicU64 = AtomicU64::new(SETTLED);
/// A forked child gets a new one, and so runs again what its parent's threads were at.
static POOL: PerProcess<Pool> = PerProcess::new();

struct Pool {
    cores: usize,
    state: Mutex<State>,
    /// Notified when a batch or a thread ends.
    changed: Condvar,
}

#[derive(Default)]
struct State {
    backlog: Backlog,
    running: Vec<Arc<Batch>>,
    threads: usize,
    /// The threads of others that wait for a running batch, and so leave their cores free.
    waiters: usize,
    is_exiting: bool,
}

fn pool() -> Arc<Pool> {
    POOL.get(|| {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Pool { cores, state: Mutex::default(), changed: Condvar::new() }
    })
}

pub fn start(compilation: &Arc<Compilation>) {
    exit::watch(at_exit);
    PARALLEL_WORK.store(0, Relaxed);
    let pool = pool();
    let mut state = lock(&pool.state);
    if !state.is_exiting && !state.is_running(compilation) {
        state.backlog.add(compilation);
        pool.add_threads(&mut state);
    }
}

/// Runs a compilation on this thread, or waits until the thread that runs it has ended its try.
pub fn advance(compilation: &Arc<Compilation>) -> Result<()> {
    PARALLEL_WORK.store(0, Relaxed);
    let pool = pool();
    let mut state = lock(&pool.state);
    if state.is_running(compilation) {
        return pool.wait_for(compilation, state);
    }
    let free_cores = pool.free_cores(&state);
    let batch = state.backlog.take(compilation, free_cores);
    pool.run(batch, state, Batch::run).1
}

/// Counts nanoseconds in which kernels have had a use for several cores.
///
/// A program that goes on so without asking for another kernel has those that it needs. Compiling the rest would only
/// slow it down.
#[inline]
pub fn note_parallel_work(nanoseconds: u64) {
    if PARALLEL_WORK.load(Relaxed) < SETTLED && PARALLEL_WORK.fetch_add(nanoseconds, Relaxed) + nanoseconds >= SETTLED {
        abandon_guesses();
    }
}

#[cold]
fn abandon_guesses() {
    let pool = pool();
    let mut state = lock(&pool.state);
    if state.waiters == 0 {
        state.abandon(|compilation| compilation.wanted.is_plain());
    }
}

/// Cancels the work in the background for one program.
pub fn abandon(origin: &Arc<Origin>) {
    lock(&pool().state).abandon(|compilation| Arc::ptr_eq(&compilation.origin, origin));
}

/// Cancels all work in the background, and waits for its threads to end.
pub fn stop_background() {
    let pool = pool();
    let mut state = lock(&pool.state);
    state.abandon(|_| true);
    drop(pool.changed.wait_timeout_while(state, PATIENCE, |state| state.threads != 0));
}

/// Later exit handlers may still need kernels, which their own threads then compile.
extern "C" fn at_exit() {
    lock(&pool().state).is_exiting = true;
    stop_background();
}

impl Pool {
    fn free_cores(&self, state: &State) -> usize {
        let taken: usize = state.running.iter().map(|batch| batch.cores).sum();
        self.cores.saturating_sub(taken).max(1)
    }

    fn thread_limit(&self, state: &State) -> usize {
        (self.cores - 1 + state.waiters).clamp(1, self.cores)
    }

    fn add_threads(self: &Arc<Self>, state: &mut State) {
        let wanted = self.thread_limit(state).min(state.running.len() + state.backlog.len());
        while state.backlog.len() != 0 && state.threads < wanted {
            let pool = self.clone();
            match thread::spawn("gangway-compile", move || pool.serve()) {
                Ok(_) => state.threads += 1,
                Err(error) => return log::warn!("going on without compiling in the background: {error}"),
            }
        }
    }

    /// A thread's life.
    fn serve(&self) {
        std::thread::sleep(BURST);
        let mut state = lock(&self.state);
        while state.threads <= self.thread_limit(&state) {
            let free_cores = self.free_cores(&state);
            let Some(mut batch) = state.backlog.take_next(free_cores) else { break };
            // The cores that are busy will have nothing else to do.
            if state.backlog.len() == 0 {
                batch.cores = self.cores;
            }
            state = self.run(batch, state, run_in_background).0;
        }
        state.threads -= 1;
        self.changed.notify_all();
    }

    /// Works on a batch with the lock released.
    fn run<'a>(
        &'a self,
        batch: Batch,
        mut state: MutexGuard<'a, State>,
        work: fn(&Batch) -> Result<()>,
    ) -> (MutexGuard<'a, State>, Result<()>) {
        let batch = Arc::new(batch);
        state.running.push(batch.clone());
        drop(state);
        let outcome = catch_unwind(AssertUnwindSafe(|| work(&batch)));
        let mut state = lock(&self.state);
        state.running.retain(|other| !Arc::ptr_eq(other, &batch));
        self.changed.notify_all();
        (state, outcome.unwrap_or_else(|_| Err(Error::GENERIC.because("an internal error in the finalizer"))))
    }

    fn wait_for<'a>(
        self: &'a Arc<Self>,
        compilation: &Arc<Compilation>,
        mut state: MutexGuard<'a, State>,
    ) -> Result<()> {
        state.waiters += 1;
        self.add_threads(&mut state);
        while state.is_running(compilation) && !cancel::is_asked() {
            state = self.changed.wait_timeout(state, CANCEL_PERIOD).unwrap_or_else(PoisonError::into_inner).0;
        }
        state.waiters -= 1;
        if cancel::is_asked() { Err(Error::FINALIZATION_FAILED.because("it is no longer wanted")) } else { Ok(()) }
    }
}

impl State {
    /// A batch that runs for a thread which needs it goes on.
    fn abandon(&mut self, is_unwanted: impl Fn(&Compilation) -> bool) {
        for batch in self.running.iter().filter(|batch| is_unwanted(&batch.members[0])) {
            batch.cancel.store(1, Relaxed);
        }
        self.backlog.remove(is_unwanted);
    }

    fn is_running(&self, compilation: &Arc<Compilation>) -> bool {
        self.running.iter().flat_map(|batch| &batch.members).any(|member| Arc::ptr_eq(member, compilation))
    }
}

fn run_in_background(batch: &Batch) -> Result<()> {
    let outcome = cancel::with_flag(&batch.cancel, || batch.run());
    if let Err(error) = &outcome
        && batch.cancel.load(Relaxed) == 0
    {
        batch.members.iter().for_each(|member| member.has_failed.store(true, Relaxed));
        log::info!("compiling in the background failed: {error}");
    }
    outcome
}
