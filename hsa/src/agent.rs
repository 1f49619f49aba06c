//! Starts the runtime, and asks about the agent that takes kernels.

use crate::raw::{attribute, call, push};
use crate::{Error, Result};
use hsa_sys::*;
use std::ffi::CStr;

pub struct Agent {
    pub(crate) handle: hsa_agent_t,
    pub name: String,
    /// A longer name, for people.
    pub product: String,
    pub vendor: String,
    pub wavefront_size: u32,
    pub device_type: hsa_device_type_t,
    /// Its compute units, which are threads unless it stands for one of AMD's GPUs.
    pub threads: u32,
    pub megahertz: u32,
    pub cache_line_size: u32,
    /// Of the last level.
    pub cache_size: u32,
    pub group_max_size: usize,
    pub global_region: Region,
    pub group_region: Region,
    /// The nanoseconds of one timestamp.
    pub tick: u64,
}

pub struct Region {
    pub(crate) handle: hsa_region_t,
    /// What every allocation is aligned to.
    pub(crate) alignment: usize,
    pub size: usize,
}

impl Agent {
    /// The runtime is never shut down, so all that is made with it stays valid.
    pub fn start() -> Result<Agent> {
        let mut frequency = 0u64;
        // SAFETY: the attribute goes to a local of its type.
        unsafe {
            call!(hsa_init())?;
            call!(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, (&raw mut frequency).cast()))?;
        }
        let handle = kernel_agent()?;
        // SAFETY: these attributes are four numbers.
        let caches: [u32; 4] = unsafe { attribute(hsa_agent_get_info, handle, HSA_AGENT_INFO_CACHE_SIZE) }?;
        Ok(Agent {
            handle,
            name: text(handle, HSA_AGENT_INFO_NAME)?,
            product: text(handle, HSA_AMD_AGENT_INFO_PRODUCT_NAME)?,
            vendor: text(handle, HSA_AGENT_INFO_VENDOR_NAME)?,
            wavefront_size: number(handle, HSA_AGENT_INFO_WAVEFRONT_SIZE)?,
            device_type: number(handle, HSA_AGENT_INFO_DEVICE)?,
            threads: number(handle, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT)?,
            megahertz: number(handle, HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY)?,
            cache_line_size: number(handle, HSA_AMD_AGENT_INFO_CACHELINE_SIZE)?,
            cache_size: caches.into_iter().max().unwrap_or(0),
            group_max_size: number(handle, HSA_AGENT_INFO_WORKGROUP_MAX_SIZE)? as usize,
            global_region: region(handle, HSA_REGION_SEGMENT_GLOBAL)?,
            group_region: region(handle, HSA_REGION_SEGMENT_GROUP)?,
            tick: 1_000_000_000 / frequency,
        })
    }

    /// Nanoseconds on the clock that packets are timed by.
    pub fn now(&self) -> u64 {
        let mut ticks = 0u64;
        // SAFETY: the attribute is of this type.
        unsafe { hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, (&raw mut ticks).cast()) };
        ticks * self.tick
    }
}

fn kernel_agent() -> Result<hsa_agent_t> {
    let mut agents = Vec::<hsa_agent_t>::new();
    // SAFETY: `push` gets the vector that it expects.
    unsafe { call!(hsa_iterate_agents(Some(push), (&raw mut agents).cast())) }?;
    for agent in agents {
        if number(agent, HSA_AGENT_INFO_FEATURE)? & HSA_AGENT_FEATURE_KERNEL_DISPATCH != 0 {
            return Ok(agent);
        }
    }
    Err(Error { call: "finding an agent for kernels", status: HSA_STATUS_ERROR_INVALID_AGENT })
}

fn region(agent: hsa_agent_t, segment: hsa_region_segment_t) -> Result<Region> {
    let mut regions = Vec::<hsa_region_t>::new();
    // SAFETY: `push` gets the vector that it expects, and each attribute goes to a value of its type.
    unsafe {
        call!(hsa_agent_iterate_regions(agent, Some(push), (&raw mut regions).cast()))?;
        for handle in regions {
            if attribute::<_, hsa_region_segment_t>(hsa_region_get_info, handle, HSA_REGION_INFO_SEGMENT)? == segment {
                let alignment = attribute(hsa_region_get_info, handle, HSA_REGION_INFO_RUNTIME_ALLOC_ALIGNMENT)?;
                let size = attribute(hsa_region_get_info, handle, HSA_REGION_INFO_SIZE)?;
                return Ok(Region { handle, alignment, size });
            }
        }
    }
    Err(Error { call: "finding a region", status: HSA_STATUS_ERROR_INVALID_REGION })
}

fn number(agent: hsa_agent_t, name: u32) -> Result<u32> {
    // SAFETY: this module asks only for attributes of this type.
    unsafe { attribute(hsa_agent_get_info, agent, name) }
}

fn text(agent: hsa_agent_t, name: u32) -> Result<String> {
    // SAFETY: this module asks only for attributes of this type.
    let bytes: [u8; 64] = unsafe { attribute(hsa_agent_get_info, agent, name) }?;
    Ok(CStr::from_bytes_until_nul(&bytes).unwrap_or_default().to_string_lossy().into())
}
