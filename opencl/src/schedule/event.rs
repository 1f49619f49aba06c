//! Events: the state of a command, and its edges in the graph.

use super::effects::Effects;
use super::{Queue, Work};
use crate::context::Context;
use crate::error::{Result, require};
use crate::handle::{Handle, object};
use crate::thread::lock;
use gangway_hsa::Ticket;
use opencl_sys::*;
use smallvec::SmallVec;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI32, AtomicU64, AtomicUsize};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

pub(super) type Callback = Box<dyn FnOnce(&Event, cl_int) + Send>;

pub struct Event {
    pub command_type: cl_command_type,
    /// It only falls, and only while the state is locked.
    status: AtomicI32,
    /// The blockers that have not let it go, and one more while blockers are added.
    unmet: AtomicUsize,
    /// A kernel's number in its lane, or 0 before its flight. Only who has locked the lane uses it.
    pub(super) flight: AtomicU64,
    pub(super) state: Mutex<State>,
    changed: Condvar,
    owner: Owner,
    handle: Handle<Event>,
}

object!(Event, CL_INVALID_EVENT, needs threads);

enum Owner {
    Queue(Arc<Queue>),
    User(Arc<Context>),
}

#[derive(Default)]
pub(super) struct State {
    /// Until somebody starts it.
    pub work: Option<Work>,
    /// What it has to wait for, until it starts.
    pub blockers: Blockers,
    dependents: Vec<Dependent>,
    /// Each with the status that it waits for.
    callbacks: Vec<(cl_int, Callback)>,
    /// While a kernel is in flight.
    pub ticket: Option<Ticket>,
    /// Whether a thread stays with the event until it ends, so that no other has to be woken for it.
    pub is_awaited: bool,
    /// Whether a kernel has found its lane full.
    pub has_stood_in_line: bool,
    is_watched: bool,
    has_sleepers: bool,
    pub times: [u64; 4],
}

/// In an in-order queue there is mostly one.
pub(super) type Blockers = SmallVec<[Blocker; 1]>;

pub(super) struct Blocker {
    pub event: Arc<Event>,
    /// Whether a wait list names it. Only then does its failure pass on.
    pub is_listed: bool,
}

struct Dependent {
    event: Arc<Event>,
    /// Whether it is a kernel that can follow this one into the lane.
    follows: bool,
}

/// The indexes of a command's times.
#[derive(Clone, Copy)]
pub enum Moment {
    Queued,
    Submitted,
    Started,
    Ended,
}

impl State {
    pub fn has_failed_blocker(&self) -> bool {
        self.blockers.iter().any(|blocker| blocker.is_listed && blocker.event.status() < 0)
    }
}

impl Event {
    fn new(owner: Owner, command_type: cl_command_type, status: cl_int, state: State) -> Arc<Event> {
        let status = AtomicI32::new(status);
        let unmet = AtomicUsize::new(1);
        let state = Mutex::new(state);
        Arc::new(Event {
            command_type,
            status,
            unmet,
            flight: AtomicU64::new(0),
            state,
            changed: Condvar::new(),
            owner,
            handle: Handle::default(),
        })
    }

    pub fn user(context: Arc<Context>) -> Arc<Event> {
        Event::new(Owner::User(context), CL_COMMAND_USER, CL_SUBMITTED, State::default())
    }

    /// It starts once its blockers and its maker have all [let it go](Event::let_go).
    pub(super) fn command(queue: Arc<Queue>, kind: cl_command_type, work: Work, is_awaited: bool) -> Arc<Event> {
        let state = State { work: Some(work), is_awaited, times: [queue.now(); 4], ..State::default() };
        Event::new(Owner::Queue(queue), kind, CL_QUEUED, state)
    }

    pub fn queue(&self) -> Option<&Arc<Queue>> {
        if let Owner::Queue(queue) = &self.owner { Some(queue) } else { None }
    }

    pub fn context(&self) -> &Arc<Context> {
        match &self.owner {
            Owner::Queue(queue) => &queue.context,
            Owner::User(context) => context,
        }
    }

    /// The status as last noticed.
    pub fn status(&self) -> cl_int {
        self.status.load(Acquire)
    }

    pub fn has_ended(&self) -> bool {
        self.status() <= CL_COMPLETE
    }

    /// The status as it is now.
    pub fn poll(&self) -> cl_int {
        if let Some(queue) = self.queue().filter(|_| !self.has_ended()) {
            queue.poll();
        }
        self.status()
    }

    pub fn time(&self, moment: Moment) -> Result<u64> {
        let is_known = self.queue().is_some_and(|queue| queue.is_profiled()) && self.poll() == CL_COMPLETE;
        require(is_known, CL_PROFILING_INFO_NOT_AVAILABLE).map(|()| lock(&self.state).times[moment as usize])
    }

    pub fn set_user_status(self: &Arc<Self>, status: cl_int) -> Result {
        require(self.queue().is_none(), CL_INVALID_EVENT)?;
        require(status <= CL_COMPLETE, CL_INVALID_VALUE)?;
        Effects::of(|effects| {
            let mut state = lock(&self.state);
            require(!self.has_ended(), CL_INVALID_OPERATION)?;
            self.advance(&mut state, status, effects);
            Ok(())
        })
    }

    /// Calls back once the event has reached a status, which may be at once.
    pub fn on_status(self: &Arc<Self>, wanted: cl_int, callback: impl FnOnce(&Event, cl_int) + Send + 'static) {
        Effects::of(|effects| {
            let mut state = lock(&self.state);
            state.callbacks.push((wanted, Box::new(callback)));
            self.advance(&mut state, self.status(), effects);
            self.watch(&mut state);
        });
    }

    /// Holds `dependent` back until this has ended, or only until it is in flight if the dependent `follows` it.
    /// Returns whether the dependent now waits for a kernel in flight that nobody may notice.
    pub(super) fn block(&self, dependent: &Arc<Event>, follows: bool) -> bool {
        let mut state = lock(&self.state);
        if self.has_ended() || (follows && state.ticket.is_some()) {
            return false;
        }
        dependent.hold();
        state.dependents.push(Dependent { event: dependent.clone(), follows });
        state.ticket.is_some() && !state.is_watched
    }

    pub(super) fn hold(&self) {
        self.unmet.fetch_add(1, Relaxed);
    }

    pub(super) fn let_go(self: Arc<Self>, effects: &mut Effects) {
        if self.unmet.fetch_sub(1, AcqRel) == 1 {
            effects.ready.push(self);
        }
    }

    pub(super) fn is_held(&self) -> bool {
        self.unmet.load(Acquire) != 0
    }

    /// Sets the status, and does what follows from it.
    pub(super) fn advance(self: &Arc<Self>, state: &mut State, status: cl_int, effects: &mut Effects) {
        self.status.store(status, Release);
        let has_ended = status <= CL_COMPLETE;
        if has_ended {
            state.ticket = None;
        }
        let is_in_flight = state.ticket.is_some();
        for dependent in state.dependents.extract_if(.., |dependent| has_ended || (is_in_flight && dependent.follows)) {
            dependent.event.let_go(effects);
        }
        for (wanted, callback) in state.callbacks.extract_if(.., |&mut (wanted, _)| status <= wanted) {
            let event = self.clone();
            effects.defer(move || callback(&event, if status < 0 { status } else { wanted }));
        }
        self.wake(state);
    }

    /// If this is a kernel in flight that something depends on, sees to it that its end is noticed at once.
    pub(super) fn watch(&self, state: &mut State) {
        let is_needed =
            !(state.is_watched || state.is_awaited || state.dependents.is_empty() && state.callbacks.is_empty());
        if let (true, Some(ticket), Some(queue)) = (is_needed, &state.ticket, self.queue()) {
            let queue = Arc::downgrade(queue);
            // If this fails, the sweeper is still there.
            state.is_watched = ticket.clone().then(move || queue.upgrade().iter().for_each(|it| it.retire())).is_ok();
        }
    }

    pub(super) fn wake(&self, state: &mut State) {
        if std::mem::take(&mut state.has_sleepers) {
            self.changed.notify_all();
        }
    }

    /// Returns after the next change, or earlier.
    pub(super) fn sleep(&self, mut state: MutexGuard<'_, State>) {
        state.has_sleepers = true;
        drop(self.changed.wait(state).unwrap_or_else(PoisonError::into_inner));
    }
}
