//! Code objects, and the executables that they are loaded into.

use crate::raw::{Owned, attribute, call, push};
use crate::{Agent, Result, Symbol};
use hsa_sys::*;
use std::ffi::{CStr, c_void};
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// A code object that the runtime holds.
pub struct Code(Owned<hsa_code_object_t>);

impl Code {
    pub(crate) fn own(handle: hsa_code_object_t) -> Code {
        Code(Owned(handle, hsa_code_object_destroy))
    }

    pub fn deserialize(bytes: &[u8]) -> Result<Code> {
        let mut code = Default::default();
        // SAFETY: the bytes are only read, and the result goes to a local of its type.
        unsafe {
            call!(hsa_code_object_deserialize(bytes.as_ptr().cast_mut().cast(), bytes.len(), null(), &mut code))
        }?;
        Ok(Code::own(code))
    }

    /// This makes code for the kernels that are still deferred.
    pub fn serialize(&self) -> Result<Vec<u8>> {
        unsafe extern "C" fn allocate(size: usize, to: hsa_callback_data_t, address: *mut *mut c_void) -> hsa_status_t {
            // SAFETY: the data is the vector below, and the runtime lends a place for the address.
            unsafe {
                let bytes = &mut *(to.handle as *mut Vec<u8>);
                bytes.resize(size, 0);
                *address = bytes.as_mut_ptr().cast();
            }
            HSA_STATUS_SUCCESS
        }
        let mut bytes = Vec::<u8>::new();
        let to = hsa_callback_data_t { handle: &raw mut bytes as u64 };
        // SAFETY: the callback gets the data that it expects, and the results go to temporaries of their types.
        unsafe { call!(hsa_code_object_serialize(self.0.0, Some(allocate), to, null(), &mut null_mut(), &mut 0)) }?;
        Ok(bytes)
    }

    pub fn profile(&self) -> Result<hsa_profile_t> {
        // SAFETY: the attribute is of this type.
        unsafe { attribute(hsa_code_object_get_info, self.0.0, HSA_CODE_OBJECT_INFO_PROFILE) }
    }
}

/// A frozen executable. It lives until its symbols are gone too.
#[derive(Clone)]
pub struct Executable(Arc<Owned<hsa_executable_t>>);

impl Executable {
    pub fn load(
        agent: &Agent,
        codes: &[&Code],
        profile: hsa_profile_t,
        rounding: hsa_default_float_rounding_mode_t,
    ) -> Result<Executable> {
        let mut handle = Default::default();
        // SAFETY: the result goes to a local of its type, and the runtime checks the handles.
        unsafe {
            // Only the older call leaves the rounding open.
            if rounding == HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT {
                call!(hsa_executable_create(profile, HSA_EXECUTABLE_STATE_UNFROZEN, null(), &mut handle))?;
            } else {
                call!(hsa_executable_create_alt(profile, rounding, null(), &mut handle))?;
            }
            let executable = Executable(Arc::new(Owned(handle, hsa_executable_destroy)));
            for code in codes {
                call!(hsa_executable_load_code_object(handle, agent.handle, code.0.0, null()))?;
            }
            call!(hsa_executable_freeze(handle, null()))?;
            Ok(executable)
        }
    }

    pub fn symbols(&self) -> Result<Vec<Symbol>> {
        unsafe extern "C" fn visit(_: hsa_executable_t, symbol: hsa_executable_symbol_t, to: *mut c_void) -> u32 {
            // SAFETY: the data is the vector below.
            unsafe { push(symbol, to) }
        }
        let mut handles = Vec::<hsa_executable_symbol_t>::new();
        // SAFETY: the callback gets the data that it expects.
        unsafe { call!(hsa_executable_iterate_symbols(self.0.0, Some(visit), (&raw mut handles).cast())) }?;
        Ok(handles.into_iter().map(|handle| Symbol::new(handle, self.clone())).collect())
    }

    pub fn symbol(&self, agent: &Agent, name: &CStr) -> Result<Symbol> {
        let mut handle = Default::default();
        // SAFETY: the result goes to a local of its type.
        unsafe { call!(hsa_executable_get_symbol_by_name(self.0.0, name.as_ptr(), &agent.handle, &mut handle)) }?;
        Ok(Symbol::new(handle, self.clone()))
    }
}
