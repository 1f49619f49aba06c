//! Dispatches without the barrier bit run beside each other, where that keeps more cores busy.
//!
//! A queue's own thread still waits for all its packets. Before a dispatch that leaves cores free and may take a while, it sets
//! that packet aside, and the pool's workers *assist*: each takes such dispatches for as long as it finds them ready. If
//! one of those wants all cores, the queue's thread works on it too once it is free, since the pool has one thread less than that.

use crate::job::{Dispatch, Job, JobRef};
use crate::policy::{Length, Plan, Share};
use crate::pool::{Errand, Pool, Watch};
use crate::processor::{LastKernel, Processor, without_panic};
use crate::variants::Variants;
use crate::worker::Worker;
use gangway_host::cores;
use gangway_host::sync::lock;
use gangway_runtime::wait::{self, MICROSECOND};
use gangway_runtime::{Consumer, Kernel, Queue, Result, Table};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, Mutex, Weak};

/// How long an assistant looks for a packet, if it is new or its last one took longer than this.
const SPIN_FOR_PACKET: u64 = 20 * MICROSECOND;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Owner,
    Assistant,
}

/// What all threads need that run one queue's packets.
pub struct Station {
    pub queue: Arc<Queue>,
    pub kernels: Arc<Table<Kernel>>,
    /// That of the queue's compute units.
    pub pool: Arc<Pool>,
    pub variants: Variants,
    /// Assistants' jobs that have a seat for the queue's own thread.
    wide_jobs: Mutex<Vec<JobRef>>,
    has_wide_jobs: AtomicBool,
    /// Whether an assistant has been sent for and has not come yet.
    expects_assistant: AtomicBool,
    /// Whether the queue has gone to other compute units.
    is_closed: AtomicBool,
}

/// It may wait long for a free worker, and must not keep a queue that is destroyed meanwhile.
struct Invitation(Weak<Station>);

impl Station {
    pub fn new(queue: Arc<Queue>, kernels: Arc<Table<Kernel>>, pool: Arc<Pool>, variants: Variants) -> Arc<Station> {
        Arc::new(Station {
            queue,
            kernels,
            pool,
            variants,
            wide_jobs: Mutex::default(),
            has_wide_jobs: false.into(),
            expects_assistant: false.into(),
            is_closed: false.into(),
        })
    }

    pub fn move_to(&self, pool: Arc<Pool>) -> Arc<Station> {
        self.is_closed.store(true, Relaxed);
        Station::new(self.queue.clone(), self.kernels.clone(), pool, self.variants)
    }

    /// Lets later packets start during a dispatch, if that is worth it. The watch is for those that come late.
    pub fn share_queue(self: &Arc<Self>, consumer: &mut Consumer, plan: &Plan, role: Role) -> Option<Watch> {
        let leaves_cores = plan.helpers + 1 < self.pool.threads();
        if !consumer.expects_overlap() || !leaves_cores || plan.length == Length::Short {
            return None;
        }
        consumer.set_aside();
        let core = cores::current();
        let is_worth_a_guess = role == Role::Owner && plan.length == Length::Long;
        if is_worth_a_guess || plan.length >= Length::Medium && self.queue.has_packet_for_assistant() {
            self.invite(core);
        }
        let station = (role == Role::Owner).then(|| self.clone())?;
        Some(self.pool.while_slow(move |_| {
            if station.queue.has_packet_for_assistant() {
                station.invite(core);
            }
            true
        }))
    }

    /// Runs a dispatch on the pool.
    pub fn run(&self, dispatch: Dispatch, plan: Plan, worker: &Worker, role: Role) -> Result<Share> {
        let job = JobRef::new(Job::new(dispatch, plan));
        if role == Role::Owner || plan.helpers + 1 < self.pool.threads() {
            return self.pool.run(&job, plan, worker);
        }
        self.change_wide_jobs(|jobs| jobs.push(job.clone()));
        self.queue.ask_for_help();
        let share = self.pool.run(&job, plan, worker);
        self.change_wide_jobs(|jobs| jobs.retain(|other| !other.claims.is_exhausted()));
        share
    }

    /// For the queue's own thread, before it takes another packet.
    #[inline]
    pub fn help_assistants(&self, consumer: &mut Consumer, worker: &Worker) {
        let find_job = || if self.has_wide_jobs.load(SeqCst) { self.change_wide_jobs(Vec::pop) } else { None };
        while let Some(job) = consumer.stand_by(find_job) {
            job.work(worker, self.pool.threads() as usize - 1);
        }
    }

    fn change_wide_jobs<T>(&self, change: impl FnOnce(&mut Vec<JobRef>) -> T) -> T {
        let mut jobs = lock(&self.wide_jobs);
        let result = change(&mut jobs);
        self.has_wide_jobs.store(!jobs.is_empty(), SeqCst);
        result
    }

    fn invite(self: &Arc<Self>, core: usize) {
        if !self.expects_assistant.swap(true, Relaxed) {
            self.pool.send(Arc::new(Invitation(Arc::downgrade(self))), core);
        }
    }

    fn assist(self: &Arc<Self>, consumer: &mut Consumer, worker: &Worker) -> Result<()> {
        let processor = Processor::new(self, worker, Role::Assistant);
        let mut last = LastKernel::default();
        let mut patience = SPIN_FOR_PACKET;
        while let Some(packet) = wait::spin(patience, || consumer.try_receive(|| !self.is_closed.load(Relaxed))) {
            let start = wait::now();
            processor.process(&packet?, consumer, &mut last)?;
            // Short dispatches gain nothing from two threads that fight for them.
            patience = if wait::now() - start < SPIN_FOR_PACKET { 0 } else { SPIN_FOR_PACKET };
        }
        Ok(())
    }
}

impl Errand for Invitation {
    fn is_wanted(&self) -> bool {
        self.0.strong_count() != 0
    }

    fn run(&self, worker: &Worker) {
        let Some(station) = self.0.upgrade() else { return };
        station.expects_assistant.store(false, Relaxed);
        station.queue.assist(|consumer| without_panic(|| station.assist(consumer, worker)));
    }
}
