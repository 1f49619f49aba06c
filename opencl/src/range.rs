//! From an ND-range to the grid of a packet.

use crate::device::Device;
use crate::error::{Result, because, require};
use crate::program::KernelCode;
use gangway_hsa::{Agent, Grid};
use opencl_sys::*;
use std::array;

/// When the driver chooses, each thread gets this many work-groups if the grid allows, so that uneven ones balance.
const GROUPS_PER_THREAD: u64 = 8;
/// Larger groups save nothing more, and what they keep across barriers no longer fits the cache.
const CHOSEN_GROUP_MAX_SIZE: u64 = 256;
/// How far the driver goes past that for a size that divides the grid.
const RAGGED_GROUP_MAX_SIZE: usize = 1024;

/// Unused dimensions have an offset of 0 and sizes of 1.
pub struct NdRange {
    pub dimensions: u16,
    pub offset: [usize; 3],
    pub global: [usize; 3],
    pub local: Option<[usize; 3]>,
}

impl NdRange {
    pub const TASK: NdRange = NdRange { dimensions: 1, offset: [0; 3], global: [1; 3], local: Some([1; 3]) };

    /// `None` if the range is empty.
    pub fn grid(&self, device: &Device, kernel: &KernelCode, must_be_uniform: bool) -> Result<Option<Grid>> {
        let agent = device.agent;
        let size = self.global.map(|size| size as u64);
        let Some(items) = size.into_iter().try_fold(1, u64::checked_mul) else {
            return Err(because(CL_INVALID_GLOBAL_WORK_SIZE, "a range has under 2^64 work-items"));
        };
        let fits = |axis: usize| self.offset[axis].checked_add(self.global[axis]).is_some();
        require((0..3).all(fits), CL_INVALID_GLOBAL_OFFSET)?;
        let compiled = kernel.compiled(agent)?;
        let group = match self.local.or(kernel.required_group_size) {
            Some(local) => self.check_local(local, agent, kernel, must_be_uniform)?,
            None if items == 0 => return Ok(None),
            None if compiled.ignores_groups => {
                array::from_fn(|axis| at_most(compiled.preferred_multiple[axis], size[axis]))
            }
            None => {
                let share = (items / (u64::from(device.unit_count()) * GROUPS_PER_THREAD)).min(CHOSEN_GROUP_MAX_SIZE);
                let most = agent.group_max_size.min(RAGGED_GROUP_MAX_SIZE);
                choose_group(size, compiled.preferred_multiple, share as u32, most as u32)
            }
        };
        Ok((items != 0).then_some(Grid { dimensions: self.dimensions, size, group: group.map(|size| size as u16) }))
    }

    fn check_local(&self, local: [usize; 3], agent: &Agent, kernel: &KernelCode, uniform: bool) -> Result<[u32; 3]> {
        require(local.iter().all(|&size| size <= agent.group_max_size), CL_INVALID_WORK_ITEM_SIZE)?;
        let is_valid = (1..=agent.group_max_size).contains(&local.iter().product())
            && kernel.required_group_size.is_none_or(|required| required == local)
            && (!uniform || (0..3).all(|axis| self.global[axis].is_multiple_of(local[axis])));
        require(is_valid, CL_INVALID_WORK_GROUP_SIZE).map(|()| local.map(|size| size as u32))
    }
}

/// A size that divides the grid, fills the kernel's gangs if it can, and has about `wanted` work-items.
fn choose_group(grid: [u64; 3], [across, down, _]: [u32; 3], wanted: u32, most: u32) -> [u32; 3] {
    let rows = divisor(grid[1], 1, down, down);
    let x = divisor(grid[0], across, wanted / rows, most / rows);
    let y = divisor(grid[1], rows, wanted / x, (most / x).min(rows.max(wanted)));
    let room = (wanted / (x * y)).max(1);
    [x, y, divisor(grid[2], 1, room, room)]
}

/// A divisor of `size` that is at most `most`. The best is the largest multiple of `step` up to `wanted`. Failing
/// that, it is the least one that fills a step, or else the largest there is.
fn divisor(size: u64, step: u32, wanted: u32, most: u32) -> u32 {
    let most = at_most(most, size);
    let divides = |candidate: &u32| size.is_multiple_of((*candidate).into());
    let wanted = wanted.max(step).min(most);
    let whole = || (1..=wanted / step).rev().map(|steps| steps * step).find(divides);
    let ragged = || (step..=wanted).rev().chain(wanted + 1..=most).chain((1..step.min(most + 1)).rev()).find(divides);
    divides(&step).then(whole).flatten().or_else(ragged).unwrap_or(1)
}

fn at_most(size: u32, limit: u64) -> u32 {
    u64::from(size).min(limit) as u32
}
