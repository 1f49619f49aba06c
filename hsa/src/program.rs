//! From OpenCL C to a module, and from modules to a code object.

use crate::raw::{Owned, attribute, call};
use crate::{Agent, Code, Result};
use hsa_sys::*;
use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};

/// Where a call appends its messages. With none, one that fails prints why.
pub type Log<'a> = Option<&'a mut Vec<u8>>;

/// A name for `#include`, and its text.
pub type Header<'a> = (&'a CStr, &'a [u8]);

/// What OpenCL C is compiled to.
#[derive(Clone, Copy)]
pub enum Format {
    /// Whatever suits the runtime.
    Own,
    Spirv,
}

/// The vector has to outlive the sink's use.
pub(crate) fn sink(bytes: Log<'_>) -> hsa_ven_gangway_sink_t {
    unsafe extern "C" fn write(bytes: *const c_void, size: usize, to: *mut c_void) {
        if size != 0 {
            // SAFETY: the runtime lends this many bytes, and the data is the vector.
            unsafe { (*to.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(bytes.cast(), size)) };
        }
    }
    match bytes {
        Some(bytes) => hsa_ven_gangway_sink_t { write: Some(write), data: std::ptr::from_mut(bytes).cast() },
        None => hsa_ven_gangway_sink_t { write: None, data: null_mut() },
    }
}

pub fn compile(source: &[u8], options: &CStr, headers: &[Header<'_>], format: Format, log: Log<'_>) -> Result<Vec<u8>> {
    let headers = Vec::from_iter(headers.iter().map(|(name, text)| hsa_ven_gangway_header_t {
        name: name.as_ptr(),
        text: text.as_ptr().cast(),
        size: text.len(),
    }));
    let compile = match format {
        Format::Own => hsa_ven_gangway_compile_source,
        Format::Spirv => hsa_ven_gangway_compile_opencl,
    };
    let text = source.as_ptr().cast();
    let mut module = Vec::new();
    let output = sink(Some(&mut module));
    // SAFETY: each pointer comes with its size, and all outlive the call.
    unsafe {
        call!(compile(text, source.len(), options.as_ptr(), headers.as_ptr(), headers.len(), output, sink(log)))
    }?;
    Ok(module)
}

/// A program of the large machine model.
pub struct Program(Owned<hsa_ext_program_t>);

impl Program {
    pub fn new(profile: hsa_profile_t, rounding: hsa_default_float_rounding_mode_t) -> Result<Program> {
        let mut program = Default::default();
        // SAFETY: the result goes to a local of its type.
        unsafe { call!(hsa_ext_program_create(HSA_MACHINE_MODEL_LARGE, profile, rounding, null(), &mut program)) }?;
        Ok(Program(Owned(program, hsa_ext_program_destroy)))
    }

    pub fn add_brig(&self, module: &[u8]) -> Result {
        // SAFETY: Gangway copies a module at once, from any alignment, and survives one that lies about its size.
        unsafe { call!(hsa_ext_program_add_module(self.0.0, module.as_ptr().cast_mut().cast())) }
    }

    /// Takes what [`compile`] makes, in either format.
    pub fn add_compiled(&self, module: &[u8], log: Log<'_>) -> Result {
        // SAFETY: the pointer comes with its size, and the log outlives the call.
        unsafe {
            call!(hsa_ven_gangway_program_add_compiled(self.0.0, module.as_ptr().cast(), module.len(), sink(log)))
        }
    }

    pub fn add_spirv(&self, module: &[u8], log: Log<'_>) -> Result {
        // SAFETY: the pointer comes with its size, and the log outlives the call.
        unsafe { call!(hsa_ven_gangway_program_add_spirv(self.0.0, module.as_ptr().cast(), module.len(), sink(log))) }
    }

    pub fn finalize(&self, options: &CStr, log: Log<'_>) -> Result<Code> {
        let mut code = Default::default();
        // SAFETY: the result goes to a local of its type, and the log outlives the call.
        unsafe { call!(hsa_ven_gangway_program_finalize(self.0.0, options.as_ptr(), sink(log), &mut code)) }?;
        Ok(Code::own(code))
    }

    /// The standard's call, which takes control directives and has no log.
    pub fn finalize_with(
        &self,
        agent: &Agent,
        options: &CStr,
        directives: hsa_ext_control_directives_t,
    ) -> Result<Code> {
        let mut code = Default::default();
        let kind = HSA_CODE_OBJECT_TYPE_PROGRAM;
        // SAFETY: each result goes to a local of its type.
        unsafe {
            let isa: hsa_isa_t = attribute(hsa_agent_get_info, agent.handle, HSA_AGENT_INFO_ISA)?;
            call!(hsa_ext_program_finalize(self.0.0, isa, 0, directives, options.as_ptr(), kind, &mut code))?;
        }
        Ok(Code::own(code))
    }
}
