//! AMD's attributes of the system, of agents and of regions.

use crate::argument::{Out, Value};
use crate::entry_point;
use gangway_runtime::{Agent, AgentId, Error, Region, Result};
use hsa_sys::*;
use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

pub fn of_system(attribute: hsa_system_info_t, value: Value) -> Result<()> {
    match attribute {
        HSA_AMD_SYSTEM_INFO_BUILD_VERSION => {
            value.set::<*const c_char>(concat!("Gangway ", env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast())
        }
        // Kernels can use any host pointer, but the hsa_amd_svm functions are missing.
        HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED => value.set::<bool>(false),
        HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT => value.set::<bool>(true),
        _ => Err(Error::INVALID_ARGUMENT),
    }
}

pub fn of_agent(agent: &dyn Agent, attribute: hsa_amd_agent_info_t, value: Value) -> Result<()> {
    let properties = agent.properties();
    match attribute {
        HSA_AMD_AGENT_INFO_PRODUCT_NAME => value.set_name(&agent.hardware().name),
        HSA_AMD_AGENT_INFO_CACHELINE_SIZE => value.set::<u32>(agent.hardware().cache_line_size),
        HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY => value.set::<u32>(agent.hardware().megahertz),
        HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT => value.set::<u32>(properties.compute_units),
        HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU => value.set::<u32>(properties.unit_wavefronts),
        HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU => value.set::<u32>(properties.takes_kernels.into()),
        HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS => value.set::<bool>(true),
        HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES => value.set::<bool>(false),
        // These two are how ROCr says that a device has no unique ID.
        HSA_AMD_AGENT_INFO_UUID if properties.device_type == HSA_DEVICE_TYPE_GPU => value.set_bytes(b"GPU-XX\0"),
        HSA_AMD_AGENT_INFO_UUID => value.set_bytes(b"CPU-XX\0"),
        HSA_AMD_AGENT_INFO_HDP_FLUSH => value.set::<[*mut u32; 2]>([null_mut(); 2]),
        HSA_AMD_AGENT_INFO_CHIP_ID
        | HSA_AMD_AGENT_INFO_DRIVER_NODE_ID
        | HSA_AMD_AGENT_INFO_MAX_ADDRESS_WATCH_POINTS
        | HSA_AMD_AGENT_INFO_BDFID
        | HSA_AMD_AGENT_INFO_MEMORY_WIDTH
        | HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY
        | HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES
        | HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE
        | HSA_AMD_AGENT_INFO_DOMAIN
        | HSA_AMD_AGENT_INFO_ASIC_REVISION
        | HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT => value.set::<u32>(0),
        _ => Err(Error::INVALID_ARGUMENT),
    }
}

pub fn of_region(region: Region, attribute: hsa_amd_region_info_t, value: Value) -> Result<()> {
    match attribute {
        HSA_AMD_REGION_INFO_HOST_ACCESSIBLE => value.set::<bool>(region == Region::Global),
        HSA_AMD_REGION_INFO_BASE => value.set::<*mut c_void>(null_mut()),
        HSA_AMD_REGION_INFO_BUS_WIDTH | HSA_AMD_REGION_INFO_MAX_CLOCK_FREQUENCY => value.set::<u32>(0),
        _ => Err(Error::INVALID_ARGUMENT),
    }
}

#[entry_point]
fn hsa_amd_coherency_get_type(_: AgentId, kind: Out<hsa_amd_coherency_type_t>) -> Result<()> {
    kind.set(HSA_AMD_COHERENCY_TYPE_COHERENT)
}

#[entry_point]
fn hsa_amd_coherency_set_type(_: AgentId, kind: hsa_amd_coherency_type_t) -> Result<()> {
    match kind {
        HSA_AMD_COHERENCY_TYPE_COHERENT => Ok(()),
        HSA_AMD_COHERENCY_TYPE_NONCOHERENT => Err(Error::GENERIC.because("a CPU's memory is always coherent")),
        _ => Err(Error::INVALID_ARGUMENT),
    }
}
