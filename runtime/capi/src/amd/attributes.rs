//! AMD's attributes of the system, of agents and of regions.

use crate::argument::{Out, Value};
use crate::{agent, entry_point, handles};
use gangway_code_object::abi::MAX_STACK_SEGMENT_SIZE;
use gangway_runtime::{AgentId, Error, Region, Result, Runtime, wait};
use hsa_sys::*;
use std::ffi::{c_char, c_void};
use std::ptr::null_mut;

/// That of `hsa_ext_amd.h`.
const INTERFACE_VERSION_MAJOR: u16 = 1;
const INTERFACE_VERSION_MINOR: u16 = 6;

/// The bits of one channel to a CPU's memory.
const MEMORY_WIDTH: u32 = 64;
/// What AMD's driver calls the family of gfx1030.
const NAVI_FAMILY: u32 = 143;

pub fn of_system(runtime: &Runtime, attribute: hsa_system_info_t, value: Value) -> Result<()> {
    match attribute {
        HSA_AMD_SYSTEM_INFO_BUILD_VERSION => {
            value.set::<*const c_char>(concat!("Gangway ", env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast())
        }
        HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED | HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED => value.set::<bool>(true),
        // Kernels can use any host pointer. A real gfx1030 cannot, and its programs should not come to rely on that.
        HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT => value.set::<bool>(!runtime.has_amdgpu()),
        HSA_AMD_SYSTEM_INFO_MWAITX_ENABLED
        | HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED
        | HSA_AMD_SYSTEM_INFO_XNACK_ENABLED => value.set::<bool>(false),
        HSA_AMD_SYSTEM_INFO_EXT_VERSION_MAJOR => value.set::<u16>(INTERFACE_VERSION_MAJOR),
        HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR => value.set::<u16>(INTERFACE_VERSION_MINOR),
        _ => Err(Error::INVALID_ARGUMENT),
    }
}

pub fn of_agent(runtime: &Runtime, id: AgentId, attribute: hsa_amd_agent_info_t, value: Value) -> Result<()> {
    let agent = runtime.agent(id);
    let properties = agent.properties();
    let units = properties.compute_units * properties.units_per_thread();
    let if_amdgpu = |number: u32| if properties.is_amdgpu { number } else { 0 };
    match attribute {
        HSA_AMD_AGENT_INFO_PRODUCT_NAME => value.set_name(&agent.hardware().product),
        HSA_AMD_AGENT_INFO_CACHELINE_SIZE => value.set::<u32>(agent.hardware().cache_line_size),
        HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY => value.set::<u32>(agent.hardware().megahertz),
        HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT => value.set::<u32>(units),
        // HIP takes this for the number of all units.
        HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT => value.set::<u32>(if_amdgpu(units)),
        HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU => value.set::<u32>(properties.unit_wavefronts),
        HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU if properties.is_amdgpu => value.set::<u32>(2),
        HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU => value.set::<u32>(properties.takes_kernels.into()),
        HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES
        | HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE
        | HSA_AMD_AGENT_INFO_NUM_SDMA_ENG
        | HSA_AMD_AGENT_INFO_NUM_XCC => value.set::<u32>(if_amdgpu(1)),
        HSA_AMD_AGENT_INFO_MEMORY_WIDTH => value.set::<u32>(if_amdgpu(MEMORY_WIDTH)),
        HSA_AMD_AGENT_INFO_ASIC_FAMILY_ID => value.set::<u32>(if_amdgpu(NAVI_FAMILY)),
        HSA_AMD_AGENT_INFO_DRIVER_NODE_ID | HSA_AMD_AGENT_INFO_DRIVER_UID => value.set::<u32>(agent::node(properties)),
        HSA_AMD_AGENT_INFO_MEMORY_AVAIL => {
            let size = runtime.region_size(Region::Device(id));
            value.set::<u64>(size.saturating_sub(runtime.allocated_on(id)) as u64)
        }
        HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_MAX | HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_CURRENT => {
            let lanes = u64::from(properties.compute_units) * u64::from(properties.wavefront_size);
            value.set::<u64>(lanes * u64::from(MAX_STACK_SEGMENT_SIZE))
        }
        HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY => value.set::<u64>(wait::SECOND / wait::TICK),
        HSA_AMD_AGENT_INFO_NEAREST_CPU => {
            let host = runtime.host_agent().filter(|&host| host != id);
            value.set::<hsa_agent_t>(host.map(handles::agent).unwrap_or_default())
        }
        HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS => value.set::<bool>(true),
        HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES => value.set::<bool>(false),
        // These two are how ROCr says that a device has no unique ID.
        HSA_AMD_AGENT_INFO_UUID if properties.device_type == HSA_DEVICE_TYPE_GPU => value.set_bytes(b"GPU-XX\0"),
        HSA_AMD_AGENT_INFO_UUID => value.set_bytes(b"CPU-XX\0"),
        HSA_AMD_AGENT_INFO_HDP_FLUSH => value.set::<[*mut u32; 2]>([null_mut(); 2]),
        HSA_AMD_AGENT_INFO_IOMMU_SUPPORT => value.set::<u32>(HSA_IOMMU_SUPPORT_NONE),
        HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES | HSA_AMD_AGENT_INFO_AQL_EXTENSIONS => value.set::<[u8; 8]>([0; 8]),
        HSA_AMD_AGENT_INFO_CHIP_ID
        | HSA_AMD_AGENT_INFO_MAX_ADDRESS_WATCH_POINTS
        | HSA_AMD_AGENT_INFO_BDFID
        | HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY
        | HSA_AMD_AGENT_INFO_DOMAIN
        | HSA_AMD_AGENT_INFO_ASIC_REVISION
        | HSA_AMD_AGENT_INFO_UCODE_VERSION
        | HSA_AMD_AGENT_INFO_SDMA_UCODE_VERSION
        | HSA_AMD_AGENT_INFO_NUM_SDMA_XGMI_ENG => value.set::<u32>(0),
        _ => Err(Error::INVALID_ARGUMENT),
    }
}

pub fn of_region(region: Region, attribute: hsa_amd_region_info_t, value: Value) -> Result<()> {
    match attribute {
        HSA_AMD_REGION_INFO_HOST_ACCESSIBLE => value.set::<bool>(region.is_global()),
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
