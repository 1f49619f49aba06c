//! The one platform and its devices.

use crate::api::DISPATCH;
use crate::error::Result;
use crate::handle::{Handle, Object, Raw, object};
use gangway_host::sync::SetOnce;
use gangway_host::topology::Topology;
use gangway_hsa::Agent;
use hsa_sys::{HSA_DEVICE_TYPE_CPU, HSA_DEVICE_TYPE_GPU, HSA_STATUS_ERROR_OUT_OF_RESOURCES};
use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::*;
use std::sync::Arc;

/// The size of `long16`, the widest type. Buffers, arguments and local memory are aligned to it.
pub const ALIGNMENT: usize = 128;

/// What the platform's handle points to.
static HEAD: &cl_icd_dispatch = &DISPATCH;
static AGENT: SetOnce<Agent> = SetOnce::new();
static ROOT: SetOnce<Arc<Device>> = SetOnce::new();
/// Made when the agent makes its own, and so the same.
static TOPOLOGY: SetOnce<Topology> = SetOnce::new();

pub struct Platform;

impl Platform {
    pub fn raw() -> Raw {
        (&raw const HEAD).cast_mut().cast()
    }

    /// Null stands for the default platform.
    pub fn from_raw(raw: Raw) -> Result<Platform> {
        if raw.is_null() || raw == Platform::raw() { Ok(Platform) } else { Err(CL_INVALID_PLATFORM) }
    }
}

/// The root device, which has all of the agent's compute units, or a sub-device.
pub struct Device {
    pub agent: &'static Agent,
    /// The numbers of its compute units, in rising order.
    pub units: Vec<u32>,
    pub parent: Option<Arc<Device>>,
    /// How its parent was partitioned, with a zero at the end.
    pub partition: Vec<cl_device_partition_property>,
    handle: Handle<Device>,
}

object!(Device, CL_INVALID_DEVICE);

impl Device {
    /// Starts the runtime if need be, which prints why if it cannot start. A later call may find more resources.
    pub fn root() -> Result<&'static Arc<Device>> {
        if let Some(device) = ROOT.get() {
            return Ok(device);
        }
        let agent = Agent::start().map_err(|error| match error.status {
            HSA_STATUS_ERROR_OUT_OF_RESOURCES => CL_OUT_OF_HOST_MEMORY,
            _ => CL_DEVICE_NOT_FOUND,
        })?;
        Ok(ROOT.get_or_init(|| Device::new_root(AGENT.get_or_init(|| agent))))
    }

    /// It has one reference, which the program cannot release.
    fn new_root(agent: &'static Agent) -> Arc<Device> {
        TOPOLOGY.get_or_init(|| Topology::new(agent.threads));
        let units = (0..agent.threads).collect();
        let device = Arc::new(Device { agent, units, parent: None, partition: vec![0], handle: Handle::default() });
        device.retain();
        device
    }

    pub fn sub_device(self: &Arc<Self>, units: Vec<u32>, partition: &[cl_device_partition_property]) -> Arc<Device> {
        let parent = Some(self.clone());
        Arc::new(Device { agent: self.agent, units, parent, partition: partition.to_vec(), handle: Handle::default() })
    }

    pub fn unit_count(&self) -> u32 {
        self.units.len() as u32
    }

    /// The root device, if it is of one of these types.
    pub fn of_type(types: cl_device_type) -> Result<&'static Arc<Device>> {
        let known = (CL_DEVICE_TYPE_CUSTOM << 1) - 1;
        if types == 0 || (types & !known != 0 && types != CL_DEVICE_TYPE_ALL) {
            return Err(CL_INVALID_DEVICE_TYPE);
        }
        Some(Device::root()?)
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

/// `None` until there is a device.
pub fn topology() -> Option<&'static Topology> {
    TOPOLOGY.get()
}
