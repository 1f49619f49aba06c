//! `cl_intel_unified_shared_memory`. Every kind of allocation is the host's memory, so the commands take any address.

use super::argument::Properties;
use super::map::check_migration_flags;
use super::prelude::*;
use super::transfer::{Pattern, copying, filling};
use crate::allocation::allocate;
use crate::device::ALIGNMENT;
use crate::schedule::{Queue, Work};
use crate::shared_memory::{Uses, Usm, UsmKind};

/// The device has these for every kind of allocation, and for the system's own.
pub const CAPABILITIES: cl_device_unified_shared_memory_capabilities_intel = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL
    | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL
    | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL
    | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;

const PLACEMENTS: cl_mem_alloc_flags_intel =
    CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;

/// The flags are hints, which only a query shows again.
fn flags(properties: &Properties<cl_mem_properties_intel>, kind: UsmKind) -> Result<cl_mem_alloc_flags_intel> {
    let flags = match properties.pairs() {
        Some([]) => 0,
        Some(&[[CL_MEM_ALLOC_FLAGS_INTEL, flags]]) => flags,
        _ => return Err(CL_INVALID_PROPERTY),
    };
    let most_placements = if kind == UsmKind::Shared { 1 } else { 0 };
    require(flags & !(CL_MEM_ALLOC_WRITE_COMBINED_INTEL | PLACEMENTS) == 0, CL_INVALID_PROPERTY)?;
    require((flags & PLACEMENTS).count_ones() <= most_placements, CL_INVALID_PROPERTY)?;
    Ok(flags)
}

/// The specification refuses an alignment above that of the widest type. SYCL passes on any, and Intel's driver takes it.
fn allocate_usm(context: &Context, usm: Usm, size: usize, alignment: cl_uint) -> Result<Raw> {
    usm.device.iter().try_for_each(|device| context.require_device(device))?;
    require(alignment == 0 || alignment.is_power_of_two(), CL_INVALID_VALUE)?;
    require(size != 0 && size <= context.device().allocation_max_size(), CL_INVALID_BUFFER_SIZE)?;
    let alignment = ALIGNMENT.max(alignment as usize);
    let allocation = allocate(context.device().agent, size, alignment).or(Err(CL_OUT_OF_HOST_MEMORY))?;
    Ok(context.shared_memory.add(allocation, Some(usm)) as Raw)
}

#[entry_point]
fn clHostMemAllocINTEL(
    context: Arc<Context>,
    properties: Properties<cl_mem_properties_intel>,
    size: usize,
    alignment: cl_uint,
) -> Created<Raw> {
    let kind = UsmKind::Host;
    let flags = flags(&properties, kind)?;
    allocate_usm(&context, Usm { kind, device: None, flags }, size, alignment)
}

#[entry_point]
fn clDeviceMemAllocINTEL(
    context: Arc<Context>,
    device: Arc<Device>,
    properties: Properties<cl_mem_properties_intel>,
    size: usize,
    alignment: cl_uint,
) -> Created<Raw> {
    let kind = UsmKind::Device;
    let flags = flags(&properties, kind)?;
    allocate_usm(&context, Usm { kind, device: Some(device), flags }, size, alignment)
}

#[entry_point]
fn clSharedMemAllocINTEL(
    context: Arc<Context>,
    device: Raw,
    properties: Properties<cl_mem_properties_intel>,
    size: usize,
    alignment: cl_uint,
) -> Created<Raw> {
    let kind = UsmKind::Shared;
    let device = if device.is_null() { None } else { Some(Device::from_raw(device)?) };
    let flags = flags(&properties, kind)?;
    allocate_usm(&context, Usm { kind, device, flags }, size, alignment)
}

fn free(context: &Context, address: usize) -> Result {
    require(address == 0 || context.shared_memory.free_usm(address), CL_INVALID_VALUE)
}

#[entry_point]
fn clMemFreeINTEL(context: Arc<Context>, address: Raw) -> Result {
    free(&context, address as usize)
}

#[entry_point]
fn clMemBlockingFreeINTEL(context: Arc<Context>, address: Raw) -> Result {
    let address = address as usize;
    if let Some((range, usm)) = context.shared_memory.usm_around(address)
        && range.start == address
    {
        context.shared_memory.wait_for_users(&range, usm.kind);
    }
    free(&context, address)
}

#[entry_point]
fn clGetMemAllocInfoINTEL(
    context: Arc<Context>,
    address: *const c_void,
    name: cl_mem_info_intel,
    info: Info,
) -> Result {
    let (range, usm) = context.shared_memory.usm_around(address as usize).unzip();
    let range = range.unwrap_or_default();
    match name {
        CL_MEM_ALLOC_TYPE_INTEL => info.set(match usm.map(|usm| usm.kind) {
            Some(UsmKind::Host) => CL_MEM_TYPE_HOST_INTEL,
            Some(UsmKind::Device) => CL_MEM_TYPE_DEVICE_INTEL,
            Some(UsmKind::Shared) => CL_MEM_TYPE_SHARED_INTEL,
            None => CL_MEM_TYPE_UNKNOWN_INTEL,
        }),
        CL_MEM_ALLOC_BASE_PTR_INTEL => info.set(range.start as Raw),
        CL_MEM_ALLOC_SIZE_INTEL => info.set(range.len()),
        CL_MEM_ALLOC_DEVICE_INTEL => info.set(usm.and_then(|usm| usm.device).map_or(null_mut(), |device| device.raw())),
        _ if cl_mem_properties_intel::from(name) == CL_MEM_ALLOC_FLAGS_INTEL => {
            info.set(usm.map_or(0, |usm| usm.flags))
        }
        _ => Err(CL_INVALID_VALUE),
    }
}

/// # Safety
///
/// The range is valid until the command ends.
unsafe fn fill(queue: &Arc<Queue>, to: usize, pattern: Pattern, size: usize, events: Events) -> Result {
    require(to.is_multiple_of(pattern.0.len()), CL_INVALID_VALUE)?;
    // SAFETY: the caller says so.
    let work = unsafe { filling(to, size, pattern, ()) }?;
    events.using(Uses::of(&[to])).enqueue(queue, CL_COMMAND_MEMFILL_INTEL, work)
}

#[entry_point]
unsafe fn clEnqueueMemFillINTEL(queue: Arc<Queue>, to: Raw, pattern: Pattern, size: usize, events: Events) -> Result {
    // SAFETY: the program lends the range until the command ends.
    unsafe { fill(&queue, to as usize, pattern, size, events) }
}

/// An early revision of the extension had this call, and Khronos's header still does.
#[entry_point]
unsafe fn clEnqueueMemsetINTEL(queue: Arc<Queue>, to: Raw, value: cl_int, size: usize, events: Events) -> Result {
    // SAFETY: the program lends the range until the command ends.
    unsafe { fill(&queue, to as usize, Pattern(vec![value as u8]), size, events) }
}

#[entry_point]
unsafe fn clEnqueueMemcpyINTEL(
    queue: Arc<Queue>,
    is_blocking: bool,
    to: *mut c_void,
    from: *const c_void,
    size: usize,
    events: Events,
) -> Result {
    let to = to as usize;
    let from = from as usize;
    // SAFETY: the program lends both ranges until the command ends.
    let work = unsafe { copying(to, from, size, ()) }?;
    require(to.abs_diff(from) >= size, CL_MEM_COPY_OVERLAP)?;
    events.blocking(is_blocking).using(Uses::of(&[to, from])).enqueue(&queue, CL_COMMAND_MEMCPY_INTEL, work)
}

/// The memory has nowhere else to go.
#[entry_point]
fn clEnqueueMigrateMemINTEL(
    queue: Arc<Queue>,
    address: *const c_void,
    _size: usize,
    flags: cl_mem_migration_flags,
    events: Events,
) -> Result {
    require(!address.is_null(), CL_INVALID_VALUE)?;
    check_migration_flags(flags)?;
    events.enqueue(&queue, CL_COMMAND_MIGRATEMEM_INTEL, Work::nothing())
}

/// The extension defines no advice yet, so only 0 is valid.
#[entry_point]
fn clEnqueueMemAdviseINTEL(
    queue: Arc<Queue>,
    address: *const c_void,
    _size: usize,
    advice: cl_mem_advice_intel,
    events: Events,
) -> Result {
    require(!address.is_null() && advice == 0, CL_INVALID_VALUE)?;
    events.enqueue(&queue, CL_COMMAND_MEMADVISE_INTEL, Work::nothing())
}
