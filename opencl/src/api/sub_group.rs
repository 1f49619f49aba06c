//! Questions about a kernel's sub-groups. They are runs of flattened local IDs, of which the last may be shorter.

use super::prelude::*;
use crate::kernel::Kernel;
use crate::program::KernelCode;

/// `clGetKernelSubGroupInfoKHR` is the same.
#[entry_point]
unsafe fn clGetKernelSubGroupInfo(
    kernel: Arc<Kernel>,
    device: Raw,
    name: cl_kernel_sub_group_info,
    input_size: usize,
    input: *const c_void,
    info: Info,
) -> Result {
    let device = kernel.program().context.queried_device(device)?;
    let code = &kernel.code;
    let most = device.agent.group_max_size;
    // SAFETY: the program passes that many bytes to the queries that have an input.
    let sizes = || read_sizes(unsafe { slice(input.cast(), input_size) });
    match name {
        CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE => sizes().and_then(|_| info.set(code.sub_group_size)),
        CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE => info.set(count(code, &sizes()?)),
        CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT => {
            let [wanted] = sizes()?[..] else { return Err(CL_INVALID_VALUE) };
            let dimensions = info.room().map_or(3, |bytes| (bytes / size_of::<usize>()).clamp(1, 3));
            let group = group_for(code, wanted, most).filter(|group| group[dimensions..].iter().all(|&size| size == 1));
            info.set_all(&group.unwrap_or_default()[..dimensions])
        }
        CL_KERNEL_MAX_NUM_SUB_GROUPS => info.set(count(code, &code.required_group_size.unwrap_or([most, 1, 1]))),
        // OpenCL C has no attribute for this.
        CL_KERNEL_COMPILE_NUM_SUB_GROUPS => info.set(0usize),
        CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL => info.set(code.required_sub_group_size.unwrap_or(0)),
        _ => Err(CL_INVALID_VALUE),
    }
}

/// One to three of them.
fn read_sizes(bytes: Option<&[u8]>) -> Result<Vec<usize>> {
    let (sizes, rest) = bytes.ok_or(CL_INVALID_VALUE)?.as_chunks();
    require((1..=3).contains(&sizes.len()) && rest.is_empty(), CL_INVALID_VALUE)?;
    Ok(sizes.iter().map(|&size| usize::from_ne_bytes(size)).collect())
}

/// The sub-groups in a work-group of this size.
fn count(code: &KernelCode, group: &[usize]) -> usize {
    items(group).div_ceil(code.sub_group_size)
}

fn items(group: &[usize]) -> usize {
    group.iter().copied().fold(1, usize::saturating_mul)
}

/// A work-group that the kernel can have, and that has so many whole sub-groups.
fn group_for(code: &KernelCode, wanted: usize, most: usize) -> Option<[usize; 3]> {
    let wanted_items = wanted.saturating_mul(code.sub_group_size);
    let group = code.required_group_size.unwrap_or([wanted_items, 1, 1]);
    (items(&group) == wanted_items && (1..=most).contains(&wanted_items)).then_some(group)
}
