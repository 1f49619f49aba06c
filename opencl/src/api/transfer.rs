//! Commands that read, write, copy and fill a range of a buffer.

use super::prelude::*;
use crate::buffer::Buffer;
use crate::device::ALIGNMENT;
use crate::schedule::{Queue, Work};
use crate::transfer;

/// # Safety
///
/// Both ranges are valid until the work is over, if `memory` lives that long.
pub unsafe fn copying(to: usize, from: usize, size: usize, memory: impl Send + 'static) -> Result<Work> {
    require(to != 0 && from != 0, CL_INVALID_VALUE)?;
    // SAFETY: the caller says so, and races between commands are the program's.
    Ok(Work::transfer(size, memory, move || unsafe { transfer::copy(to, from, size) }))
}

/// # Safety
///
/// The range is valid until the work is over, if `memory` lives that long.
pub unsafe fn filling(to: usize, size: usize, pattern: Pattern, memory: impl Send + 'static) -> Result<Work> {
    require(to != 0 && size.is_multiple_of(pattern.0.len()), CL_INVALID_VALUE)?;
    // SAFETY: the caller says so, and the pattern fits.
    Ok(Work::transfer(size, memory, move || unsafe { transfer::fill(to, size, &pattern.0) }))
}

/// A copy of a pattern that has the size of one of OpenCL's types.
pub struct Pattern(pub Vec<u8>);

impl super::argument::Pair for Pattern {
    type A = *const c_void;
    type B = usize;

    unsafe fn from_c(start: *const c_void, size: usize) -> Result<Pattern> {
        require(size.is_power_of_two() && size <= ALIGNMENT, CL_INVALID_VALUE)?;
        // SAFETY: the program passes that many bytes.
        unsafe { slice(start.cast(), size) }.map(|bytes| Pattern(bytes.to_vec())).ok_or(CL_INVALID_VALUE)
    }
}

#[entry_point]
unsafe fn clEnqueueReadBuffer(
    queue: Arc<Queue>,
    buffer: Arc<Buffer>,
    is_blocking: bool,
    offset: usize,
    size: usize,
    host: *mut c_void,
    events: Events,
) -> Result {
    queue.context.require_same(&buffer.context)?;
    buffer.check_host_read()?;
    // SAFETY: the range is the buffer's, and the program lends its memory until the command ends.
    let work = unsafe { copying(host as usize, buffer.range(offset, size)?, size, buffer) }?;
    events.blocking(is_blocking).enqueue(&queue, CL_COMMAND_READ_BUFFER, work)
}

#[entry_point]
unsafe fn clEnqueueWriteBuffer(
    queue: Arc<Queue>,
    buffer: Arc<Buffer>,
    is_blocking: bool,
    offset: usize,
    size: usize,
    host: *const c_void,
    events: Events,
) -> Result {
    queue.context.require_same(&buffer.context)?;
    buffer.check_host_write()?;
    // SAFETY: the range is the buffer's, and the program lends its memory until the command ends.
    let work = unsafe { copying(buffer.range(offset, size)?, host as usize, size, buffer) }?;
    events.blocking(is_blocking).enqueue(&queue, CL_COMMAND_WRITE_BUFFER, work)
}

#[entry_point]
fn clEnqueueCopyBuffer(
    queue: Arc<Queue>,
    source: Arc<Buffer>,
    target: Arc<Buffer>,
    source_offset: usize,
    target_offset: usize,
    size: usize,
    events: Events,
) -> Result {
    [&source, &target].iter().try_for_each(|buffer| queue.context.require_same(&buffer.context))?;
    let from = source.range(source_offset, size)?;
    let to = target.range(target_offset, size)?;
    require(!source.shares_storage_with(&target) || from.abs_diff(to) >= size, CL_MEM_COPY_OVERLAP)?;
    // SAFETY: the ranges are the buffers'.
    events.enqueue(&queue, CL_COMMAND_COPY_BUFFER, unsafe { copying(to, from, size, [source, target]) }?)
}

#[entry_point]
fn clEnqueueFillBuffer(
    queue: Arc<Queue>,
    buffer: Arc<Buffer>,
    pattern: Pattern,
    offset: usize,
    size: usize,
    events: Events,
) -> Result {
    queue.context.require_same(&buffer.context)?;
    require(offset.is_multiple_of(pattern.0.len()), CL_INVALID_VALUE)?;
    // SAFETY: the range is the buffer's.
    let work = unsafe { filling(buffer.range(offset, size)?, size, pattern, buffer) }?;
    events.enqueue(&queue, CL_COMMAND_FILL_BUFFER, work)
}
