//! The three parameters that every command ends with.

use super::argument::{Pair, Triple};
use super::prelude::*;
use crate::schedule::{Command, Event, Queue, Work};
use crate::shared_memory::Uses;

/// `num_events_in_wait_list`, `event_wait_list` and `event`.
pub struct Events {
    wait_list: Vec<Arc<Event>>,
    out: Out<Raw>,
    is_blocking: bool,
    uses: Uses,
}

impl Triple for Events {
    type A = cl_uint;
    type B = *const Raw;
    type C = *mut Raw;

    unsafe fn from_c(count: cl_uint, start: *const Raw, out: *mut Raw) -> Result<Events> {
        // SAFETY: the program passes that many events, and has lent the place.
        let (list, out) = unsafe { (List::from_c(count, start), Out::new(out)) };
        Ok(Events::new(list.and_then(|list| list.events_to_wait_for()).or(Err(CL_INVALID_EVENT_WAIT_LIST))?, out))
    }
}

impl Events {
    pub fn new(wait_list: Vec<Arc<Event>>, out: Out<Raw>) -> Events {
        Events { wait_list, out, is_blocking: false, uses: Uses::default() }
    }

    pub fn blocking(self, is_blocking: bool) -> Events {
        Events { is_blocking, ..self }
    }

    /// For a command that a blocking free of this memory has to wait for.
    pub fn using(self, uses: Uses) -> Events {
        Events { uses, ..self }
    }

    pub fn enqueue(self, queue: &Arc<Queue>, kind: cl_command_type, work: Work) -> Result {
        let Events { wait_list, out, is_blocking, uses } = self;
        let event = queue.enqueue(Command { kind, work, wait_list, is_blocking })?;
        if !uses.is_empty() {
            queue.context.shared_memory.note_user(&event, uses);
        }
        if is_blocking {
            queue.wait_for(&event)?;
        }
        if out.is_wanted() {
            out.set(event.retain());
        }
        Ok(())
    }
}
