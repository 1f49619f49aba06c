//! A thread that now and then retires the kernels that nobody waits for, so that their buffers can go.
//!
//! It sleeps for good while no queue is in use.

use super::Queue;
use crate::thread::{self, lock};
use gangway_host::fork::PerProcess;
use std::sync::{Arc, Condvar, Mutex, PoisonError, Weak};
use std::time::Duration;

const PERIOD: Duration = Duration::from_millis(10);

static SWEEPER: PerProcess<Sweeper> = PerProcess::new();

#[derive(Default)]
struct Sweeper {
    inbox: Mutex<Inbox>,
    added: Condvar,
}

#[derive(Default)]
struct Inbox {
    queues: Vec<Weak<Queue>>,
    has_thread: bool,
}

/// The sweeper visits the queue until that has been idle for a while.
pub(super) fn add(queue: &Arc<Queue>) {
    let sweeper = SWEEPER.get(Sweeper::default);
    let mut inbox = lock(&sweeper.inbox);
    inbox.queues.push(Arc::downgrade(queue));
    if !inbox.has_thread {
        let sweeper = sweeper.clone();
        // Without the thread, kernels are still retired by all who wait or flush.
        inbox.has_thread = thread::spawn("gangway-sweeper", move || run(&sweeper)).is_ok();
    }
    drop(inbox);
    sweeper.added.notify_one();
}

fn run(sweeper: &Sweeper) {
    let mut queues = Vec::new();
    loop {
        let inbox = lock(&sweeper.inbox);
        let inbox = sweeper.added.wait_while(inbox, |inbox| queues.is_empty() && inbox.queues.is_empty());
        queues.append(&mut inbox.unwrap_or_else(PoisonError::into_inner).queues);
        std::thread::sleep(PERIOD);
        queues.retain(|queue| queue.upgrade().is_some_and(|queue| thread::contain(|| queue.sweep()).unwrap_or(true)));
    }
}
