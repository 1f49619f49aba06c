//! The functions of extensions, which programs look up by name.

use super::prelude::*;
use super::{kernel, launch, platform, program, queue, sub_group, usm};

/// The address of a function, which must have the type that Khronos's header gives it.
macro_rules! address {
    ($function:path, $kind:ty) => {{
        let checked: $kind = Some($function);
        checked.map_or(null_mut(), |function| function as Raw)
    }};
}

fn function(name: Option<&CStr>) -> Result<Raw> {
    Ok(match name.unwrap_or_default().to_bytes() {
        b"clIcdGetPlatformIDsKHR" => platform::clGetPlatformIDs as Raw,
        b"clGetPlatformInfo" => platform::clGetPlatformInfo as Raw,
        b"clCreateProgramWithILKHR" => address!(program::clCreateProgramWithIL, clCreateProgramWithILKHR_fn),
        b"clCreateCommandQueueWithPropertiesKHR" => {
            address!(queue::clCreateCommandQueueWithProperties, clCreateCommandQueueWithPropertiesKHR_fn)
        }
        b"clGetKernelSuggestedLocalWorkSizeKHR" => {
            address!(launch::clGetKernelSuggestedLocalWorkSizeKHR, clGetKernelSuggestedLocalWorkSizeKHR_fn)
        }
        b"clGetKernelSubGroupInfoKHR" => address!(sub_group::clGetKernelSubGroupInfo, clGetKernelSubGroupInfoKHR_fn),
        b"clHostMemAllocINTEL" => address!(usm::clHostMemAllocINTEL, clHostMemAllocINTEL_fn),
        b"clDeviceMemAllocINTEL" => address!(usm::clDeviceMemAllocINTEL, clDeviceMemAllocINTEL_fn),
        b"clSharedMemAllocINTEL" => address!(usm::clSharedMemAllocINTEL, clSharedMemAllocINTEL_fn),
        b"clMemFreeINTEL" => address!(usm::clMemFreeINTEL, clMemFreeINTEL_fn),
        b"clMemBlockingFreeINTEL" => address!(usm::clMemBlockingFreeINTEL, clMemBlockingFreeINTEL_fn),
        b"clGetMemAllocInfoINTEL" => address!(usm::clGetMemAllocInfoINTEL, clGetMemAllocInfoINTEL_fn),
        b"clSetKernelArgMemPointerINTEL" => {
            address!(kernel::clSetKernelArgSVMPointer, clSetKernelArgMemPointerINTEL_fn)
        }
        b"clEnqueueMemFillINTEL" => address!(usm::clEnqueueMemFillINTEL, clEnqueueMemFillINTEL_fn),
        b"clEnqueueMemsetINTEL" => address!(usm::clEnqueueMemsetINTEL, clEnqueueMemsetINTEL_fn),
        b"clEnqueueMemcpyINTEL" => address!(usm::clEnqueueMemcpyINTEL, clEnqueueMemcpyINTEL_fn),
        b"clEnqueueMigrateMemINTEL" => address!(usm::clEnqueueMigrateMemINTEL, clEnqueueMigrateMemINTEL_fn),
        b"clEnqueueMemAdviseINTEL" => address!(usm::clEnqueueMemAdviseINTEL, clEnqueueMemAdviseINTEL_fn),
        _ => return Err(CL_INVALID_VALUE),
    })
}

#[entry_point]
fn clGetExtensionFunctionAddress(name: Option<&CStr>) -> Result<Raw> {
    function(name)
}

#[entry_point]
fn clGetExtensionFunctionAddressForPlatform(_: Platform, name: Option<&CStr>) -> Result<Raw> {
    function(name)
}
