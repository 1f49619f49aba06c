//! Memory pools. Each region is one, under the same handle, and any GPU has a coarse-grained one.

use crate::argument::{Array, Out, Value, checked, require};
use crate::callback::Visitor;
use crate::{entry_point, handles, memory};
use gangway_runtime::{AgentId, Error, Region, Result, Runtime};
use hsa_sys::*;
use std::ffi::c_void;

const ALLOCATION_FLAGS: u32 =
    HSA_AMD_MEMORY_POOL_PCIE_FLAG | HSA_AMD_MEMORY_POOL_CONTIGUOUS_FLAG | HSA_AMD_MEMORY_POOL_EXECUTABLE_FLAG;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pool(pub Region);

impl Pool {
    pub const HOST: Pool = Pool(Region::Global);

    fn all_of(runtime: &Runtime, agent: AgentId) -> impl Iterator<Item = Pool> {
        let properties = runtime.agent(agent).properties();
        let lacks_region = properties.device_type == HSA_DEVICE_TYPE_GPU && !properties.is_amdgpu;
        lacks_region.then_some(Region::Device(agent)).into_iter().chain(runtime.regions(agent)).map(Pool)
    }

    pub fn handle(self) -> hsa_amd_memory_pool_t {
        hsa_amd_memory_pool_t { handle: handles::region(self.0).handle }
    }
}

checked!(Pool, |handle: hsa_amd_memory_pool_t| {
    let runtime = Runtime::current()?;
    let mut all = runtime.agents().flat_map(|agent| Pool::all_of(&runtime, agent));
    all.find(|pool| pool.handle() == handle).ok_or(Error::INVALID_MEMORY_POOL)
});

#[entry_point]
fn hsa_amd_agent_iterate_memory_pools(
    runtime: &Runtime,
    agent: AgentId,
    callback: Visitor<(hsa_amd_memory_pool_t,)>,
    data: *mut c_void,
) -> Result<()> {
    callback.visit(Pool::all_of(runtime, agent).map(|pool| (pool.handle(),)), data)
}

#[entry_point]
fn hsa_amd_memory_pool_get_info(
    runtime: &Runtime,
    pool: Pool,
    attribute: hsa_amd_memory_pool_info_t,
    value: Value,
) -> Result<()> {
    let is_global = pool.0.is_global();
    match attribute {
        HSA_AMD_MEMORY_POOL_INFO_SEGMENT if is_global => value.set::<u32>(HSA_AMD_SEGMENT_GLOBAL),
        HSA_AMD_MEMORY_POOL_INFO_SEGMENT => value.set::<u32>(HSA_AMD_SEGMENT_GROUP),
        HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS => value.set::<u32>(memory::global_flags(pool.0)),
        HSA_AMD_MEMORY_POOL_INFO_SIZE => value.set::<usize>(runtime.region_size(pool.0)),
        HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE => value.set::<usize>(runtime.allocation_max_size(pool.0)),
        HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED | HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL => {
            value.set::<bool>(is_global)
        }
        HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE
        | HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE
        | HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT => {
            value.set::<usize>(if is_global { runtime.allocation_granule() } else { 0 })
        }
        HSA_AMD_MEMORY_POOL_INFO_LOCATION => match pool.0 {
            Region::Global => value.set::<u32>(HSA_AMD_MEMORY_POOL_LOCATION_CPU),
            Region::Device(_) => value.set::<u32>(HSA_AMD_MEMORY_POOL_LOCATION_GPU),
            Region::Group(_) => Err(Error::INVALID_ARGUMENT),
        },
        _ => Err(Error::INVALID_ARGUMENT),
    }
}

#[entry_point]
fn hsa_amd_agent_memory_pool_get_info(
    agent: AgentId,
    pool: Pool,
    attribute: hsa_amd_agent_memory_pool_info_t,
    value: Value,
) -> Result<()> {
    match attribute {
        HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS if pool.0.is_global() || pool.0 == Region::Group(agent) => {
            value.set::<u32>(HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT)
        }
        HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS => value.set::<u32>(HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED),
        HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS => value.set::<u32>(0),
        HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO => value.set::<[hsa_amd_memory_pool_link_info_t; 0]>([]),
        _ => Err(Error::INVALID_ARGUMENT),
    }
}

#[entry_point(makes)]
fn hsa_amd_memory_pool_allocate(
    runtime: &Runtime,
    pool: Pool,
    size: usize,
    flags: u32,
    address: Out<*mut c_void>,
) -> Result<()> {
    let allowed = if runtime.has_amdgpu() { ALLOCATION_FLAGS } else { 0 };
    require(flags & !allowed == 0)?;
    address.set(runtime.allocate(pool.0, size)?.cast())
}

#[entry_point]
fn hsa_amd_memory_pool_free(runtime: &Runtime, address: *mut c_void) -> Result<()> {
    if address.is_null() { Ok(()) } else { runtime.free(address.cast()) }
}

#[entry_point]
fn hsa_amd_memory_pool_can_migrate(_: Pool, _: Pool, result: Out<bool>) -> Result<()> {
    result.set(false)
}

#[entry_point]
fn hsa_amd_agents_allow_access(
    _: &Runtime,
    agent_count: u32,
    agents: Array<hsa_agent_t>,
    flags: Array<u32>,
    address: *const c_void,
) -> Result<()> {
    require(agent_count != 0 && flags.is_null() && !address.is_null())?;
    check_agents(&agents, agent_count as usize)
}

pub fn check_agents(agents: &Array<hsa_agent_t>, count: usize) -> Result<()> {
    agents.read(count)?.into_iter().try_for_each(|agent| handles::find_agent(agent).map(drop))
}
