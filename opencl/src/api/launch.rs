//! Commands that run kernels.

use super::prelude::*;
use crate::buffer::Buffer;
use crate::kernel::Kernel;
use crate::range::NdRange;
use crate::schedule::{Queue, Work};

/// # Safety
///
/// Each pointer is null, or has a size for each dimension.
unsafe fn read_range(
    dimensions: cl_uint,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
) -> Result<NdRange> {
    require((1..=3).contains(&dimensions), CL_INVALID_WORK_DIMENSION)?;
    let read = |sizes: *const usize, unused: usize| {
        // SAFETY: the caller says so.
        let sizes = unsafe { slice(sizes, dimensions as usize) }?;
        Some([0, 1, 2].map(|axis| sizes.get(axis).copied().unwrap_or(unused)))
    };
    let offset = read(offset, 0).unwrap_or_default();
    let global = read(global, 1).unwrap_or_default();
    Ok(NdRange { dimensions: dimensions as u16, offset, global, local: read(local, 1) })
}

#[entry_point]
unsafe fn clEnqueueNDRangeKernel(
    queue: Arc<Queue>,
    kernel: Arc<Kernel>,
    dimensions: cl_uint,
    offset: *const usize,
    global: *const usize,
    local: *const usize,
    events: Events,
) -> Result {
    queue.context.require_same(&kernel.program().context)?;
    // SAFETY: the program passes a size for each dimension.
    let range = unsafe { read_range(dimensions, offset, global, local) }?;
    let (work, uses) = kernel.launch(&queue.device, &range)?;
    events.using(uses).enqueue(&queue, CL_COMMAND_NDRANGE_KERNEL, work)
}

#[entry_point]
fn clEnqueueTask(queue: Arc<Queue>, kernel: Arc<Kernel>, events: Events) -> Result {
    queue.context.require_same(&kernel.program().context)?;
    let (work, uses) = kernel.launch(&queue.device, &NdRange::TASK)?;
    events.using(uses).enqueue(&queue, CL_COMMAND_TASK, work)
}

/// The size of work-groups that a launch without one gets.
#[entry_point]
unsafe fn clGetKernelSuggestedLocalWorkSizeKHR(
    queue: Arc<Queue>,
    kernel: Arc<Kernel>,
    dimensions: cl_uint,
    offset: *const usize,
    global: *const usize,
    suggestion: *mut usize,
) -> Result {
    queue.context.require_same(&kernel.program().context)?;
    // SAFETY: the program passes a size for each dimension.
    let range = unsafe { read_range(dimensions, offset, global, std::ptr::null()) }?;
    require(!range.global.contains(&0), CL_INVALID_GLOBAL_WORK_SIZE)?;
    require(!suggestion.is_null(), CL_INVALID_VALUE)?;
    let (Work::Kernel { dispatch, .. }, _) = kernel.launch(&queue.device, &range)? else {
        return Err(CL_INVALID_GLOBAL_WORK_SIZE);
    };
    let group = dispatch.grid.group.map(usize::from);
    // SAFETY: the program has lent a place for each dimension.
    unsafe { suggestion.copy_from_nonoverlapping(group.as_ptr(), dimensions as usize) };
    Ok(())
}

#[entry_point]
unsafe fn clEnqueueNativeKernel(
    queue: Arc<Queue>,
    function: Option<unsafe extern "C" fn(*mut c_void)>,
    arguments: *mut c_void,
    size: usize,
    buffers: List<Raw>,
    places: *mut *const c_void,
    events: Events,
) -> Result {
    let function = function.ok_or(CL_INVALID_VALUE)?;
    require(arguments.is_null() == (size == 0) && places.is_null() == buffers.0.is_empty(), CL_INVALID_VALUE)?;
    // SAFETY: the program passes that many bytes, and a place among them for each buffer.
    let (bytes, places) = unsafe { (slice(arguments.cast::<u8>(), size), slice(places, buffers.0.len())) };
    let mut copy = crate::dispatch::Kernarg::new(bytes.unwrap_or_default());
    let buffers: Vec<Arc<Buffer>> = buffers.objects()?;
    for (buffer, place) in buffers.iter().zip(places.unwrap_or_default()) {
        queue.context.require_same(&buffer.context)?;
        let offset = place.addr().wrapping_sub(arguments.addr());
        require(offset < size && size_of::<usize>() <= size - offset, CL_INVALID_VALUE)?;
        copy.write(offset, &buffer.address.to_ne_bytes());
    }
    let work = Work::foreign(move || {
        // SAFETY: the program gave the function for this call.
        unsafe { function(if size == 0 { null_mut() } else { copy.as_mut_ptr() }) };
        drop(buffers);
    });
    events.enqueue(&queue, CL_COMMAND_NATIVE_KERNEL, work)
}
