//! A pool of 128 threads, with a function in a kernel's place.

use super::*;
use crate::job::{Dispatch, Job};
use crate::policy::{Chunks, Length};
use gangway_code_object::abi::{Launch, status};
use gangway_host::thread::ThreadId;
use std::collections::{HashMap, HashSet};
use std::ffi::c_void;
use std::sync::Barrier;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

const THREADS: u32 = 128;

/// Each write to a line, while a test counts them.
static WRITES: Mutex<Option<Vec<(usize, ThreadId)>>> = Mutex::new(None);
/// So that no other test's writes are counted.
static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());

pub fn note_write(line: usize) {
    if thread::is_ours() {
        lock(&WRITES).iter_mut().for_each(|writes| writes.push((line, thread::current())));
    }
}

fn new_pool() -> OwnedPool {
    OwnedPool::new(THREADS, Arc::new(WaveSlots::new(THREADS)), None)
}

fn plan(seats: u32, ranges: u32) -> Plan {
    let chunks = Chunks { ranges, divisor: 8, least: 1, most: u64::MAX };
    Plan { helpers: seats - 1, is_watched: false, chunks, is_resident: false, length: Length::Long }
}

type Body<'a> = &'a (dyn Fn(Range<u64>) + Sync);

fn run(pool: &Arc<Pool>, groups: u64, plan: Plan, body: Body) {
    unsafe extern "C" fn entry(launch: *const Launch, _: *mut c_void, first: u64, count: u64) -> u32 {
        // SAFETY: the arguments are the body.
        let body = unsafe { *(*launch).kernarg.cast::<Body>() };
        body(first..first + count);
        status::DONE
    }
    static NEVER: AtomicU32 = AtomicU32::new(0);
    // SAFETY: a launch has only numbers and raw pointers, and `entry` uses no other than these.
    let dispatch = unsafe {
        let launch = Launch { kernarg: (&raw const body).cast(), cancel: &NEVER, ..std::mem::zeroed() };
        Dispatch::new(entry, launch, 0..groups)
    };
    pool.run(&JobRef::new(Job::new(dispatch, plan)), plan, &pool.new_worker()).unwrap();
}

/// Runs a job as cores of one speed would, and returns the thread of each work-group.
fn run_in_step(pool: &Arc<Pool>, groups: u64) -> Vec<Option<ThreadId>> {
    let step = Barrier::new(THREADS as usize);
    let threads = Mutex::new(vec![None; groups as usize]);
    let body = |chunk: Range<u64>| {
        lock(&threads)[chunk.start as usize..chunk.end as usize].fill(Some(thread::current()));
        step.wait();
    };
    run(pool, groups, plan(THREADS, THREADS), &body);
    threads.into_inner().unwrap()
}

fn wait_until_idle(pool: &Pool) {
    while !pool.mailboxes.iter().all(Mailbox::is_empty) {
        std::thread::yield_now();
    }
}

#[test]
fn each_thread_keeps_its_range_from_one_launch_to_the_next() {
    let _alone = lock(&ONE_AT_A_TIME);
    let pool = new_pool();
    let first = run_in_step(&pool, 512);
    assert_eq!(HashSet::<_>::from_iter(&first).len(), THREADS as usize);
    assert!(first.chunks(4).all(|range| range.iter().all(|thread| *thread == range[0])));
    assert!((0..10).all(|_| run_in_step(&pool, 512) == first));
}

#[test]
fn no_line_is_written_by_many_threads() {
    let _alone = lock(&ONE_AT_A_TIME);
    let pool = new_pool();
    run_in_step(&pool, 128 * 64);
    wait_until_idle(&pool);
    *lock(&WRITES) = Some(Vec::new());
    let owners = Arc::clone(&pool);
    thread::join(thread::spawn("owner", move || drop(run_in_step(&owners, 128 * 64))).unwrap());
    wait_until_idle(&pool);
    let mut lines = HashMap::<usize, Vec<ThreadId>>::new();
    for (line, thread) in lock(&WRITES).take().unwrap() {
        lines.entry(line).or_default().push(thread);
    }
    let writers = |writes: &Vec<ThreadId>| HashSet::<_>::from_iter(writes).len();
    let shared = Vec::from_iter(lines.values().filter(|writes| writers(writes) > 1));
    let total: usize = shared.iter().map(|writes| writes.len()).sum();
    let most_writes = shared.iter().map(|writes| writes.len()).max().unwrap();
    let most_writers = lines.values().map(writers).max().unwrap();
    println!(
        "{total} writes to {} shared lines; at most {most_writes} to one, and {most_writers} writers",
        shared.len()
    );
    assert!(total <= 12 * THREADS as usize && most_writes <= 100 && most_writers <= 40);
}

#[test]
fn jobs_of_any_width_share_the_workers_and_run_each_group_once() {
    let _alone = lock(&ONE_AT_A_TIME);
    let pool = new_pool();
    let launch = |seed: u32| {
        for round in 0..40 {
            let seats = 1 + (seed * 37 + round * 53) % THREADS;
            let runs = Vec::from_iter((0..seats * (1 + round % 7)).map(|_| AtomicU32::new(0)));
            let body = |chunk: Range<u64>| {
                chunk.for_each(|group| _ = runs[group as usize].fetch_add(1, Relaxed));
                std::thread::yield_now();
            };
            run(&pool, runs.len() as u64, plan(seats, if round % 3 == 0 { 1 } else { seats }), &body);
            assert!(runs.iter().all(|count| count.load(Relaxed) == 1));
        }
    };
    std::thread::scope(|scope| (0..6).for_each(|seed| drop(scope.spawn(move || launch(seed)))));
}

#[test]
fn a_job_that_finds_all_workers_busy_gets_them_later() {
    let _alone = lock(&ONE_AT_A_TIME);
    let pool = new_pool();
    let all_are_busy = Barrier::new(THREADS as usize + 1);
    let all_have_come = Barrier::new(THREADS as usize);
    let release = Barrier::new(THREADS as usize + 1);
    let hold = |_| {
        all_are_busy.wait();
        release.wait();
    };
    let meet = |chunk: Range<u64>| {
        if chunk.start == 0 {
            release.wait();
        }
        all_have_come.wait();
    };
    std::thread::scope(|scope| {
        scope.spawn(|| run(&pool, THREADS.into(), plan(THREADS, THREADS), &hold));
        all_are_busy.wait();
        run(&pool, THREADS.into(), plan(THREADS, THREADS), &meet);
    });
}

#[test]
fn a_job_that_proves_slow_gets_all_threads_and_starts_its_groups_in_order() {
    let _alone = lock(&ONE_AT_A_TIME);
    let all_have_come = Barrier::new(THREADS as usize);
    let chunks = Chunks { most: 1, ..plan(1, 1).chunks };
    let earlier_half = AtomicU32::new(0);
    let body = |chunk: Range<u64>| {
        match chunk.start < THREADS.into() {
            true => _ = earlier_half.fetch_add(1, SeqCst),
            false => assert_eq!(earlier_half.load(SeqCst), THREADS),
        }
        all_have_come.wait();
    };
    run(&new_pool(), 2 * u64::from(THREADS), Plan { is_watched: true, chunks, ..plan(1, 1) }, &body);
}
