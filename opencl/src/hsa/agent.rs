//! Starts the runtime, and asks about the agent that takes kernels.

use super::{attribute, call, push};
use crate::error::{Result, because};
use hsa_sys::*;
use opencl_sys::{CL_DEVICE_NOT_FOUND, CL_OUT_OF_HOST_MEMORY};
use std::ffi::CStr;

pub struct Agent {
    pub(super) handle: hsa_agent_t,
    pub(super) region: hsa_region_t,
    /// What every allocation is aligned to.
    pub(super) alignment: usize,
    pub name: String,
    pub vendor: String,
    pub device_type: hsa_device_type_t,
    pub threads: u32,
    pub megahertz: u32,
    pub cache_line_size: u32,
    /// Of the last level.
    pub cache_size: u32,
    pub group_max_size: usize,
    pub group_segment_size: usize,
    pub memory_size: usize,
    /// The nanoseconds of one timestamp.
    pub tick: u64,
}

impl Agent {
    pub fn start() -> Result<Agent> {
        let missing = |what| because(CL_DEVICE_NOT_FOUND, format_args!("the runtime has no {what}"));
        let text = |bytes: [u8; 64]| CStr::from_bytes_until_nul(&bytes).unwrap_or_default().to_string_lossy().into();
        let mut agents = Vec::<hsa_agent_t>::new();
        let mut regions = Vec::<hsa_region_t>::new();
        let mut frequency = 0u64;
        // SAFETY: each attribute goes to a value of its type, and `push` gets the vectors that it expects.
        unsafe {
            match hsa_init() {
                HSA_STATUS_SUCCESS => {}
                HSA_STATUS_ERROR_OUT_OF_RESOURCES => return Err(CL_OUT_OF_HOST_MEMORY),
                _ => return Err(CL_DEVICE_NOT_FOUND),
            }
            call!(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, (&raw mut frequency).cast()))?;
            call!(hsa_iterate_agents(Some(push), (&raw mut agents).cast()))?;
            let takes_kernels = |&agent: &hsa_agent_t| {
                let features = attribute::<_, u32>(hsa_agent_get_info, agent, HSA_AGENT_INFO_FEATURE);
                features.is_ok_and(|features| features & HSA_AGENT_FEATURE_KERNEL_DISPATCH != 0)
            };
            let handle = agents.into_iter().find(takes_kernels).ok_or_else(|| missing("agent for kernels"))?;
            call!(hsa_agent_iterate_regions(handle, Some(push), (&raw mut regions).cast()))?;
            let region = |segment: hsa_region_segment_t| {
                let is_it =
                    |&region: &_| attribute(hsa_region_get_info, region, HSA_REGION_INFO_SEGMENT) == Ok(segment);
                regions.iter().copied().find(is_it).ok_or_else(|| missing("global or no group region"))
            };
            let global = region(HSA_REGION_SEGMENT_GLOBAL)?;
            let group = region(HSA_REGION_SEGMENT_GROUP)?;
            let number = |name| attribute::<_, u32>(hsa_agent_get_info, handle, name);
            let caches: [u32; 4] = attribute(hsa_agent_get_info, handle, HSA_AGENT_INFO_CACHE_SIZE)?;
            Ok(Agent {
                handle,
                region: global,
                alignment: attribute(hsa_region_get_info, global, HSA_REGION_INFO_RUNTIME_ALLOC_ALIGNMENT)?,
                name: text(attribute(hsa_agent_get_info, handle, HSA_AGENT_INFO_NAME)?),
                vendor: text(attribute(hsa_agent_get_info, handle, HSA_AGENT_INFO_VENDOR_NAME)?),
                device_type: number(HSA_AGENT_INFO_DEVICE)?,
                threads: number(HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT)?,
                megahertz: number(HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY)?,
                cache_line_size: number(HSA_AMD_AGENT_INFO_CACHELINE_SIZE)?,
                cache_size: caches.into_iter().max().unwrap_or(0),
                group_max_size: number(HSA_AGENT_INFO_WORKGROUP_MAX_SIZE)? as usize,
                group_segment_size: attribute(hsa_region_get_info, group, HSA_REGION_INFO_SIZE)?,
                memory_size: attribute(hsa_region_get_info, global, HSA_REGION_INFO_SIZE)?,
                tick: 1_000_000_000 / frequency,
            })
        }
    }

    /// Nanoseconds on the clock that packets are timed by.
    pub fn now(&self) -> u64 {
        let mut ticks = 0u64;
        // SAFETY: the attribute is of this type.
        unsafe { hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, (&raw mut ticks).cast()) };
        ticks * self.tick
    }
}
