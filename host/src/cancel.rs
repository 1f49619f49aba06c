//! Lets a flag end long work that knows nothing of who has asked for it.

use std::cell::Cell;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

thread_local! {
    static FLAG: Cell<*const AtomicU32> = const { Cell::new(std::ptr::null()) };
}

struct Outer(*const AtomicU32);

impl Drop for Outer {
    fn drop(&mut self) {
        FLAG.set(self.0);
    }
}

pub fn with_flag<T>(flag: &AtomicU32, work: impl FnOnce() -> T) -> T {
    let _outer = Outer(FLAG.replace(flag));
    work()
}

/// Whether this thread's work has a flag that is not 0.
pub fn is_asked() -> bool {
    // SAFETY: the pointer is null, or borrowed by a call that is still running.
    unsafe { FLAG.get().as_ref() }.is_some_and(|flag| flag.load(Relaxed) != 0)
}
