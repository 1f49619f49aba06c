//! Instruction sets. An agent has one, with one call convention; the vector width is the code object's own affair.

use crate::argument::{Out, Value, checked, require};
use crate::callback::Visitor;
use crate::handles::{self, Isa};
use crate::{agent, entry_point};
use gangway_code_object::Profile;
use gangway_runtime::{AgentId, Error, Properties, Result, Runtime};
use hsa_sys::*;
use std::ffi::c_void;

#[entry_point]
fn hsa_isa_from_name(runtime: &Runtime, name: String, isa: Out<hsa_isa_t>) -> Result<()> {
    isa.set(from_name(runtime, &name)?)
}

fn from_name(runtime: &Runtime, name: &str) -> Result<hsa_isa_t> {
    let agent = runtime.kernel_agents().find(|&agent| runtime.agent(agent).properties().isa_name == name);
    Ok(handles::isa(agent.ok_or(Error::INVALID_ISA_NAME)?))
}

#[entry_point]
fn hsa_agent_iterate_isas(
    runtime: &Runtime,
    agent: AgentId,
    callback: Visitor<(hsa_isa_t,)>,
    data: *mut c_void,
) -> Result<()> {
    callback.visit(runtime.agent(agent).properties().takes_kernels.then_some((handles::isa(agent),)), data)
}

#[entry_point]
fn hsa_isa_get_info(runtime: &Runtime, isa: Isa, attribute: hsa_isa_info_t, index: u32, value: Value) -> Result<()> {
    if index != 0 {
        return Err(Error::INVALID_INDEX);
    }
    get_info(runtime.agent(isa.0).properties(), attribute, value)
}

#[entry_point]
fn hsa_isa_get_info_alt(runtime: &Runtime, isa: Isa, attribute: hsa_isa_info_t, value: Value) -> Result<()> {
    get_info(runtime.agent(isa.0).properties(), attribute, value)
}

fn get_info(agent: &Properties, attribute: hsa_isa_info_t, value: Value) -> Result<()> {
    match attribute {
        // The length counts the NUL, because programs rely on ROCr's doing so.
        HSA_ISA_INFO_NAME_LENGTH => value.set::<u32>(agent.isa_name.len() as u32 + 1),
        HSA_ISA_INFO_NAME => value.set_bytes(format!("{}\0", agent.isa_name).as_bytes()),
        HSA_ISA_INFO_CALL_CONVENTION_COUNT => value.set::<u32>(1),
        HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONT_SIZE => value.set::<u32>(agent.wavefront_size),
        HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONTS_PER_COMPUTE_UNIT => value.set::<u32>(agent.unit_wavefronts),
        HSA_ISA_INFO_MACHINE_MODELS => value.set::<[bool; 2]>([false, true]),
        HSA_ISA_INFO_PROFILES => value.set::<[bool; 2]>([true, !agent.is_amdgpu]),
        HSA_ISA_INFO_DEFAULT_FLOAT_ROUNDING_MODES | HSA_ISA_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES => {
            value.set::<[bool; 3]>([false, true, true])
        }
        HSA_ISA_INFO_FAST_F16_OPERATION => value.set::<bool>(false),
        HSA_ISA_INFO_WORKGROUP_MAX_DIM => value.set::<[u16; 3]>([agent.workgroup_max_size; 3]),
        HSA_ISA_INFO_WORKGROUP_MAX_SIZE => value.set::<u32>(agent.workgroup_max_size.into()),
        HSA_ISA_INFO_GRID_MAX_DIM => value.set::<[u32; 3]>([u32::MAX; 3]),
        HSA_ISA_INFO_GRID_MAX_SIZE => value.set::<u64>(u32::MAX.into()),
        HSA_ISA_INFO_FBARRIER_MAX_SIZE => value.set::<u32>(agent.fbarrier_max_count),
        _ => Err(Error::INVALID_ARGUMENT),
    }
}

#[entry_point]
fn hsa_isa_get_exception_policies(_: Isa, profile: Profile, mask: Out<u16>) -> Result<()> {
    mask.set(agent::exception_policies(profile))
}

#[entry_point]
fn hsa_isa_compatible(code: Isa, agent: Isa, result: Out<bool>) -> Result<()> {
    result.set(code == agent)
}

/// A float `mad` is always fused.
#[entry_point]
fn hsa_isa_get_round_method(
    _: Isa,
    kind: hsa_fp_type_t,
    flush_mode: hsa_flush_mode_t,
    method: Out<hsa_round_method_t>,
) -> Result<()> {
    require(matches!(kind, HSA_FP_TYPE_16 | HSA_FP_TYPE_32 | HSA_FP_TYPE_64))?;
    require(matches!(flush_mode, HSA_FLUSH_MODE_FTZ | HSA_FLUSH_MODE_NON_FTZ))?;
    method.set(HSA_ROUND_METHOD_SINGLE)
}

/// The one wavefront of an instruction set.
pub(crate) struct Wavefront(AgentId);

impl Wavefront {
    fn handle(&self) -> hsa_wavefront_t {
        hsa_wavefront_t { handle: 0x4746_0000_0000_0000 + self.0.index() as u64 }
    }
}

checked!(Wavefront, |handle: hsa_wavefront_t| {
    let runtime = Runtime::current()?;
    let mut all = runtime.kernel_agents().map(Wavefront);
    all.find(|wavefront| wavefront.handle() == handle).ok_or(Error::INVALID_WAVEFRONT)
});

#[entry_point]
fn hsa_isa_iterate_wavefronts(isa: Isa, callback: Visitor<(hsa_wavefront_t,)>, data: *mut c_void) -> Result<()> {
    callback.visit([(Wavefront(isa.0).handle(),)], data)
}

#[entry_point]
fn hsa_wavefront_get_info(
    runtime: &Runtime,
    wavefront: Wavefront,
    attribute: hsa_wavefront_info_t,
    value: Value,
) -> Result<()> {
    require(attribute == HSA_WAVEFRONT_INFO_SIZE)?;
    value.set::<u32>(runtime.agent(wavefront.0).properties().wavefront_size)
}

// The finalizer extension has calls of its own for the instruction sets that it compiles for, which are the agents'.

#[entry_point]
fn hsa_ext_finalizer_iterate_isa(runtime: &Runtime, callback: Visitor<(hsa_isa_t,)>, data: *mut c_void) -> Result<()> {
    callback.visit(runtime.kernel_agents().map(|agent| (handles::isa(agent),)), data)
}

#[entry_point]
fn hsa_ext_isa_from_name(runtime: &Runtime, name: String, isa: Out<hsa_isa_t>) -> Result<()> {
    isa.set(from_name(runtime, &name)?)
}

#[entry_point]
fn hsa_ext_isa_get_info(runtime: &Runtime, isa: Isa, attribute: hsa_isa_info_t, value: Value) -> Result<()> {
    get_info(runtime.agent(isa.0).properties(), attribute, value)
}
