//! Yielding the core, as long as that is cheap.
//!
//! A spinner yields because the thread that it waits for may need its core. But if a busy process shares the core, the
//! scheduler gives that one a whole time slice, whereas a thread that sleeps is run as soon as it is woken. So a thread
//! whose yields keep coming back late stops yielding for a while, and its waits go to sleep instead. They still spin
//! for a moment first, unless that too has been in vain.

use crate::platform::now;
use std::cell::Cell;

/// The nanoseconds after which a yield has come back late. The shortest time slices are longer than this.
const LATE: u64 = 500_000;
/// After this many prompt yields in a row, the core counts as the thread's own again.
const PROMPT_YIELDS: u32 = 16;
/// A pause lasts for a multiple of the time that the last yield lost. The multiple doubles while the core stays busy.
const FIRST_MULTIPLE: u64 = 8;
const MAX_MULTIPLE: u64 = 128;
const MAX_PAUSE: u64 = 500_000_000;
/// How many waits sleep at once after one has spun in vain on a busy core.
const SKIPPED_SPINS: u32 = 15;

thread_local! {
    /// It has no destructor, so it can be used at exit.
    static BACKOFF: Cell<Backoff> = const { Cell::new(Backoff::NONE) };
    static SPINS_TO_SKIP: Cell<u32> = const { Cell::new(0) };
}

/// The thread that it waited for was probably not running.
pub fn note_vain_spin() {
    SPINS_TO_SKIP.set(SKIPPED_SPINS);
}

/// Whether a wait that starts now should sleep at once.
#[inline]
pub fn skips_spin() -> bool {
    let left = SPINS_TO_SKIP.get();
    SPINS_TO_SKIP.set(left.saturating_sub(1));
    left != 0
}

/// Lets another thread have this core, unless that has proved costly. Returns whether it did.
pub fn try_yield() -> bool {
    let mut backoff = BACKOFF.get();
    let start = now();
    if !backoff.allows_yield(start) {
        return false;
    }
    std::thread::yield_now();
    backoff.record(start, now());
    BACKOFF.set(backoff);
    true
}

#[derive(Clone, Copy)]
struct Backoff {
    /// When the thread may yield again.
    pause_end: u64,
    /// For the next pause. It is 0 until a yield has been late, since one alone may have gone to a thread of ours.
    multiple: u64,
    prompt_yields: u32,
}

impl Backoff {
    const NONE: Backoff = Backoff { pause_end: 0, multiple: 0, prompt_yields: 0 };

    fn allows_yield(&self, time: u64) -> bool {
        time >= self.pause_end
    }

    fn record(&mut self, start: u64, end: u64) {
        let lost = end - start;
        if lost >= LATE {
            self.pause_end = end + lost.saturating_mul(self.multiple).min(MAX_PAUSE);
            self.multiple = (2 * self.multiple).clamp(FIRST_MULTIPLE, MAX_MULTIPLE);
            self.prompt_yields = 0;
        } else if self.prompt_yields < PROMPT_YIELDS {
            self.prompt_yields += 1;
        } else {
            *self = Backoff::NONE;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SLICE: u64 = 3_000_000;
    const STEP: u64 = 10_000;

    /// Tries to yield at each step of ten simulated seconds. Returns the time lost, and how often it could not yield.
    fn simulate(backoff: &mut Backoff, time: &mut u64, is_late: impl Fn(u64) -> bool) -> (u64, u64) {
        let end = *time + 10_000_000_000;
        let mut yields = 0;
        let mut lost = 0;
        let mut refusals = 0;
        while *time < end {
            if backoff.allows_yield(*time) {
                let delay = if is_late(yields) { SLICE } else { 0 };
                backoff.record(*time, *time + delay);
                yields += 1;
                lost += delay;
                *time += delay;
            } else {
                refusals += 1;
            }
            *time += STEP;
        }
        (lost, refusals)
    }

    #[test]
    fn a_busy_core_costs_a_percent_and_an_idle_one_is_yielded_again() {
        let mut backoff = Backoff::NONE;
        let mut time = 0;
        let (lost, _) = simulate(&mut backoff, &mut time, |yields| yields % 3 == 0);
        assert!(lost <= time / 100, "{lost} of {time}");
        let (_, refusals) = simulate(&mut backoff, &mut time, |_| false);
        assert!(refusals <= MAX_PAUSE / STEP);
    }

    #[test]
    fn a_late_yield_among_prompt_ones_causes_no_pause() {
        let mut backoff = Backoff::NONE;
        let (_, refusals) = simulate(&mut backoff, &mut 0, |yields| yields % 50 == 0);
        assert_eq!(refusals, 0);
    }
}
