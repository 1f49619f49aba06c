// Generated from hsa_ven_amd_loader.h by ../generate. Do not edit.

use crate::*;

/// The runtime keeps a copy of each code object, so one that has a file at all is in memory.
pub type hsa_ven_amd_loader_code_object_storage_type_t = u32;
pub const HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_NONE: hsa_ven_amd_loader_code_object_storage_type_t = 0;
pub const HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_FILE: hsa_ven_amd_loader_code_object_storage_type_t = 1;
pub const HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY: hsa_ven_amd_loader_code_object_storage_type_t = 2;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ven_amd_loader_segment_descriptor_t {
    pub agent: hsa_agent_t,
    pub executable: hsa_executable_t,
    pub code_object_storage_type: hsa_ven_amd_loader_code_object_storage_type_t,
    pub code_object_storage_base: *const c_void,
    pub code_object_storage_size: usize,
    pub code_object_storage_offset: usize,
    pub segment_base: *const c_void,
    pub segment_size: usize,
}

pub type hsa_ven_amd_loader_loaded_code_object_kind_t = u32;
pub const HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_PROGRAM: hsa_ven_amd_loader_loaded_code_object_kind_t = 1;
pub const HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_AGENT: hsa_ven_amd_loader_loaded_code_object_kind_t = 2;

/// Only AMD's code objects have an image. For others its place and size are 0.
pub type hsa_ven_amd_loader_loaded_code_object_info_t = u32;
/// hsa_executable_t
pub const HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_EXECUTABLE: hsa_ven_amd_loader_loaded_code_object_info_t = 1;
/// uint32_t
pub const HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_KIND: hsa_ven_amd_loader_loaded_code_object_info_t = 2;
/// hsa_agent_t
pub const HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_AGENT: hsa_ven_amd_loader_loaded_code_object_info_t = 3;
/// uint32_t
pub const HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_TYPE:
    hsa_ven_amd_loader_loaded_code_object_info_t = 4;
/// uint64_t
pub const HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_BASE:
    hsa_ven_amd_loader_loaded_code_object_info_t = 5;
/// uint64_t
pub const HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_SIZE:
    hsa_ven_amd_loader_loaded_code_object_info_t = 6;
/// int, and -1
pub const HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_FILE:
    hsa_ven_amd_loader_loaded_code_object_info_t = 7;
/// int64_t: what is added to the file's addresses
pub const HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_DELTA: hsa_ven_amd_loader_loaded_code_object_info_t = 8;
/// uint64_t
pub const HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_BASE: hsa_ven_amd_loader_loaded_code_object_info_t = 9;
/// uint64_t
pub const HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_SIZE: hsa_ven_amd_loader_loaded_code_object_info_t = 10;
/// uint32_t
pub const HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI_LENGTH: hsa_ven_amd_loader_loaded_code_object_info_t = 11;
/// that many characters, without a NUL
pub const HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI: hsa_ven_amd_loader_loaded_code_object_info_t = 12;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ven_amd_loader_1_00_pfn_t {
    pub hsa_ven_amd_loader_query_host_address:
        Option<unsafe extern "C" fn(device_address: *const c_void, host_address: *mut *const c_void) -> hsa_status_t>,
    pub hsa_ven_amd_loader_query_segment_descriptors: Option<
        unsafe extern "C" fn(
            descriptors: *mut hsa_ven_amd_loader_segment_descriptor_t,
            count: *mut usize,
        ) -> hsa_status_t,
    >,
    pub hsa_ven_amd_loader_query_executable:
        Option<unsafe extern "C" fn(device_address: *const c_void, executable: *mut hsa_executable_t) -> hsa_status_t>,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ven_amd_loader_1_01_pfn_t {
    pub hsa_ven_amd_loader_query_host_address:
        Option<unsafe extern "C" fn(device_address: *const c_void, host_address: *mut *const c_void) -> hsa_status_t>,
    pub hsa_ven_amd_loader_query_segment_descriptors: Option<
        unsafe extern "C" fn(
            descriptors: *mut hsa_ven_amd_loader_segment_descriptor_t,
            count: *mut usize,
        ) -> hsa_status_t,
    >,
    pub hsa_ven_amd_loader_query_executable:
        Option<unsafe extern "C" fn(device_address: *const c_void, executable: *mut hsa_executable_t) -> hsa_status_t>,
    pub hsa_ven_amd_loader_executable_iterate_loaded_code_objects: Option<
        unsafe extern "C" fn(
            executable: hsa_executable_t,
            callback: Option<
                unsafe extern "C" fn(
                    executable: hsa_executable_t,
                    loaded: hsa_loaded_code_object_t,
                    data: *mut c_void,
                ) -> hsa_status_t,
            >,
            data: *mut c_void,
        ) -> hsa_status_t,
    >,
    pub hsa_ven_amd_loader_loaded_code_object_get_info: Option<
        unsafe extern "C" fn(
            loaded: hsa_loaded_code_object_t,
            attribute: hsa_ven_amd_loader_loaded_code_object_info_t,
            value: *mut c_void,
        ) -> hsa_status_t,
    >,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ven_amd_loader_1_02_pfn_t {
    pub hsa_ven_amd_loader_query_host_address:
        Option<unsafe extern "C" fn(device_address: *const c_void, host_address: *mut *const c_void) -> hsa_status_t>,
    pub hsa_ven_amd_loader_query_segment_descriptors: Option<
        unsafe extern "C" fn(
            descriptors: *mut hsa_ven_amd_loader_segment_descriptor_t,
            count: *mut usize,
        ) -> hsa_status_t,
    >,
    pub hsa_ven_amd_loader_query_executable:
        Option<unsafe extern "C" fn(device_address: *const c_void, executable: *mut hsa_executable_t) -> hsa_status_t>,
    pub hsa_ven_amd_loader_executable_iterate_loaded_code_objects: Option<
        unsafe extern "C" fn(
            executable: hsa_executable_t,
            callback: Option<
                unsafe extern "C" fn(
                    executable: hsa_executable_t,
                    loaded: hsa_loaded_code_object_t,
                    data: *mut c_void,
                ) -> hsa_status_t,
            >,
            data: *mut c_void,
        ) -> hsa_status_t,
    >,
    pub hsa_ven_amd_loader_loaded_code_object_get_info: Option<
        unsafe extern "C" fn(
            loaded: hsa_loaded_code_object_t,
            attribute: hsa_ven_amd_loader_loaded_code_object_info_t,
            value: *mut c_void,
        ) -> hsa_status_t,
    >,
    pub hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size: Option<
        unsafe extern "C" fn(
            file: hsa_file_t,
            offset: usize,
            size: usize,
            reader: *mut hsa_code_object_reader_t,
        ) -> hsa_status_t,
    >,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ven_amd_loader_1_03_pfn_t {
    pub hsa_ven_amd_loader_query_host_address:
        Option<unsafe extern "C" fn(device_address: *const c_void, host_address: *mut *const c_void) -> hsa_status_t>,
    pub hsa_ven_amd_loader_query_segment_descriptors: Option<
        unsafe extern "C" fn(
            descriptors: *mut hsa_ven_amd_loader_segment_descriptor_t,
            count: *mut usize,
        ) -> hsa_status_t,
    >,
    pub hsa_ven_amd_loader_query_executable:
        Option<unsafe extern "C" fn(device_address: *const c_void, executable: *mut hsa_executable_t) -> hsa_status_t>,
    pub hsa_ven_amd_loader_executable_iterate_loaded_code_objects: Option<
        unsafe extern "C" fn(
            executable: hsa_executable_t,
            callback: Option<
                unsafe extern "C" fn(
                    executable: hsa_executable_t,
                    loaded: hsa_loaded_code_object_t,
                    data: *mut c_void,
                ) -> hsa_status_t,
            >,
            data: *mut c_void,
        ) -> hsa_status_t,
    >,
    pub hsa_ven_amd_loader_loaded_code_object_get_info: Option<
        unsafe extern "C" fn(
            loaded: hsa_loaded_code_object_t,
            attribute: hsa_ven_amd_loader_loaded_code_object_info_t,
            value: *mut c_void,
        ) -> hsa_status_t,
    >,
    pub hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size: Option<
        unsafe extern "C" fn(
            file: hsa_file_t,
            offset: usize,
            size: usize,
            reader: *mut hsa_code_object_reader_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ven_amd_loader_iterate_executables: Option<
        unsafe extern "C" fn(
            callback: Option<unsafe extern "C" fn(executable: hsa_executable_t, data: *mut c_void) -> hsa_status_t>,
            data: *mut c_void,
        ) -> hsa_status_t,
    >,
}

unsafe extern "C" {
    /// Gives the same address, if it is in a loaded image.
    pub fn hsa_ven_amd_loader_query_host_address(
        device_address: *const c_void,
        host_address: *mut *const c_void,
    ) -> hsa_status_t;
    /// With null and a count of 0, gives the number of all segments. Otherwise the count has to be that number.
    pub fn hsa_ven_amd_loader_query_segment_descriptors(
        descriptors: *mut hsa_ven_amd_loader_segment_descriptor_t,
        count: *mut usize,
    ) -> hsa_status_t;
    /// Finds the executable with an image that holds the address.
    pub fn hsa_ven_amd_loader_query_executable(
        device_address: *const c_void,
        executable: *mut hsa_executable_t,
    ) -> hsa_status_t;
    pub fn hsa_ven_amd_loader_executable_iterate_loaded_code_objects(
        executable: hsa_executable_t,
        callback: Option<
            unsafe extern "C" fn(
                executable: hsa_executable_t,
                loaded: hsa_loaded_code_object_t,
                data: *mut c_void,
            ) -> hsa_status_t,
        >,
        data: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_ven_amd_loader_loaded_code_object_get_info(
        loaded: hsa_loaded_code_object_t,
        attribute: hsa_ven_amd_loader_loaded_code_object_info_t,
        value: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size(
        file: hsa_file_t,
        offset: usize,
        size: usize,
        reader: *mut hsa_code_object_reader_t,
    ) -> hsa_status_t;
    pub fn hsa_ven_amd_loader_iterate_executables(
        callback: Option<unsafe extern "C" fn(executable: hsa_executable_t, data: *mut c_void) -> hsa_status_t>,
        data: *mut c_void,
    ) -> hsa_status_t;
}
