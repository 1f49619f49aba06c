//! A queue's kernels in flight.

use super::effects::Effects;
use super::event::Blocker;
use super::{Event, Moment, Queue, Work, sweeper};
use crate::error::{Result, because, failed};
use crate::thread::lock;
use gangway_hsa::{self as hsa, Progress, Ring, Ticket};
use opencl_sys::*;
use std::collections::VecDeque;
use std::ffi::CString;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

/// A thread that launches without ever waiting retires what is done after this many launches.
const BATCH: u64 = 32;
/// The sweeper forgets a queue that has been idle for this many of its rounds.
const IDLE_ROUNDS: u32 = 10;

#[derive(Default)]
pub(super) struct Lane {
    /// Made for the first kernel, and again after an error has stopped it.
    ring: Option<Arc<Ring>>,
    /// Oldest first. In an out-of-order queue there may be gaps, where later kernels have ended before earlier ones.
    flights: VecDeque<Flight>,
    /// How many there have been, which numbers them from 1.
    count: u64,
    /// The number of the last one with the barrier bit. Whatever comes later starts after all before that have ended.
    last_barrier: u64,
    /// Kernels that find the ring full form a chain, so that only its first looks again when there is room.
    last_in_line: Weak<Event>,
    /// How many more rounds the sweeper comes by if nothing is launched. It knows the queue unless this is zero.
    rounds_left: u32,
}

struct Flight {
    number: u64,
    has_barrier_bit: bool,
    event: Arc<Event>,
    ticket: Ticket,
    /// The packet points into this.
    work: Work,
}

impl Lane {
    fn ring(&mut self, queue: &Queue) -> Result<&Arc<Ring>> {
        if self.flights.is_empty() {
            self.ring.take_if(|ring| ring.is_stopped());
        }
        match &mut self.ring {
            Some(ring) => Ok(ring),
            none => Ok(none.insert(new_ring(queue).map_err(failed)?)),
        }
    }

    /// Ends the kernels that are no longer pending. The lane is locked meanwhile, so each is seen to end after those that it
    /// follows.
    fn retire(&mut self, queue: &Queue, effects: &mut Effects) {
        let mut pending = 0;
        // Kernels start in order, and no more run at once than the device has compute units.
        while let Some(flight) = self.flights.get(pending)
            && (pending == 0 || !flight.has_barrier_bit && pending < queue.device.units.len())
        {
            let progress = flight.ticket.progress();
            if progress == Progress::Pending {
                pending += 1;
                continue;
            }
            let ended = if pending == 0 { self.flights.pop_front() } else { self.flights.remove(pending) };
            let Some(Flight { event, ticket, work, .. }) = ended else { break };
            let status = match progress {
                Progress::Failed(error) => report_fault(queue, &work, error, effects),
                Progress::Abandoned => CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                Progress::Done | Progress::Pending => CL_COMPLETE,
            };
            let mut state = lock(&event.state);
            if queue.is_profiled() {
                state.times[Moment::Started as usize..].copy_from_slice(&ticket.times());
            }
            event.advance(&mut state, status, effects);
            effects.spent_work.push(work);
        }
    }

    /// If the ring is full, the kernel after whose end half of it is free.
    fn obstacle_to_more(&self) -> Option<&Flight> {
        let oldest = self.flights.front()?.number;
        if self.count - oldest + 1 < Ring::SIZE as u64 {
            return None;
        }
        self.flights.iter().take_while(|flight| flight.number <= oldest + Ring::SIZE as u64 / 2).last()
    }

    /// Puts a kernel at the end of the line, and returns the one before it unless that has left.
    fn join_line(&mut self, event: &Arc<Event>) -> Option<Arc<Event>> {
        let ahead = std::mem::replace(&mut self.last_in_line, Arc::downgrade(event)).upgrade()?;
        (ahead.flight.load(Relaxed) == 0 && !ahead.has_ended()).then_some(ahead)
    }

    /// Whether a kernel follows one that the ring might not have ended by its start.
    fn needs_barrier_bit(&self, queue: &Queue, blockers: &[Blocker]) -> bool {
        let may_run = |event: &Event| !event.has_ended() && event.flight.load(Relaxed) >= self.last_barrier;
        queue.is_in_order() || blockers.iter().any(|blocker| may_run(&blocker.event))
    }
}

fn new_ring(queue: &Queue) -> hsa::Result<Arc<Ring>> {
    let ring = Ring::new(queue.device.agent, queue.is_profiled())?;
    if queue.device.parent.is_some() {
        ring.keep_to(&queue.device.units)?;
    }
    Ok(ring)
}

fn report_fault(queue: &Queue, work: &Work, error: hsa_sys::hsa_status_t, effects: &mut Effects) -> cl_int {
    let name = if let Work::Kernel { dispatch, .. } = work { dispatch.code.name.as_str() } else { "" };
    let message = format!("kernel {name} failed: {}", hsa::describe(error));
    let context = queue.context.clone();
    queue.note_fault();
    // The runtime has printed what a kernel did wrong, but not what was wrong with a packet.
    if ![hsa_sys::HSA_STATUS_ERROR_EXCEPTION, hsa_sys::HSA_STATUS_ERROR_OUT_OF_RESOURCES].contains(&error) {
        because(CL_OUT_OF_RESOURCES, &message);
    }
    effects.defer(move || context.report(&CString::new(message).unwrap_or_default()));
    CL_OUT_OF_RESOURCES
}

impl Queue {
    /// Puts a kernel that is ready in flight.
    pub(super) fn launch(self: &Arc<Self>, event: &Arc<Event>, effects: &mut Effects) {
        let mut lane = lock(&self.lane);
        if lane.count.is_multiple_of(BATCH) || lane.ring.as_ref().is_some_and(|ring| ring.is_stopped()) {
            lane.retire(self, effects);
        }
        let mut state = lock(&event.state);
        let has_failed = state.has_failed_blocker();
        if !has_failed && !state.has_stood_in_line && lane.obstacle_to_more().is_some() {
            state.has_stood_in_line = true;
            if let Some(ahead) = lane.join_line(event) {
                drop(state);
                ahead.block(event, true);
                return;
            }
        }
        // A kernel that fails must not end before those that it follows. Neither wait holds up the calling thread.
        let obstacle = if has_failed { lane.flights.back() } else { lane.obstacle_to_more() };
        if let Some(Flight { event: obstacle, .. }) = obstacle {
            state.blockers.push(Blocker { event: obstacle.clone(), is_listed: false });
            event.wake(&mut state);
            drop(state);
            obstacle.block(event, false);
            return obstacle.watch(&mut lock(&obstacle.state));
        }
        let has_barrier_bit = lane.needs_barrier_bit(self, &state.blockers);
        let ring = match if has_failed { Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) } else { lane.ring(self) } {
            Ok(ring) => ring,
            Err(status) => {
                if !has_failed {
                    self.note_fault();
                }
                return effects.fail(event, &mut state, status);
            }
        };
        let Some(work) = state.work.take() else { return };
        let Work::Kernel { dispatch, .. } = &work else { unreachable!("only kernels are launched") };
        state.times[Moment::Submitted as usize] = self.now();
        // SAFETY: the lane is locked and not full, and it keeps the work and its buffers while the ticket is pending.
        let ticket = unsafe { ring.submit_with(&dispatch.packet(), has_barrier_bit) };
        lane.count += 1;
        let number = lane.count;
        if has_barrier_bit {
            lane.last_barrier = number;
        }
        event.flight.store(number, Relaxed);
        state.ticket = Some(ticket.clone());
        event.advance(&mut state, CL_SUBMITTED, effects);
        event.watch(&mut state);
        effects.spent_blockers.extend(std::mem::take(&mut state.blockers));
        lane.flights.push_back(Flight { number, has_barrier_bit, event: event.clone(), ticket, work });
        if std::mem::replace(&mut lane.rounds_left, IDLE_ROUNDS) == 0 {
            sweeper::add(self);
        }
    }

    pub(super) fn retire(&self) {
        Effects::of(|effects| lock(&self.lane).retire(self, effects));
    }

    /// Brings the statuses of all kernels in flight up to date.
    pub(super) fn poll(&self) {
        Effects::of(|effects| {
            let mut lane = lock(&self.lane);
            lane.retire(self, effects);
            if let Some(Flight { event, .. }) = lane.flights.front() {
                event.advance(&mut lock(&event.state), CL_RUNNING, effects);
            }
        });
    }

    /// One visit of the sweeper. Returns whether it has to come again.
    pub(super) fn sweep(&self) -> bool {
        self.poll();
        self.flush();
        let mut lane = lock(&self.lane);
        lane.rounds_left -= u32::from(lane.flights.is_empty());
        lane.rounds_left != 0
    }
}
