//! Code objects.

use crate::argument::{Out, Value, require};
use crate::callback::Allocator;
use crate::enums::ToC;
use crate::{boundary, entry_point, handles, untrusted};
use gangway_code_object::FORMAT_VERSION;
use gangway_runtime::{Code, Error, HeldCode, Properties, Result, Runtime};
use hsa_sys::*;
use std::ffi::c_void;
use std::sync::Arc;

#[entry_point]
fn hsa_code_object_serialize(
    code: Arc<Code>,
    allocator: Allocator,
    data: hsa_callback_data_t,
    _options: Option<String>,
    bytes: Out<*mut c_void>,
    size: Out<usize>,
) -> Result<()> {
    let file = code.bytes().map_or_else(|| boundary::heavy(|| code.complete()), Ok)?;
    bytes.set(allocator.copy(file, data)?)?;
    size.set(file.len())
}

#[entry_point(heavy)]
fn hsa_code_object_deserialize(
    runtime: &Runtime,
    bytes: *mut c_void,
    size: usize,
    _options: Option<String>,
    code: Out<hsa_code_object_t>,
) -> Result<()> {
    require(!bytes.is_null() && size != 0)?;
    let parsed = crate::code::parse(untrusted::read(bytes, size)?)?;
    code.set(hsa_code_object_t { handle: runtime.code_objects.insert(HeldCode::new(runtime, parsed)) })
}

#[entry_point]
fn hsa_code_object_destroy(runtime: &Runtime, code: hsa_code_object_t) -> Result<()> {
    runtime.code_objects.remove(code.handle).map(drop)
}

#[entry_point]
fn hsa_code_object_get_info(
    runtime: &Runtime,
    code: Arc<Code>,
    attribute: hsa_code_object_info_t,
    value: Value,
) -> Result<()> {
    let metadata = code.metadata();
    let version = code.machine_code().map_or(FORMAT_VERSION, |code| code.object.version);
    let runs_it = |agent: &Properties| match code.machine_code() {
        Some(_) => agent.is_amdgpu,
        None => agent.architecture == metadata.architecture,
    };
    match attribute {
        HSA_CODE_OBJECT_INFO_VERSION => value.set_name(&version.to_string()),
        HSA_CODE_OBJECT_INFO_TYPE => value.set::<u32>(HSA_CODE_OBJECT_TYPE_PROGRAM),
        HSA_CODE_OBJECT_INFO_ISA => {
            let agent = runtime.agents().find(|&id| runs_it(runtime.agent(id).properties()));
            value.set::<hsa_isa_t>(handles::isa(agent.ok_or(Error::INVALID_ISA)?))
        }
        HSA_CODE_OBJECT_INFO_MACHINE_MODEL => value.set::<u32>(HSA_MACHINE_MODEL_LARGE),
        HSA_CODE_OBJECT_INFO_PROFILE => value.set::<u32>(metadata.profile.to_c()),
        HSA_CODE_OBJECT_INFO_DEFAULT_FLOAT_ROUNDING_MODE => value.set::<u32>(metadata.rounding.to_c()),
        _ => Err(Error::INVALID_ARGUMENT),
    }
}
