//! Commands that would move a buffer on another device. Here they only keep their place in the order.

use super::prelude::*;
use crate::buffer::Buffer;
use crate::maps::Map;
use crate::schedule::{Queue, Work};
use std::ops::Range;

pub fn check_map_flags(flags: cl_map_flags) -> Result {
    require(flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE)
}

pub fn check_migration_flags(flags: cl_mem_migration_flags) -> Result {
    require(flags & !(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0, CL_INVALID_VALUE)
}

fn keeping(memory: impl Send + 'static) -> Work {
    Work::transfer(0, memory, || {})
}

#[entry_point]
fn clEnqueueMapBuffer(
    queue: Arc<Queue>,
    buffer: Arc<Buffer>,
    is_blocking: bool,
    flags: cl_map_flags,
    offset: usize,
    size: usize,
    events: Events,
) -> Created<Raw> {
    queue.context.require_same(&buffer.context)?;
    require(size != 0, CL_INVALID_VALUE)?;
    let address = buffer.range(offset, size)?;
    enqueue_map(&queue, CL_COMMAND_MAP_BUFFER, &buffer, flags, address..address + size, events.blocking(is_blocking))
}

pub fn enqueue_map(
    queue: &Arc<Queue>,
    kind: cl_command_type,
    buffer: &Arc<Buffer>,
    flags: cl_map_flags,
    region: Range<usize>,
    events: Events,
) -> Result<Raw> {
    check_map_flags(flags)?;
    if flags & CL_MAP_READ != 0 {
        buffer.check_host_read()?;
    }
    let is_for_writing = flags & !CL_MAP_READ != 0;
    if is_for_writing {
        buffer.check_host_write()?;
    }
    events.enqueue(queue, kind, keeping(buffer.clone()))?;
    let address = region.start;
    buffer.map(Map { region, is_for_writing });
    Ok(address as Raw)
}

#[entry_point]
fn clEnqueueUnmapMemObject(queue: Arc<Queue>, buffer: Arc<Buffer>, address: Raw, events: Events) -> Result {
    queue.context.require_same(&buffer.context)?;
    let map = buffer.unmap(address as usize)?;
    let outcome = events.enqueue(&queue, CL_COMMAND_UNMAP_MEM_OBJECT, keeping(buffer.clone()));
    outcome.inspect_err(|_| buffer.map(map))
}

#[entry_point]
fn clEnqueueMigrateMemObjects(
    queue: Arc<Queue>,
    buffers: List<Raw>,
    flags: cl_mem_migration_flags,
    events: Events,
) -> Result {
    let buffers: Vec<Arc<Buffer>> = buffers.not_empty()?.objects()?;
    buffers.iter().try_for_each(|buffer| queue.context.require_same(&buffer.context))?;
    check_migration_flags(flags)?;
    events.enqueue(&queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, keeping(buffers))
}
