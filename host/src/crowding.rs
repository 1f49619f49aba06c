//! Whether other processes crowd the cores.
//!
//! Linux counts how long a thread has been ready to run without a core. The process's own threads explain no more of that
//! than they have run. So a thread that has waited longer has lost its core to others for much of the time.

use std::cell::Cell;
use std::time::Duration;

/// The nanoseconds for which a judgement stands. That is several time slices, and makes its system calls negligible.
const PERIOD: u64 = 30_000_000;

thread_local! {
    /// It has no destructor, so it can be used at exit.
    static LAST: Cell<Judgement> = const { Cell::new(Judgement::NONE) };
}

/// Totals, in nanoseconds.
#[derive(Clone, Copy)]
struct Times {
    thread_waited: u64,
    process_ran: u64,
}

#[derive(Clone, Copy)]
struct Judgement {
    is_crowded: bool,
    expires: u64,
    /// As they were when it was made.
    times: Option<Times>,
}

/// As the calling thread has found it lately. `now` is a monotonic time in nanoseconds. Without `/proc` this is false.
pub fn is_crowded(now: u64) -> bool {
    let judgement = LAST.get().renew(now, Times::read);
    LAST.set(judgement);
    judgement.is_crowded
}

impl Judgement {
    const NONE: Judgement = Judgement { is_crowded: false, expires: 0, times: None };

    fn renew(self, now: u64, read: impl FnOnce() -> Option<Times>) -> Judgement {
        if now < self.expires {
            return self;
        }
        let times = read();
        let is_crowded = self.times.zip(times).is_some_and(|(before, after)| {
            let waited = after.thread_waited.saturating_sub(before.thread_waited);
            let ran = after.process_ran.saturating_sub(before.process_ran);
            waited > ran
        });
        Judgement { is_crowded, expires: now + PERIOD, times }
    }
}

impl Times {
    #[cold]
    fn read() -> Option<Times> {
        let statistics = std::fs::read_to_string("/proc/thread-self/schedstat").ok()?;
        let thread_waited = statistics.split(' ').nth(1)?.parse().ok()?;
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: the call writes only the structure.
        unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) };
        let process_ran = Duration::new(time.tv_sec as u64, time.tv_nsec as u32).as_nanos() as u64;
        Some(Times { thread_waited, process_ran })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn times(thread_waited: u64, process_ran: u64) -> impl FnOnce() -> Option<Times> {
        move || Some(Times { thread_waited, process_ran })
    }

    #[test]
    fn only_waits_that_the_process_does_not_explain_count() {
        let first = Judgement::NONE.renew(0, times(900, 100));
        assert!(!first.is_crowded);
        let behind_own_threads = first.renew(PERIOD, times(1400, 700));
        assert!(!behind_own_threads.is_crowded);
        let behind_others = behind_own_threads.renew(2 * PERIOD, times(2100, 900));
        assert!(behind_others.is_crowded);
        let alone_again = behind_others.renew(3 * PERIOD, times(2110, 1900));
        assert!(!alone_again.is_crowded);
    }

    #[test]
    fn a_judgement_stands_for_its_period_and_no_longer() {
        let crowded = Judgement::NONE.renew(0, times(0, 0)).renew(PERIOD, times(700, 200));
        assert!(crowded.renew(2 * PERIOD - 1, || panic!("it is too early to read the times")).is_crowded);
        assert!(!crowded.renew(2 * PERIOD, || None).is_crowded);
    }
}
