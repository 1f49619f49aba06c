//! Code object readers.

use crate::argument::{Out, checked, require};
use crate::file::ProgramFile;
use crate::{code, entry_point, untrusted};
use gangway_runtime::{Reader, Result, Runtime};
use hsa_sys::*;
use std::ffi::c_void;
use std::sync::Arc;

checked!(Arc<Reader>, |reader: hsa_code_object_reader_t| Runtime::current()?.extension_table().get(reader.handle));

pub fn create(runtime: &Runtime, bytes: Vec<u8>) -> hsa_code_object_reader_t {
    hsa_code_object_reader_t { handle: runtime.extension_table::<Reader>().insert(Reader::new(code::parse(bytes))) }
}

#[entry_point(heavy)]
fn hsa_code_object_reader_create_from_file(
    runtime: &Runtime,
    file: ProgramFile,
    reader: Out<hsa_code_object_reader_t>,
) -> Result<()> {
    reader.set(create(runtime, file.read()?))
}

#[entry_point(heavy)]
fn hsa_code_object_reader_create_from_memory(
    runtime: &Runtime,
    bytes: *const c_void,
    size: usize,
    reader: Out<hsa_code_object_reader_t>,
) -> Result<()> {
    require(!bytes.is_null() && size != 0)?;
    reader.set(create(runtime, untrusted::read(bytes, size)?))
}

#[entry_point]
fn hsa_code_object_reader_destroy(runtime: &Runtime, reader: hsa_code_object_reader_t) -> Result<()> {
    runtime.extension_table::<Reader>().remove(reader.handle).map(drop)
}
