//! Making images, and asking about them.

use super::argument::Properties;
use super::prelude::*;
use crate::buffer::{Buffer, check_flags};
use crate::image::{Description, Format, Image, Layout};

/// # Safety
///
/// Each pointer is null or leads to its structure.
unsafe fn describe(format: *const cl_image_format, shape: *const cl_image_desc) -> Result<Description> {
    // SAFETY: the caller says so.
    let (format, shape) = unsafe { (format.as_ref(), shape.as_ref()) };
    let format = *format.ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    let shape = shape.filter(|it| it.num_mip_levels == 0 && it.num_samples == 0).ok_or(CL_INVALID_IMAGE_DESCRIPTOR)?;
    let parent = (!shape.buffer.is_null()).then(|| Buffer::from_raw(shape.buffer).or(Err(CL_INVALID_IMAGE_DESCRIPTOR)));
    Ok(Description {
        format,
        kind: shape.image_type,
        extent: [shape.image_width, shape.image_height, shape.image_depth, shape.image_array_size],
        pitches: [shape.image_row_pitch, shape.image_slice_pitch],
        parent: parent.transpose()?,
    })
}

/// OpenCL 1.1's calls, which have one status for all bad sizes and pitches.
///
/// # Safety
///
/// As for [`describe`] and [`Image::create`].
unsafe fn create_plain(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    (kind, extent, pitches): (cl_mem_object_type, [usize; 4], [usize; 2]),
    host: Raw,
) -> Result<Arc<Buffer>> {
    // SAFETY: the caller says so.
    let format = *unsafe { format.as_ref() }.ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?;
    let description = Description { format, kind, extent, pitches, parent: None };
    // SAFETY: the same.
    let image = unsafe { Image::create(context, &[], flags, description, host as usize) };
    image.map_err(|status| if status == CL_INVALID_IMAGE_DESCRIPTOR { CL_INVALID_IMAGE_SIZE } else { status })
}

#[entry_point]
unsafe fn clCreateImage(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    shape: *const cl_image_desc,
    host: Raw,
) -> Created<Arc<Buffer>> {
    // SAFETY: the program passes the structures, and lends its memory as the flags say.
    unsafe { Image::create(context, &[], flags, describe(format, shape)?, host as usize) }
}

#[entry_point]
unsafe fn clCreateImageWithProperties(
    context: Arc<Context>,
    properties: Properties<cl_mem_properties>,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    shape: *const cl_image_desc,
    host: Raw,
) -> Created<Arc<Buffer>> {
    // Only extensions have any.
    require(properties.pairs().is_some_and(<[_]>::is_empty), CL_INVALID_PROPERTY)?;
    // SAFETY: the program passes the structures, and lends its memory as the flags say.
    unsafe { Image::create(context, properties.0, flags, describe(format, shape)?, host as usize) }
}

#[entry_point]
unsafe fn clCreateImage2D(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: Raw,
) -> Created<Arc<Buffer>> {
    // SAFETY: the program passes the format, and lends its memory as the flags say.
    unsafe {
        create_plain(context, flags, format, (CL_MEM_OBJECT_IMAGE2D, [width, height, 0, 0], [row_pitch, 0]), host)
    }
}

#[entry_point]
unsafe fn clCreateImage3D(
    context: Arc<Context>,
    flags: cl_mem_flags,
    format: *const cl_image_format,
    width: usize,
    height: usize,
    depth: usize,
    pitches: super::rectangle::Pitches,
    host: Raw,
) -> Created<Arc<Buffer>> {
    require(depth > 1, CL_INVALID_IMAGE_SIZE)?;
    // SAFETY: the program passes the format, and lends its memory as the flags say.
    unsafe { create_plain(context, flags, format, (CL_MEM_OBJECT_IMAGE3D, [width, height, depth, 0], pitches.0), host) }
}

#[entry_point]
unsafe fn clGetSupportedImageFormats(
    context: Arc<Context>,
    flags: cl_mem_flags,
    kind: cl_mem_object_type,
    room: cl_uint,
    formats: *mut cl_image_format,
    count: Out<cl_uint>,
) -> Result {
    check_flags(flags & !CL_MEM_KERNEL_READ_AND_WRITE)?;
    let is_image = (CL_MEM_OBJECT_IMAGE2D..=CL_MEM_OBJECT_IMAGE1D_BUFFER).contains(&kind);
    require(is_image && (room != 0 || formats.is_null()), CL_INVALID_VALUE)?;
    let all = Vec::from_iter(Format::all(context.device().agent, kind).map(|format| format.given));
    if !formats.is_null() {
        // SAFETY: the program's array has that much room.
        unsafe { formats.copy_from_nonoverlapping(all.as_ptr(), all.len().min(room as usize)) };
    }
    count.set(all.len() as cl_uint);
    Ok(())
}

#[entry_point]
fn clGetImageInfo(memory: Arc<Buffer>, name: cl_image_info, info: Info) -> Result {
    let Layout { kind, format, sizes, pitches } = memory.as_image()?.layout;
    let only = |kinds: &[cl_mem_object_type], size: usize| if kinds.contains(&kind) { size } else { 0 };
    match name {
        CL_IMAGE_FORMAT => info.set_all(&[format.given.image_channel_order, format.given.image_channel_data_type]),
        CL_IMAGE_ELEMENT_SIZE => info.set(format.texel_size),
        CL_IMAGE_ROW_PITCH => info.set(pitches[0]),
        CL_IMAGE_SLICE_PITCH => info.set(pitches[1]),
        CL_IMAGE_WIDTH => info.set(sizes[0]),
        CL_IMAGE_HEIGHT => {
            info.set(only(&[CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_MEM_OBJECT_IMAGE3D], sizes[1]))
        }
        CL_IMAGE_DEPTH => info.set(only(&[CL_MEM_OBJECT_IMAGE3D], sizes[2])),
        CL_IMAGE_ARRAY_SIZE => {
            info.set(only(&[CL_MEM_OBJECT_IMAGE1D_ARRAY], sizes[1]) + only(&[CL_MEM_OBJECT_IMAGE2D_ARRAY], sizes[2]))
        }
        CL_IMAGE_BUFFER => {
            info.set(memory.parent().filter(|parent| parent.image.is_none()).map_or(null_mut(), Buffer::raw))
        }
        CL_IMAGE_NUM_MIP_LEVELS | CL_IMAGE_NUM_SAMPLES => info.set::<cl_uint>(0),
        _ => Err(CL_INVALID_VALUE),
    }
}
