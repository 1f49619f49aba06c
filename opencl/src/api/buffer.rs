//! Buffers.

use super::argument::{Notify, Properties};
use super::prelude::*;
use crate::buffer::Buffer;

#[entry_point]
unsafe fn clCreateBuffer(context: Arc<Context>, flags: cl_mem_flags, size: usize, host: Raw) -> Created<Arc<Buffer>> {
    // SAFETY: the program lends its memory as the flags say.
    unsafe { Buffer::new(context, &[], flags, size, host as usize) }
}

#[entry_point]
unsafe fn clCreateBufferWithProperties(
    context: Arc<Context>,
    properties: Properties<cl_mem_properties>,
    flags: cl_mem_flags,
    size: usize,
    host: Raw,
) -> Created<Arc<Buffer>> {
    // Only extensions have any.
    require(properties.pairs().is_some_and(<[_]>::is_empty), CL_INVALID_PROPERTY)?;
    // SAFETY: the program lends its memory as the flags say.
    unsafe { Buffer::new(context, properties.0, flags, size, host as usize) }
}

#[entry_point]
unsafe fn clCreateSubBuffer(
    parent: Arc<Buffer>,
    flags: cl_mem_flags,
    kind: cl_buffer_create_type,
    region: *const c_void,
) -> Created<Arc<Buffer>> {
    require(kind == CL_BUFFER_CREATE_TYPE_REGION && !region.is_null(), CL_INVALID_VALUE)?;
    // SAFETY: for this type the program passes a region.
    parent.sub_buffer(flags, unsafe { region.cast::<cl_buffer_region>().read_unaligned() })
}

#[entry_point]
fn clGetMemObjectInfo(buffer: Arc<Buffer>, name: cl_mem_info, info: Info) -> Result {
    let is_hosts = buffer.flags & CL_MEM_USE_HOST_PTR != 0;
    match name {
        CL_MEM_TYPE => info.set(buffer.image.as_ref().map_or(CL_MEM_OBJECT_BUFFER, |image| image.layout.kind)),
        CL_MEM_FLAGS => info.set(buffer.flags),
        CL_MEM_SIZE => info.set(buffer.size),
        CL_MEM_HOST_PTR => info.set(if is_hosts { buffer.address as Raw } else { null_mut() }),
        CL_MEM_MAP_COUNT => info.set(buffer.map_count() as cl_uint),
        CL_MEM_REFERENCE_COUNT => info.set(buffer.references()),
        CL_MEM_CONTEXT => info.set(buffer.context.raw()),
        CL_MEM_ASSOCIATED_MEMOBJECT => info.set(buffer.parent().map_or(null_mut(), Buffer::raw)),
        CL_MEM_OFFSET => info.set(buffer.parent().map_or(0, |parent| buffer.address - parent.address)),
        CL_MEM_USES_SVM_POINTER => {
            info.set_bool(is_hosts && buffer.context.shared_memory.svm_around(buffer.address).is_some())
        }
        CL_MEM_PROPERTIES => info.set_all(&buffer.properties),
        _ => Err(CL_INVALID_VALUE),
    }
}

#[entry_point]
fn clSetMemObjectDestructorCallback(buffer: Arc<Buffer>, callback: Callback<Notify>) -> Result {
    callback.closure().map(|callback| buffer.destructors.add(callback)).ok_or(CL_INVALID_VALUE)
}
