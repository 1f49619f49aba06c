//! Locking, and what the runtime knows about an address. Kernels can use any host memory, so a lock pins no page.

use super::callback::{FreeCallback, ListAllocator};
use super::pool::{Pool, check_agents};
use crate::argument::{Array, InOut, Mutable, Out, require};
use crate::{entry_point, handles, memory};
use gangway_runtime::{Block, Error, Region, Result, Runtime};
use hsa_sys::*;
use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

#[entry_point(makes)]
fn hsa_amd_memory_lock(
    runtime: &Runtime,
    address: *mut c_void,
    size: usize,
    agents: Mutable<hsa_agent_t>,
    agent_count: c_int,
    agent_address: Out<*mut c_void>,
) -> Result<()> {
    lock(runtime, address, size, &agents.0, agent_count)?;
    agent_address.set(address)
}

#[entry_point]
#[expect(clippy::too_many_arguments, reason = "the API has them")]
fn hsa_amd_memory_lock_to_pool(
    runtime: &Runtime,
    address: *mut c_void,
    size: usize,
    agents: Mutable<hsa_agent_t>,
    agent_count: c_int,
    pool: Pool,
    flags: u32,
    agent_address: Out<*mut c_void>,
) -> Result<()> {
    require(flags == 0)?;
    if pool != Pool::HOST {
        return Err(Error::INVALID_MEMORY_POOL);
    }
    lock(runtime, address, size, &agents.0, agent_count)?;
    agent_address.set(address)
}

fn lock(runtime: &Runtime, address: *mut c_void, size: usize, agents: &Array<hsa_agent_t>, count: c_int) -> Result<()> {
    require(!address.is_null() && size != 0 && address.addr().checked_add(size).is_some())?;
    require(count >= 0 && agents.is_null() == (count == 0))?;
    check_agents(agents, count as usize)?;
    runtime.lock_memory(address as usize, size);
    Ok(())
}

#[entry_point]
fn hsa_amd_memory_unlock(runtime: &Runtime, address: *mut c_void) -> Result<()> {
    runtime.unlock_memory(address.addr())
}

#[entry_point]
fn hsa_amd_pointer_info(
    runtime: &Runtime,
    address: *const c_void,
    info: InOut<hsa_amd_pointer_info_t>,
    allocator: Option<ListAllocator>,
    agent_count: Option<Out<u32>>,
    agents: Option<Out<*mut hsa_agent_t>>,
) -> Result<()> {
    // Programs built on older headers have a shorter structure.
    let size = info.first_word().min(size_of::<hsa_amd_pointer_info_t>() as u32);
    require(!address.is_null() && size != 0)?;
    let block = runtime.find_block(address.addr(), 1);
    info.set_prefix(describe(runtime, block.as_deref(), size), size as usize)?;
    let (Some(allocator), Some(agent_count), Some(agents)) = (allocator, agent_count, agents) else { return Ok(()) };
    let with_access: Vec<_> = runtime.agents().filter(|_| block.is_some()).map(handles::agent).collect();
    agents.set(allocator.copy(&with_access)?)?;
    agent_count.set(with_access.len() as u32)
}

fn describe(runtime: &Runtime, block: Option<&Block>, size: u32) -> hsa_amd_pointer_info_t {
    let start = block.map_or(null_mut(), |block| block.start as *mut c_void);
    let host = runtime.host_agent();
    hsa_amd_pointer_info_t {
        size,
        type_: match block.map(Block::is_allocated) {
            Some(true) => HSA_EXT_POINTER_TYPE_HSA,
            Some(false) => HSA_EXT_POINTER_TYPE_LOCKED,
            None => HSA_EXT_POINTER_TYPE_UNKNOWN,
        },
        agentBaseAddress: start,
        hostBaseAddress: start,
        sizeInBytes: block.map_or(0, |block| block.size),
        userData: block.map_or(0, |block| block.user_data.load(Acquire)) as *mut c_void,
        agentOwner: block.and_then(|block| block.device.or(host)).map(handles::agent).unwrap_or_default(),
        global_flags: block
            .map_or(0, |block| memory::global_flags(block.device.map_or(Region::Global, Region::Device))),
    }
}

#[entry_point]
fn hsa_amd_pointer_info_set_userdata(runtime: &Runtime, address: *const c_void, data: *mut c_void) -> Result<()> {
    runtime.find_block(address.addr(), 1).ok_or(Error::INVALID_ARGUMENT)?.user_data.store(data as usize, Release);
    Ok(())
}

#[entry_point(makes)]
fn hsa_amd_register_deallocation_callback(
    runtime: &Runtime,
    address: *mut c_void,
    callback: FreeCallback,
    data: *mut c_void,
) -> Result<()> {
    let block = find_allocation(runtime, address)?.ok_or(Error::INVALID_ALLOCATION)?;
    block.add_free_callback((address.addr(), callback.address()), callback.bind(address, data));
    Ok(())
}

#[entry_point]
fn hsa_amd_deregister_deallocation_callback(
    runtime: &Runtime,
    address: *mut c_void,
    callback: FreeCallback,
) -> Result<()> {
    let block = find_allocation(runtime, address)?.ok_or(Error::INVALID_ARGUMENT)?;
    block.remove_free_callbacks((address.addr(), callback.address()))
}

fn find_allocation(runtime: &Runtime, address: *mut c_void) -> Result<Option<Arc<Block>>> {
    require(!address.is_null())?;
    Ok(runtime.find_block(address.addr(), 1).filter(|block| block.is_allocated()))
}
