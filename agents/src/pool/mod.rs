//! The workers that help packet processors with large dispatches, and with packets that may overlap.
//!
//! A processor never depends on them: it works on its own job, and waits only for chunks that a worker has claimed.
//!
//! Each worker has a `mailbox`, and worker *n* gets seat *n* of a job if it is free. Calls fan out: whoever is called for
//! several seats keeps the first, and hands the upper half of them on until no other is left. So no thread calls more than
//! seven of 128, and no lock is common to all. Only calls that find every worker busy wait in a list.

mod mailbox;
mod monitor;
#[cfg(test)]
pub mod tests;

pub use monitor::Watch;

use crate::claims::CREW;
use crate::job::JobRef;
use crate::line::Line;
use crate::policy::{Plan, Share};
use crate::wave_slots::WaveSlots;
use crate::worker::Worker;
use gangway_host::cores::{self, Cores};
use gangway_host::sync::lock;
use gangway_host::thread::{self, Thread};
use gangway_runtime::Result;
use mailbox::Mailbox;
use monitor::Monitor;
use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

/// The pool's threads end with this, so none of them may hold it.
pub struct OwnedPool(Arc<Pool>);

pub struct Pool {
    /// For the seats from 1 on. A worker's thread starts with its first call.
    mailboxes: Box<[Mailbox]>,
    /// The calls for which no worker was free.
    vacancies: Line<Mutex<Vec<Call>>>,
    has_vacancies: Line<AtomicBool>,
    monitor: Arc<Monitor>,
    wave_slots: Arc<WaveSlots>,
    /// Those that the workers keep to, unless they may use all.
    cores: Option<Cores>,
}

/// Something other than a job's work-groups that a worker can do.
pub trait Errand: Send + Sync {
    fn is_wanted(&self) -> bool;
    fn run(&self, worker: &Worker);
}

#[derive(Clone)]
enum Call {
    /// To take the first of these seats, and to fill the others.
    Seats(JobRef, Range<usize>),
    Errand(Arc<dyn Errand>),
}

impl Call {
    fn is_wanted(&self) -> bool {
        match self {
            Call::Seats(job, _) => !job.claims.is_exhausted(),
            Call::Errand(errand) => errand.is_wanted(),
        }
    }

    /// Whether its worker is sure to be back soon. Waiting for that one keeps the seats as they were in the last launch.
    fn is_over(&self) -> bool {
        match self {
            Call::Seats(job, _) => job.claims.is_finished(),
            Call::Errand(_) => false,
        }
    }

    /// The mailbox to try first. Errands go to the workers that jobs want last.
    fn first_choice(&self, count: usize) -> usize {
        match self {
            Call::Seats(_, seats) => seats.start - 1,
            Call::Errand(_) => count / 2,
        }
    }
}

impl OwnedPool {
    pub fn new(threads: u32, wave_slots: Arc<WaveSlots>, cores: Option<Cores>) -> OwnedPool {
        OwnedPool(Arc::new(Pool {
            mailboxes: (1..threads).map(|_| Mailbox::default()).collect(),
            vacancies: Line::default(),
            has_vacancies: Line::default(),
            monitor: Arc::default(),
            wave_slots,
            cores,
        }))
    }
}

impl Deref for OwnedPool {
    type Target = Arc<Pool>;

    fn deref(&self) -> &Arc<Pool> {
        &self.0
    }
}

impl Drop for OwnedPool {
    fn drop(&mut self) {
        let threads = Vec::from_iter(self.mailboxes.iter().filter_map(Mailbox::close).chain(self.monitor.close()));
        threads.into_iter().for_each(thread::join);
        lock(self.vacancies.for_writing()).clear();
    }
}

impl Pool {
    /// How many threads can work on one job, its processor included.
    pub fn threads(&self) -> u32 {
        self.mailboxes.len() as u32 + 1
    }

    /// A worker for a packet processor's own thread.
    pub fn new_worker(&self) -> Worker {
        Worker::new(self.wave_slots.clone())
    }

    /// Runs a job to its end, on this thread and on workers. Returns this thread's share.
    pub fn run(self: &Arc<Self>, job: &JobRef, plan: Plan, worker: &Worker) -> Result<Share> {
        let seats = 1 + plan.helpers as usize;
        let core = cores::current();
        self.fill_seats(job, 1..seats, core);
        let watch = plan.is_watched.then(|| self.add_seats_if_slow(job.clone(), seats, core));
        let share = job.work(worker, 0);
        drop(watch);
        self.serve_vacancies();
        job.finish().map(|()| share)
    }

    fn add_seats_if_slow(self: &Arc<Self>, job: JobRef, taken: usize, core: usize) -> Watch {
        self.while_slow(move |pool| {
            let wanted = job.claims.unclaimed().saturating_add(taken as u64).min(pool.threads().into());
            pool.fill_seats(&job, taken..wanted as usize, core);
            false
        })
    }

    /// Has another thread call `look` now and then, once the watch has lasted a while, until that returns false.
    pub fn while_slow(self: &Arc<Self>, look: impl Fn(&Arc<Pool>) -> bool + Send + Sync + 'static) -> Watch {
        let pool = self.clone();
        self.monitor.watch(Arc::new(move || look(&pool)))
    }

    /// Gives an errand to a worker as soon as one is free. That should not run on `core`, which is busy.
    pub fn send(self: &Arc<Self>, errand: Arc<dyn Errand>, core: usize) {
        let call = Call::Errand(errand);
        if !self.offer(&call, core) {
            self.add_vacancy(call);
        }
    }

    /// For the thread in the seat before these.
    fn fill_seats(self: &Arc<Self>, job: &JobRef, mut seats: Range<usize>, core: usize) {
        while !seats.is_empty() && !job.claims.is_exhausted() {
            let upper_half = seats.start + (seats.len() - 1) / 2..seats.end;
            let own_count = if upper_half.len() >= CREW { job.with_own_count() } else { job.clone() };
            if !self.offer(&Call::Seats(own_count, upper_half.clone()), core) {
                return self.add_vacancy(Call::Seats(job.clone(), seats));
            }
            seats.end = upper_half.start;
        }
    }

    /// Returns whether a worker was free. The pool has at least one, or nobody would call.
    fn offer(self: &Arc<Self>, call: &Call, core: usize) -> bool {
        let count = self.mailboxes.len();
        let first = call.first_choice(count);
        let others = (first + 1..count).chain(0..first).filter(|&number| self.mailboxes[number].is_empty());
        let mut choices = std::iter::once(first).chain(others);
        choices.any(|number| self.mailboxes[number].offer(call, core, || self.start_worker(number)))
    }

    fn add_vacancy(self: &Arc<Self>, call: Call) {
        let mut vacancies = lock(self.vacancies.for_writing());
        vacancies.push(call);
        self.has_vacancies.for_writing().store(true, SeqCst);
        drop(vacancies);
        // A worker that has become free meanwhile has not seen it.
        self.serve_vacancies();
    }

    fn serve_vacancies(self: &Arc<Self>) {
        if self.has_vacancies.for_reading().load(SeqCst) {
            let mut vacancies = lock(self.vacancies.for_writing());
            vacancies.retain(|call| call.is_wanted() && !self.offer(call, cores::current()));
            self.has_vacancies.for_writing().store(!vacancies.is_empty(), SeqCst);
        }
    }

    fn start_worker(self: &Arc<Self>, number: usize) -> Option<Thread> {
        let pool = self.clone();
        let started = thread::spawn("gangway-worker", move || pool.serve(number));
        let thread = started.inspect_err(|error| log::warn!("going on without another worker: {error}")).ok()?;
        self.cores.iter().for_each(|cores| cores.assign(&thread));
        Some(thread)
    }

    /// A worker's life.
    fn serve(self: Arc<Self>, number: usize) {
        let worker = self.new_worker();
        while let Some(call) = self.mailboxes[number].next_call(|| self.serve_vacancies()) {
            match call {
                Call::Seats(job, seats) => {
                    self.fill_seats(&job, seats.start + 1..seats.end, cores::current());
                    job.work(&worker, seats.start);
                }
                Call::Errand(errand) => errand.run(&worker),
            }
        }
    }
}
