//! Executables. No call here has options.

use crate::argument::{OptionalOut, Out, Value, require};
use crate::entry_point;
use crate::enums::ToC;
use crate::finalize::traced;
use gangway_code_object::{Debug, DefaultRounding, Profile, VariableSegment};
use gangway_finalizer::{Switches, finalize_again};
use gangway_runtime::{AgentId, Code, Error, Executable, Reader, Result, Runtime};
use hsa_sys::*;
use std::ffi::c_void;
use std::sync::Arc;

#[entry_point(makes)]
fn hsa_executable_create(
    runtime: &Runtime,
    profile: Profile,
    state: hsa_executable_state_t,
    _options: Option<String>,
    executable: Out<hsa_executable_t>,
) -> Result<()> {
    require(matches!(state, HSA_EXECUTABLE_STATE_UNFROZEN | HSA_EXECUTABLE_STATE_FROZEN))?;
    let new = Executable::new(profile, DefaultRounding::Default, state == HSA_EXECUTABLE_STATE_FROZEN);
    executable.set(hsa_executable_t { handle: runtime.executables.insert(new) })
}

#[entry_point(makes)]
fn hsa_executable_create_alt(
    runtime: &Runtime,
    profile: Profile,
    rounding: DefaultRounding,
    _options: Option<String>,
    executable: Out<hsa_executable_t>,
) -> Result<()> {
    executable.set(hsa_executable_t { handle: runtime.executables.insert(Executable::new(profile, rounding, false)) })
}

#[entry_point]
fn hsa_executable_destroy(runtime: &Runtime, executable: hsa_executable_t) -> Result<()> {
    runtime.executables.remove(executable.handle).map(drop)
}

#[entry_point(heavy)]
fn hsa_executable_load_code_object(
    runtime: &Runtime,
    executable: Arc<Executable>,
    agent: AgentId,
    code: Arc<Code>,
    _options: Option<String>,
) -> Result<()> {
    load(runtime, &executable, Some(agent), code).map(drop)
}

#[entry_point(heavy)]
fn hsa_executable_load_program_code_object(
    runtime: &Runtime,
    executable: Arc<Executable>,
    reader: Arc<Reader>,
    _options: Option<String>,
    loaded: OptionalOut<hsa_loaded_code_object_t>,
) -> Result<()> {
    loaded.set(load(runtime, &executable, None, reader.code()?)?)
}

#[entry_point(heavy)]
fn hsa_executable_load_agent_code_object(
    runtime: &Runtime,
    executable: Arc<Executable>,
    agent: AgentId,
    reader: Arc<Reader>,
    _options: Option<String>,
    loaded: OptionalOut<hsa_loaded_code_object_t>,
) -> Result<()> {
    loaded.set(load(runtime, &executable, Some(agent), reader.code()?)?)
}

/// Code that leaves its rounding open takes the executable's. It was compiled to round to nearest, so for any other
/// mode it is finalized again. So is code that lacks the checks or the debugging that the settings ask for.
fn load(
    runtime: &Runtime,
    executable: &Executable,
    agent: Option<AgentId>,
    mut code: Arc<Code>,
) -> Result<hsa_loaded_code_object_t> {
    let metadata = code.metadata();
    let rounds_anew = (metadata.rounding, executable.rounding) == (DefaultRounding::Default, DefaultRounding::Zero);
    let Switches { debug, check, .. } = Switches::read().map_err(|why| Error::GENERIC.because(why))?;
    let lacks_file = debug == Debug::Lines && code.object().is_none_or(|object| object.file.is_none());
    let aims = [
        (rounds_anew, "round to zero"),
        ((check || metadata.is_checked) && !metadata.has_probes, "run checked"),
        (debug > metadata.debug || lacks_file, "fit for debugging"),
    ];
    let has_functions = !metadata.kernels.is_empty() || !metadata.indirect_functions.is_empty();
    // AMD's code has yet to be translated, and that follows the settings.
    let has_code = has_functions && code.machine_code().is_none();
    if let Some((_, aim)) = aims.into_iter().find(|&(applies, _)| applies && has_code) {
        let rounding = if rounds_anew { executable.rounding } else { metadata.rounding };
        let object = traced(|| finalize_again(metadata, rounding)).map_err(|error| {
            Error::INCOMPATIBLE_ARGUMENTS.because(format_args!("cannot make the code object {aim}: {error}"))
        })?;
        code = Arc::new(crate::code::compiled(object));
    }
    Ok(hsa_loaded_code_object_t { handle: executable.load(runtime, agent, code)? })
}

#[entry_point(makes)]
fn hsa_executable_global_variable_define(
    executable: Arc<Executable>,
    name: String,
    address: *mut c_void,
) -> Result<()> {
    executable.define(name, None, VariableSegment::Global, address as u64)
}

#[entry_point(makes)]
fn hsa_executable_agent_global_variable_define(
    executable: Arc<Executable>,
    agent: AgentId,
    name: String,
    address: *mut c_void,
) -> Result<()> {
    executable.define(name, Some(agent), VariableSegment::Global, address as u64)
}

#[entry_point(makes)]
fn hsa_executable_readonly_variable_define(
    executable: Arc<Executable>,
    agent: AgentId,
    name: String,
    address: *mut c_void,
) -> Result<()> {
    executable.define(name, Some(agent), VariableSegment::Readonly, address as u64)
}

#[entry_point(makes)]
fn hsa_executable_freeze(runtime: &Runtime, executable: Arc<Executable>, _options: Option<String>) -> Result<()> {
    executable.freeze(runtime)
}

#[entry_point]
fn hsa_executable_validate(executable: Arc<Executable>, result: Out<u32>) -> Result<()> {
    result.set(validate(&executable))
}

#[entry_point]
fn hsa_executable_validate_alt(executable: Arc<Executable>, _options: Option<String>, result: Out<u32>) -> Result<()> {
    result.set(validate(&executable))
}

/// The status that describes what is wrong, or 0.
fn validate(executable: &Executable) -> u32 {
    executable.validate().inspect_err(|error| log::info!("{error}")).map_or_else(|error| error.status(), |()| 0)
}

#[entry_point]
fn hsa_executable_get_info(executable: Arc<Executable>, attribute: hsa_executable_info_t, value: Value) -> Result<()> {
    match attribute {
        HSA_EXECUTABLE_INFO_PROFILE => value.set::<u32>(executable.profile.to_c()),
        HSA_EXECUTABLE_INFO_STATE if executable.is_frozen() => value.set::<u32>(HSA_EXECUTABLE_STATE_FROZEN),
        HSA_EXECUTABLE_INFO_STATE => value.set::<u32>(HSA_EXECUTABLE_STATE_UNFROZEN),
        HSA_EXECUTABLE_INFO_DEFAULT_FLOAT_ROUNDING_MODE => value.set::<u32>(executable.rounding.to_c()),
        _ => Err(Error::INVALID_ARGUMENT),
    }
}
