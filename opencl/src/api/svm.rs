//! Shared virtual memory. All of the host's memory is that, so the commands take any address.

use super::boundary::Void;
use super::map::{check_map_flags, check_migration_flags};
use super::prelude::*;
use super::transfer::{Pattern, copying, filling};
use crate::allocation::allocate;
use crate::buffer::KERNEL_ACCESS;
use crate::device::ALIGNMENT;
use crate::schedule::{Queue, Work};

#[entry_point]
fn clSVMAlloc(context: Arc<Context>, flags: cl_svm_mem_flags, size: usize, alignment: cl_uint) -> Result<Raw> {
    let grains = [0, CL_MEM_SVM_FINE_GRAIN_BUFFER, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS];
    require((flags & KERNEL_ACCESS).count_ones() <= 1 && grains.contains(&(flags & !KERNEL_ACCESS)), CL_INVALID_VALUE)?;
    require(size != 0 && size <= context.device().allocation_max_size(), CL_INVALID_BUFFER_SIZE)?;
    require(alignment == 0 || alignment.is_power_of_two(), CL_INVALID_VALUE)?;
    let allocation = allocate(context.device().agent, size, ALIGNMENT.max(alignment as usize))?;
    Ok(context.shared_memory.add(allocation, None) as Raw)
}

fn free(context: &Context, address: usize) {
    if address != 0 && !context.shared_memory.free_svm(address) {
        because(CL_INVALID_VALUE, format_args!("cannot free {address:#x}, which is no SVM allocation of the context"));
    }
}

#[entry_point]
fn clSVMFree(context: Arc<Context>, address: Raw) -> Result<Void> {
    free(&context, address as usize);
    Ok(Void)
}

type Free = unsafe extern "C" fn(Raw, cl_uint, *mut Raw, *mut c_void);

#[entry_point]
unsafe fn clEnqueueSVMFree(
    queue: Arc<Queue>,
    count: cl_uint,
    addresses: *mut Raw,
    callback: Option<Free>,
    data: *mut c_void,
    events: Events,
) -> Result {
    require((count == 0) == addresses.is_null(), CL_INVALID_VALUE)?;
    // SAFETY: the program passes that many.
    let mut addresses = unsafe { slice(addresses.cast::<usize>(), count as usize) }.unwrap_or_default().to_vec();
    let owner = queue.clone();
    let data = data as usize;
    let work = Work::foreign(move || match callback {
        // SAFETY: the program gave the function and its data for this call.
        Some(function) => unsafe { function(owner.raw(), count, addresses.as_mut_ptr().cast(), data as *mut c_void) },
        None => addresses.into_iter().for_each(|address| free(&owner.context, address)),
    });
    events.enqueue(&queue, CL_COMMAND_SVM_FREE, work)
}

#[entry_point]
unsafe fn clEnqueueSVMMemcpy(
    queue: Arc<Queue>,
    is_blocking: bool,
    to: *mut c_void,
    from: *const c_void,
    size: usize,
    events: Events,
) -> Result {
    // SAFETY: the program lends both ranges until the command ends.
    let work = unsafe { copying(to as usize, from as usize, size, ()) }?;
    require(to.addr().abs_diff(from.addr()) >= size, CL_MEM_COPY_OVERLAP)?;
    events.blocking(is_blocking).enqueue(&queue, CL_COMMAND_SVM_MEMCPY, work)
}

#[entry_point]
unsafe fn clEnqueueSVMMemFill(queue: Arc<Queue>, to: Raw, pattern: Pattern, size: usize, events: Events) -> Result {
    require(to.addr().is_multiple_of(pattern.0.len()), CL_INVALID_VALUE)?;
    // SAFETY: the program lends the range until the command ends.
    events.enqueue(&queue, CL_COMMAND_SVM_MEMFILL, unsafe { filling(to as usize, size, pattern, ()) }?)
}

#[entry_point]
fn clEnqueueSVMMap(
    queue: Arc<Queue>,
    is_blocking: bool,
    flags: cl_map_flags,
    address: Raw,
    size: usize,
    events: Events,
) -> Result {
    check_map_flags(flags)?;
    require(!address.is_null() && size != 0, CL_INVALID_VALUE)?;
    events.blocking(is_blocking).enqueue(&queue, CL_COMMAND_SVM_MAP, Work::nothing())
}

#[entry_point]
fn clEnqueueSVMUnmap(queue: Arc<Queue>, address: Raw, events: Events) -> Result {
    require(!address.is_null(), CL_INVALID_VALUE)?;
    events.enqueue(&queue, CL_COMMAND_SVM_UNMAP, Work::nothing())
}

#[entry_point]
unsafe fn clEnqueueSVMMigrateMem(
    queue: Arc<Queue>,
    count: cl_uint,
    addresses: *mut *const c_void,
    sizes: *const usize,
    flags: cl_mem_migration_flags,
    events: Events,
) -> Result {
    // SAFETY: the program passes that many of each.
    let (addresses, sizes) =
        unsafe { (slice(addresses.cast::<usize>(), count as usize), slice(sizes, count as usize)) };
    let addresses = addresses.filter(|all| !all.is_empty() && !all.contains(&0)).ok_or(CL_INVALID_VALUE)?;
    for (&address, &size) in addresses.iter().zip(sizes.unwrap_or_default()) {
        let svm = queue.context.shared_memory.svm_around(address);
        require(svm.is_none_or(|svm| size <= svm.end - address), CL_INVALID_VALUE)?;
    }
    check_migration_flags(flags)?;
    events.enqueue(&queue, CL_COMMAND_SVM_MIGRATE_MEM, Work::nothing())
}
