//! Code object writers: where the finalizer calls of version 1.1 put their results.

use crate::argument::{Out, checked};
use crate::boundary::Reported;
use crate::callback::AlignedAllocator;
use crate::entry_point;
use crate::file::ProgramFile;
use gangway_code_object::CodeObject;
use gangway_runtime::{Error, Object, Result, Runtime};
use hsa_sys::*;
use std::ffi::c_void;
use std::sync::Arc;

pub(crate) enum Writer {
    File(ProgramFile),
    /// With the address of the program's data.
    Memory(AlignedAllocator, usize),
}

impl Object for Writer {
    const INVALID: Error = Error::INVALID_CODE_OBJECT_WRITER;
    const KIND: &str = "code object writers";
}

checked!(Arc<Writer>, |writer: hsa_ext_code_object_writer_t| Runtime::current()?.extension_table().get(writer.handle));

impl Writer {
    pub fn write(&self, code: &CodeObject) -> Result<()> {
        match self {
            Writer::File(file) => file.replace(code.bytes()),
            Writer::Memory(allocator, data) => allocator.copy(code.bytes(), *data as *mut c_void),
        }
    }

    fn register(self, runtime: &Runtime) -> hsa_ext_code_object_writer_t {
        hsa_ext_code_object_writer_t { handle: runtime.extension_table::<Writer>().insert(self) }
    }
}

#[entry_point(makes)]
fn hsa_ext_code_object_writer_create_from_file(
    runtime: &Runtime,
    file: ProgramFile,
    writer: Out<hsa_ext_code_object_writer_t>,
) -> Result<(), Reported> {
    file.replace(&[])?;
    Ok(writer.set(Writer::File(file).register(runtime))?)
}

#[entry_point(makes)]
fn hsa_ext_code_object_writer_create_from_memory(
    runtime: &Runtime,
    allocator: AlignedAllocator,
    data: *mut c_void,
    writer: Out<hsa_ext_code_object_writer_t>,
) -> Result<(), Reported> {
    Ok(writer.set(Writer::Memory(allocator, data as usize).register(runtime))?)
}

#[entry_point]
fn hsa_ext_code_object_writer_destroy(runtime: &Runtime, writer: hsa_ext_code_object_writer_t) -> Result<(), Reported> {
    runtime.extension_table::<Writer>().remove(writer.handle)?;
    Ok(())
}
