//! Serves the [probes](gangway_code_object::probe) of checked kernels.
//!
//! A dispatch's threads share its `history`, and each has a [`Watcher`] for the work-group that it runs. An access goes
//! through `bounds`, `races` and `unset`, in the order that `accesses` gives. `collectives` compares what a group's
//! work-items do together, and `describe` has the words for findings.

mod accesses;
mod bounds;
mod collectives;
mod describe;
mod history;
mod races;
mod raw;
mod unset;

use crate::coroutines::{Scheduler, Wait};
use crate::worker::Worker;
use bounds::{Target, Validity};
use collectives::Collectives;
use gangway_code_object::abi::{Group, Launch};
use gangway_code_object::checks::Check;
use gangway_code_object::probe::{Probe, Site};
use gangway_host::sync::lock;
use gangway_runtime::{Error, Kernel};
use history::History;
use races::Detector;
use raw::SiteRef;
use rustc_hash::FxHashSet;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use unset::{Shadow, Shadows};

/// Those of one dispatch. A thread borrows one for each chunk of work-groups.
pub struct Watchers {
    history: Arc<History>,
    #[expect(clippy::vec_box, reason = "a worker holds one by its box")]
    idle: Mutex<Vec<Box<Watcher>>>,
}

pub struct Watcher {
    history: Arc<History>,
    /// Where the worker keeps the group and private segments.
    memory: Range<usize>,
    /// By flattened ID. A work-item's private memory, as far as it is in use.
    private: Vec<Range<usize>>,
    validity: Validity,
    shadows: Shadows,
    detector: Detector,
    collectives: Collectives,
    /// The one that has begun.
    atomic: Option<accesses::Atomic>,
    /// The checks and the pairs of sites that have had their finding.
    reported: FxHashSet<(u8, [SiteRef; 2])>,
}

/// A probe, and who makes it.
#[derive(Clone, Copy)]
struct Caller<'a> {
    site: SiteRef,
    item: usize,
    group: &'a Group,
    launch: &'a Launch,
    cancel: &'a AtomicU32,
    worker: &'a Worker,
}

/// What a work-item did that stops its queue, such as `stored 4 bytes at 0x0, which is not mapped`.
struct Fault {
    what: String,
    check: Option<Check>,
    variable: Option<(String, i64)>,
}

impl From<String> for Box<Fault> {
    fn from(what: String) -> Box<Fault> {
        Box::new(Fault { what, check: None, variable: None })
    }
}

type Outcome<T = ()> = Result<T, Box<Fault>>;

impl Watchers {
    /// # Safety
    ///
    /// The launch's arguments are what its kernel expects.
    pub unsafe fn new(kernel: &Kernel, launch: &Launch) -> Watchers {
        // SAFETY: the caller's promise.
        Watchers { history: Arc::new(unsafe { History::new(kernel, launch) }), idle: Mutex::default() }
    }

    pub fn lend(&self) -> Box<Watcher> {
        lock(&self.idle).pop().unwrap_or_else(|| Box::new(Watcher::new(self.history.clone())))
    }

    pub fn take_back(&self, watcher: Option<Box<Watcher>>) {
        lock(&self.idle).extend(watcher);
    }
}

/// # Safety
///
/// A kernel calls it as the ABI says.
pub unsafe extern "C" fn probe(group: *const Group, site: *const Site, a: u64, b: u64, c: u64, d: u64, e: u64) -> u64 {
    // SAFETY: a kernel passes the group that it was given, whose worker and launch are live while it runs.
    let (group, worker, launch) = unsafe { (&*group, Worker::from_pointer((*group).worker), &*(*group).launch) };
    // SAFETY: the flag lives as long as the launch, and the site as long as the kernel's code.
    let (cancel, site) = unsafe { (&*launch.cancel, SiteRef::new(site)) };
    let caller = Caller { site, item: worker.scheduler.running_index(), group, launch, cancel, worker };
    if cancel.load(Relaxed) != 0 {
        worker.answer.set([0; 2]);
        return 0;
    }
    let outcome = match site.probe {
        Probe::Barrier => wait_at_barrier(&caller, a).map(|()| 0),
        _ => match &mut *worker.watcher.borrow_mut() {
            Some(watcher) => watcher.serve(&caller, [a, b, c, d, e]),
            // SAFETY: the kernel's author vouches for its accesses, as in any kernel that is not checked.
            None => Ok(unsafe { accesses::unwatched(&caller, a, c) }),
        },
    };
    outcome.unwrap_or_else(|fault| caller.stop(&fault))
}

/// The watcher serves the other work-items meanwhile.
fn wait_at_barrier(caller: &Caller, number: u64) -> Outcome {
    let worker = caller.worker;
    worker.watcher.borrow_mut().iter_mut().try_for_each(|watcher| watcher.collectives.arrive(caller, number))?;
    worker.scheduler.suspend(Wait::Barrier);
    let Some(watcher) = &mut *worker.watcher.borrow_mut() else { return Ok(()) };
    let marks = if watcher.looks_for(Check::FenceFlags) { caller.site.marks } else { 0 };
    let is_first = watcher.detector.pass_barrier(worker.scheduler.round(), marks);
    if is_first { watcher.collectives.release(caller) } else { Ok(()) }
}

impl Caller<'_> {
    #[cold]
    fn stop(&self, fault: &Fault) -> u64 {
        let error = Error::EXCEPTION.because(describe::fault(self, fault));
        if self.worker.stop(error, self.cancel) {
            self.worker.tell_watcher(|watcher| watcher.add_fault(self, fault));
        }
        self.worker.answer.set([0; 2]);
        0
    }
}

impl Watcher {
    fn new(history: Arc<History>) -> Watcher {
        Watcher {
            memory: 0..0,
            private: Vec::new(),
            validity: Validity::default(),
            shadows: Shadows::default(),
            detector: Detector::new(),
            collectives: Collectives::default(),
            atomic: None,
            reported: FxHashSet::default(),
            history,
        }
    }

    pub fn use_memory(&mut self, memory: Range<usize>) {
        self.memory = memory;
    }

    fn looks_for(&self, check: Check) -> bool {
        self.history.checks.has(check)
    }

    #[inline(always)]
    fn serve(&mut self, caller: &Caller, operands: [u64; 5]) -> Outcome<u64> {
        let [a, b, c, d, e] = operands;
        let place = Target { address: a as usize, start: b as usize };
        match caller.site.probe {
            Probe::Load => return self.load(caller, place),
            Probe::Store => self.store(caller, place, c, Shadow { unset: d, origin: e })?,
            Probe::BeginAtomic => self.begin_atomic(caller, place)?,
            Probe::EndAtomic => return Ok(self.end_atomic(caller, a, b != 0, Shadow { unset: c, origin: d })),
            Probe::Start => self.start(caller, a as usize, b as usize..(b + c) as usize)?,
            Probe::End => self.end(caller),
            Probe::Forget => self.forget(caller, a as usize, b as usize),
            Probe::Branch | Probe::Address => self.report_use(caller, a, None),
            Probe::OutsideMember => self.report_member(caller, place, c as i64, d),
            Probe::Fence => self.detector.fence(&self.history, caller.item, caller.site.marks),
            Probe::Synchronize => self.detector.synchronize(&self.history, caller.item, a as usize, caller.site.marks),
            Probe::SubGroupBarrier => {
                self.detector.pass_sub_group_barrier(caller.item, caller.worker.scheduler.round())
            }
            Probe::EnterCall => self.collectives.enter_call(caller.item, a),
            Probe::LeaveCall => self.collectives.leave_call(caller.item),
            Probe::Agree => self.agree(caller, operands),
            Probe::BeginCopy => return Ok(self.begin_copy(caller, a)),
            Probe::EndCopy => self.detector.is_copying = false,
            Probe::Wait => self.wait(caller, a),
            Probe::PartialSubGroup => self.report_partial_sub_group(caller, a),
            Probe::UnequalLanes => self.report_unequal_lanes(caller, [a, b]),
            Probe::Barrier | Probe::Unset | Probe::InactiveLane => {}
        }
        Ok(0)
    }

    fn start(&mut self, caller: &Caller, item: usize, private: Range<usize>) -> Outcome {
        caller.worker.scheduler.set_running_index(item);
        if item == 0 {
            self.private.clear();
            self.collectives.start_group();
            self.detector.start_group(&self.history, caller.group, caller.launch);
            self.start_group_memory(caller)?;
        }
        self.private.resize(item, 0..0);
        self.private.push(private);
        Ok(())
    }

    /// For each work-item that a barrier lets go on, if that has no probe.
    pub fn pass_barrier(&mut self, round: u64) {
        self.detector.pass_barrier(round, 0);
    }

    /// The lanes of a wave have finished all their accesses by then.
    pub fn pass_meeting(&mut self, scheduler: &Scheduler) {
        if self.history.is_machine_code {
            self.detector.pass_sub_group_barrier(scheduler.running_index(), scheduler.round());
        }
    }

    /// The host may answer one signal with another, so all signals and queues count as one address.
    pub fn use_signal(&mut self, item: usize, marks: u16) {
        self.detector.synchronize(&self.history, item, usize::MAX, marks);
    }
}
