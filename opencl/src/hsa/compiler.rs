//! From OpenCL C to a module, and from modules to a code object. Each step appends its messages to a log.

use super::{Owned, describe};
use crate::error::Result;
use hsa_sys::*;
use std::ffi::{CStr, CString, c_void};
use std::ptr::{null, null_mut};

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

/// A name for `#include`, and its text.
pub type Header<'a> = (&'a CStr, &'a [u8]);

/// A sink that appends to the vector, which has to outlive its use.
fn sink(bytes: &mut Vec<u8>) -> hsa_ven_gangway_sink_t {
    unsafe extern "C" fn write(bytes: *const c_void, size: usize, to: *mut c_void) {
        if size != 0 {
            // SAFETY: the runtime lends this many bytes, and the data is the vector.
            unsafe { (*to.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(bytes.cast(), size)) };
        }
    }
    hsa_ven_gangway_sink_t { write: Some(write), data: std::ptr::from_mut(bytes).cast() }
}

/// Sees to it that the log of a failure says something.
fn check(status: hsa_status_t, log: &mut Vec<u8>) -> Result<(), Failure> {
    if status != HSA_STATUS_SUCCESS && log.is_empty() {
        log.extend(describe(status).bytes());
    }
    match status {
        HSA_STATUS_SUCCESS => Ok(()),
        HSA_STATUS_ERROR_OUT_OF_RESOURCES => Err(Failure::Resources),
        _ => Err(Failure::Program),
    }
}

pub fn compile(source: &[u8], options: &CStr, headers: &[Header<'_>], log: &mut Vec<u8>) -> Result<Vec<u8>, Failure> {
    let headers = Vec::from_iter(headers.iter().map(|(name, text)| hsa_ven_gangway_header_t {
        name: name.as_ptr(),
        text: text.as_ptr().cast(),
        size: text.len(),
    }));
    let text = source.as_ptr().cast();
    let options = options.as_ptr();
    let mut module = Vec::new();
    let output = sink(&mut module);
    let messages = sink(log);
    // SAFETY: each pointer comes with its size, and all outlive the call.
    let status = unsafe {
        hsa_ven_gangway_compile_source(text, source.len(), options, headers.as_ptr(), headers.len(), output, messages)
    };
    let is_option = status == HSA_STATUS_ERROR_INVALID_ARGUMENT;
    check(status, log).map(|()| module).map_err(|failure| if is_option { Failure::Options } else { failure })
}

/// Links the modules, and returns the serialized code object.
pub fn finalize(modules: &[&[u8]], options: &str, log: &mut Vec<u8>) -> Result<Vec<u8>, Failure> {
    unsafe extern "C" fn allocate(size: usize, to: hsa_callback_data_t, address: *mut *mut c_void) -> hsa_status_t {
        // SAFETY: the data is the vector below, and the runtime lends a place for the address.
        unsafe {
            let bytes = &mut *(to.handle as *mut Vec<u8>);
            bytes.resize(size, 0);
            *address = bytes.as_mut_ptr().cast();
        }
        HSA_STATUS_SUCCESS
    }
    let options = CString::new(options).map_err(|_| Failure::Options)?;
    let mut program = Default::default();
    let mut code = Default::default();
    let mut bytes = Vec::<u8>::new();
    let model = HSA_MACHINE_MODEL_LARGE;
    let rounding = HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR;
    // SAFETY: each result goes to a local of its type, each pointer comes with its size, and all outlive their calls.
    unsafe {
        check(hsa_ext_program_create(model, HSA_PROFILE_FULL, rounding, null(), &mut program), log)?;
        let _program = Owned(program, hsa_ext_program_destroy);
        for module in modules {
            let status = hsa_ven_gangway_program_add_compiled(program, module.as_ptr().cast(), module.len(), sink(log));
            check(status, log)?;
        }
        check(hsa_ven_gangway_program_finalize(program, options.as_ptr(), sink(log), &mut code), log)?;
        let _code = Owned(code, hsa_code_object_destroy);
        let to = hsa_callback_data_t { handle: &raw mut bytes as u64 };
        check(hsa_code_object_serialize(code, Some(allocate), to, null(), &mut null_mut(), &mut 0), log)?;
    }
    Ok(bytes)
}
