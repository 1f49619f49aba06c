//! The driver's threads and locks.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Callbacks and native kernels run on these threads, and expect what a program's own would have.
const STACK_SIZE: usize = 8 << 20;

/// A panic fails the call that it happened in, and not every later one.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `None` if the call panicked, which has then been printed.
pub fn contain<T>(call: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(call)).ok()
}

/// Starts a thread that takes none of the program's asynchronous signals.
pub fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    // SAFETY: zero is a valid set of signals, and the calls write only to these two.
    let before = unsafe {
        let (mut mask, mut before) = std::mem::zeroed();
        libc::sigfillset(&mut mask);
        for fault in [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP, libc::SIGSYS] {
            libc::sigdelset(&mut mask, fault);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, &mask, &mut before);
        before
    };
    let thread = std::thread::Builder::new().name(name.into()).stack_size(STACK_SIZE).spawn(body);
    // SAFETY: the set is the one that the thread had.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut()) };
    thread.map(drop)
}
