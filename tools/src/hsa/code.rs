//! From a module or a code object to a kernel that can be dispatched.

use super::{Owned, Runtime, call};
use anyhow::Result;
use gangway_code_object::{CodeObject, DefaultRounding, Profile};
use gangway_finalizer::Module;
use hsa_sys::*;
use std::ffi::CString;
use std::marker::PhantomData;
use std::ptr::{null, null_mut};

pub struct Kernel<'a> {
    pub(super) object: u64,
    pub(super) group_size: u32,
    pub(super) private_size: u32,
    _executable: Owned<hsa_executable_t>,
    runtime: PhantomData<&'a Runtime>,
}

/// A code object that the runtime holds.
pub struct Code<'a> {
    handle: Owned<hsa_code_object_t>,
    profile: hsa_profile_t,
    runtime: &'a Runtime,
}

/// Modules, and the modes of the program that they form.
pub struct Source<'a> {
    pub modules: Vec<&'a [u8]>,
    pub profile: Profile,
    pub rounding: DefaultRounding,
}

fn c_profile(profile: Profile) -> hsa_profile_t {
    if profile == Profile::Base { HSA_PROFILE_BASE } else { HSA_PROFILE_FULL }
}

impl Runtime {
    pub fn finalize(&self, source: &Source<'_>, options: &str) -> Result<Code<'_>> {
        let mut program = Default::default();
        let mut isa = hsa_isa_t::default();
        let mut code = Default::default();
        let options = CString::new(options)?;
        let profile = c_profile(source.profile);
        let kind = HSA_CODE_OBJECT_TYPE_PROGRAM;
        let rounding = match source.rounding {
            DefaultRounding::Default => HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
            DefaultRounding::Zero => HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO,
            DefaultRounding::Near => HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR,
        };
        // SAFETY: each result goes to a local of its type, and zero is a valid set of directives. Gangway takes a
        // module at any alignment, only reads it, and survives one that lies about its size.
        unsafe {
            call!(hsa_ext_program_create(HSA_MACHINE_MODEL_LARGE, profile, rounding, null(), &mut program))?;
            let _owner = Owned(program, hsa_ext_program_destroy);
            for module in &source.modules {
                if Module::is_llvm(module) || Module::is_spirv(module) {
                    let no_log = hsa_ven_gangway_sink_t { write: None, data: null_mut() };
                    call!(hsa_ven_gangway_program_add_compiled(program, module.as_ptr().cast(), module.len(), no_log))?;
                } else {
                    call!(hsa_ext_program_add_module(program, module.as_ptr().cast_mut().cast()))?;
                }
            }
            call!(hsa_agent_get_info(self.agent, HSA_AGENT_INFO_ISA, (&raw mut isa).cast()))?;
            call!(hsa_ext_program_finalize(program, isa, 0, std::mem::zeroed(), options.as_ptr(), kind, &mut code))?;
        }
        Ok(Code { handle: Owned(code, hsa_code_object_destroy), profile, runtime: self })
    }

    pub fn deserialize(&self, object: &CodeObject) -> Result<Code<'_>> {
        let start = object.bytes().as_ptr().cast_mut();
        let size = object.bytes().len();
        let mut code = Default::default();
        // SAFETY: the call only reads the bytes, and its result goes to a local of its type.
        unsafe { call!(hsa_code_object_deserialize(start.cast(), size, null(), &mut code)) }?;
        let profile = c_profile(object.metadata().profile);
        Ok(Code { handle: Owned(code, hsa_code_object_destroy), profile, runtime: self })
    }
}

impl<'a> Code<'a> {
    /// Loads the code into an executable of its own, and finds one of its kernels.
    pub fn load(&self, name: &str) -> Result<Kernel<'a>> {
        let name = CString::new(name)?;
        let profile = self.profile;
        let agent = self.runtime.agent;
        let (mut executable, mut symbol) = Default::default();
        let mut object = 0u64;
        let mut group_size = 0u32;
        let mut private_size = 0u32;
        // SAFETY: strings are C strings, and each result goes to a local of its type.
        unsafe {
            call!(hsa_executable_create(profile, HSA_EXECUTABLE_STATE_UNFROZEN, null(), &mut executable))?;
            let owner = Owned(executable, hsa_executable_destroy);
            call!(hsa_executable_load_code_object(executable, agent, self.handle.0, null()))?;
            call!(hsa_executable_freeze(executable, null()))?;
            call!(hsa_executable_get_symbol_by_name(executable, name.as_ptr(), &agent, &mut symbol))?;
            for (attribute, value) in [
                (HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, (&raw mut object).cast()),
                (HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, (&raw mut group_size).cast()),
                (HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, (&raw mut private_size).cast()),
            ] {
                call!(hsa_executable_symbol_get_info(symbol, attribute, value))?;
            }
            Ok(Kernel { object, group_size, private_size, _executable: owner, runtime: PhantomData })
        }
    }
}
