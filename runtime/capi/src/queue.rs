//! Queues and their indexes.

use crate::argument::{Out, require};
use crate::callback::ErrorHandler;
use crate::entry_point;
use gangway_runtime::{AgentId, Error, QueueHeader, Region, Result, Runtime};
use hsa_sys::*;
use std::ffi::c_void;
use std::sync::atomic::Ordering::SeqCst;

#[entry_point(makes)]
#[expect(clippy::too_many_arguments, reason = "the API has them")]
fn hsa_queue_create(
    runtime: &Runtime,
    agent: AgentId,
    size: u32,
    kind: hsa_queue_type32_t,
    on_error: ErrorHandler,
    data: *mut c_void,
    _private_segment_hint: u32,
    _group_segment_hint: u32,
    queue: Out<*mut hsa_queue_t>,
) -> Result<()> {
    if kind == HSA_QUEUE_TYPE_COOPERATIVE {
        return Err(Error::INVALID_QUEUE_CREATION);
    }
    require(matches!(kind, HSA_QUEUE_TYPE_MULTI | HSA_QUEUE_TYPE_SINGLE))?;
    queue.set(runtime.create_queue(agent, size, kind, on_error.bind(data))?)
}

#[entry_point(makes)]
fn hsa_soft_queue_create(
    runtime: &Runtime,
    region: Region,
    size: u32,
    kind: hsa_queue_type32_t,
    features: u32,
    doorbell: hsa_signal_t,
    queue: Out<*mut hsa_queue_t>,
) -> Result<()> {
    require(matches!(kind, HSA_QUEUE_TYPE_MULTI | HSA_QUEUE_TYPE_SINGLE) && doorbell.handle != 0)?;
    queue.set(runtime.create_soft_queue(region, size, kind, features, doorbell)?)
}

#[entry_point]
fn hsa_queue_destroy(runtime: &Runtime, queue: *mut hsa_queue_t) -> Result<()> {
    runtime.destroy_queue(queue)
}

#[entry_point]
fn hsa_queue_inactivate(runtime: &Runtime, queue: *mut hsa_queue_t) -> Result<()> {
    runtime.inactivate_queue(queue)
}

#[entry_point(load)]
fn hsa_queue_load_read_index(queue: &'static QueueHeader) -> u64 {
    queue.read_index().load(SeqCst)
}

#[entry_point(load)]
fn hsa_queue_load_write_index(queue: &'static QueueHeader) -> u64 {
    queue.write_index().load(SeqCst)
}

#[entry_point(store)]
fn hsa_queue_store_read_index(queue: &'static QueueHeader, value: u64) {
    queue.read_index().store(value, SeqCst);
}

#[entry_point(store)]
fn hsa_queue_store_write_index(queue: &'static QueueHeader, value: u64) {
    queue.write_index().store(value, SeqCst);
}

#[entry_point(update)]
fn hsa_queue_cas_write_index(queue: &'static QueueHeader, expected: u64, value: u64) -> u64 {
    queue.write_index().compare_exchange(expected, value, SeqCst, SeqCst).unwrap_or_else(|found| found)
}

#[entry_point(update)]
fn hsa_queue_add_write_index(queue: &'static QueueHeader, value: u64) -> u64 {
    queue.write_index().fetch_add(value, SeqCst)
}
