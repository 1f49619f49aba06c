//! A thread that now and then retires the kernels that nobody waits for, so that their buffers can go.
//!
//! It sleeps for good while no queue is in use.

use super::Queue;
use crate::thread::{self, lock};
use std::sync::{Arc, Condvar, Mutex, PoisonError, Weak};
use std::time::Duration;

const PERIOD: Duration = Duration::from_millis(10);

struct Inbox {
    queues: Vec<Weak<Queue>>,
    has_thread: bool,
}

static INBOX: Mutex<Inbox> = Mutex::new(Inbox { queues: Vec::new(), has_thread: false });
static ADDED: Condvar = Condvar::new();

/// The sweeper visits the queue until that has been idle for a while.
pub(super) fn add(queue: &Arc<Queue>) {
    let mut inbox = lock(&INBOX);
    inbox.queues.push(Arc::downgrade(queue));
    // Without the thread, kernels are still retired by all who wait or flush.
    inbox.has_thread = inbox.has_thread || thread::spawn("gangway-sweeper", run).is_ok();
    drop(inbox);
    ADDED.notify_one();
}

fn run() {
    let mut queues = Vec::new();
    loop {
        let inbox = ADDED.wait_while(lock(&INBOX), |inbox| queues.is_empty() && inbox.queues.is_empty());
        queues.append(&mut inbox.unwrap_or_else(PoisonError::into_inner).queues);
        std::thread::sleep(PERIOD);
        queues.retain(|queue| queue.upgrade().is_some_and(|queue| thread::contain(|| queue.sweep()).unwrap_or(true)));
    }
}
