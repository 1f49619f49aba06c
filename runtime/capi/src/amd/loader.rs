//! AMD's loader extension, which tells tools and the HIP runtime where code objects are.

use crate::argument::{InOut, Out, Value, require};
use crate::callback::Visitor;
use crate::file::ProgramFile;
use crate::{boundary, entry_point, handles, reader};
use gangway_code_object::amdgpu::Segment;
use gangway_runtime::{Error, LoadedImage, LoadedObject, Result, Runtime};
use hsa_sys::*;
use std::ffi::{c_int, c_void};

type SegmentDescriptor = hsa_ven_amd_loader_segment_descriptor_t;

const TABLE: hsa_ven_amd_loader_1_03_pfn_t = hsa_ven_amd_loader_1_03_pfn_t {
    hsa_ven_amd_loader_query_host_address: Some(hsa_ven_amd_loader_query_host_address),
    hsa_ven_amd_loader_query_segment_descriptors: Some(hsa_ven_amd_loader_query_segment_descriptors),
    hsa_ven_amd_loader_query_executable: Some(hsa_ven_amd_loader_query_executable),
    hsa_ven_amd_loader_executable_iterate_loaded_code_objects: Some(
        hsa_ven_amd_loader_executable_iterate_loaded_code_objects,
    ),
    hsa_ven_amd_loader_loaded_code_object_get_info: Some(hsa_ven_amd_loader_loaded_code_object_get_info),
    hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size: Some(
        hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size,
    ),
    hsa_ven_amd_loader_iterate_executables: Some(hsa_ven_amd_loader_iterate_executables),
};

/// The table of each version is the start of the next one's.
pub fn write_table(to: Value, length: usize, minor: u16) -> Result<()> {
    let size = match minor {
        0 => size_of::<hsa_ven_amd_loader_1_00_pfn_t>(),
        1 => size_of::<hsa_ven_amd_loader_1_01_pfn_t>(),
        2 => size_of::<hsa_ven_amd_loader_1_02_pfn_t>(),
        _ => size_of::<hsa_ven_amd_loader_1_03_pfn_t>(),
    };
    to.set_prefix(TABLE, length.min(size))
}

/// The code objects of all executables.
fn all_loaded(runtime: &Runtime) -> impl Iterator<Item = (hsa_executable_t, LoadedObject)> {
    runtime.executables.all().into_iter().flat_map(|(handle, executable)| {
        executable.loaded_objects().into_iter().map(move |loaded| (hsa_executable_t { handle }, loaded))
    })
}

fn executable_at(runtime: &Runtime, address: *const c_void) -> Result<hsa_executable_t> {
    let holds = |image: &LoadedImage| image.addresses().contains(&(address as u64));
    let found = all_loaded(runtime).find(|(_, loaded)| loaded.image.as_deref().is_some_and(holds));
    found.map(|(executable, _)| executable).ok_or(Error::INVALID_ARGUMENT)
}

#[entry_point(in_table)]
fn hsa_ven_amd_loader_query_host_address(
    runtime: &Runtime,
    address: *const c_void,
    host_address: Out<*const c_void>,
) -> Result<()> {
    executable_at(runtime, address)?;
    host_address.set(address)
}

#[entry_point(in_table)]
fn hsa_ven_amd_loader_query_executable(
    runtime: &Runtime,
    address: *const c_void,
    executable: Out<hsa_executable_t>,
) -> Result<()> {
    executable.set(executable_at(runtime, address)?)
}

#[entry_point(in_table)]
fn hsa_ven_amd_loader_query_segment_descriptors(
    runtime: &Runtime,
    descriptors: Option<Out<SegmentDescriptor>>,
    count: InOut<usize>,
) -> Result<()> {
    let room = count.read(1)?[0];
    require(descriptors.is_some() == (room != 0))?;
    let mut all = Vec::new();
    for (executable, loaded) in all_loaded(runtime) {
        let Some(image) = &loaded.image else { continue };
        let agent = loaded.agent.map(handles::agent).unwrap_or_default();
        all.extend(image.object.segments.iter().map(|segment| describe(executable, agent, image, segment)));
    }
    match descriptors {
        None => count.set_all(&[all.len()]),
        Some(descriptors) if room == all.len() => descriptors.set_all(&all),
        Some(_) => Err(Error::INCOMPATIBLE_ARGUMENTS),
    }
}

fn describe(
    executable: hsa_executable_t,
    agent: hsa_agent_t,
    image: &LoadedImage,
    segment: &Segment,
) -> SegmentDescriptor {
    let file = image.object.bytes();
    SegmentDescriptor {
        agent,
        executable,
        code_object_storage_type: HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY,
        code_object_storage_base: file.as_ptr().cast(),
        code_object_storage_size: file.len(),
        code_object_storage_offset: segment.file_offset(),
        segment_base: (image.start() + segment.address) as *const c_void,
        segment_size: segment.size as usize,
    }
}

#[entry_point(in_table)]
fn hsa_ven_amd_loader_iterate_executables(
    runtime: &Runtime,
    callback: Visitor<(hsa_executable_t,)>,
    data: *mut c_void,
) -> Result<()> {
    let handles = Vec::from_iter(runtime.executables.all().into_iter().map(|(handle, _)| handle));
    callback.visit(handles.into_iter().map(|handle| (hsa_executable_t { handle },)), data)
}

#[entry_point(in_table)]
fn hsa_ven_amd_loader_executable_iterate_loaded_code_objects(
    runtime: &Runtime,
    executable: hsa_executable_t,
    callback: Visitor<(hsa_executable_t, hsa_loaded_code_object_t)>,
    data: *mut c_void,
) -> Result<()> {
    let all = runtime.executables.get(executable.handle)?.loaded_objects();
    callback.visit(all.iter().map(|loaded| (executable, hsa_loaded_code_object_t { handle: loaded.handle })), data)
}

#[entry_point(in_table)]
fn hsa_ven_amd_loader_loaded_code_object_get_info(
    runtime: &Runtime,
    handle: hsa_loaded_code_object_t,
    attribute: hsa_ven_amd_loader_loaded_code_object_info_t,
    value: Value,
) -> Result<()> {
    let found = all_loaded(runtime).find(|(_, loaded)| loaded.handle == handle.handle);
    let (executable, loaded) = found.ok_or(Error::INVALID_CODE_OBJECT)?;
    let image = loaded.image.as_ref().map_or(0..0, |image| image.addresses());
    let file = loaded.code.bytes();
    let file_start = file.map_or(0, |bytes| bytes.as_ptr().expose_provenance());
    let file_size = file.map_or(0, <[u8]>::len);
    let uri = format!("memory://{}#offset={file_start:#x}&size={file_size}", std::process::id());
    match attribute {
        HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_EXECUTABLE => value.set::<hsa_executable_t>(executable),
        HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_KIND => value.set::<u32>(match loaded.agent {
            Some(_) => HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_AGENT,
            None => HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_PROGRAM,
        }),
        HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_AGENT => {
            value.set::<hsa_agent_t>(handles::agent(loaded.agent.ok_or(Error::INVALID_ARGUMENT)?))
        }
        HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_TYPE => value.set::<u32>(match file {
            Some(_) => HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY,
            None => HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_NONE,
        }),
        HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_BASE => value.set::<usize>(file_start),
        HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_SIZE => value.set::<usize>(file_size),
        HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_FILE => value.set::<c_int>(-1),
        HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_DELTA
        | HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_BASE => value.set::<u64>(image.start),
        HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_SIZE => value.set::<u64>(image.end - image.start),
        HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI_LENGTH => value.set::<u32>(uri.len() as u32),
        HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI => value.set_bytes(uri.as_bytes()),
        _ => Err(Error::INVALID_ARGUMENT),
    }
}

#[entry_point(in_table)]
fn hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size(
    runtime: &Runtime,
    file: ProgramFile,
    offset: usize,
    size: usize,
    result: Out<hsa_code_object_reader_t>,
) -> Result<()> {
    require(size != 0)?;
    boundary::heavy(|| result.set(reader::create(runtime, file.read_part(offset, size)?)))
}
