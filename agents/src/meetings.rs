//! Operations across the lanes of a sub-group, on the scalar path.
//!
//! A work-item stops at each such operation, and at the end of each turn of a loop around one. Once none of a sub-group's
//! lanes can go on, those that are furthest behind meet. That gives an operation the lanes that it has in a gang.

use crate::combine::across_lanes;
use gangway_code_object::collective::{MAX_SUB_GROUP_SIZE, Meeting, Purpose};

/// What the work-items of one group are waiting with.
#[derive(Default)]
pub struct Meetings {
    /// By flattened local ID.
    attendees: Vec<Attendee>,
    sub_group_size: usize,
}

#[derive(Default)]
struct Attendee {
    /// The positions of the calls that it is in, outermost first, and while it waits that of its meeting.
    path: Vec<u32>,
    purpose: Option<Purpose>,
    /// Its own, and after the meeting its result.
    value: u64,
    operand: u64,
}

impl Meetings {
    /// Forgets what a cancelled group has left.
    pub fn reset(&mut self) {
        self.attendees.iter_mut().for_each(|attendee| attendee.path.clear());
    }

    /// Returns whether the work-item has to wait, and then to [`leave`](Meetings::leave).
    pub fn arrive(&mut self, item: usize, meeting: Meeting, value: u64, operand: u64) -> bool {
        if self.attendees.len() <= item {
            self.attendees.resize_with(item + 1, Attendee::default);
        }
        self.sub_group_size = meeting.sub_group_size.into();
        let attendee = &mut self.attendees[item];
        if meeting.purpose == Purpose::LeaveCall {
            attendee.path.pop();
            return false;
        }
        attendee.path.push(meeting.position);
        attendee.purpose = Some(meeting.purpose);
        attendee.value = value;
        attendee.operand = operand;
        meeting.purpose != Purpose::EnterCall
    }

    /// Gives the work-item's result.
    pub fn leave(&mut self, item: usize) -> u64 {
        let attendee = &mut self.attendees[item];
        attendee.path.pop();
        attendee.value
    }

    pub fn sub_group_size(&self) -> usize {
        self.sub_group_size
    }

    /// Takes the work-items of one sub-group that wait for a meeting, and returns those whose meeting it has held.
    pub fn hold_first(&mut self, mut items: Vec<usize>) -> Vec<usize> {
        let Some(first) = items.iter().map(|&item| &self.attendees[item]).min_by_key(|it| &it.path) else {
            return items;
        };
        items.retain(|&item| self.attendees[item].path == first.path);
        let size = self.sub_group_size;
        let mut values = [None; MAX_SUB_GROUP_SIZE];
        for &item in &items {
            values[item % size] = Some(self.attendees[item].value);
        }
        let results = self.results(first, &items, &values[..size]);
        for (&item, result) in items.iter().zip(results) {
            self.attendees[item].value = result;
        }
        items
    }

    /// One for each of the work-items. `values` has one for each lane.
    fn results(&self, first: &Attendee, items: &[usize], values: &[Option<u64>]) -> Vec<u64> {
        let size = values.len();
        let lanes = items.iter().map(|item| item % size);
        match first.purpose {
            None | Some(Purpose::Converge | Purpose::EnterCall | Purpose::LeaveCall) => Vec::new(),
            Some(Purpose::Ballot) => {
                let bits = lanes.filter(|&lane| values[lane] != Some(0)).map(|lane| 1 << lane).sum();
                vec![bits; items.len()]
            }
            Some(Purpose::Shuffle) => {
                let sources = items.iter().map(|&item| self.attendees[item].operand as usize % size);
                sources.map(|source| values[source].unwrap_or(0)).collect()
            }
            Some(Purpose::Combine(combination)) if combination.is_wide => {
                let all = across_lanes::<u64>(combination, first.operand as usize, values);
                lanes.map(|lane| all[lane]).collect()
            }
            Some(Purpose::Combine(combination)) => {
                let all = across_lanes::<u32>(combination, first.operand as usize, values);
                lanes.map(|lane| all[lane].into()).collect()
            }
        }
    }
}
