//! The optional features that the device lacks, and what the specification has their calls and attributes say.

use super::prelude::*;
use crate::schedule::Queue;

pub fn attribute(name: cl_device_info, info: Info) -> Result {
    match name {
        CL_DEVICE_PIPE_SUPPORT | CL_DEVICE_LUID_VALID_KHR | CL_DEVICE_ERROR_CORRECTION_SUPPORT => info.set_bool(false),
        CL_DEVICE_MAX_PIPE_ARGS
        | CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS
        | CL_DEVICE_PIPE_MAX_PACKET_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE
        | CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE
        | CL_DEVICE_MAX_ON_DEVICE_QUEUES
        | CL_DEVICE_MAX_ON_DEVICE_EVENTS
        | CL_DEVICE_NODE_MASK_KHR => info.set::<cl_uint>(0),
        CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES | CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES => info.set::<cl_bitfield>(0),
        CL_DEVICE_LUID_KHR => info.set_all(&[0u8; CL_LUID_SIZE_KHR]),
        CL_DEVICE_BUILT_IN_KERNELS => info.set_text(""),
        CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION => info.set_versions([]),
        _ => Err(CL_INVALID_VALUE),
    }
}

/// No name is that of a built-in kernel.
#[entry_point]
fn clCreateProgramWithBuiltInKernels(context: Arc<Context>, devices: List<Raw>, _: *const c_char) -> Created<Raw> {
    devices.devices_of(&context).and(Err(CL_INVALID_VALUE))
}

/// Only OpenCL 1.0 could change a queue.
#[entry_point]
fn clSetCommandQueueProperty(_: Arc<Queue>, _: cl_command_queue_properties, _: bool, _: *mut cl_bitfield) -> Result {
    Err(CL_INVALID_OPERATION)
}

/// A function for a slot of the dispatch table, which always fails. The letters stand for its parameters, whose types
/// come from the slot. With `errcode` it returns null, and has one more parameter for the status.
macro_rules! refusal {
    ($status:expr, $($parameter:ident)*) => {{
        extern "C" fn refuse<$($parameter),*>($(_: $parameter),*) -> cl_int {
            $status
        }
        Some(refuse)
    }};
    ($status:expr, $($parameter:ident)*, errcode) => {{
        unsafe extern "C" fn refuse<$($parameter),*>($(_: $parameter,)* place: *mut cl_int) -> Raw {
            // SAFETY: the program has lent the place.
            unsafe { $crate::api::boundary::hand_out(Err::<Raw, _>($status), place) }
        }
        Some(refuse)
    }};
}
pub(super) use refusal;
