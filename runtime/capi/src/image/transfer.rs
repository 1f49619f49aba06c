//! Importing, exporting, copying and clearing.

use crate::argument::{Bytes, In, require};
use crate::entry_point;
use gangway_runtime::{AgentId, Image, Result, Texels};
use hsa_sys::*;
use std::ffi::c_void;
use std::sync::Arc;

fn array(hsa_dim3_t { x, y, z }: hsa_dim3_t) -> [u32; 3] {
    [x, y, z]
}

/// The image's side and the program's.
fn sides(
    image: &Image,
    region: hsa_ext_image_region_t,
    memory: *const c_void,
    pitches: [usize; 2],
) -> Result<[Texels; 2]> {
    require(!memory.is_null())?;
    let own = image.region(array(region.offset), array(region.range))?;
    Ok([own, image.counterpart(own, memory.expose_provenance() as u64, pitches.map(|pitch| pitch as u64))?])
}

#[entry_point]
fn hsa_ext_image_import(
    _: AgentId,
    memory: *const c_void,
    row_pitch: usize,
    slice_pitch: usize,
    image: Arc<Image>,
    region: In<hsa_ext_image_region_t>,
) -> Result<()> {
    // SAFETY: one side is inside the image, and the program lends the other.
    sides(&image, region.0, memory, [row_pitch, slice_pitch]).map(|[to, from]| unsafe { to.copy_from(from) })
}

#[entry_point]
fn hsa_ext_image_export(
    _: AgentId,
    image: Arc<Image>,
    memory: *mut c_void,
    row_pitch: usize,
    slice_pitch: usize,
    region: In<hsa_ext_image_region_t>,
) -> Result<()> {
    // SAFETY: one side is inside the image, and the program lends the other.
    sides(&image, region.0, memory, [row_pitch, slice_pitch]).map(|[from, to]| unsafe { to.copy_from(from) })
}

#[entry_point]
fn hsa_ext_image_copy(
    _: AgentId,
    from: Arc<Image>,
    from_offset: In<hsa_dim3_t>,
    to: Arc<Image>,
    to_offset: In<hsa_dim3_t>,
    range: In<hsa_dim3_t>,
) -> Result<()> {
    to.copy_from(&from, [array(to_offset.0), array(from_offset.0)], array(range.0))
}

#[entry_point]
fn hsa_ext_image_clear(_: AgentId, image: Arc<Image>, value: Bytes, region: In<hsa_ext_image_region_t>) -> Result<()> {
    let mut colour = [0; 4];
    value.read_into(&mut colour[..image.shape.geometry.channels()]);
    gangway_host::floats::by_default(|| image.clear(array(region.0.offset), array(region.0.range), colour))
}
