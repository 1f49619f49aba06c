//! Commands that read, write and copy a rectangle of a buffer.

use super::argument::Pair;
use super::prelude::*;
use crate::buffer::Buffer;
use crate::rectangle::Rectangle;
use crate::schedule::{Queue, Work};
use crate::transfer;

/// That of rows and then that of slices.
pub struct Pitches(pub [usize; 2]);

impl Pair for Pitches {
    type A = usize;
    type B = usize;

    unsafe fn from_c(row: usize, slice: usize) -> Result<Pitches> {
        Ok(Pitches([row, slice]))
    }
}

fn on_host(host: usize, origin: [usize; 3], region: [usize; 3], pitches: Pitches) -> Result<Rectangle> {
    require(host != 0, CL_INVALID_VALUE).and_then(|()| Rectangle::new(host, origin, region, pitches.0))
}

/// # Safety
///
/// The two have the same region, and are valid until the work is over if `memory` lives that long.
pub unsafe fn copying(to: Rectangle, from: Rectangle, memory: impl Send + 'static) -> Work {
    // SAFETY: the caller says so, and races between commands are the program's.
    Work::transfer(to.size(), memory, move || unsafe { transfer::copy_rectangle(to, from) })
}

#[entry_point]
unsafe fn clEnqueueReadBufferRect(
    queue: Arc<Queue>,
    buffer: Arc<Buffer>,
    is_blocking: bool,
    origin: [usize; 3],
    host_origin: [usize; 3],
    region: [usize; 3],
    pitches: Pitches,
    host_pitches: Pitches,
    host: *mut c_void,
    events: Events,
) -> Result {
    queue.context.require_same(&buffer.context)?;
    buffer.check_host_read()?;
    let from = Rectangle::inside(&buffer, origin, region, pitches.0)?;
    // SAFETY: one is the buffer's, and the program lends the other until the command ends.
    let work = unsafe { copying(on_host(host as usize, host_origin, region, host_pitches)?, from, buffer) };
    events.blocking(is_blocking).enqueue(&queue, CL_COMMAND_READ_BUFFER_RECT, work)
}

#[entry_point]
unsafe fn clEnqueueWriteBufferRect(
    queue: Arc<Queue>,
    buffer: Arc<Buffer>,
    is_blocking: bool,
    origin: [usize; 3],
    host_origin: [usize; 3],
    region: [usize; 3],
    pitches: Pitches,
    host_pitches: Pitches,
    host: *const c_void,
    events: Events,
) -> Result {
    queue.context.require_same(&buffer.context)?;
    buffer.check_host_write()?;
    let to = Rectangle::inside(&buffer, origin, region, pitches.0)?;
    // SAFETY: one is the buffer's, and the program lends the other until the command ends.
    let work = unsafe { copying(to, on_host(host as usize, host_origin, region, host_pitches)?, buffer) };
    events.blocking(is_blocking).enqueue(&queue, CL_COMMAND_WRITE_BUFFER_RECT, work)
}

#[entry_point]
fn clEnqueueCopyBufferRect(
    queue: Arc<Queue>,
    source: Arc<Buffer>,
    target: Arc<Buffer>,
    source_origin: [usize; 3],
    target_origin: [usize; 3],
    region: [usize; 3],
    source_pitches: Pitches,
    target_pitches: Pitches,
    events: Events,
) -> Result {
    [&source, &target].iter().try_for_each(|buffer| queue.context.require_same(&buffer.context))?;
    let from = Rectangle::inside(&source, source_origin, region, source_pitches.0)?;
    let to = Rectangle::inside(&target, target_origin, region, target_pitches.0)?;
    require(!Arc::ptr_eq(&source, &target) || from.pitches == to.pitches, CL_INVALID_VALUE)?;
    require(!source.shares_storage_with(&target) || !from.overlaps(&to), CL_MEM_COPY_OVERLAP)?;
    // SAFETY: both are the buffers'.
    events.enqueue(&queue, CL_COMMAND_COPY_BUFFER_RECT, unsafe { copying(to, from, [source, target]) })
}
