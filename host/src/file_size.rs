//! The limit on a file's size, past which a write raises a signal that ends the process.

use std::mem::zeroed;
use std::ptr::null_mut;

/// Has such a write only fail. Our own threads block the signal anyway.
pub fn without_signal<T>(work: impl FnOnce() -> T) -> T {
    // SAFETY: zero is a valid signal set, and the calls only write to these two.
    unsafe {
        let mut signal = zeroed();
        let mut before = zeroed();
        libc::sigaddset(&mut signal, libc::SIGXFSZ);
        libc::pthread_sigmask(libc::SIG_BLOCK, &signal, &mut before);
        let outcome = work();
        if libc::sigismember(&before, libc::SIGXFSZ) == 0 {
            libc::sigtimedwait(&signal, null_mut(), &zeroed());
            libc::pthread_sigmask(libc::SIG_UNBLOCK, &signal, null_mut());
        }
        outcome
    }
}
