//! Command queues: which earlier commands a new one depends on.

use super::effects::Effects;
use super::event::{Blocker, Blockers};
use super::lane::Lane;
use super::{Event, Work};
use crate::context::Context;
use crate::device::Device;
use crate::error::{Result, require, require_room};
use crate::handle::{Handle, object};
use crate::thread::lock;
use opencl_sys::*;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};

pub struct Queue {
    pub properties: cl_command_queue_properties,
    /// As the program gave them, with the zero at their end.
    pub property_list: Vec<cl_queue_properties>,
    order: Mutex<Order>,
    pub(super) lane: Mutex<Lane>,
    /// Kernels in flight that commands wait for, and that the next flush has to watch.
    unflushed: Mutex<Vec<Weak<Event>>>,
    /// Whether a kernel has failed and no call has said so yet.
    has_fault: AtomicBool,
    pub device: Arc<Device>,
    pub context: Arc<Context>,
    handle: Handle<Queue>,
}

object!(Queue, CL_INVALID_COMMAND_QUEUE, needs threads);

/// A command that has not ended is kept alive by what it waits for, so these references can be weak.
#[derive(Default)]
struct Order {
    /// The command that all later ones wait for. In an in-order queue that is the last.
    barrier: Weak<Event>,
    /// The commands since then, some of which may have ended.
    others: Vec<Weak<Event>>,
}

impl Order {
    fn open(&self) -> impl Iterator<Item = Arc<Event>> {
        [&self.barrier].into_iter().chain(&self.others).filter_map(open)
    }
}

fn open(event: &Weak<Event>) -> Option<Arc<Event>> {
    event.upgrade().filter(|event| !event.has_ended())
}

pub struct Command {
    pub kind: cl_command_type,
    pub work: Work,
    pub wait_list: Vec<Arc<Event>>,
    /// Whether the caller goes on to [wait](Queue::wait_for).
    pub is_blocking: bool,
}

impl Queue {
    pub fn new(
        context: Arc<Context>,
        device: Arc<Device>,
        properties: cl_command_queue_properties,
        list: &[cl_queue_properties],
    ) -> Arc<Queue> {
        Arc::new(Queue {
            properties,
            property_list: list.to_vec(),
            order: Default::default(),
            lane: Default::default(),
            unflushed: Default::default(),
            has_fault: Default::default(),
            device,
            context,
            handle: Default::default(),
        })
    }

    pub(super) fn is_in_order(&self) -> bool {
        self.properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0
    }

    pub(super) fn is_profiled(&self) -> bool {
        self.properties & CL_QUEUE_PROFILING_ENABLE != 0
    }

    /// Zero unless the queue is profiled.
    pub(super) fn now(&self) -> u64 {
        if self.is_profiled() { self.device.agent.now() } else { 0 }
    }

    pub fn enqueue(self: &Arc<Self>, Command { kind, work, wait_list, is_blocking }: Command) -> Result<Arc<Event>> {
        require_room(0)?;
        wait_list.iter().try_for_each(|event| self.context.require_same(event.context()))?;
        let is_kernel = work.is_kernel();
        let is_brief = work.is_brief();
        if !is_kernel && !is_blocking {
            self.retire();
        }
        let event = Event::command(self.clone(), kind, work, is_blocking);
        let blockers = self.place(&event, wait_list);
        for Blocker { event: blocker, .. } in &blockers {
            let is_ours = blocker.queue().is_some_and(|queue| Arc::ptr_eq(queue, self));
            if blocker.block(&event, is_kernel && is_ours) && !is_blocking {
                // A program that reads a result mostly waits next, and then sees to the kernel itself, which is faster.
                if is_ours && is_brief {
                    lock(&self.unflushed).push(Arc::downgrade(blocker));
                } else {
                    blocker.watch(&mut lock(&blocker.state));
                }
            }
        }
        if !blockers.is_empty() {
            let mut state = lock(&event.state);
            state.blockers = blockers;
            event.wake(&mut state);
        }
        Effects::of(|effects| event.clone().let_go(effects));
        if !is_brief && !is_blocking && event.is_held() {
            self.flush();
        }
        Ok(event)
    }

    /// Gives a command its place in the queue, and returns what it depends on.
    fn place(&self, event: &Arc<Event>, wait_list: Vec<Arc<Event>>) -> Blockers {
        let awaits_all = wait_list.is_empty() && [CL_COMMAND_MARKER, CL_COMMAND_BARRIER].contains(&event.command_type);
        let mut blockers = Blockers::from_iter(wait_list.into_iter().map(|event| Blocker { event, is_listed: true }));
        let mut order = lock(&self.order);
        let others = if awaits_all { &order.others[..] } else { &[] };
        let earlier = [&order.barrier].into_iter().chain(others).filter_map(open);
        blockers.extend(earlier.map(|event| Blocker { event, is_listed: false }));
        if awaits_all {
            order.others.clear();
        }
        if self.is_in_order() || event.command_type == CL_COMMAND_BARRIER {
            order.barrier = Arc::downgrade(event);
        } else {
            if order.others.len() == order.others.capacity() {
                order.others.retain(|other| open(other).is_some());
                let room = order.others.len();
                order.others.reserve(room);
            }
            order.others.push(Arc::downgrade(event));
        }
        blockers
    }

    /// Sees to it that every command starts as soon as it can, with no further call.
    pub fn flush(&self) {
        let unflushed = std::mem::take(&mut *lock(&self.unflushed));
        unflushed.iter().filter_map(open).for_each(|event| event.watch(&mut lock(&event.state)));
    }

    /// Commands that have not ended. Once these have, so have all others.
    pub(super) fn open_commands(&self) -> Vec<Arc<Event>> {
        lock(&self.order).open().collect()
    }

    pub fn finish(&self) -> Result {
        self.open_commands().iter().for_each(|event| _ = event.wait());
        self.take_fault()
    }

    /// The end of a blocking call.
    pub fn wait_for(&self, event: &Arc<Event>) -> Result {
        event.wait().and(self.take_fault())
    }

    pub(super) fn note_fault(&self) {
        self.has_fault.store(true, Relaxed);
    }

    /// A program that uses no events has no other way to learn that its results are wrong.
    fn take_fault(&self) -> Result {
        require(!(self.has_fault.load(Relaxed) && self.has_fault.swap(false, Relaxed)), CL_OUT_OF_RESOURCES)
    }
}
