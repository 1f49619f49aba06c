//! The threads for long commands that are no kernels. They start with the first of those.

use crate::device::Device;
use crate::thread;
use rayon_core::{ThreadPool, ThreadPoolBuilder};
use std::cell::Cell;
use std::ops::Range;
use std::sync::LazyLock;

/// More threads than this copy no faster.
const MAX_THREADS: usize = 8;

/// If the threads cannot start, their callers do the work.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    let builder = ThreadPoolBuilder::new().num_threads((Device::root().ok()?.agent.threads as usize).min(MAX_THREADS));
    builder.spawn_handler(|worker| thread::spawn("gangway-copier", || worker.run())).build().ok()
});

thread_local! {
    /// How many threads the command that this one runs may use.
    static LIMIT: Cell<usize> = const { Cell::new(MAX_THREADS) };
}

/// Runs a command, which is to [`share`] its work between no more threads than its device has compute units.
pub(super) fn with_limit<T>(device: &Device, command: impl FnOnce() -> T) -> T {
    let before = LIMIT.replace(device.units.len());
    let result = command();
    LIMIT.set(before);
    result
}

pub(super) fn spawn(job: impl FnOnce() + Send + 'static) {
    match &*POOL {
        Some(pool) => pool.spawn(|| thread::contain(job).unwrap_or_default()),
        None => job(),
    }
}

/// Cuts `0..count` into at most `parts`, and runs those side by side. The calling thread takes one.
pub fn share(count: usize, parts: usize, body: impl Fn(Range<usize>) + Sync) {
    let parts = parts.min(LIMIT.get());
    let Some(pool) = (parts.min(count) > 1).then(|| POOL.as_ref()).flatten() else { return body(0..count) };
    let step = count.div_ceil(parts.min(pool.current_num_threads()));
    let body = &body;
    pool.in_place_scope(|scope| {
        for start in (step..count).step_by(step) {
            scope.spawn(move |_| body(start..count.min(start + step)));
        }
        body(0..step);
    });
}
