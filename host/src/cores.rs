//! Keeps a thread that is about to be woken off the core of the thread that wakes it.
//!
//! While the program's thread still spins on the only other core, Linux finds none idle and puts both on one. It then takes
//! up to 10 ms to part them, although the other core is soon free.

use crate::thread::Thread;
use std::mem::zeroed;

/// The cores that a thread was allowed before it was [kept off](keep_off) one.
pub struct Allowed(libc::cpu_set_t);

pub fn current() -> usize {
    rustix::thread::sched_getcpu()
}

/// `None` if nothing has changed, as when the thread may use no other core.
pub fn keep_off(thread: &Thread, core: usize) -> Option<Allowed> {
    // SAFETY: the thread has been neither joined nor detached, the sets have the size given, and the core is inside them.
    unsafe {
        let mut before: libc::cpu_set_t = zeroed();
        let size = size_of_val(&before);
        if core >= 8 * size || libc::pthread_getaffinity_np(thread.0, size, &mut before) != 0 {
            return None;
        }
        let mut others = before;
        libc::CPU_CLR(core, &mut others);
        (libc::pthread_setaffinity_np(thread.0, size, &others) == 0).then_some(Allowed(before))
    }
}

impl Allowed {
    /// Gives them back to the calling thread.
    pub fn restore(self) {
        // SAFETY: the set has the size given.
        unsafe { libc::sched_setaffinity(0, size_of_val(&self.0), &self.0) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::thread;
    use rustix::thread::sched_getaffinity;
    use std::sync::mpsc::channel;

    #[test]
    fn a_thread_gets_all_its_cores_back() {
        let all = sched_getaffinity(None).unwrap();
        let core = current();
        let (give, given) = channel::<Option<Allowed>>();
        let (report, reports) = channel();
        let body = move || {
            let allowed = given.recv().unwrap();
            report.send(sched_getaffinity(None).unwrap()).unwrap();
            allowed.into_iter().for_each(Allowed::restore);
            report.send(sched_getaffinity(None).unwrap()).unwrap();
        };
        let other = thread::spawn("other", body).unwrap();
        give.send(keep_off(&other, core)).unwrap();
        assert_eq!(reports.recv().unwrap().is_set(core), all.count() == 1);
        assert!(reports.recv().unwrap() == all);
    }
}
