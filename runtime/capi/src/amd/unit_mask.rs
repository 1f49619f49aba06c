//! The compute units that a queue may use, as a mask with a bit for each.

use crate::argument::{Array, Out, require};
use crate::entry_point;
use gangway_runtime::{Result, Runtime};
use hsa_sys::hsa_queue_t;

#[entry_point]
fn hsa_amd_queue_cu_set_mask(
    runtime: &Runtime,
    queue: *const hsa_queue_t,
    bit_count: u32,
    mask: Array<u32>,
) -> Result<()> {
    let queue = runtime.served_queue(queue)?;
    require(bit_count.is_multiple_of(u32::BITS))?;
    let words = mask.read((bit_count / u32::BITS) as usize)?;
    let has_bit =
        |unit: u32| words.get((unit / u32::BITS) as usize).is_some_and(|word| word >> (unit % u32::BITS) & 1 != 0);
    require(queue.units.set(|unit| bit_count == 0 || has_bit(unit)))
}

#[entry_point]
fn hsa_amd_queue_cu_get_mask(
    runtime: &Runtime,
    queue: *const hsa_queue_t,
    bit_count: u32,
    mask: Out<u32>,
) -> Result<()> {
    let queue = runtime.served_queue(queue)?;
    require(bit_count != 0 && bit_count.is_multiple_of(u32::BITS))?;
    let count = (bit_count / u32::BITS) as usize;
    crate::boundary::require_room(count * size_of::<u32>())?;
    let mut words = vec![0u32; count];
    for unit in queue.units.get().into_iter().filter(|&unit| unit < bit_count) {
        words[(unit / u32::BITS) as usize] |= 1 << (unit % u32::BITS);
    }
    mask.set_all(&words)
}
