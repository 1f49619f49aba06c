//! The ways to share out a device's compute units to sub-devices.

use crate::device::{Device, topology};
use crate::error::{Result, require};
use opencl_sys::*;

/// In the order of a core's domains in the topology, which is also that in which the next partitionable one is sought.
const DOMAINS: [cl_device_affinity_domain; 5] = [
    CL_DEVICE_AFFINITY_DOMAIN_NUMA,
    CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE,
    CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE,
];

pub struct Partition {
    /// The compute units of each sub-device.
    pub parts: Vec<Vec<u32>>,
    /// What a query for its type gives, with the zero at the end.
    pub properties: Vec<cl_device_partition_property>,
}

impl Partition {
    /// Units that are left over go to no sub-device.
    pub fn equally(device: &Device, count: isize) -> Result<Partition> {
        require(count > 0, CL_INVALID_VALUE)?;
        require(count as usize <= device.units.len(), CL_INVALID_DEVICE_PARTITION_COUNT)?;
        require(count as usize != device.units.len(), CL_DEVICE_PARTITION_FAILED)?;
        let parts = device.units.chunks_exact(count as usize).map(Vec::from).collect();
        Ok(Partition { parts, properties: vec![CL_DEVICE_PARTITION_EQUALLY, count, 0] })
    }

    /// No count is zero.
    pub fn by_counts(device: &Device, counts: &[isize]) -> Result<Partition> {
        require(!counts.is_empty(), CL_INVALID_VALUE)?;
        let mut rest = &device.units[..];
        let mut parts = Vec::new();
        for &count in counts {
            let part = usize::try_from(count).ok().and_then(|count| rest.split_off(..count));
            parts.push(part.ok_or(CL_INVALID_DEVICE_PARTITION_COUNT)?.to_vec());
        }
        let end = [CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0];
        Ok(Partition { parts, properties: [&[CL_DEVICE_PARTITION_BY_COUNTS], counts, &end].concat() })
    }

    pub fn by_affinity(device: &Device, wanted: cl_device_affinity_domain) -> Result<Partition> {
        let is_wanted = |domain| domain == wanted || wanted == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
        let (domain, parts) = splits(device).find(|&(domain, _)| is_wanted(domain)).ok_or(CL_INVALID_VALUE)?;
        Ok(Partition { parts, properties: vec![CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain as isize, 0] })
    }
}

/// Those by which the device can be partitioned, as a mask.
pub fn affinity_domains(device: &Device) -> cl_device_affinity_domain {
    splits(device).fold(0, |all, (domain, _)| all | domain | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE)
}

/// Each kind of domain of which the device has several, and the compute units in each of those.
fn splits(device: &Device) -> impl Iterator<Item = (cl_device_affinity_domain, Vec<Vec<u32>>)> {
    let all = DOMAINS.into_iter().enumerate().map(|(level, domain)| (domain, split(&device.units, level)));
    all.filter(|(_, parts)| parts.len() > 1)
}

/// The units of one domain are neighbours.
fn split(units: &[u32], level: usize) -> Vec<Vec<u32>> {
    let domain = |unit: u32| topology()?.core(unit)?.domains[level];
    units.chunk_by(|&one, &next| domain(one) == domain(next)).map(Vec::from).collect()
}
