//! A thread that acts for the program when signals meet conditions.

use crate::signal::Awaited;
use crate::wait::{self, MICROSECOND, Sleepers};
use crate::{Error, Result};
use gangway_host::fork::PerProcess;
use gangway_host::sync::lock;
use gangway_host::thread::{self, Thread};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

const SPIN_FOR_TASK: u64 = 40 * MICROSECOND;

/// Why a task's wait is over.
#[derive(Clone, Copy)]
pub enum Event {
    /// Each condition has held at some time. This is the value that met the last one, or 0 if there are none.
    Met(i64),
    /// A signal was destroyed first. The task ends, whatever its action returns.
    Abandoned,
}

struct Task {
    awaited: Vec<Awaited>,
    pending: Vec<Awaited>,
    last_value: i64,
    /// Returns whether to wait again.
    action: Box<dyn FnMut(Event) -> bool + Send>,
}

impl Task {
    fn poll(&mut self) -> Option<Event> {
        let mut is_abandoned = false;
        self.pending.retain(|awaited| {
            // In this order, a signal that meets its condition and is then destroyed counts as met.
            let is_alive = awaited.signal.is_alive();
            let value = awaited.poll();
            is_abandoned |= !is_alive && value.is_none();
            self.last_value = value.unwrap_or(self.last_value);
            value.is_none()
        });
        if self.pending.is_empty() {
            return Some(Event::Met(self.last_value));
        }
        is_abandoned.then_some(Event::Abandoned)
    }

    /// Acts if it is time to, and returns whether the task goes on.
    fn advance(&mut self) -> bool {
        let Some(event) = self.poll() else { return true };
        self.pending.clone_from(&self.awaited);
        (self.action)(event) && matches!(event, Event::Met(_))
    }
}

/// Runs its tasks' actions one at a time. A task that waits holds up no other. The thread starts with the first task.
#[derive(Default)]
pub struct Watcher(PerProcess<Inbox>);

#[derive(Default)]
struct Inbox {
    thread: Mutex<Option<Thread>>,
    tasks: Mutex<Vec<Task>>,
    has_tasks: AtomicBool,
    is_closed: AtomicBool,
    sleepers: Sleepers,
}

impl Watcher {
    /// Calls `action` once each of `awaited` has held, and starts over for as long as it returns true.
    pub fn watch(&self, awaited: Vec<Awaited>, action: impl FnMut(Event) -> bool + Send + 'static) -> Result<()> {
        let inbox = self.0.get(Inbox::default);
        let mut running = lock(&inbox.thread);
        if inbox.is_closed.load(SeqCst) {
            return Err(Error::NOT_INITIALIZED);
        }
        if running.is_none() {
            let inbox = inbox.clone();
            *running = Some(thread::spawn("gangway-watcher", move || inbox.serve()).map_err(|error| {
                Error::OUT_OF_RESOURCES.because(format_args!("cannot start a thread to watch signals: {error}"))
            })?);
        }
        drop(running);
        let task = Task { pending: awaited.clone(), awaited, last_value: 0, action: Box::new(action) };
        lock(&inbox.tasks).push(task);
        inbox.has_tasks.store(true, SeqCst);
        inbox.sleepers.wake();
        Ok(())
    }

    /// Lets the running action finish, and starts no other.
    pub(crate) fn close(&self) {
        let inbox = self.0.get(Inbox::default);
        inbox.is_closed.store(true, SeqCst);
        inbox.sleepers.wake();
        let running = lock(&inbox.thread).take();
        if let Some(running) = running {
            crate::joins::join(running);
        }
    }
}

impl Inbox {
    fn serve(&self) {
        let mut tasks: Vec<Task> = Vec::new();
        while !self.is_closed.load(SeqCst) {
            let signals = tasks.iter().flat_map(|task| &task.pending).map(|awaited| awaited.signal.sleepers());
            let mut sources: Vec<&Sleepers> = signals.collect();
            sources.push(&self.sleepers);
            wait::until(&sources, SPIN_FOR_TASK, || {
                let has_news = self.has_tasks.load(SeqCst) || self.is_closed.load(SeqCst);
                (has_news || tasks.iter_mut().any(|task| task.poll().is_some())).then_some(())
            });
            if self.has_tasks.swap(false, SeqCst) {
                tasks.append(&mut lock(&self.tasks));
            }
            tasks.retain_mut(|task| !self.is_closed.load(SeqCst) && task.advance());
        }
    }
}
