//! Regions and memory. Kernels can use any host memory, so registering and assigning it only check their arguments.

use crate::argument::{Bytes, Out, Value, require};
use crate::callback::Visitor;
use crate::{entry_point, handles};
use gangway_runtime::{AgentId, Region, Result, Runtime};
use hsa_sys::*;
use std::ffi::c_void;

#[entry_point]
fn hsa_agent_iterate_regions(
    runtime: &Runtime,
    agent: AgentId,
    callback: Visitor<(hsa_region_t,)>,
    data: *mut c_void,
) -> Result<()> {
    callback.visit(runtime.regions(agent).map(|region| (handles::region(region),)), data)
}

/// A pool's flags have the same values.
pub fn global_flags(region: Region) -> u32 {
    match region {
        Region::Global => HSA_REGION_GLOBAL_FLAG_KERNARG | HSA_REGION_GLOBAL_FLAG_FINE_GRAINED,
        Region::Device(_) => HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED,
        Region::Group(_) => 0,
    }
}

#[entry_point]
fn hsa_region_get_info(runtime: &Runtime, region: Region, attribute: hsa_region_info_t, value: Value) -> Result<()> {
    let segment = if region.is_global() { HSA_REGION_SEGMENT_GLOBAL } else { HSA_REGION_SEGMENT_GROUP };
    let granule = if region.is_global() { runtime.allocation_granule() } else { 0 };
    match attribute {
        HSA_REGION_INFO_SEGMENT => value.set::<u32>(segment),
        HSA_REGION_INFO_GLOBAL_FLAGS => value.set::<u32>(global_flags(region)),
        HSA_REGION_INFO_SIZE => value.set::<usize>(runtime.region_size(region)),
        HSA_REGION_INFO_ALLOC_MAX_SIZE => value.set::<usize>(runtime.allocation_max_size(region)),
        HSA_REGION_INFO_ALLOC_MAX_PRIVATE_WORKGROUP_SIZE => value.set::<u32>(0),
        HSA_REGION_INFO_RUNTIME_ALLOC_ALLOWED => value.set::<bool>(runtime.allocation_max_size(region) != 0),
        HSA_REGION_INFO_RUNTIME_ALLOC_GRANULE | HSA_REGION_INFO_RUNTIME_ALLOC_ALIGNMENT => value.set::<usize>(granule),
        _ => crate::amd::attributes::of_region(region, attribute, value),
    }
}

#[entry_point(makes)]
fn hsa_memory_allocate(runtime: &Runtime, region: Region, size: usize, address: Out<*mut c_void>) -> Result<()> {
    address.set(runtime.allocate(region, size)?.cast())
}

#[entry_point]
fn hsa_memory_free(runtime: &Runtime, address: *mut c_void) -> Result<()> {
    if address.is_null() { Ok(()) } else { runtime.free(address.cast()) }
}

#[entry_point]
fn hsa_memory_copy(_: &Runtime, to: Value, from: Bytes, size: usize) -> Result<()> {
    from.copy_to(to, size);
    Ok(())
}

#[entry_point]
fn hsa_memory_assign_agent(
    _: &Runtime,
    address: *mut c_void,
    _: AgentId,
    access: hsa_access_permission_t,
) -> Result<()> {
    require(!address.is_null() && (HSA_ACCESS_PERMISSION_RO..=HSA_ACCESS_PERMISSION_RW).contains(&access))
}

#[entry_point]
fn hsa_memory_register(_: &Runtime, address: *mut c_void, size: usize) -> Result<()> {
    require(address.is_null() || size != 0)
}

#[entry_point]
fn hsa_memory_deregister(_: &Runtime, _address: *mut c_void, _size: usize) -> Result<()> {
    Ok(())
}
