//! Kernels and their arguments.

use super::prelude::*;
use crate::buffer::Buffer;
use crate::kernel::{Kernel, takes_size};
use crate::program::{Origin, Program};
use crate::sampler::Sampler;
use crate::shared_memory::UsmKind;
use gangway_hsa::{Argument, ArgumentKind};
use hsa_sys::{
    HSA_VEN_GANGWAY_QUALIFIER_CONST, HSA_VEN_GANGWAY_QUALIFIER_RESTRICT, HSA_VEN_GANGWAY_QUALIFIER_VOLATILE,
};

#[entry_point]
fn clCreateKernel(program: Arc<Program>, name: Option<&CStr>) -> Created<Arc<Kernel>> {
    let name = name.ok_or(CL_INVALID_VALUE)?.to_bytes();
    program.with_executable(|executable, attachment| {
        let code = executable.kernels.iter().find(|code| code.name.as_bytes() == name).ok_or(CL_INVALID_KERNEL_NAME)?;
        Ok(Kernel::new(attachment.clone(), code.clone()))
    })
}

#[entry_point]
fn clCreateKernelsInProgram(program: Arc<Program>, kernels: Listing) -> Result {
    program.with_executable(|executable, attachment| {
        kernels.set(executable.kernels.iter().map(|code| Kernel::new(attachment.clone(), code.clone()).retain()))
    })
}

#[entry_point]
fn clCloneKernel(kernel: Arc<Kernel>) -> Created<Arc<Kernel>> {
    Ok(kernel.duplicate())
}

#[entry_point]
unsafe fn clSetKernelArg(kernel: Arc<Kernel>, index: cl_uint, size: usize, value: *const c_void) -> Result {
    let argument = kernel.argument(index)?;
    if argument.kind == ArgumentKind::Local {
        return require(value.is_null(), CL_INVALID_ARG_VALUE).and_then(|()| kernel.set_local_size(index, size));
    }
    require(takes_size(argument, size), CL_INVALID_ARG_SIZE)?;
    // SAFETY: the program passes that many bytes.
    let bytes = unsafe { slice(value.cast::<u8>(), size) };
    if argument.kind == ArgumentKind::Value {
        return kernel.set_bytes(index, bytes.ok_or(CL_INVALID_ARG_VALUE)?);
    }
    let handle = bytes.and_then(<[u8]>::first_chunk).map(|&handle| usize::from_ne_bytes(handle) as Raw);
    match (argument.kind, handle) {
        (ArgumentKind::Sampler, None) => Err(CL_INVALID_SAMPLER),
        (ArgumentKind::Image { .. }, None) => Err(CL_INVALID_ARG_VALUE),
        (ArgumentKind::Sampler, Some(handle)) => kernel.set_sampler(index, &*Sampler::from_raw(handle)?),
        (ArgumentKind::Image { reads, writes }, Some(handle)) => {
            let memory = Buffer::from_raw(handle)?;
            let forbidding = if reads { CL_MEM_WRITE_ONLY } else { 0 } | if writes { CL_MEM_READ_ONLY } else { 0 };
            require(memory.flags & forbidding == 0, CL_INVALID_ARG_VALUE)?;
            kernel.set_memory(index, &memory, memory.as_image()?.handle.bits())
        }
        (_, Some(handle)) if !handle.is_null() => {
            let buffer = Buffer::from_raw(handle)?;
            kernel.set_memory(index, &buffer, buffer.range(0, 0)? as u64)
        }
        _ => kernel.set_bytes(index, &0usize.to_ne_bytes()),
    }
}

/// This is `clSetKernelArgMemPointerINTEL` too.
#[entry_point]
fn clSetKernelArgSVMPointer(kernel: Arc<Kernel>, index: cl_uint, address: *const c_void) -> Result {
    let is_pointer = [ArgumentKind::Global, ArgumentKind::Constant].contains(&kernel.argument(index)?.kind);
    require(is_pointer, CL_INVALID_ARG_VALUE).and_then(|()| kernel.set_pointer(index, address as usize))
}

/// A kernel can use any memory without being told. What it is told only makes a blocking free of USM wait for it.
#[entry_point]
unsafe fn clSetKernelExecInfo(
    kernel: Arc<Kernel>,
    name: cl_kernel_exec_info,
    size: usize,
    value: *const c_void,
) -> Result {
    require(size == 0 || !value.is_null(), CL_INVALID_VALUE)?;
    // SAFETY: the program passes that many bytes.
    let bytes = unsafe { slice(value.cast::<u8>(), size) }.unwrap_or_default();
    match name {
        CL_KERNEL_EXEC_INFO_SVM_PTRS => _ = read_addresses(bytes)?,
        CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM => _ = read_bool(bytes)?,
        CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL => kernel.set_indirect_addresses(read_addresses(bytes)?),
        CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL => kernel.set_indirect_access(UsmKind::Host, read_bool(bytes)?),
        CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL => {
            kernel.set_indirect_access(UsmKind::Device, read_bool(bytes)?)
        }
        CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL => {
            kernel.set_indirect_access(UsmKind::Shared, read_bool(bytes)?)
        }
        _ => return Err(CL_INVALID_VALUE),
    }
    Ok(())
}

fn read_addresses(bytes: &[u8]) -> Result<impl Iterator<Item = usize>> {
    let (addresses, []) = bytes.as_chunks() else { return Err(CL_INVALID_VALUE) };
    Ok(addresses.iter().map(|&address| usize::from_ne_bytes(address)))
}

fn read_bool(bytes: &[u8]) -> Result<bool> {
    let bytes = bytes.try_into().or(Err(CL_INVALID_VALUE))?;
    Ok(cl_bool::from_ne_bytes(bytes) != CL_FALSE)
}

#[entry_point]
fn clGetKernelInfo(kernel: Arc<Kernel>, name: cl_kernel_info, info: Info) -> Result {
    let is_from_source = matches!(kernel.program().origin, Origin::Source(_) | Origin::Link);
    match name {
        CL_KERNEL_FUNCTION_NAME => info.set_text(&kernel.code.name),
        CL_KERNEL_NUM_ARGS => info.set(kernel.code.arguments.len() as cl_uint),
        CL_KERNEL_REFERENCE_COUNT => info.set(kernel.references()),
        CL_KERNEL_CONTEXT => info.set(kernel.program().context.raw()),
        CL_KERNEL_PROGRAM => info.set(kernel.program().raw()),
        CL_KERNEL_ATTRIBUTES => info.set_text(if is_from_source { &kernel.code.attributes } else { "" }),
        _ => Err(CL_INVALID_VALUE),
    }
}

#[entry_point]
fn clGetKernelWorkGroupInfo(kernel: Arc<Kernel>, device: Raw, name: cl_kernel_work_group_info, info: Info) -> Result {
    let device = kernel.program().context.queried_device(device)?;
    let code = &kernel.code;
    let most = device.agent.group_max_size;
    match name {
        CL_KERNEL_WORK_GROUP_SIZE => {
            info.set(code.required_group_size.map_or(most, |it| most.min(it.iter().product())))
        }
        CL_KERNEL_COMPILE_WORK_GROUP_SIZE => info.set_all(&code.required_group_size.unwrap_or_default()),
        CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE => info.set(code.preferred_width.min(most)),
        CL_KERNEL_LOCAL_MEM_SIZE => info.set(kernel.local_memory_size() as cl_ulong),
        // Private memory holds just those variables that could not become registers.
        CL_KERNEL_PRIVATE_MEM_SIZE | CL_KERNEL_SPILL_MEM_SIZE_INTEL => {
            info.set(cl_ulong::from(kernel.compiled()?.private_segment_size))
        }
        _ => Err(CL_INVALID_VALUE),
    }
}

#[entry_point]
fn clGetKernelArgInfo(kernel: Arc<Kernel>, index: cl_uint, name: cl_kernel_arg_info, info: Info) -> Result {
    let argument = kernel.argument(index)?;
    require(
        !argument.type_name.is_empty() && !kernel.program().withholds_argument_info(),
        CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
    )?;
    match name {
        CL_KERNEL_ARG_NAME => info.set_text(&argument.name),
        CL_KERNEL_ARG_TYPE_NAME => info.set_text(&argument.type_name),
        CL_KERNEL_ARG_TYPE_QUALIFIER => info.set(qualifiers(argument)),
        CL_KERNEL_ARG_ACCESS_QUALIFIER => info.set(match argument.kind {
            ArgumentKind::Image { writes: false, .. } => CL_KERNEL_ARG_ACCESS_READ_ONLY,
            ArgumentKind::Image { reads: false, .. } => CL_KERNEL_ARG_ACCESS_WRITE_ONLY,
            ArgumentKind::Image { .. } => CL_KERNEL_ARG_ACCESS_READ_WRITE,
            _ => CL_KERNEL_ARG_ACCESS_NONE,
        }),
        CL_KERNEL_ARG_ADDRESS_QUALIFIER => info.set(match argument.kind {
            ArgumentKind::Value | ArgumentKind::Sampler => CL_KERNEL_ARG_ADDRESS_PRIVATE,
            ArgumentKind::Global | ArgumentKind::Image { .. } => CL_KERNEL_ARG_ADDRESS_GLOBAL,
            ArgumentKind::Constant => CL_KERNEL_ARG_ADDRESS_CONSTANT,
            ArgumentKind::Local => CL_KERNEL_ARG_ADDRESS_LOCAL,
        }),
        _ => Err(CL_INVALID_VALUE),
    }
}

/// Only pointers have any. The type is as in Khronos's header, and wider than `opencl_sys` has it.
fn qualifiers(argument: &Argument) -> cl_bitfield {
    let all = [
        (HSA_VEN_GANGWAY_QUALIFIER_CONST, CL_KERNEL_ARG_TYPE_CONST),
        (HSA_VEN_GANGWAY_QUALIFIER_RESTRICT, CL_KERNEL_ARG_TYPE_RESTRICT),
        (HSA_VEN_GANGWAY_QUALIFIER_VOLATILE, CL_KERNEL_ARG_TYPE_VOLATILE),
    ];
    let own = match argument.kind {
        ArgumentKind::Value | ArgumentKind::Sampler | ArgumentKind::Image { .. } => 0,
        ArgumentKind::Constant => argument.qualifiers | HSA_VEN_GANGWAY_QUALIFIER_CONST,
        ArgumentKind::Global | ArgumentKind::Local => argument.qualifiers,
    };
    all.into_iter().filter(|(bit, _)| own & bit != 0).map(|(_, bit)| cl_bitfield::from(bit)).sum()
}
