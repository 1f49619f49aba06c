//! Code objects, as far as a frozen executable. A checksum stops all changes to a file, so an input may also be only the
//! metadata, which then gets good code and a right checksum.

use crate::module::{self, BRIG, DEFAULTS, SPIRV};
use gangway_code_object::{CodeObject, Metadata, Section, Variant};
use gangway_finalizer::{KernelFinalizer, finalize_again};
use hsa_sys::*;
use std::ffi::c_void;
use std::ptr::null;
use std::sync::LazyLock;

fn finalize(module: &[u8]) -> CodeObject {
    module::program(module).unwrap().finalize(&DEFAULTS).unwrap()
}

pub static GOOD: LazyLock<CodeObject> = LazyLock::new(|| finalize(&SPIRV));

static AGENT: LazyLock<hsa_agent_t> = LazyLock::new(|| {
    unsafe extern "C" fn take(agent: hsa_agent_t, found: *mut c_void) -> hsa_status_t {
        // SAFETY: `found` points to the agent below.
        unsafe { found.cast::<hsa_agent_t>().write(agent) };
        HSA_STATUS_INFO_BREAK
    }
    let mut agent = hsa_agent_t::default();
    // SAFETY: the callback's data outlives the call.
    unsafe { assert_eq!([hsa_init(), hsa_iterate_agents(Some(take), (&raw mut agent).cast())], [0, 1]) };
    agent
});

pub fn cbor(metadata: &Metadata) -> Vec<u8> {
    let mut bytes = Vec::new();
    ciborium::into_writer(metadata, &mut bytes).unwrap();
    bytes
}

pub fn seeds() -> Vec<Vec<u8>> {
    let variables = finalize(include_bytes!("../../../tests/stored/kernels.brig"));
    vec![GOOD.bytes().into(), cbor(GOOD.metadata()), cbor(finalize(&BRIG).metadata()), cbor(variables.metadata())]
}

/// `None` if the input is no metadata, or such as no code object can have.
pub fn sealed(input: &[u8]) -> Option<CodeObject> {
    Section::new(&ciborium::from_reader(input).ok()?).ok()?.seal(GOOD.bytes().into()).ok()
}

pub fn run(input: &[u8], _: bool) -> bool {
    let Some(code) = sealed(input) else {
        let is_loaded = load(input);
        assert!(!is_loaded || CodeObject::parse(input.into()).is_ok());
        return is_loaded;
    };
    let metadata = code.metadata();
    module::accepted(finalize_again(metadata, metadata.rounding));
    if let Some(kernel) = metadata.kernels.first() {
        let tags = Vec::from_iter(kernel.handles.iter().map(|&place| (place, kernel.private_segment_size as u16)));
        let variant = Variant { group_size: Some([4, 4, 1]), tags, ..Variant::plain(0) };
        module::accepted(KernelFinalizer::for_variants(code.shared_metadata()).unwrap().finalize(&[variant], 1));
    }
    load(code.bytes())
}

/// The library gives this status for a panic.
fn succeeds(status: hsa_status_t) -> bool {
    assert_ne!(status, HSA_STATUS_ERROR);
    status == HSA_STATUS_SUCCESS
}

fn load(bytes: &[u8]) -> bool {
    unsafe extern "C" fn ask(_: hsa_executable_t, symbol: hsa_executable_symbol_t, room: *mut c_void) -> hsa_status_t {
        for attribute in 0..32 {
            // SAFETY: no answer is longer than the code object, and there is room for that.
            unsafe { hsa_executable_symbol_get_info(symbol, attribute, room) };
        }
        HSA_STATUS_SUCCESS
    }
    let agent = *AGENT;
    let mut code = Default::default();
    let mut executable = Default::default();
    let mut room = vec![0_u64; bytes.len()];
    // SAFETY: each pointer outlives its call. No kernel runs.
    unsafe {
        if bytes.is_empty()
            || !succeeds(hsa_code_object_deserialize(bytes.as_ptr().cast_mut().cast(), bytes.len(), null(), &mut code))
        {
            return false;
        }
        hsa_executable_create(HSA_PROFILE_FULL, HSA_EXECUTABLE_STATE_UNFROZEN, null(), &mut executable);
        let is_frozen = succeeds(hsa_executable_load_code_object(executable, agent, code, null()))
            && succeeds(hsa_executable_freeze(executable, null()))
            && succeeds(hsa_executable_iterate_symbols(executable, Some(ask), room.as_mut_ptr().cast()));
        assert_eq!([hsa_executable_destroy(executable), hsa_code_object_destroy(code)], [0, 0]);
        is_frozen
    }
}
