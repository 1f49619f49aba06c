//! Agents and their attributes.

use crate::argument::{Out, Value};
use crate::callback::Visitor;
use crate::{entry_point, extension, handles, image, system};
use gangway_code_object::Profile;
use gangway_runtime::{AgentId, Properties, Result, Runtime};
use hsa_sys::*;
use std::ffi::c_void;

/// The Base profile allows no policy.
pub fn exception_policies(profile: Profile) -> u16 {
    if profile == Profile::Full { (HSA_EXCEPTION_POLICY_BREAK | HSA_EXCEPTION_POLICY_DETECT) as u16 } else { 0 }
}

/// AMD's driver gives each GPU a node of its own, after the CPUs'.
pub fn node(agent: &Properties) -> u32 {
    agent.is_amdgpu.into()
}

#[entry_point]
fn hsa_iterate_agents(runtime: &Runtime, callback: Visitor<(hsa_agent_t,)>, data: *mut c_void) -> Result<()> {
    callback.visit(runtime.agents().map(|agent| (handles::agent(agent),)), data)
}

#[entry_point]
fn hsa_agent_get_info(runtime: &Runtime, id: AgentId, attribute: hsa_agent_info_t, value: Value) -> Result<()> {
    let agent = runtime.agent(id);
    let properties = agent.properties();
    match attribute {
        HSA_AGENT_INFO_NAME => value.set_name(&agent.hardware().name),
        HSA_AGENT_INFO_VENDOR_NAME => value.set_name(&agent.hardware().vendor),
        HSA_AGENT_INFO_FEATURE if !properties.takes_kernels => value.set::<u32>(0),
        HSA_AGENT_INFO_FEATURE => value.set::<u32>(HSA_AGENT_FEATURE_KERNEL_DISPATCH),
        HSA_AGENT_INFO_MACHINE_MODEL => value.set::<u32>(HSA_MACHINE_MODEL_LARGE),
        HSA_AGENT_INFO_PROFILE if properties.is_amdgpu => value.set::<u32>(HSA_PROFILE_BASE),
        HSA_AGENT_INFO_PROFILE => value.set::<u32>(HSA_PROFILE_FULL),
        HSA_AGENT_INFO_DEFAULT_FLOAT_ROUNDING_MODE => value.set::<u32>(HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR),
        HSA_AGENT_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES => {
            value.set::<u32>(1 << HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO | 1 << HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR)
        }
        HSA_AGENT_INFO_FAST_F16_OPERATION => value.set::<bool>(false),
        HSA_AGENT_INFO_WAVEFRONT_SIZE => value.set::<u32>(properties.wavefront_size),
        HSA_AGENT_INFO_WORKGROUP_MAX_DIM => value.set::<[u16; 3]>([properties.workgroup_max_size; 3]),
        HSA_AGENT_INFO_WORKGROUP_MAX_SIZE => value.set::<u32>(properties.workgroup_max_size.into()),
        HSA_AGENT_INFO_GRID_MAX_DIM => value.set::<[u32; 3]>([u32::MAX; 3]),
        HSA_AGENT_INFO_GRID_MAX_SIZE => value.set::<u32>(u32::MAX),
        HSA_AGENT_INFO_FBARRIER_MAX_SIZE => value.set::<u32>(properties.fbarrier_max_count),
        HSA_AGENT_INFO_QUEUES_MAX => value.set::<u32>(properties.queue_max_count),
        HSA_AGENT_INFO_QUEUE_MIN_SIZE => value.set::<u32>(properties.queue_min_size),
        HSA_AGENT_INFO_QUEUE_MAX_SIZE => value.set::<u32>(properties.queue_max_size),
        HSA_AGENT_INFO_QUEUE_TYPE => value.set::<u32>(HSA_QUEUE_TYPE_MULTI),
        HSA_AGENT_INFO_NODE => value.set::<u32>(node(properties)),
        HSA_AGENT_INFO_DEVICE => value.set::<u32>(properties.device_type),
        HSA_AGENT_INFO_CACHE_SIZE => value.set::<[u32; 4]>(agent.hardware().cache_sizes),
        HSA_AGENT_INFO_ISA if !properties.takes_kernels => value.set::<hsa_isa_t>(hsa_isa_t::default()),
        HSA_AGENT_INFO_ISA => value.set::<hsa_isa_t>(handles::isa(id)),
        HSA_AGENT_INFO_EXTENSIONS => value.set::<[u8; 128]>(extension::mask(runtime, Some(id))),
        HSA_AGENT_INFO_VERSION_MAJOR => value.set::<u16>(system::VERSION_MAJOR),
        HSA_AGENT_INFO_VERSION_MINOR => value.set::<u16>(system::VERSION_MINOR),
        HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS..=HSA_EXT_AGENT_INFO_IMAGE_LINEAR_ROW_PITCH_ALIGNMENT => {
            image::attribute(attribute, value)
        }
        _ => crate::amd::attributes::of_agent(runtime, id, attribute, value),
    }
}

#[entry_point]
fn hsa_agent_get_exception_policies(_: AgentId, profile: Profile, mask: Out<u16>) -> Result<()> {
    mask.set(exception_policies(profile))
}
