//! Turns a kernel's crash into a message. The library installs no signal handler, but this process is ours.

use crate::failure::Status;
use libc::{SIGABRT, SIGBUS, SIGILL, SIGSEGV, c_int, c_void, siginfo_t};
use std::io::{Cursor, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

const NAME_SIZE: usize = 200;

/// The kernel's name, its length, and what to try next. None of it is on the heap, which the kernel may have damaged.
static WORDS: OnceLock<([u8; NAME_SIZE], usize, &str)> = OnceLock::new();
static REPORTED: AtomicBool = AtomicBool::new(false);

/// Holds until the process ends: a stray store can damage the heap, which only shows when that is freed.
pub fn report_from_now_on(kernel: &str, hint: &'static str) {
    let mut name = [0; NAME_SIZE];
    let length = kernel.floor_char_boundary(NAME_SIZE);
    name[..length].copy_from_slice(&kernel.as_bytes()[..length]);
    WORDS.get_or_init(|| (name, length, hint));
    // SAFETY: all zeros is a valid action, and the handler has the signature that SA_SIGINFO asks for.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = handle as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
        for signal in [SIGSEGV, SIGBUS, SIGILL, SIGABRT] {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}

/// It neither allocates nor locks.
extern "C" fn handle(signal: c_int, info: *mut siginfo_t, _: *mut c_void) {
    // Work-groups on several threads tend to crash together, and the first ends the process.
    while REPORTED.swap(true, Ordering::Relaxed) {
        // SAFETY: the call has no preconditions.
        unsafe { libc::pause() };
    }
    let (kernel, hint) = WORDS
        .get()
        .map_or(("", ""), |(name, length, hint)| (str::from_utf8(&name[..*length]).unwrap_or_default(), hint));
    let mut line = Cursor::new([0; 1024]);
    let _ = write!(line, "error: the kernel {kernel} crashed: ");
    let _ = match signal {
        SIGABRT => write!(line, "it damaged the process's memory"),
        SIGILL => write!(line, "it reached an illegal instruction"),
        // SAFETY: the system passes valid information, which for these signals has an address.
        _ => write!(line, "it used the bad address {:p}", unsafe { (*info).si_addr() }),
    };
    let _ = writeln!(line, "; {hint}");
    // SAFETY: the buffer holds that many bytes, and both calls may be made in a handler.
    unsafe {
        libc::write(libc::STDERR_FILENO, line.get_ref().as_ptr().cast(), line.position() as usize);
        libc::_exit(Status::Fault as c_int);
    }
}
