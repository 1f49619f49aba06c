//! The end of the process.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Has `exit` call the library's one handler, in forked children too. Only the first call has an effect.
pub fn watch(handler: extern "C" fn()) {
    static IS_WATCHED: AtomicBool = AtomicBool::new(false);
    // SAFETY: the handler is a safe function, and the library is never unloaded.
    if !IS_WATCHED.swap(true, Relaxed) && unsafe { libc::atexit(handler) } != 0 {
        IS_WATCHED.store(false, Relaxed);
    }
}
