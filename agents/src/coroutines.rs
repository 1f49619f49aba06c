//! Runs the work-items of one group as coroutines, for kernels in which one must wait for another.

use crate::float_mode::FloatMode;
use crate::meetings::Meetings;
use crate::stacks::{Stack, Stacks};
use corosensei::{Coroutine, CoroutineResult, Yielder};
use gangway_code_object::collective::Meeting;
use std::cell::{Cell, RefCell};
use std::io;
use std::ptr::NonNull;

/// How many rounds a group may spin before its thread lets others run: it may be waiting for one of them.
const ROUNDS_PER_YIELD: u32 = 64;

/// What a suspended work-item waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    Barrier,
    /// Only for the others to have had a turn.
    Turn,
    /// For the other lanes of its sub-group.
    Meeting,
}

type Item<'a> = Coroutine<(), Wait, (), Stack<'a>>;

struct Suspended<'a> {
    item: Item<'a>,
    index: usize,
    wait: Wait,
}

#[derive(Default)]
pub struct Scheduler {
    stacks: Cell<Option<Stacks>>,
    /// The way out of the running work-item.
    running: Cell<Option<NonNull<Yielder<(), Wait>>>>,
    running_index: Cell<usize>,
    round: Cell<u64>,
    meetings: RefCell<Meetings>,
    /// The kernel's mode, if it has a call stack: a work-item may wait in an indirect function that rounds otherwise.
    float_mode: Cell<Option<FloatMode>>,
    /// The turns that spinning gangs have taken since the thread last yielded.
    gang_rounds: Cell<u32>,
}

impl Scheduler {
    /// Calls `body` for each index below `count`, taking turns in order, until all have returned. Each gets
    /// `extra_stack` bytes more than the usual stack.
    pub fn run(&self, count: u32, extra_stack: u32, body: &dyn Fn(u32)) -> io::Result<()> {
        let mut stacks = match self.stacks.take() {
            Some(stacks) if stacks.count() >= count as usize && stacks.extra >= extra_stack => stacks,
            _ => Stacks::new((count as usize).next_power_of_two(), extra_stack)?,
        };
        self.float_mode.set((extra_stack != 0).then(FloatMode::current));
        self.meetings.borrow_mut().reset();
        self.finish(self.start(&mut stacks, count, body));
        self.stacks.set(Some(stacks));
        Ok(())
    }

    /// Gives each work-item its first turn, and returns those that wait.
    fn start<'a>(&'a self, stacks: &'a mut Stacks, count: u32, body: &'a dyn Fn(u32)) -> Vec<Suspended<'a>> {
        let mut waiting = Vec::with_capacity(count as usize);
        let mut unused = stacks.iter();
        let mut spare = None;
        for index in 0..count {
            let stack = spare.take().or_else(|| unused.next()).expect("there is a stack for each work-item");
            let item = move |yielder: &Yielder<(), Wait>, ()| {
                self.running.set(Some(yielder.into()));
                body(index);
            };
            // SAFETY: the coroutine's type has the lifetime of all that the closure borrows, and `run` finishes it.
            let mut item = unsafe { Coroutine::with_stack_unchecked(stack, item) };
            let index = index as usize;
            match self.resume(&mut item, index) {
                Some(wait) => waiting.push(Suspended { item, index, wait }),
                None => spare = Some(item.into_stack()),
            }
        }
        waiting
    }

    fn finish(&self, mut waiting: Vec<Suspended<'_>>) {
        let mut spins = 0u32;
        while !waiting.is_empty() {
            self.round.set(self.round.get() + 1);
            let all_arrived = waiting.iter().all(|it| it.wait == Wait::Barrier);
            spins = if all_arrived { 0 } else { spins.wrapping_add(1) };
            if spins % ROUNDS_PER_YIELD == ROUNDS_PER_YIELD - 1 && waiting.iter().any(|it| it.wait == Wait::Turn) {
                gangway_runtime::wait::try_yield();
            }
            if !all_arrived && waiting.iter().any(|it| it.wait == Wait::Meeting) {
                self.hold_meetings(&mut waiting);
            }
            waiting.retain_mut(|Suspended { item, index, wait }| {
                let goes_on = all_arrived || *wait == Wait::Turn;
                !goes_on || self.resume(item, *index).map(|next| *wait = next).is_some()
            });
        }
    }

    /// One in each sub-group none of whose lanes can go on by itself.
    fn hold_meetings(&self, waiting: &mut [Suspended<'_>]) {
        let mut meetings = self.meetings.borrow_mut();
        let size = meetings.sub_group_size();
        for lanes in waiting.chunk_by_mut(|a, b| a.index / size == b.index / size) {
            if lanes.iter().any(|lane| lane.wait == Wait::Turn) {
                continue;
            }
            let present = lanes.iter().filter(|lane| lane.wait == Wait::Meeting).map(|lane| lane.index);
            let served = meetings.hold_first(present.collect());
            lanes.iter_mut().filter(|lane| served.contains(&lane.index)).for_each(|lane| lane.wait = Wait::Turn);
        }
    }

    /// The flattened ID of the work-item that runs. A checked kernel tells it even without coroutines.
    pub fn running_index(&self) -> usize {
        self.running_index.get()
    }

    pub fn set_running_index(&self, index: usize) {
        self.running_index.set(index);
    }

    /// The work-items that one barrier or one meeting lets go on all see the same number here, and no earlier ones did.
    pub fn round(&self) -> u64 {
        self.round.get()
    }

    /// Waits for the running work-item's sub-group, and gives the result of their operation.
    pub fn meet(&self, meeting: Meeting, value: u64, operand: u64) -> u64 {
        let index = self.running_index.get();
        if !self.meetings.borrow_mut().arrive(index, meeting, value, operand) {
            return 0;
        }
        self.suspend(Wait::Meeting);
        self.meetings.borrow_mut().leave(index)
    }

    /// `None` if the work-item has returned.
    #[inline]
    fn resume(&self, item: &mut Item<'_>, index: usize) -> Option<Wait> {
        self.running_index.set(index);
        let result = item.resume(());
        self.running.set(None);
        match result {
            CoroutineResult::Yield(wait) => Some(wait),
            CoroutineResult::Return(()) => None,
        }
    }

    /// Ends the turn of a work-item that spins. Gangs take turns by themselves, and only need the thread to yield.
    pub fn pause(&self) {
        if self.running.get().is_some() {
            return self.suspend(Wait::Turn);
        }
        self.gang_rounds.set((self.gang_rounds.get() + 1) % ROUNDS_PER_YIELD);
        if self.gang_rounds.get() == 0 {
            std::thread::yield_now();
        }
    }

    /// Ends the running work-item's turn. Outside `run` there is nobody to wait for.
    #[inline]
    pub fn suspend(&self, wait: Wait) {
        if let Some(yielder) = self.running.get() {
            // SAFETY: `running` is only set while its coroutine runs, and the yielder is on that one's stack.
            let leave = || unsafe { yielder.as_ref() }.suspend(wait);
            self.float_mode.get().map_or_else(leave, |shared| shared.during(leave));
            self.running.set(Some(yielder));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_barrier_waits_for_every_item_that_has_not_returned() {
        let scheduler = Scheduler::default();
        for count in [3, 4096, 7] {
            let steps = RefCell::new(Vec::new());
            let body = |index: u32| {
                for step in 0..index % 4 {
                    steps.borrow_mut().push((step, index));
                    scheduler.suspend(Wait::Barrier);
                }
            };
            scheduler.run(count, 0, &body).unwrap();
            let expected = (0..3).flat_map(|step| (0..count).filter(move |i| i % 4 > step).map(move |i| (step, i)));
            assert_eq!(steps.into_inner(), expected.collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_spinning_item_lets_later_ones_run_but_holds_up_the_barrier() {
        let scheduler = Scheduler::default();
        let turn = Cell::new(99);
        let passed = Cell::new(0);
        let body = |index: u32| {
            while turn.get() != index as i32 {
                scheduler.suspend(Wait::Turn);
            }
            turn.set(turn.get() - 1);
            scheduler.suspend(Wait::Barrier);
            passed.set(passed.get() + i32::from(turn.get() == -1));
        };
        scheduler.run(100, 0, &body).unwrap();
        assert_eq!(passed.get(), 100);
    }
}
