//! A queue's attributes, its priority, and the compute units that it may use, as a mask with a bit for each.

use crate::argument::{Array, Out, Value, require};
use crate::{entry_point, handles};
use gangway_runtime::{Error, Result, Runtime};
use hsa_sys::*;
use std::ops::Range;

#[entry_point]
fn hsa_amd_queue_get_info(
    runtime: &Runtime,
    queue: *mut hsa_queue_t,
    attribute: hsa_queue_info_attribute_t,
    value: Value,
) -> Result<()> {
    match attribute {
        HSA_AMD_QUEUE_INFO_AGENT => value.set::<hsa_agent_t>(handles::agent(runtime.queue_agent(queue)?)),
        HSA_AMD_QUEUE_INFO_DOORBELL_ID => value.set::<u64>(runtime.served_queue(queue)?.doorbell_handle()),
        _ => Err(Error::INVALID_ARGUMENT),
    }
}

/// A priority says which queue a GPU serves first. Here each has a thread of its own.
#[entry_point]
fn hsa_amd_queue_set_priority(
    runtime: &Runtime,
    queue: *mut hsa_queue_t,
    priority: hsa_amd_queue_priority_t,
) -> Result<()> {
    runtime.served_queue(queue)?;
    require(priority <= HSA_AMD_QUEUE_PRIORITY_HIGH)
}

/// Gives the bits that stand for each of the real units of a queue's agent.
fn unit_bits(runtime: &Runtime, queue: *const hsa_queue_t) -> Result<impl Fn(u32) -> Range<u32>> {
    let count = runtime.agent(runtime.queue_agent(queue)?).properties().units_per_thread();
    Ok(move |unit| unit * count..(unit + 1) * count)
}

#[entry_point]
fn hsa_amd_queue_cu_set_mask(
    runtime: &Runtime,
    queue: *const hsa_queue_t,
    bit_count: u32,
    mask: Array<u32>,
) -> Result<()> {
    let bits_of = unit_bits(runtime, queue)?;
    require(bit_count.is_multiple_of(u32::BITS))?;
    let words = mask.read((bit_count / u32::BITS) as usize)?;
    let has_bit =
        |bit: u32| words.get((bit / u32::BITS) as usize).is_some_and(|word| word >> (bit % u32::BITS) & 1 != 0);
    require(runtime.served_queue(queue)?.units.set(|unit| bit_count == 0 || bits_of(unit).any(has_bit)))
}

#[entry_point]
fn hsa_amd_queue_cu_get_mask(
    runtime: &Runtime,
    queue: *const hsa_queue_t,
    bit_count: u32,
    mask: Out<u32>,
) -> Result<()> {
    let bits_of = unit_bits(runtime, queue)?;
    require(bit_count != 0 && bit_count.is_multiple_of(u32::BITS))?;
    let count = (bit_count / u32::BITS) as usize;
    crate::boundary::require_room(count * size_of::<u32>())?;
    let mut words = vec![0u32; count];
    let bits = runtime.served_queue(queue)?.units.get().into_iter().flat_map(bits_of);
    for bit in bits.filter(|&bit| bit < bit_count) {
        words[(bit / u32::BITS) as usize] |= 1 << (bit % u32::BITS);
    }
    mask.set_all(&words)
}
