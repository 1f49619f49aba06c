//! Memory pools. Each region is one, under the same handle, and a GPU has a coarse-grained one besides.

use crate::argument::{Array, Out, Value, checked, require};
use crate::callback::Visitor;
use crate::{entry_point, handles};
use gangway_runtime::{ALLOCATION_ALIGNMENT, AgentId, Error, Region, Result, Runtime};
use hsa_sys::*;
use std::ffi::c_void;

/// The handle of a GPU's own pool, less the agent's index.
const DEVICE_POOL: u64 = 0x4750_0000_0000_0000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Pool {
    pub region: Region,
    /// Programs for GPUs keep their buffers in the device's coarse-grained pool. Here that is host memory too.
    pub device: Option<AgentId>,
}

impl Pool {
    pub const HOST: Pool = Pool { region: Region::Global, device: None };

    fn all_of(runtime: &Runtime, agent: AgentId) -> impl Iterator<Item = Pool> {
        let is_gpu = runtime.agent(agent).properties().device_type == HSA_DEVICE_TYPE_GPU;
        let own = is_gpu.then_some(Pool { region: Region::Global, device: Some(agent) });
        own.into_iter().chain(runtime.regions(agent).map(|region| Pool { region, device: None }))
    }

    fn handle(self) -> hsa_amd_memory_pool_t {
        let own = self.device.map(|agent| DEVICE_POOL + agent.index() as u64);
        hsa_amd_memory_pool_t { handle: own.unwrap_or(handles::region(self.region).handle) }
    }

    pub fn global_flags(self) -> u32 {
        match (self.region, self.device) {
            (Region::Group(_), _) => 0,
            (_, Some(_)) => HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
            (_, None) => HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
        }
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
    let is_global = pool.region == Region::Global;
    match attribute {
        HSA_AMD_MEMORY_POOL_INFO_SEGMENT if is_global => value.set::<u32>(HSA_AMD_SEGMENT_GLOBAL),
        HSA_AMD_MEMORY_POOL_INFO_SEGMENT => value.set::<u32>(HSA_AMD_SEGMENT_GROUP),
        HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS => value.set::<u32>(pool.global_flags()),
        HSA_AMD_MEMORY_POOL_INFO_SIZE => value.set::<usize>(runtime.region_size(pool.region)),
        HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE => value.set::<usize>(runtime.allocation_max_size(pool.region)),
        HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED | HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL => {
            value.set::<bool>(is_global)
        }
        HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE | HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT => {
            value.set::<usize>(if is_global { ALLOCATION_ALIGNMENT } else { 0 })
        }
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
        HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS if [Region::Global, Region::Group(agent)].contains(&pool.region) => {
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
    require(flags == 0)?;
    address.set(runtime.allocate_for(pool.device, pool.region, size)?.cast())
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
