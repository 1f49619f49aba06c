//! Starts threads that inherit none of the program's habits.

use std::ffi::{c_int, c_void};
use std::os::unix::thread::JoinHandleExt;
use std::thread::JoinHandle;

const STACK_SIZE: usize = 8 << 20;
/// The signals that a fault raises. Blocking one would bypass the program's handler.
const FAULTS: [c_int; 6] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP, libc::SIGSYS];
const FE_DFL_ENV: *const c_void = std::ptr::without_provenance(usize::MAX);

#[link(name = "m")]
unsafe extern "C" {
    fn fesetenv(environment: *const c_void) -> c_int;
}

/// The thread takes no asynchronous signals, and has the default floating-point environment.
pub fn spawn(name: &str, body: impl FnOnce() + Send + 'static) -> std::io::Result<JoinHandle<()>> {
    // A new thread inherits the mask, so it is never without it.
    let _blocked = BlockedSignals::new();
    std::thread::Builder::new().name(name.into()).stack_size(STACK_SIZE).spawn(|| {
        // SAFETY: this is the environment that Rust assumes.
        unsafe { fesetenv(FE_DFL_ENV) };
        body();
    })
}

/// Waits for a thread that has been told to end. One that a callback told cannot wait for itself, and ends right after.
pub(crate) fn join(thread: JoinHandle<()>) {
    // SAFETY: pthread_self has no preconditions. Unlike `thread::current`, it works in exit handlers.
    if thread.as_pthread_t() != unsafe { libc::pthread_self() } {
        let _ = thread.join();
    }
}

/// Blocks the calling thread's asynchronous signals until it is dropped.
struct BlockedSignals {
    before: libc::sigset_t,
}

impl BlockedSignals {
    fn new() -> BlockedSignals {
        // SAFETY: zero is a valid signal set, and the calls only write to these two.
        unsafe {
            let [mut blocked, mut before] = std::mem::zeroed::<[libc::sigset_t; 2]>();
            libc::sigfillset(&mut blocked);
            for fault in FAULTS {
                libc::sigdelset(&mut blocked, fault);
            }
            libc::pthread_sigmask(libc::SIG_SETMASK, &blocked, &mut before);
            BlockedSignals { before }
        }
    }
}

impl Drop for BlockedSignals {
    fn drop(&mut self) {
        // SAFETY: the set is valid, and the old one is not asked for.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.before, std::ptr::null_mut()) };
    }
}
