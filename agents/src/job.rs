//! Runs a dispatch's work-groups, in chunks.

use crate::check::Watchers;
use crate::claims::Claims;
use crate::line::Counted;
use crate::policy::{Chunks, Plan, Share};
use crate::residency::ExtraThreads;
use crate::worker::Worker;
use gangway_code_object::abi::{Entry, Launch, status};
use gangway_host::sync::lock;
use gangway_runtime::wait::{self, MICROSECOND, Sleepers};
use gangway_runtime::{Error, Result};
use std::ops::{Deref, Range};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock};

/// How long a job's owner spins for its helpers' last chunks.
const SPIN_FOR_HELPERS: u64 = 200 * MICROSECOND;

/// A kernel, the launch to call it with, and the work-groups of that which are to run.
pub struct Dispatch {
    entry: Entry,
    launch: Launch,
    range: Range<u64>,
    /// Only for a checked kernel.
    pub watchers: Option<Box<Watchers>>,
}

// SAFETY: the ABI lets any number of threads run one launch.
unsafe impl Send for Dispatch {}
// SAFETY: as for Send.
unsafe impl Sync for Dispatch {}

impl Dispatch {
    /// # Safety
    ///
    /// The launch must suit the kernel. Its code, and all that the launch points to, must stay valid while groups run.
    pub unsafe fn new(entry: Entry, launch: Launch, range: Range<u64>) -> Dispatch {
        Dispatch { entry, launch, range, watchers: None }
    }

    pub fn groups(&self) -> u64 {
        self.range.end - self.range.start
    }

    /// Only for a thread that has groups to run, which keeps the flag alive.
    fn is_cancelled(&self) -> bool {
        // SAFETY: see `new`.
        unsafe { &*self.launch.cancel }.load(Relaxed) != 0
    }

    /// `first` counts from the start of the range.
    #[inline]
    pub fn run(&self, worker: &Worker, first: u64, count: u64) -> Result<()> {
        if let Some(watchers) = &self.watchers {
            worker.watcher.replace(Some(watchers.lend()));
        }
        // SAFETY: see `new`. The services get the worker that they expect.
        let status = unsafe { (self.entry)(&self.launch, worker.as_pointer(), self.range.start + first, count) };
        if let Some(watchers) = &self.watchers {
            watchers.take_back(worker.watcher.take());
        }
        worker.finish()?;
        match status {
            status::DONE => Ok(()),
            status::OUT_OF_MEMORY => Err(Error::OUT_OF_RESOURCES.because("there is no memory for a work-group")),
            other => Err(Error::FATAL.because(format_args!("a kernel returned the unknown status {other}"))),
        }
    }

    pub fn run_alone(&self, worker: &Worker, chunks: Chunks) -> Result<Share> {
        let start = wait::now();
        let mut done = 0;
        while done < self.groups() && !self.is_cancelled() {
            let count = chunks.most.min(self.groups() - done);
            self.run(worker, done, count)?;
            done += count;
        }
        Ok(Share { groups: done, nanoseconds: wait::now() - start })
    }
}

/// A dispatch that several threads work on. One that comes late finds nothing to claim, and so touches nothing of
/// the launch.
pub struct Job {
    dispatch: Dispatch,
    pub claims: Claims,
    owner: Sleepers,
    error: OnceLock<Error>,
    /// Only for a job whose work-groups may all have to run at once.
    extra: Option<Mutex<ExtraThreads>>,
}

/// A job has a count of references for each crew, so that its threads do not all write to one.
#[derive(Clone)]
pub enum JobRef {
    First(Counted<Job>),
    Further(Counted<Counted<Job>>),
}

impl Job {
    pub fn new(dispatch: Dispatch, plan: Plan) -> Job {
        let claims = Claims::new(dispatch.groups(), plan.chunks);
        let extra = plan.is_resident.then(Mutex::default);
        Job { dispatch, claims, owner: Sleepers::default(), error: OnceLock::new(), extra }
    }

    /// Waits until no thread runs a group any more.
    pub fn finish(&self) -> Result<()> {
        wait::until(&[&self.owner], SPIN_FOR_HELPERS, || self.claims.is_finished().then_some(()));
        self.extra.iter().for_each(|extra| std::mem::take(&mut *lock(extra)).join());
        self.error.get().cloned().map_or(Ok(()), Err)
    }
}

impl Deref for JobRef {
    type Target = Job;

    fn deref(&self) -> &Job {
        self.first()
    }
}

impl JobRef {
    pub fn new(job: Job) -> JobRef {
        JobRef::First(Counted::new(job))
    }

    fn first(&self) -> &Counted<Job> {
        match self {
            JobRef::First(job) => job,
            JobRef::Further(job) => job,
        }
    }

    pub fn with_own_count(&self) -> JobRef {
        JobRef::Further(Counted::new(self.first().clone()))
    }

    /// Runs chunks until none is left to claim.
    pub fn work(&self, worker: &Worker, seat: usize) -> Share {
        worker.resident_job.replace(self.extra.is_some().then(|| self.clone()));
        let start = wait::now();
        let mut groups = 0;
        for chunk in self.claims.claimer(seat) {
            let count = chunk.end - chunk.start;
            groups += count;
            if let Err(error) = self.dispatch.run(worker, chunk.start, count) {
                self.error.get_or_init(|| error);
            }
            if self.error.get().is_some() || self.dispatch.is_cancelled() {
                self.claims.abandon();
            }
        }
        worker.resident_job.take();
        if self.claims.is_finished() {
            self.owner.wake();
        }
        Share { groups, nanoseconds: wait::now() - start }
    }

    /// For a worker whose work-group spins.
    pub fn note_spinning(&self, worker: &Worker) {
        if let Some(extra) = &self.extra
            && self.claims.unclaimed() > 0
            && let Ok(mut extra) = extra.try_lock()
        {
            extra.add_if_stalled(self, &worker.wave_slots);
        }
    }
}
