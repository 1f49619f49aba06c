//! Chooses the cores that our threads may run on: those of a queue's compute units, and not that of a thread's waker.
//!
//! While the program's thread still spins on the only other core, Linux finds none idle and puts a thread that is
//! woken on its waker's. It then takes up to 10 ms to part them, although the other core is soon free.

use crate::thread::Thread;
use std::cell::Cell;
use std::mem::zeroed;

/// The cores that a thread was allowed before it was [kept off](keep_off) one, or [confined](confine).
#[derive(Clone, Copy)]
pub struct Allowed(libc::cpu_set_t);

/// A set of cores.
#[derive(Clone, Copy)]
pub struct Cores(libc::cpu_set_t);

thread_local! {
    static BEFORE_CONFINEMENT: Cell<Option<Allowed>> = const { Cell::new(None) };
}

impl Cores {
    pub fn of(numbers: impl Iterator<Item = usize>) -> Cores {
        // SAFETY: zeros are the empty set, and each number is inside it.
        unsafe {
            let mut set: libc::cpu_set_t = zeroed();
            for number in numbers.filter(|&number| number < libc::CPU_SETSIZE as usize) {
                libc::CPU_SET(number, &mut set);
            }
            Cores(set)
        }
    }

    /// Lets another thread run only on these, if the system allows that.
    pub fn assign(&self, thread: &Thread) {
        // SAFETY: the thread has been neither joined nor detached, and the set has the size given.
        unsafe { libc::pthread_setaffinity_np(thread.0, size_of_val(&self.0), &self.0) };
    }
}

/// Lets the calling thread run only on these cores, and returns whether the system allows that. Threads that it starts
/// later are not confined.
pub fn confine(cores: Cores) -> bool {
    // SAFETY: the sets have the size given.
    unsafe {
        let mut now: libc::cpu_set_t = zeroed();
        let size = size_of_val(&now);
        if BEFORE_CONFINEMENT.get().is_none() && libc::sched_getaffinity(0, size, &mut now) == 0 {
            BEFORE_CONFINEMENT.set(Some(Allowed(now)));
        }
        libc::sched_setaffinity(0, size, &cores.0) == 0
    }
}

/// Ends the calling thread's confinement.
pub fn release() {
    BEFORE_CONFINEMENT.take().into_iter().for_each(Allowed::restore);
}

/// `None` unless the calling thread is confined.
pub(crate) fn before_confinement() -> Option<Allowed> {
    BEFORE_CONFINEMENT.get()
}

/// The calling thread's core, or a number that is no core's if the system does not tell.
///
/// This is the C library's call. rustix would look for the vDSO with `dlsym`, which takes the dynamic loader's lock.
pub fn current() -> usize {
    // SAFETY: the call has no arguments and touches no memory of ours.
    usize::try_from(unsafe { libc::sched_getcpu() }).unwrap_or(usize::MAX)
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
