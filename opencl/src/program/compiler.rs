//! From OpenCL C to a module, from modules to a code object, and from that to kernels.
//!
//! Each step appends its messages to a log.

use super::KernelCode;
use super::constructor::Constructor;
use gangway_hsa::{self as hsa, Agent, Code, Format, Header};
use hsa_sys::*;
use std::ffi::{CStr, CString};
use std::sync::Arc;

const ROUNDING: hsa_default_float_rounding_mode_t = HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR;

/// Why a step failed. The log has the details.
#[derive(Clone, Copy)]
pub enum Failure {
    Options,
    Program,
    /// A stored code object does not load.
    Binary,
    /// The machine has run out of something.
    Resources,
}

pub struct Executable {
    /// The program's own, without the constructor.
    pub kernels: Vec<Arc<KernelCode>>,
    pub has_constructor: bool,
}

/// Sees to it that the log says something.
fn failure(error: hsa::Error, log: &mut Vec<u8>) -> Failure {
    if log.trim_ascii().is_empty() {
        log.extend(hsa::describe(error.status).bytes());
    }
    if error.status == HSA_STATUS_ERROR_OUT_OF_RESOURCES { Failure::Resources } else { Failure::Program }
}

pub fn compile(source: &[u8], options: &CStr, headers: &[Header<'_>], log: &mut Vec<u8>) -> Result<Vec<u8>, Failure> {
    hsa::compile(source, options, headers, Format::Own, Some(log)).map_err(|error| {
        let failure = failure(error, log);
        if error.status == HSA_STATUS_ERROR_INVALID_ARGUMENT { Failure::Options } else { failure }
    })
}

/// Links the modules. Their kernels are compiled later.
pub fn link(modules: &[&[u8]], options: &str, log: &mut Vec<u8>) -> Result<Code, Failure> {
    let options = CString::new(format!("-fdefer-kernels {options}")).map_err(|_| Failure::Options)?;
    let program = hsa::Program::new(HSA_PROFILE_FULL, ROUNDING).map_err(|error| failure(error, log))?;
    for module in modules {
        program.add_compiled(module, Some(log)).map_err(|error| failure(error, log))?;
    }
    program.finalize(&options, Some(log)).map_err(|error| failure(error, log))
}

/// The runtime prints why if it cannot.
pub fn load(agent: &Agent, code: &Code) -> hsa::Result<Executable> {
    let mut found = Vec::new();
    let mut constructor = None;
    for symbol in hsa::Executable::load(agent, &[code], HSA_PROFILE_FULL, ROUNDING)?.symbols()? {
        if !symbol.is_kernel()? {
            continue;
        }
        let info = symbol.kernel_info()?;
        if info.is_constructor {
            constructor = Some(Arc::new(Constructor::new(symbol)));
        } else {
            found.push((symbol, info));
        }
    }
    let mut kernels = Vec::new();
    for (symbol, info) in found {
        kernels.push(Arc::new(KernelCode::new(symbol, info, constructor.clone())?));
    }
    Ok(Executable { kernels, has_constructor: constructor.is_some() })
}
