//! Waiting for the end of a thread that runs the program's callbacks, and may in turn be waiting for this one.

use gangway_host::fork::PerProcess;
use gangway_host::sync::lock_briefly;
use gangway_host::thread::{self, Thread, ThreadId};
use std::collections::HashMap;
use std::sync::Mutex;

/// Which thread each waits for.
static AWAITED: PerProcess<Mutex<HashMap<ThreadId, ThreadId>>> = PerProcess::new();

/// A wait that would close a cycle is left out, and that thread then ends by itself.
pub(crate) fn join(other: Thread) {
    let own = thread::current();
    let table = AWAITED.get(Mutex::default);
    let mut awaited = lock_briefly(&table);
    if std::iter::successors(Some(other.id()), |waiter| awaited.get(waiter).copied()).any(|link| link == own) {
        return;
    }
    awaited.insert(own, other.id());
    drop(awaited);
    thread::join(other);
    lock_briefly(&table).remove(&own);
}
