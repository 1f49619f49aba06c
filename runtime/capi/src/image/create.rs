//! What images there can be, and making them.

use crate::argument::{In, Out, checked, require};
use crate::entry_point;
use gangway_image::{Format, Geometry, Problem, Shape};
use gangway_runtime::{AgentId, Error, Result, Runtime};
use hsa_sys::*;
use std::ffi::c_void;

/// Kernels need no alignment, so a linear layout may start anywhere all the same.
const ALIGNMENT: usize = 16;
const CAPABILITIES: u32 = HSA_EXT_IMAGE_CAPABILITY_READ_ONLY
    | HSA_EXT_IMAGE_CAPABILITY_WRITE_ONLY
    | HSA_EXT_IMAGE_CAPABILITY_READ_WRITE
    | HSA_EXT_IMAGE_CAPABILITY_READ_MODIFY_WRITE
    | HSA_EXT_IMAGE_CAPABILITY_ACCESS_INVARIANT_DATA_LAYOUT;

/// Any access permission. Every image allows them all.
pub struct Access;

/// The one layout that a program may name. The opaque one is the same, without gaps.
pub struct Linear;

checked!(Access, |raw: u32| require((HSA_ACCESS_PERMISSION_RO..=HSA_ACCESS_PERMISSION_RW).contains(&raw))
    .map(|()| Access));
checked!(Linear, |raw: u32| require(raw == HSA_EXT_IMAGE_DATA_LAYOUT_LINEAR).map(|()| Linear));
checked!(hsa_ext_image_t, |image: hsa_ext_image_t| Ok(image));

fn geometry(number: hsa_ext_image_geometry_t) -> Result<Geometry> {
    Geometry::from_number(number).ok_or(Error::INVALID_ARGUMENT)
}

fn format(format: hsa_ext_image_format_t) -> Option<Format> {
    Format::from_numbers(format.channel_order, format.channel_type)
}

fn capabilities(number: hsa_ext_image_geometry_t, given: hsa_ext_image_format_t) -> Result<u32> {
    let geometry = geometry(number)?;
    Ok(if format(given).is_some_and(|format| geometry.takes(format)) { CAPABILITIES } else { 0 })
}

fn shape(descriptor: hsa_ext_image_descriptor_t, pitches: [usize; 2]) -> Result<Shape> {
    let extent = [descriptor.width, descriptor.height, descriptor.depth, descriptor.array_size].map(|size| size as u64);
    let geometry = geometry(descriptor.geometry)?;
    let format = format(descriptor.format).ok_or(Problem::Format)?;
    Ok(Shape::new(geometry, format, extent, pitches.map(|pitch| pitch as u64))?)
}

fn describe(shape: Shape, info: Out<hsa_ext_image_data_info_t>) -> Result<()> {
    info.set(hsa_ext_image_data_info_t { size: shape.bytes as usize, alignment: ALIGNMENT })
}

fn create(runtime: &Runtime, shape: Shape, data: *const c_void, image: Out<hsa_ext_image_t>) -> Result<()> {
    // A tag takes the top bits of an address.
    require(!data.is_null() && (data.addr() as u64).saturating_add(shape.bytes) <= 1 << 48)?;
    // SAFETY: the program lends memory of the size that it was told.
    image.set(hsa_ext_image_t { handle: unsafe { runtime.create_image(shape, data.expose_provenance() as u64) } })
}

#[entry_point]
fn hsa_ext_image_get_capability(
    _: AgentId,
    geometry: u32,
    format: In<hsa_ext_image_format_t>,
    mask: Out<u32>,
) -> Result<()> {
    mask.set(capabilities(geometry, format.0)?)
}

#[entry_point]
fn hsa_ext_image_get_capability_with_layout(
    _: AgentId,
    geometry: u32,
    format: In<hsa_ext_image_format_t>,
    _: Linear,
    mask: Out<u32>,
) -> Result<()> {
    mask.set(capabilities(geometry, format.0)?)
}

#[entry_point]
fn hsa_ext_image_data_get_info(
    _: AgentId,
    descriptor: In<hsa_ext_image_descriptor_t>,
    _: Access,
    info: Out<hsa_ext_image_data_info_t>,
) -> Result<()> {
    describe(shape(descriptor.0, [0, 0])?, info)
}

#[entry_point]
fn hsa_ext_image_data_get_info_with_layout(
    _: AgentId,
    descriptor: In<hsa_ext_image_descriptor_t>,
    _: Access,
    _: Linear,
    row_pitch: usize,
    slice_pitch: usize,
    info: Out<hsa_ext_image_data_info_t>,
) -> Result<()> {
    describe(shape(descriptor.0, [row_pitch, slice_pitch])?, info)
}

#[entry_point(makes)]
fn hsa_ext_image_create(
    runtime: &Runtime,
    _: AgentId,
    descriptor: In<hsa_ext_image_descriptor_t>,
    data: *const c_void,
    _: Access,
    image: Out<hsa_ext_image_t>,
) -> Result<()> {
    let shape = shape(descriptor.0, [0, 0])?;
    if !data.addr().is_multiple_of(ALIGNMENT) {
        return Err(
            Error::INVALID_ARGUMENT.because(format_args!("an image's data is not aligned to {ALIGNMENT} bytes"))
        );
    }
    create(runtime, shape, data, image)
}

#[entry_point(makes)]
#[expect(clippy::too_many_arguments, reason = "the API has them")]
fn hsa_ext_image_create_with_layout(
    runtime: &Runtime,
    _: AgentId,
    descriptor: In<hsa_ext_image_descriptor_t>,
    data: *const c_void,
    _: Access,
    _: Linear,
    row_pitch: usize,
    slice_pitch: usize,
    image: Out<hsa_ext_image_t>,
) -> Result<()> {
    create(runtime, shape(descriptor.0, [row_pitch, slice_pitch])?, data, image)
}

#[entry_point]
fn hsa_ext_image_destroy(runtime: &Runtime, _: AgentId, image: hsa_ext_image_t) -> Result<()> {
    runtime.images.remove(image.handle).map(drop)
}
