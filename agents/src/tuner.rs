//! Auto-tuning: finds out whether a kernel's gangs or its scalar alternative are faster.
//!
//! A timing trial runs pairs of neighbouring work-groups, one in each form. The answer depends on the data, so the
//! trial is repeated now and then. Both forms give the same results.

use gangway_runtime::wait::MICROSECOND;

/// How long gangs run before the first trial. A short dispatch has none.
const FIRST_INTERVAL: u64 = 200 * MICROSECOND;
/// The fewest groups before each trial.
const INTERVAL_GROUPS: u32 = 6;
/// After a trial, the faster form runs for this many times the time that the trial wasted, within the bounds below.
const INTERVAL_PER_WASTE: u64 = 100;
const MIN_INTERVAL: u64 = 2_000 * MICROSECOND;
const MAX_INTERVAL: u64 = 1_000_000 * MICROSECOND;
/// The score that ends a trial. A pair of groups is worth one point, or this many if scalar code took twice as long.
const DECISIVE_SCORE: i32 = 3;
const MAX_PAIRS: u32 = 15;

#[derive(Clone, Copy, Default)]
pub struct Tuner {
    /// What the last trial found.
    scalar_is_faster: bool,
    /// The nanoseconds and the groups before the next trial.
    time_to_trial: u64,
    groups_to_trial: u32,
    /// The time of the first group of a pair, which runs in gangs.
    gang_time: Option<u64>,
    pairs: u32,
    /// Positive if scalar code is ahead.
    score: i32,
    /// The nanoseconds that this trial has lost by running the slower form.
    wasted: u64,
}

impl Tuner {
    pub fn new() -> Tuner {
        Tuner { time_to_trial: FIRST_INTERVAL, groups_to_trial: INTERVAL_GROUPS, ..Tuner::default() }
    }

    fn is_in_trial(&self) -> bool {
        self.time_to_trial == 0 && self.groups_to_trial == 0
    }

    /// Whether the scalar alternative should run the next group.
    pub fn picks_scalar(&self) -> bool {
        if self.is_in_trial() { self.gang_time.is_some() } else { self.scalar_is_faster }
    }

    /// Records the nanoseconds that that group took.
    pub fn record(&mut self, time: u64) {
        if !self.is_in_trial() {
            self.time_to_trial = self.time_to_trial.saturating_sub(time);
            self.groups_to_trial = self.groups_to_trial.saturating_sub(1);
            return;
        }
        match self.gang_time.take() {
            Some(gang_time) => self.score_pair(gang_time, time),
            None => self.gang_time = Some(time),
        }
    }

    fn score_pair(&mut self, gang_time: u64, scalar_time: u64) {
        if scalar_time < gang_time {
            self.score += 1;
        } else if scalar_time > 2 * gang_time && !self.scalar_is_faster {
            self.score -= DECISIVE_SCORE;
        } else {
            self.score -= 1;
        }
        self.pairs += 1;
        self.wasted += scalar_time.abs_diff(gang_time);
        if self.score.abs() >= DECISIVE_SCORE || self.pairs == MAX_PAIRS {
            let time_to_trial = self.wasted.saturating_mul(INTERVAL_PER_WASTE).clamp(MIN_INTERVAL, MAX_INTERVAL);
            *self = Tuner { scalar_is_faster: self.score > 0, time_to_trial, ..Tuner::new() };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The time of 10,000 groups, given what one takes in gangs and in scalar code.
    fn run(tuner: &mut Tuner, times: [u64; 2]) -> u64 {
        let mut total = 0;
        for _ in 0..10_000 {
            let time = times[usize::from(tuner.picks_scalar())];
            tuner.record(time);
            total += time;
        }
        total
    }

    #[test]
    fn the_faster_form_runs_nearly_all_the_time_even_when_that_changes() {
        let tuner = &mut Tuner::new();
        for times in [[20_000, 200_000], [90_000, 20_000], [20_000, 23_000], [23_000, 20_000]] {
            run(tuner, times);
            assert!(run(tuner, times) < 10_000 * 20_000 * 103 / 100, "{times:?}");
        }
    }
}
