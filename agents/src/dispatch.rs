//! Checks a kernel dispatch packet against the agent's limits and the kernel's promises.

use crate::grid::{Grid, volume};
use crate::limits::{GROUP_SEGMENT_MAX_SIZE, WORKGROUP_MAX_SIZE};
use gangway_code_object::abi::{MAX_ALIGNMENT, MAX_STACK_SEGMENT_SIZE, MEMORY_ALIGNMENT};
use gangway_code_object::{ControlDirectives, Kernel};
use gangway_runtime::{Error, Result};
use hsa_sys::hsa_kernel_dispatch_packet_t;
use std::array;

/// The private memory that a work-item with a call stack gets beyond what the packet asks for, since a program cannot
/// know what our frames take.
const SPARE_STACK: u32 = 1 << 20;
/// The most of that for work-items that wait for each other. A recursion without end fills all their stacks at once.
const GROUP_SPARE_STACK: u32 = 32 << 20;
/// Keeps the size from being a power of two, so that the work-items' frames do not compete for one cache set.
const STAGGER: u32 = 5 * MEMORY_ALIGNMENT as u32;
/// A function's registers go on the processor's stack, and take more room than its arguments.
const NATIVE_PER_PRIVATE: u32 = 4;

/// The packet's grid, or `None` if it is empty.
#[inline]
pub fn check(packet: &hsa_kernel_dispatch_packet_t, kernel: &Kernel) -> Result<Option<Grid>> {
    let refuse = |error: Error, why: &str| Err(error.because(format_args!("a dispatch of {} {why}", kernel.symbol)));
    let dimensions = gangway_runtime::dimensions(packet) as u32;
    if dimensions == 0 {
        return refuse(Error::INCOMPATIBLE_ARGUMENTS, "has no dimensions");
    }
    if packet.group_segment_size.max(kernel.group_segment_size) > GROUP_SEGMENT_MAX_SIZE {
        return refuse(
            Error::INVALID_ALLOCATION,
            &format!("needs over {GROUP_SEGMENT_MAX_SIZE} bytes of group memory"),
        );
    }
    let used = |sizes: [u32; 3]| array::from_fn(|axis| if axis < dimensions as usize { sizes[axis] } else { 1 });
    let grid = Grid {
        packs_groups: false,
        dimensions,
        size: used([packet.grid_size_x, packet.grid_size_y, packet.grid_size_z]),
        group_size: used([packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z].map(u32::from)),
    };
    let items = grid.items();
    let group_items = volume(grid.group_size);
    if items == 0 || group_items == 0 {
        return Ok(None);
    }
    if group_items > WORKGROUP_MAX_SIZE.into() {
        return refuse(Error::INCOMPATIBLE_ARGUMENTS, &format!("has over {WORKGROUP_MAX_SIZE} work-items in a group"));
    }
    if items == u64::MAX {
        return refuse(Error::INCOMPATIBLE_ARGUMENTS, "has too many work-items to count");
    }
    if packet.kernarg_address.is_null() && !kernel.arguments.is_empty() {
        return refuse(Error::INVALID_PACKET_FORMAT, "has no arguments");
    }
    let dynamic_group_size = packet.group_segment_size.saturating_sub(kernel.group_segment_size);
    match broken_directive(&grid, dynamic_group_size, &kernel.directives) {
        Some(directive) => refuse(Error::INCOMPATIBLE_ARGUMENTS, &format!("breaks its directive {directive}")),
        None => Ok(Some(grid)),
    }
}

/// A work-item's bytes of private memory and of the processor's stack.
#[inline]
pub fn stack_sizes(packet: &hsa_kernel_dispatch_packet_t, kernel: &Kernel, grid: &Grid) -> (u32, u32) {
    let asked = packet.private_segment_size.max(kernel.private_segment_size);
    if !kernel.dynamic_callstack {
        return (asked, 0);
    }
    let at_once = if kernel.waits { volume(grid.group_size) as u32 } else { 1 };
    let spare = SPARE_STACK.min(GROUP_SPARE_STACK / at_once) + STAGGER;
    let alignment = kernel.private_segment_alignment.clamp(MEMORY_ALIGNMENT as u32, MAX_ALIGNMENT as u32);
    let size = asked.saturating_add(spare).min(MAX_STACK_SEGMENT_SIZE).next_multiple_of(alignment);
    (size, (size - kernel.private_segment_size.min(size - spare)) * NATIVE_PER_PRIVATE)
}

/// Generated code may rely on these.
#[inline]
fn broken_directive(grid: &Grid, dynamic_group_size: u32, directives: &ControlDirectives) -> Option<&'static str> {
    if directives.required_dim.is_some_and(|dimensions| u32::from(dimensions) != grid.dimensions) {
        Some("requireddim")
    } else if directives.required_grid_size.is_some_and(|size| size != grid.size.map(u64::from)) {
        Some("requiredgridsize")
    } else if directives.required_workgroup_size.is_some_and(|size| size != grid.group_size) {
        Some("requiredworkgroupsize")
    } else if directives.max_flat_grid_size.is_some_and(|most| grid.items() > most) {
        Some("maxflatgridsize")
    } else if directives.max_flat_workgroup_size.is_some_and(|most| volume(grid.group_size) > most.into()) {
        Some("maxflatworkgroupsize")
    } else if directives.require_no_partial_workgroups && grid.has_partial_groups() {
        Some("requirenopartialworkgroups")
    } else if directives.max_dynamic_group_size.is_some_and(|most| dynamic_group_size > most) {
        Some("maxdynamicgroupsize")
    } else {
        None
    }
}
