//! What a program has said of ranges of its own memory, through AMD's calls for shared virtual memory.
//!
//! All agents reach all memory and no page ever moves, so the hints change nothing. Programs can read them back.

use gangway_host::sync::lock_briefly;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

/// Values by the numbers of their attributes, and by the handle of the agent that each concerns or else 0.
pub type Hints = BTreeMap<(u32, u64), u64>;

/// Each entry holds from its address up to the next entry's, and differs from the one before.
#[derive(Default)]
pub struct MemoryHints(Mutex<BTreeMap<usize, Hints>>);

impl MemoryHints {
    pub fn set(&self, range: Range<usize>, new: &Hints) {
        let mut runs = lock_briefly(&self.0);
        for edge in [range.start, range.end] {
            let hints = hints_at(&runs, edge);
            runs.insert(edge, hints);
        }
        runs.range_mut(range.clone()).for_each(|(_, hints)| hints.extend(new));
        let mut before = range.start.checked_sub(1).map_or(Hints::new(), |address| hints_at(&runs, address));
        let repeats = runs.extract_if(range.start..=range.end, |_, hints| {
            let previous = std::mem::replace(&mut before, hints.clone());
            previous == *hints
        });
        repeats.for_each(drop);
    }

    /// The hints of each part of the range, of which there is at least one.
    pub fn get(&self, range: Range<usize>) -> Vec<Hints> {
        let runs = lock_briefly(&self.0);
        let mut parts = vec![hints_at(&runs, range.start)];
        parts.extend(runs.range(range).map(|(_, hints)| hints.clone()));
        parts
    }
}

fn hints_at(runs: &BTreeMap<usize, Hints>, address: usize) -> Hints {
    runs.range(..=address).next_back().map_or(Hints::new(), |(_, hints)| hints.clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_split_and_joined() {
        let hints = MemoryHints::default();
        let with = |value| Hints::from([((1, 0), value)]);
        hints.set(10..40, &with(1));
        hints.set(20..30, &with(2));
        assert_eq!(hints.get(5..25), [Hints::new(), with(1), with(2)]);
        assert_eq!(hints.get(35..45), [with(1), Hints::new()]);
        hints.set(15..35, &with(1));
        assert_eq!(Vec::from_iter(hints.0.lock().unwrap().keys().copied()), [10, 40]);
    }
}
