//! Command queues, and the commands that only order others.

use super::argument::Properties;
use super::device::QUEUE_PROPERTIES;
use super::prelude::*;
use crate::schedule::{Queue, Work};

#[entry_point]
fn clCreateCommandQueue(
    context: Arc<Context>,
    device: Arc<Device>,
    bits: cl_command_queue_properties,
) -> Created<Arc<Queue>> {
    context.require_device(&device)?;
    require(bits & !QUEUE_PROPERTIES == 0, CL_INVALID_VALUE).map(|()| Queue::new(context, device, bits, &[]))
}

#[entry_point]
fn clCreateCommandQueueWithProperties(
    context: Arc<Context>,
    device: Arc<Device>,
    properties: Properties<cl_queue_properties>,
) -> Created<Arc<Queue>> {
    context.require_device(&device)?;
    let mut bits = 0;
    let mut has_size = false;
    for &[name, value] in properties.pairs().ok_or(CL_INVALID_VALUE)? {
        match name.try_into() {
            Ok(CL_QUEUE_PROPERTIES) => bits = value,
            Ok(CL_QUEUE_SIZE) => has_size = true,
            _ => return Err(CL_INVALID_VALUE),
        }
    }
    // A queue on the device is a valid thing to ask for, if it is out of order.
    let on_device = CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    require(
        bits & !(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE_DEFAULT) != on_device,
        CL_INVALID_QUEUE_PROPERTIES,
    )?;
    require(bits & !QUEUE_PROPERTIES == 0 && !has_size, CL_INVALID_VALUE)?;
    Ok(Queue::new(context, device, bits, properties.0))
}

#[entry_point]
fn clReleaseCommandQueue(queue: Raw) -> Result {
    let queue = Queue::find(queue)?;
    if !queue.is_left_behind() {
        queue.flush();
    }
    queue.release()
}

#[entry_point]
fn clGetCommandQueueInfo(queue: Arc<Queue>, name: cl_command_queue_info, info: Info) -> Result {
    match name {
        CL_QUEUE_CONTEXT => info.set(queue.context.raw()),
        CL_QUEUE_DEVICE => info.set(queue.device.raw()),
        CL_QUEUE_REFERENCE_COUNT => info.set(queue.references()),
        CL_QUEUE_PROPERTIES => info.set(queue.properties),
        CL_QUEUE_PROPERTIES_ARRAY => info.set_all(&queue.property_list),
        CL_QUEUE_DEVICE_DEFAULT => info.set::<Raw>(null_mut()),
        CL_QUEUE_SIZE => Err(CL_INVALID_COMMAND_QUEUE),
        _ => Err(CL_INVALID_VALUE),
    }
}

#[entry_point]
fn clFlush(queue: Arc<Queue>) -> Result {
    queue.flush();
    Ok(())
}

#[entry_point]
fn clFinish(queue: Arc<Queue>) -> Result {
    queue.finish()
}

#[entry_point]
fn clEnqueueMarkerWithWaitList(queue: Arc<Queue>, events: Events) -> Result {
    events.enqueue(&queue, CL_COMMAND_MARKER, Work::nothing())
}

#[entry_point]
fn clEnqueueBarrierWithWaitList(queue: Arc<Queue>, events: Events) -> Result {
    events.enqueue(&queue, CL_COMMAND_BARRIER, Work::nothing())
}

#[entry_point]
fn clEnqueueMarker(queue: Arc<Queue>, event: Out<Raw>) -> Result {
    require(event.is_wanted(), CL_INVALID_VALUE)?;
    Events::new(Vec::new(), event).enqueue(&queue, CL_COMMAND_MARKER, Work::nothing())
}

#[entry_point]
fn clEnqueueBarrier(queue: Arc<Queue>) -> Result {
    Events::new(Vec::new(), Out::NONE).enqueue(&queue, CL_COMMAND_BARRIER, Work::nothing())
}

#[entry_point]
fn clEnqueueWaitForEvents(queue: Arc<Queue>, events: List<Raw>) -> Result {
    Events::new(events.not_empty()?.objects()?, Out::NONE).enqueue(&queue, CL_COMMAND_BARRIER, Work::nothing())
}
