//! Finds out which of a kernel's two forms is faster, gangs or scalar code, by timing neighbouring work-groups.
//!
//! The answer depends on the data, so a race is run again now and then. Both forms give the same results.

use gangway_runtime::wait::MICROSECOND;

/// How long gangs run before the first race, and for at least how many groups. A short dispatch has none.
const FIRST_REST: u64 = 200 * MICROSECOND;
const FIRST_GROUPS: u32 = 6;
/// After a race, the winner runs for this many times the time that the loser lost, within bounds.
const REST_PER_LOSS: u64 = 100;
const RESTS: [u64; 2] = [2_000 * MICROSECOND, 1_000_000 * MICROSECOND];
/// The lead that ends a race. A pair of groups is worth one point, or this many if scalar code took twice as long.
const LEAD: i32 = 3;
const MAX_PAIRS: u32 = 15;

#[derive(Clone, Copy, Default)]
pub struct Race {
    rival_leads: bool,
    /// The nanoseconds and the groups before the next race.
    rest: u64,
    resting_groups: u32,
    /// The time of the first group of a pair, which runs in gangs.
    first: Option<u64>,
    pairs: u32,
    /// Positive if the rival is ahead.
    score: i32,
    lost: u64,
}

impl Race {
    pub fn new() -> Race {
        Race { rest: FIRST_REST, resting_groups: FIRST_GROUPS, ..Race::default() }
    }

    fn rests(&self) -> bool {
        self.rest > 0 || self.resting_groups > 0
    }

    /// Whether the rival should run the next group.
    pub fn picks_rival(&self) -> bool {
        if self.rests() { self.rival_leads } else { self.first.is_some() }
    }

    /// Notes the nanoseconds that that group took.
    pub fn note(&mut self, time: u64) {
        if self.rests() {
            (self.rest, self.resting_groups) = (self.rest.saturating_sub(time), self.resting_groups.saturating_sub(1));
            return;
        }
        let Some(gangs) = self.first.take() else { return self.first = Some(time) };
        self.score += match time {
            _ if time < gangs => 1,
            _ if time > 2 * gangs && !self.rival_leads => -LEAD,
            _ => -1,
        };
        self.pairs += 1;
        self.lost += time.abs_diff(gangs);
        if self.score.abs() >= LEAD || self.pairs == MAX_PAIRS {
            let rest = self.lost.saturating_mul(REST_PER_LOSS).clamp(RESTS[0], RESTS[1]);
            *self = Race { rival_leads: self.score > 0, rest, resting_groups: FIRST_GROUPS, ..Race::default() };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The time of 10,000 groups, given what one takes in gangs and in scalar code.
    fn run(race: &mut Race, times: [u64; 2]) -> u64 {
        let group = |_| {
            let time = times[usize::from(race.picks_rival())];
            race.note(time);
            time
        };
        (0..10_000).map(group).sum()
    }

    #[test]
    fn the_faster_form_runs_nearly_all_the_time_even_when_that_changes() {
        let race = &mut Race::new();
        for times in [[20_000, 200_000], [90_000, 20_000], [20_000, 23_000], [23_000, 20_000]] {
            run(race, times);
            assert!(run(race, times) < 10_000 * 20_000 * 103 / 100, "{times:?}");
        }
    }
}
