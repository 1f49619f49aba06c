//! The threads for long commands that are no kernels. They start with the first of those.

use crate::device::Device;
use crate::thread;
use gangway_host::fork::PerProcess;
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::cell::Cell;
use std::ops::Range;

/// More threads than this copy no faster.
const MAX_THREADS: usize = 8;

/// If the threads cannot start, their callers do the work.
static POOL: PerProcess<Option<ThreadPool>> = PerProcess::new();

thread_local! {
    /// How many threads the command that this one runs may use.
    static LIMIT: Cell<usize> = const { Cell::new(MAX_THREADS) };
}

fn start_threads() -> Option<ThreadPool> {
    let count = (Device::root().ok()?.agent.threads as usize).min(MAX_THREADS);
    let builder = ThreadPoolBuilder::new().num_threads(count);
    let pool = builder.spawn_handler(|worker| thread::spawn("gangway-copier", || worker.run())).build().ok()?;
    // The first thread that looks for work sets up what all pools share. No fork may come in the middle of that.
    pool.install(|| {});
    Some(pool)
}

/// Runs a command, which is to [`share`] its work between no more threads than its device has compute units.
pub(super) fn with_limit<T>(device: &Device, command: impl FnOnce() -> T) -> T {
    let before = LIMIT.replace(device.units.len());
    let result = command();
    LIMIT.set(before);
    result
}

pub(super) fn spawn(job: impl FnOnce() + Send + 'static) {
    match &*POOL.get(start_threads) {
        Some(pool) => pool.spawn(|| thread::contain(job).unwrap_or_default()),
        None => job(),
    }
}

/// Cuts `0..count` into at most `parts`, and runs those side by side. The calling thread takes one.
pub fn share(count: usize, parts: usize, body: impl Fn(Range<usize>) + Sync) {
    let parts = parts.min(LIMIT.get());
    let pool = (parts.min(count) > 1).then(|| POOL.get(start_threads));
    let Some(Some(pool)) = pool.as_deref() else { return body(0..count) };
    let step = count.div_ceil(parts.min(pool.current_num_threads()));
    let body = &body;
    pool.in_place_scope(|scope| {
        for start in (step..count).step_by(step) {
            scope.spawn(move |_| body(start..count.min(start + step)));
        }
        body(0..step);
    });
}
