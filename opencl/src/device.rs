//! The one platform and its one device.

use crate::api::DISPATCH;
use crate::error::Result;
use crate::handle::Raw;
use gangway_host::fork::Process;
use gangway_hsa::Agent;
use hsa_sys::{HSA_DEVICE_TYPE_CPU, HSA_DEVICE_TYPE_GPU, HSA_STATUS_ERROR_OUT_OF_RESOURCES};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;
use std::sync::OnceLock;

/// The size of `long16`, the widest type. Buffers, arguments and local memory are aligned to it.
pub const ALIGNMENT: usize = 128;

/// What the two handles point to.
static HEADS: [&cl_icd_dispatch; 2] = [&DISPATCH; 2];
static DEVICE: OnceLock<Device> = OnceLock::new();
/// The process that made the first queue, and so has the threads.
static OWNER: OnceLock<Process> = OnceLock::new();

pub struct Platform;

impl Platform {
    pub fn raw() -> Raw {
        (&raw const HEADS[0]).cast_mut().cast()
    }

    /// Null stands for the default platform.
    pub fn from_raw(raw: Raw) -> Result<Platform> {
        if raw.is_null() || raw == Platform::raw() { Ok(Platform) } else { Err(CL_INVALID_PLATFORM) }
    }
}

pub struct Device {
    pub agent: Agent,
}

impl Device {
    /// Starts the runtime if need be, which prints why if it cannot start. A later call may find more resources.
    pub fn get() -> Result<&'static Device> {
        if let Some(device) = DEVICE.get() {
            return Ok(device);
        }
        let agent = Agent::start().map_err(|error| match error.status {
            HSA_STATUS_ERROR_OUT_OF_RESOURCES => CL_OUT_OF_HOST_MEMORY,
            _ => CL_DEVICE_NOT_FOUND,
        })?;
        Ok(DEVICE.get_or_init(|| Device { agent }))
    }

    pub fn raw() -> Raw {
        (&raw const HEADS[1]).cast_mut().cast()
    }

    pub fn from_raw(raw: Raw) -> Result<&'static Device> {
        if raw == Device::raw() { Device::get() } else { Err(CL_INVALID_DEVICE) }
    }

    /// The device, if it is of one of these types.
    pub fn of_type(types: cl_device_type) -> Result<&'static Device> {
        let known = (CL_DEVICE_TYPE_CUSTOM << 1) - 1;
        if types == 0 || (types & !known != 0 && types != CL_DEVICE_TYPE_ALL) {
            return Err(CL_INVALID_DEVICE_TYPE);
        }
        Some(Device::get()?)
            .filter(|device| types & (device.kind() | CL_DEVICE_TYPE_DEFAULT) != 0)
            .ok_or(CL_DEVICE_NOT_FOUND)
    }

    pub fn kind(&self) -> cl_device_type {
        match self.agent.device_type {
            HSA_DEVICE_TYPE_CPU => CL_DEVICE_TYPE_CPU,
            HSA_DEVICE_TYPE_GPU => CL_DEVICE_TYPE_GPU,
            _ => CL_DEVICE_TYPE_ACCELERATOR,
        }
    }

    /// The host's own data needs room too.
    pub fn allocation_max_size(&self) -> usize {
        self.agent.global_region.size / 2
    }

    /// The rest of the group segment is for the padding between a kernel's local arguments.
    pub fn local_memory_size(&self) -> usize {
        self.agent.group_region.size / 2
    }
}

/// From now on, no forked child can use the driver.
pub fn claim() {
    OWNER.get_or_init(Process::current);
}

/// Whether this process is a forked child of one that had made a queue.
#[inline]
pub fn is_inherited() -> bool {
    OWNER.get().is_some_and(|owner| !owner.is_current())
}
