//! What the agent says about itself.

use super::{Runtime, call};
use anyhow::Result;
use hsa_sys::*;
use std::ffi::{CStr, c_void};

pub struct Agent {
    pub name: String,
    pub device_type: &'static str,
    pub threads: u32,
    pub workgroup_max_size: u32,
    pub regions: Vec<Region>,
}

pub struct Region {
    pub(super) handle: hsa_region_t,
    pub segment: &'static str,
    pub size: u64,
}

impl Agent {
    pub fn region(&self, segment: &str) -> Option<&Region> {
        self.regions.iter().find(|region| region.segment == segment)
    }
}

impl Runtime {
    pub fn agent(&self) -> Result<Agent> {
        let mut name = [0u8; 64];
        let mut device = 0u32;
        let mut threads = 0u32;
        let mut workgroup_max_size = 0u32;
        for (attribute, value) in [
            (HSA_AGENT_INFO_NAME, name.as_mut_ptr().cast()),
            (HSA_AGENT_INFO_DEVICE, (&raw mut device).cast()),
            (HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT, (&raw mut threads).cast()),
            (HSA_AGENT_INFO_WORKGROUP_MAX_SIZE, (&raw mut workgroup_max_size).cast()),
        ] {
            // SAFETY: each attribute goes to a local of its type.
            unsafe { call!(hsa_agent_get_info(self.agent, attribute, value)) }?;
        }
        Ok(Agent {
            name: CStr::from_bytes_until_nul(&name)?.to_string_lossy().into_owned(),
            device_type: match device {
                HSA_DEVICE_TYPE_GPU => "gpu",
                HSA_DEVICE_TYPE_DSP => "dsp",
                _ => "cpu",
            },
            threads,
            workgroup_max_size,
            regions: self.regions()?,
        })
    }

    fn regions(&self) -> Result<Vec<Region>> {
        unsafe extern "C" fn push(region: hsa_region_t, found: *mut c_void) -> hsa_status_t {
            // SAFETY: the data is the vector below.
            unsafe { (*found.cast::<Vec<hsa_region_t>>()).push(region) };
            HSA_STATUS_SUCCESS
        }
        let mut handles = Vec::<hsa_region_t>::new();
        // SAFETY: the callback gets the data that it expects.
        unsafe { call!(hsa_agent_iterate_regions(self.agent, Some(push), (&raw mut handles).cast())) }?;
        let describe = |handle| {
            let mut segment = 0u32;
            let mut size = 0usize;
            // SAFETY: each attribute goes to a local of its type.
            unsafe {
                call!(hsa_region_get_info(handle, HSA_REGION_INFO_SEGMENT, (&raw mut segment).cast()))?;
                call!(hsa_region_get_info(handle, HSA_REGION_INFO_SIZE, (&raw mut size).cast()))?;
            }
            let segment = match segment {
                HSA_REGION_SEGMENT_GLOBAL => "global",
                HSA_REGION_SEGMENT_GROUP => "group",
                _ => "other",
            };
            Ok(Region { handle, segment, size: size as u64 })
        };
        handles.into_iter().map(describe).collect()
    }
}
