//! The driver's threads and locks.

use std::panic::{AssertUnwindSafe, catch_unwind};

pub use gangway_host::sync::lock;

/// `None` if the call panicked, which has then been printed.
pub fn contain<T>(call: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(call)).ok()
}

/// Starts a thread that nobody joins.
pub fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    gangway_host::thread::spawn(name, body).map(drop)
}
