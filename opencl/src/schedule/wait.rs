//! Waiting for an event, by doing whatever brings it about.

use super::effects::Effects;
use super::{Event, Queue, work};
use crate::error::{Result, require};
use crate::handle::Object;
use crate::thread::lock;
use opencl_sys::{CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};
use std::collections::HashSet;
use std::sync::Arc;

impl Event {
    pub fn wait(self: &Arc<Self>) -> Result {
        // An event ends only after all its blockers, so waiting for each of those loses no time.
        let mut blockers: Vec<Arc<Event>> = Vec::new();
        while !self.has_ended() {
            match blockers.pop() {
                Some(blocker) if blocker.has_ended() => {}
                Some(blocker) => {
                    blockers.push(blocker.clone());
                    blocker.help(&mut blockers);
                }
                None => self.help(&mut blockers),
            }
        }
        require(self.status() == CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    }

    /// Takes the event one step further, or adds those that have to end first.
    fn help(self: &Arc<Self>, first: &mut Vec<Arc<Event>>) {
        let mut state = lock(&self.state);
        if self.has_ended() {
            return;
        }
        state.is_awaited = true;
        if let (Some(ticket), Some(queue)) = (state.ticket.clone(), self.queue()) {
            drop(state);
            ticket.wait();
            return queue.retire();
        }
        let known = first.len();
        first.extend(state.blockers.iter().map(|blocker| &blocker.event).filter(|it| !it.has_ended()).cloned());
        if first.len() > known {
            return;
        }
        if !self.is_held() && state.work.as_ref().is_some_and(|work| !work.is_kernel()) {
            return Effects::of(|effects| effects.run_on_host(self, state));
        }
        // It is a user event, or another thread is busy with it.
        self.sleep(state);
    }

    fn is_sure_to_end(&self) -> bool {
        lock(&self.state).ticket.is_some() || self.has_ended()
    }
}

/// Waits for every command that does not depend on a user event that is still open.
pub fn finish_what_can_be() {
    // The command that called `exit` will never end, and there is no telling what depends on it.
    if work::is_in_foreign_work() {
        return;
    }
    let open = Queue::table().objects().iter().flat_map(|queue| queue.open_commands()).collect::<Vec<_>>();
    // Each command comes up twice, the second time after all its blockers. Whatever is seen stays alive.
    let mut to_do = Vec::from_iter(open.into_iter().map(|event| (event, false)));
    let mut seen = HashSet::new();
    let mut kept = Vec::new();
    while let Some((event, is_second_time)) = to_do.pop() {
        let blockers = Vec::from_iter(lock(&event.state).blockers.iter().map(|blocker| blocker.event.clone()));
        if is_second_time {
            if event.queue().is_some() && blockers.iter().all(|blocker| blocker.is_sure_to_end()) {
                let _ = event.wait();
            }
            kept.push(event);
        } else if seen.insert(Arc::as_ptr(&event)) {
            to_do.push((event, true));
            to_do.extend(blockers.into_iter().map(|blocker| (blocker, false)));
        }
    }
}
