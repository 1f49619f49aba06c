//! The end of the process.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};

/// Has `exit` call the library's one handler, in forked children too. Only the first call has an effect.
pub fn watch(handler: extern "C" fn()) {
    static IS_WATCHED: AtomicBool = AtomicBool::new(false);
    // SAFETY: the handler is a safe function, and the library is never unloaded.
    if !IS_WATCHED.swap(true, Relaxed) && unsafe { libc::atexit(handler) } != 0 {
        IS_WATCHED.store(false, Relaxed);
    }
}

static LAST_HANDLER: AtomicPtr<()> = AtomicPtr::new(null_mut());

/// A library's destructors run after all `atexit` handlers, and one with a number after those without.
#[used]
#[unsafe(link_section = ".fini_array.00101")]
static DESTRUCTOR: extern "C" fn() = run_last_handler;

/// Has `exit` call a handler once the program's own handlers and the OpenCL driver have finished their kernels. It takes
/// the place of an earlier one.
pub fn at_the_very_end(handler: fn()) {
    LAST_HANDLER.store(handler as *mut (), Relaxed);
}

extern "C" fn run_last_handler() {
    // SAFETY: the pointer is null, which is `None`, or was made from such a function.
    let handler = unsafe { std::mem::transmute::<*mut (), Option<fn()>>(LAST_HANDLER.load(Relaxed)) };
    if let Some(handler) = handler {
        // A panic has printed its message, and must not unwind into `exit`.
        let _ = std::panic::catch_unwind(handler);
    }
}
