//! The life cycle, and facts about the whole system.

use crate::argument::{Out, Value};
use crate::{entry_point, extension, logger};
use gangway_code_object::checks::Checks;
use gangway_finalizer::Switches;
use gangway_runtime::{Error, Result, Runtime, guard, trace, wait};
use hsa_sys::*;
use std::ffi::c_char;

/// The version of the specification that the system and its agents report.
pub const VERSION_MAJOR: u16 = 1;
pub const VERSION_MINOR: u16 = 1;

#[entry_point(makes)]
fn hsa_init() -> Result<()> {
    Runtime::init(|| {
        let checks = logger::start().and_then(|()| Switches::read()).and_then(|_| Checks::read());
        let checks = checks.map_err(|why| Error::GENERIC.because(why))?;
        let agents = gangway_agents::discover()?;
        trace::start()?;
        guard::enable(checks);
        Ok(agents)
    })
}

#[entry_point]
fn hsa_shut_down() -> Result<()> {
    Runtime::shut_down()
}

/// Without the runtime it fails as the specification says, but only after giving the text, so that a program can say
/// why `hsa_init` failed.
#[entry_point]
fn hsa_status_string(status: hsa_status_t, text: Out<*const c_char>) -> Result<()> {
    let given = Error::describe(status).ok_or(Error::INVALID_ARGUMENT).and_then(|found| text.set(found.as_ptr()));
    Runtime::current().and(given)
}

#[entry_point]
fn hsa_system_get_info(runtime: &Runtime, attribute: hsa_system_info_t, value: Value) -> Result<()> {
    match attribute {
        HSA_SYSTEM_INFO_VERSION_MAJOR => value.set::<u16>(VERSION_MAJOR),
        HSA_SYSTEM_INFO_VERSION_MINOR => value.set::<u16>(VERSION_MINOR),
        HSA_SYSTEM_INFO_TIMESTAMP => value.set::<u64>(wait::now() / wait::TICK),
        HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY => value.set::<u64>(wait::SECOND / wait::TICK),
        HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT => value.set::<u64>(wait::FOREVER),
        HSA_SYSTEM_INFO_ENDIANNESS => value.set::<u32>(HSA_ENDIANNESS_LITTLE),
        HSA_SYSTEM_INFO_MACHINE_MODEL => value.set::<u32>(HSA_MACHINE_MODEL_LARGE),
        HSA_SYSTEM_INFO_EXTENSIONS => value.set::<[u8; 128]>(extension::mask(runtime, None)),
        _ => crate::amd::attributes::of_system(runtime, attribute, value),
    }
}
