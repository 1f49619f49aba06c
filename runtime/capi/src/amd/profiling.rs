//! The times of packets and copies, which their completion signals keep.

use crate::argument::Out;
use crate::entry_point;
use gangway_runtime::{AgentId, Result, Runtime, Signal};
use hsa_sys::*;
use std::ffi::c_int;
use std::sync::atomic::Ordering::Relaxed;

#[entry_point]
fn hsa_amd_profiling_set_profiler_enabled(runtime: &Runtime, queue: *mut hsa_queue_t, enable: c_int) -> Result<()> {
    runtime.profile_queue(queue, enable != 0)
}

#[entry_point]
fn hsa_amd_profiling_async_copy_enable(runtime: &Runtime, enable: bool) -> Result<()> {
    runtime.profiles_copies.store(enable, Relaxed);
    Ok(())
}

#[entry_point]
fn hsa_amd_profiling_get_dispatch_time(
    _: AgentId,
    signal: Signal,
    time: Out<hsa_amd_profiling_dispatch_time_t>,
) -> Result<()> {
    let [start, end] = signal.times();
    time.set(hsa_amd_profiling_dispatch_time_t { start, end })
}

#[entry_point]
fn hsa_amd_profiling_get_async_copy_time(
    _: &Runtime,
    signal: Signal,
    time: Out<hsa_amd_profiling_async_copy_time_t>,
) -> Result<()> {
    let [start, end] = signal.times();
    time.set(hsa_amd_profiling_async_copy_time_t { start, end })
}

/// The agents' clock is the system's.
#[entry_point]
fn hsa_amd_profiling_convert_tick_to_system_domain(_: AgentId, tick: u64, system_tick: Out<u64>) -> Result<()> {
    system_tick.set(tick)
}
