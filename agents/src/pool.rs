//! The workers that help packet processors with large dispatches.
//!
//! A processor never depends on them: it works on its own job, and waits only for chunks that a worker has claimed.
//! Workers start when they are first wanted. While jobs come that may yet prove long, one of them is the monitor and
//! checks now and then, so that posting such a job wakes nobody.

use crate::job::{Dispatch, Job};
use crate::policy::{Plan, Share};
use crate::wave_slots::WaveSlots;
use crate::worker::Worker;
use gangway_host::cores::{self, Allowed, Cores};
use gangway_host::sync::{Padded, lock};
use gangway_host::thread::{self, Thread};
use gangway_runtime::Result;
use gangway_runtime::wait::{self, MICROSECOND};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// How long a worker spins for another job before it sleeps.
const SPIN_FOR_JOB: u64 = 200 * MICROSECOND;
/// How long a job that should be short may run before it gets help.
const SLOW: u64 = 100 * MICROSECOND;
const MONITOR_PERIOD: Duration = Duration::from_millis(1);

pub struct Pool(Arc<Shared>);

struct Shared {
    /// The most workers, which is one less than the threads on a job.
    size: u32,
    wave_slots: Arc<WaveSlots>,
    /// Those that the workers keep to, unless they may use all.
    cores: Option<Cores>,
    state: Mutex<State>,
    wake: Condvar,
    /// Changes when workers are wanted. Spinning ones watch it, and leave the lock alone.
    calls: Padded<AtomicU64>,
}

#[derive(Default)]
struct State {
    posts: Vec<Post>,
    workers: Vec<Member>,
    spinning: u32,
    sleeping: u32,
    has_monitor: bool,
    /// Whether a job was posted for the monitor since it last looked.
    has_new_watched_post: bool,
    is_closing: bool,
}

/// A worker's thread.
struct Member {
    thread: Thread,
    /// The core on which it has gone to sleep.
    sleeps_on: Option<usize>,
    /// Its cores, while it is kept off that of the thread which called it.
    allowed: Option<Allowed>,
}

impl Member {
    fn keep_off(&mut self, core: usize) {
        self.allowed = self.allowed.take().or_else(|| cores::keep_off(&self.thread, core));
    }
}

struct Post {
    job: Arc<Job>,
    /// How many more workers may join.
    vacancies: u32,
    /// For a job that gets more help if it is slow: the time from which it is.
    slow_at: Option<u64>,
}

impl Pool {
    pub fn new(threads: u32, wave_slots: Arc<WaveSlots>, cores: Option<Cores>) -> Pool {
        Pool(Arc::new(Shared {
            size: threads - 1,
            wave_slots,
            cores,
            state: Mutex::default(),
            wake: Condvar::new(),
            calls: Padded::default(),
        }))
    }

    /// How many threads can work on one job, its processor included.
    pub fn threads(&self) -> u32 {
        self.0.size + 1
    }

    /// A worker for a packet processor's own thread.
    pub fn new_worker(&self) -> Worker {
        Worker::new(self.0.wave_slots.clone())
    }

    /// Runs a dispatch to its end, on this thread and on workers. Returns this thread's share.
    pub fn run(&self, dispatch: Dispatch, plan: Plan, worker: &Worker) -> Result<Share> {
        let job = Arc::new(Job::new(dispatch, plan));
        let slow_at = plan.is_watched.then(|| wait::now() + SLOW);
        let mut state = lock(&self.0.state);
        state.posts.push(Post { job: job.clone(), vacancies: plan.helpers, slow_at });
        state.has_new_watched_post |= plan.is_watched;
        let wanted = plan.helpers + u32::from(plan.is_watched && !state.has_monitor);
        self.0.call(state, wanted);
        let share = job.work(worker, 0);
        lock(&self.0.state).posts.retain(|post| !Arc::ptr_eq(&post.job, &job));
        job.finish().map(|()| share)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut state = lock(&self.0.state);
        state.is_closing = true;
        let workers = std::mem::take(&mut state.workers);
        self.0.call(state, self.0.size);
        for worker in workers {
            thread::join(worker.thread);
        }
    }
}

impl Shared {
    /// Gets up to `count` workers to look at the posts: spinning ones first, then sleeping ones, then new ones.
    fn call(self: &Arc<Self>, mut state: MutexGuard<'_, State>, count: u32) {
        if count == 0 {
            return;
        }
        let missing = count.saturating_sub(state.spinning);
        let sleeping = state.sleeping;
        let room = if state.is_closing { 0 } else { self.size - state.workers.len() as u32 };
        for _ in 0..missing.saturating_sub(sleeping).min(room) {
            let shared = self.clone();
            let number = state.workers.len() + 1;
            match thread::spawn("gangway-worker", move || shared.serve(number)) {
                Ok(thread) => {
                    self.cores.iter().for_each(|cores| cores.assign(&thread));
                    state
                        .workers
                        .push_mut(Member { thread, sleeps_on: None, allowed: None })
                        .keep_off(cores::current());
                }
                Err(error) => log::warn!("going on without another worker: {error}"),
            }
        }
        if missing > 0 && sleeping > 0 {
            let own = cores::current();
            state.workers.iter_mut().filter(|it| it.sleeps_on == Some(own)).for_each(|it| it.keep_off(own));
        }
        drop(state);
        self.calls.0.fetch_add(1, Relaxed);
        if missing < sleeping {
            (0..missing).for_each(|_| self.wake.notify_one());
        } else if sleeping > 0 {
            self.wake.notify_all();
        }
    }

    /// A worker's life. They are numbered from 1.
    fn serve(self: Arc<Self>, number: usize) {
        let worker = Worker::new(self.wave_slots.clone());
        let mut has_worked = false;
        let mut state = lock(&self.state);
        while !state.is_closing {
            state.workers[number - 1].sleeps_on = None;
            state.workers[number - 1].allowed.take().into_iter().for_each(Allowed::restore);
            let opened = state.open_slow_posts(self.size);
            if let Some(job) = state.join_job() {
                // If this was the monitor, other jobs need a new one.
                let relief = u32::from(!state.has_monitor && state.has_watched_posts());
                self.call(state, opened.saturating_sub(1) + relief);
                job.work(&worker, number);
                has_worked = true;
                state = lock(&self.state);
            } else if std::mem::take(&mut has_worked) {
                state = self.spin(state);
            } else {
                state.workers[number - 1].sleeps_on = Some(cores::current());
                state = self.sleep(state);
            }
        }
    }

    fn spin<'a>(&'a self, mut state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        let calls = self.calls.0.load(Relaxed);
        state.spinning += 1;
        drop(state);
        wait::spin(SPIN_FOR_JOB, || (self.calls.0.load(Relaxed) != calls).then_some(()));
        state = lock(&self.state);
        state.spinning -= 1;
        state
    }

    fn sleep<'a>(&self, mut state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        state.sleeping += 1;
        if !state.has_monitor && (std::mem::take(&mut state.has_new_watched_post) || state.has_watched_posts()) {
            state.has_monitor = true;
            state = self.wake.wait_timeout(state, MONITOR_PERIOD).unwrap_or_else(PoisonError::into_inner).0;
            state.has_monitor = false;
        } else {
            state = self.wake.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
        state.sleeping -= 1;
        state
    }
}

impl State {
    fn has_watched_posts(&self) -> bool {
        self.posts.iter().any(|post| post.slow_at.is_some())
    }

    /// Opens vacancies in the jobs that have proved slow, and returns how many.
    fn open_slow_posts(&mut self, most: u32) -> u32 {
        let mut opened = 0;
        for post in &mut self.posts {
            if post.slow_at.take_if(|&mut time| time <= wait::now()).is_some() {
                post.vacancies = post.job.unclaimed().min(most.into()) as u32;
                opened += post.vacancies;
            }
        }
        opened
    }

    fn join_job(&mut self) -> Option<Arc<Job>> {
        let post = self.posts.iter_mut().find(|post| post.vacancies > 0 && post.job.unclaimed() > 0)?;
        post.vacancies -= 1;
        Some(post.job.clone())
    }
}
