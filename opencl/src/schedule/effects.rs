//! What follows from a change of the graph, and has to wait until its locks are released.

use super::event::{Blockers, State};
use super::{Event, Moment, Work, pool};
use crate::thread::{self, lock};
use opencl_sys::*;
use smallvec::SmallVec;
use std::cell::Cell;
use std::sync::{Arc, MutexGuard};

type Call = Box<dyn FnOnce() + Send>;

/// A callback can enqueue a command that ends at once and calls back again, without end. This many may nest.
const MAX_NESTING: u32 = 16;

thread_local! {
    static NESTING: Cell<u32> = const { Cell::new(0) };
}

fn call_back(calls: Vec<Call>) {
    let nesting = NESTING.replace(NESTING.get() + 1);
    if nesting < MAX_NESTING {
        calls.into_iter().for_each(|call| call());
    } else {
        pool::spawn(|| calls.into_iter().for_each(|call| call()));
    }
    NESTING.set(nesting);
}

/// A list of things to do and no recursion, since a chain of commands can have any length.
#[derive(Default)]
pub(super) struct Effects {
    /// Commands that nothing holds back any more.
    pub ready: SmallVec<[Arc<Event>; 1]>,
    /// Dropping these may end an object, and so call the program.
    pub spent_work: SmallVec<[Work; 1]>,
    pub spent_blockers: Blockers,
    calls: Vec<Call>,
}

impl Effects {
    /// Makes a change, and then does all that follows from it. The caller holds no lock.
    pub fn of<T>(change: impl FnOnce(&mut Effects) -> T) -> T {
        let mut effects = Effects::default();
        let result = change(&mut effects);
        while let Some(event) = effects.ready.pop() {
            effects.start(&event);
        }
        // The program's code comes last. It may wait for anything, and would never see what is still on this list.
        effects.spent_work.clear();
        effects.spent_blockers.clear();
        if !effects.calls.is_empty() {
            call_back(effects.calls);
        }
        result
    }

    pub fn defer(&mut self, call: impl FnOnce() + Send + 'static) {
        self.calls.push(Box::new(call));
    }

    fn start(&mut self, event: &Arc<Event>) {
        let queue = event.queue().expect("only commands get ready");
        let mut state = lock(&event.state);
        match &state.work {
            // A thread that waits for it was quicker.
            None => {}
            Some(Work::Kernel { .. }) => {
                drop(state);
                queue.launch(event, self);
            }
            Some(work) if work.is_brief() || state.has_failed_blocker() => self.run_on_host(event, state),
            Some(_) if state.is_awaited => event.wake(&mut state),
            Some(_) => {
                event.advance(&mut state, CL_SUBMITTED, self);
                drop(state);
                let event = event.clone();
                pool::spawn(move || Effects::of(|effects| effects.run_on_host(&event, lock(&event.state))));
            }
        }
    }

    /// Runs a command that is ready and no kernel, unless another thread has taken it.
    pub fn run_on_host(&mut self, event: &Arc<Event>, mut state: MutexGuard<'_, State>) {
        if state.work.is_some() && state.has_failed_blocker() {
            return self.fail(event, &mut state, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        }
        let (Some(Work::Host { run, .. }), Some(queue)) = (state.work.take(), event.queue()) else { return };
        let blockers = std::mem::take(&mut state.blockers);
        state.times[Moment::Submitted as usize..].fill(queue.now());
        event.advance(&mut state, CL_RUNNING, self);
        drop(state);
        drop(blockers);
        let outcome = pool::with_limit(&queue.device, || thread::contain(run));
        let status = outcome.map_or(CL_OUT_OF_RESOURCES, |()| CL_COMPLETE);
        let mut state = lock(&event.state);
        state.times[Moment::Ended as usize] = queue.now();
        event.advance(&mut state, status, self);
    }

    /// Ends a command that has not started.
    pub fn fail(&mut self, event: &Arc<Event>, state: &mut State, status: cl_int) {
        self.spent_work.extend(state.work.take());
        self.spent_blockers.extend(std::mem::take(&mut state.blockers));
        event.advance(state, status, self);
    }
}
