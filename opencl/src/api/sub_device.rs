//! Sub-devices.

use super::prelude::*;
use crate::partition::{Partition, affinity_domains};

/// # Safety
///
/// The list is null, or whole up to its zero.
unsafe fn read_partition(device: &Device, list: *const cl_device_partition_property) -> Result<Partition> {
    require(!list.is_null(), CL_INVALID_VALUE)?;
    // SAFETY: the caller says so, and the first zero ends the reading.
    let words = Vec::from_iter((0..).map(|index| unsafe { *list.add(index) }).take_while(|&word| word != 0));
    match words[..] {
        [CL_DEVICE_PARTITION_EQUALLY, count] => Partition::equally(device, count),
        [CL_DEVICE_PARTITION_BY_COUNTS, ref counts @ ..] => Partition::by_counts(device, counts),
        [CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain] => Partition::by_affinity(device, domain as cl_bitfield),
        _ => Err(CL_INVALID_VALUE),
    }
}

#[entry_point]
unsafe fn clCreateSubDevices(
    device: Arc<Device>,
    properties: *const cl_device_partition_property,
    sub_devices: Listing,
) -> Result {
    // SAFETY: the program passes such a list.
    let Partition { parts, properties } = unsafe { read_partition(&device, properties) }?;
    sub_devices.set(parts.into_iter().map(|units| device.sub_device(units, &properties).retain()))
}

/// The root device is never counted.
#[entry_point]
fn clRetainDevice(device: Arc<Device>) -> Result {
    if device.parent.is_some() {
        device.retain();
    }
    Ok(())
}

#[entry_point]
fn clReleaseDevice(device: Arc<Device>) -> Result {
    if device.parent.is_some() { device.release() } else { Ok(()) }
}

/// The ways in which a device can be partitioned.
pub fn schemes(device: &Device) -> Vec<cl_device_partition_property> {
    let mut schemes = vec![CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS];
    if affinity_domains(device) != 0 {
        schemes.push(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN);
    }
    schemes
}
