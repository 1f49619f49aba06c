//! Reserving addresses, and mapping memory there.

use super::pool::Pool;
use crate::argument::{Array, Out, require};
use crate::file::ProgramFile;
use crate::{entry_point, handles};
use gangway_host::streams;
use gangway_runtime::{AgentId, Backing, Error, Region, Result, Runtime};
use hsa_sys::*;
use std::ffi::{c_int, c_void};
use std::fs::File;
use std::os::fd::IntoRawFd;

type Handle = hsa_amd_vmem_alloc_handle_t;

#[entry_point(makes)]
fn hsa_amd_vmem_address_reserve(
    runtime: &Runtime,
    address: Out<*mut c_void>,
    size: usize,
    wish: u64,
    flags: u64,
) -> Result<()> {
    require(flags == 0)?;
    address.set(runtime.virtual_memory.reserve(size, wish as usize, 0)? as *mut c_void)
}

#[entry_point(makes)]
fn hsa_amd_vmem_address_reserve_align(
    runtime: &Runtime,
    address: Out<*mut c_void>,
    size: usize,
    wish: u64,
    alignment: u64,
    flags: u64,
) -> Result<()> {
    require(flags == 0)?;
    address.set(runtime.virtual_memory.reserve(size, wish as usize, alignment as usize)? as *mut c_void)
}

#[entry_point]
fn hsa_amd_vmem_address_free(runtime: &Runtime, address: *mut c_void, size: usize) -> Result<()> {
    runtime.virtual_memory.free(address.addr(), size)
}

#[entry_point(makes)]
fn hsa_amd_vmem_handle_create(
    runtime: &Runtime,
    pool: Pool,
    size: usize,
    kind: hsa_amd_memory_type_t,
    flags: u64,
    memory: Out<Handle>,
) -> Result<()> {
    require(kind <= MEMORY_TYPE_PINNED && flags == 0)?;
    if !pool.0.is_global() {
        return Err(Error::INVALID_ALLOCATION);
    }
    let backing = Backing::new(pool.0, size, kind == MEMORY_TYPE_PINNED)?;
    memory.set(Handle { handle: runtime.virtual_memory.add(backing) })
}

#[entry_point]
fn hsa_amd_vmem_handle_release(runtime: &Runtime, memory: Handle) -> Result<()> {
    runtime.virtual_memory.release(memory.handle)
}

#[entry_point]
fn hsa_amd_vmem_retain_alloc_handle(runtime: &Runtime, memory: Out<Handle>, address: *mut c_void) -> Result<()> {
    memory.set(Handle { handle: runtime.virtual_memory.retain(address.addr())? })
}

#[entry_point]
fn hsa_amd_vmem_get_alloc_properties_from_handle(
    runtime: &Runtime,
    memory: Handle,
    pool: Out<hsa_amd_memory_pool_t>,
    kind: Out<hsa_amd_memory_type_t>,
) -> Result<()> {
    let backing = runtime.virtual_memory.backing(memory.handle)?;
    pool.set(Pool(backing.region).handle())?;
    kind.set(if backing.is_pinned { MEMORY_TYPE_PINNED } else { MEMORY_TYPE_NONE })
}

#[entry_point(makes)]
fn hsa_amd_vmem_map(
    runtime: &Runtime,
    address: *mut c_void,
    size: usize,
    offset: usize,
    memory: Handle,
    flags: u64,
) -> Result<()> {
    require(flags == 0)?;
    runtime.virtual_memory.map(address.addr(), size, memory.handle, offset)
}

#[entry_point]
fn hsa_amd_vmem_unmap(runtime: &Runtime, address: *mut c_void, size: usize) -> Result<()> {
    runtime.virtual_memory.unmap(address.addr(), size)
}

#[entry_point]
fn hsa_amd_vmem_set_access(
    runtime: &Runtime,
    address: *mut c_void,
    size: usize,
    changes: Array<hsa_amd_memory_access_desc_t>,
    count: usize,
) -> Result<()> {
    require(count != 0)?;
    let mut checked = Vec::new();
    for change in changes.read(count)? {
        require(change.permissions <= HSA_ACCESS_PERMISSION_RW)?;
        checked.push((handles::find_agent(change.agent_handle)?, change.permissions));
    }
    runtime.virtual_memory.set_access(address.addr(), size, &checked)
}

#[entry_point]
fn hsa_amd_vmem_get_access(
    runtime: &Runtime,
    address: *mut c_void,
    permission: Out<hsa_access_permission_t>,
    agent: AgentId,
) -> Result<()> {
    permission.set(runtime.virtual_memory.access(address.addr(), agent)?)
}

#[entry_point(makes)]
fn hsa_amd_vmem_export_shareable_handle(
    runtime: &Runtime,
    descriptor: Out<c_int>,
    memory: Handle,
    flags: u64,
) -> Result<()> {
    require(flags == 0)?;
    descriptor.set(duplicate(&runtime.virtual_memory.backing(memory.handle)?.file)?.into_raw_fd())
}

/// A file does not say from which pool it came, so it counts as the host's.
#[entry_point(makes)]
fn hsa_amd_vmem_import_shareable_handle(runtime: &Runtime, file: ProgramFile, memory: Out<Handle>) -> Result<()> {
    let backing = Backing::import(duplicate(file.as_file())?, Region::Global)?;
    memory.set(Handle { handle: runtime.virtual_memory.add(backing) })
}

fn duplicate(file: &File) -> Result<File> {
    let copy = file.try_clone().and_then(streams::away_from);
    copy.map_err(|error| Error::OUT_OF_RESOURCES.because(format_args!("cannot get a file descriptor: {error}")))
}
