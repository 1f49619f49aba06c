//! Commands that read, write, copy, fill and map a region of an image.

use super::map::enqueue_map;
use super::prelude::*;
use super::rectangle::{Pitches, copying};
use crate::buffer::Buffer;
use crate::image::Layout;
use crate::rectangle::Rectangle;
use crate::schedule::{Queue, Work};

fn locate(queue: &Queue, image: &Buffer, origin: [usize; 3], region: [usize; 3]) -> Result<(Layout, Rectangle)> {
    let layout = image.as_image()?.layout;
    queue.context.require_same(&image.context)?;
    Ok((layout, layout.rectangle(image.address, origin, region)?))
}

/// The image's side and the buffer's, where the texels have no gaps.
fn between(
    queue: &Queue,
    image: &Buffer,
    place: [[usize; 3]; 2],
    buffer: &Buffer,
    offset: usize,
) -> Result<[Rectangle; 2]> {
    buffer.check_plain()?;
    queue.context.require_same(&buffer.context)?;
    require(image.parent().is_none_or(|parent| !std::ptr::eq(parent, buffer)), CL_INVALID_MEM_OBJECT)?;
    let (layout, texels) = locate(queue, image, place[0], place[1])?;
    Ok([texels, layout.counterpart(buffer.address_of(offset, texels.size())?, place[1], [0, 0])?])
}

#[entry_point]
unsafe fn clEnqueueReadImage(
    queue: Arc<Queue>,
    image: Arc<Buffer>,
    is_blocking: bool,
    origin: [usize; 3],
    region: [usize; 3],
    pitches: Pitches,
    host: *mut c_void,
    events: Events,
) -> Result {
    let (layout, from) = locate(&queue, &image, origin, region)?;
    image.check_host_read()?;
    // SAFETY: one is the image's, and the program lends the other until the command ends.
    let work = unsafe { copying(layout.counterpart(host as usize, region, pitches.0)?, from, image) };
    events.blocking(is_blocking).enqueue(&queue, CL_COMMAND_READ_IMAGE, work)
}

#[entry_point]
unsafe fn clEnqueueWriteImage(
    queue: Arc<Queue>,
    image: Arc<Buffer>,
    is_blocking: bool,
    origin: [usize; 3],
    region: [usize; 3],
    pitches: Pitches,
    host: *const c_void,
    events: Events,
) -> Result {
    let (layout, to) = locate(&queue, &image, origin, region)?;
    image.check_host_write()?;
    // SAFETY: one is the image's, and the program lends the other until the command ends.
    let work = unsafe { copying(to, layout.counterpart(host as usize, region, pitches.0)?, image) };
    events.blocking(is_blocking).enqueue(&queue, CL_COMMAND_WRITE_IMAGE, work)
}

#[entry_point]
fn clEnqueueCopyImage(
    queue: Arc<Queue>,
    source: Arc<Buffer>,
    target: Arc<Buffer>,
    source_origin: [usize; 3],
    target_origin: [usize; 3],
    region: [usize; 3],
    events: Events,
) -> Result {
    require(source.as_image()?.layout.format.is_same(&target.as_image()?.layout.format), CL_IMAGE_FORMAT_MISMATCH)?;
    let (_, from) = locate(&queue, &source, source_origin, region)?;
    let (_, to) = locate(&queue, &target, target_origin, region)?;
    require(!source.shares_storage_with(&target) || !from.overlaps(&to), CL_MEM_COPY_OVERLAP)?;
    // SAFETY: both are the images'.
    events.enqueue(&queue, CL_COMMAND_COPY_IMAGE, unsafe { copying(to, from, [source, target]) })
}

#[entry_point]
fn clEnqueueCopyImageToBuffer(
    queue: Arc<Queue>,
    image: Arc<Buffer>,
    buffer: Arc<Buffer>,
    origin: [usize; 3],
    region: [usize; 3],
    offset: usize,
    events: Events,
) -> Result {
    let [from, to] = between(&queue, &image, [origin, region], &buffer, offset)?;
    // SAFETY: both are inside their objects.
    events.enqueue(&queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, unsafe { copying(to, from, [image, buffer]) })
}

#[entry_point]
fn clEnqueueCopyBufferToImage(
    queue: Arc<Queue>,
    buffer: Arc<Buffer>,
    image: Arc<Buffer>,
    offset: usize,
    origin: [usize; 3],
    region: [usize; 3],
    events: Events,
) -> Result {
    let [to, from] = between(&queue, &image, [origin, region], &buffer, offset)?;
    // SAFETY: both are inside their objects.
    events.enqueue(&queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, unsafe { copying(to, from, [image, buffer]) })
}

#[entry_point]
unsafe fn clEnqueueFillImage(
    queue: Arc<Queue>,
    image: Arc<Buffer>,
    given: *const c_void,
    origin: [usize; 3],
    region: [usize; 3],
    events: Events,
) -> Result {
    let (layout, texels) = locate(&queue, &image, origin, region)?;
    let mut colour = [0u32; 4];
    require(!given.is_null(), CL_INVALID_VALUE)?;
    // SAFETY: the program passes one depth or four channels.
    unsafe { given.copy_to(colour.as_mut_ptr().cast(), if layout.format.is_depth() { 4 } else { 16 }) };
    // The region has been checked, so clearing cannot fail.
    let fill = move || image.image.iter().for_each(|image| _ = image.handle.clear(origin, region, &colour));
    events.enqueue(&queue, CL_COMMAND_FILL_IMAGE, Work::transfer(texels.size(), (), fill))
}

#[entry_point]
fn clEnqueueMapImage(
    queue: Arc<Queue>,
    image: Arc<Buffer>,
    is_blocking: bool,
    flags: cl_map_flags,
    origin: [usize; 3],
    region: [usize; 3],
    row_pitch: Out<usize>,
    slice_pitch: Out<usize>,
    events: Events,
) -> Created<Raw> {
    let (Layout { pitches: [row, slice], .. }, texels) = locate(&queue, &image, origin, region)?;
    require(row_pitch.is_wanted() && (slice == 0 || slice_pitch.is_wanted()), CL_INVALID_VALUE)?;
    row_pitch.set(row);
    slice_pitch.set(slice);
    let address = texels.row_address(0);
    enqueue_map(&queue, CL_COMMAND_MAP_IMAGE, &image, flags, address..address, events.blocking(is_blocking))
}
