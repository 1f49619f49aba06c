// Generated from hsa_ext_finalize.h by ../generate. Do not edit.

use crate::*;

pub const HSA_EXT_STATUS_ERROR_INVALID_PROGRAM: hsa_status_t = 0x2000;
pub const HSA_EXT_STATUS_ERROR_INVALID_MODULE: hsa_status_t = 0x2001;
pub const HSA_EXT_STATUS_ERROR_INCOMPATIBLE_MODULE: hsa_status_t = 0x2002;
pub const HSA_EXT_STATUS_ERROR_MODULE_ALREADY_INCLUDED: hsa_status_t = 0x2003;
pub const HSA_EXT_STATUS_ERROR_SYMBOL_MISMATCH: hsa_status_t = 0x2004;
pub const HSA_EXT_STATUS_ERROR_FINALIZATION_FAILED: hsa_status_t = 0x2005;
pub const HSA_EXT_STATUS_ERROR_DIRECTIVE_MISMATCH: hsa_status_t = 0x2006;
pub const HSA_EXT_STATUS_ERROR_INVALID_CODE_OBJECT_WRITER: hsa_status_t = 0x2007;

#[repr(C)]
pub struct BrigModuleHeader {
    _opaque: [u8; 0],
}

pub type BrigModule_t = *mut BrigModuleHeader;

/// The first byte of a BRIG module in memory.
pub type hsa_ext_module_t = BrigModule_t;

/// Modules that are finalized together.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_ext_program_t {
    pub handle: u64,
}

pub type hsa_ext_program_info_t = u32;
/// hsa_machine_model_t
pub const HSA_EXT_PROGRAM_INFO_MACHINE_MODEL: hsa_ext_program_info_t = 0;
/// hsa_profile_t
pub const HSA_EXT_PROGRAM_INFO_PROFILE: hsa_ext_program_info_t = 1;
/// hsa_default_float_rounding_mode_t
pub const HSA_EXT_PROGRAM_INFO_DEFAULT_FLOAT_ROUNDING_MODE: hsa_ext_program_info_t = 2;

pub type hsa_ext_finalizer_call_convention_t = i32;
pub const HSA_EXT_FINALIZER_CALL_CONVENTION_AUTO: hsa_ext_finalizer_call_convention_t = -1;

/// Promises about every kernel's dispatches. A field counts only if the mask has the bit that BRIG numbers it by.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ext_control_directives_t {
    pub control_directives_mask: u64,
    pub break_exceptions_mask: u16,
    pub detect_exceptions_mask: u16,
    pub max_dynamic_group_size: u32,
    pub max_flat_grid_size: u64,
    pub max_flat_workgroup_size: u32,
    pub reserved1: u32,
    pub required_grid_size: [u64; 3],
    pub required_workgroup_size: hsa_dim3_t,
    pub required_dim: u8,
    pub reserved2: [u8; 75],
}

/// A file or memory that takes the finalizer's output.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_ext_code_object_writer_t {
    pub handle: u64,
}

/// What hsa_system_get_extension_table writes for version 1.0 of HSA_EXTENSION_FINALIZER.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ext_finalizer_1_00_pfn_t {
    pub hsa_ext_program_create: Option<
        unsafe extern "C" fn(
            machine_model: hsa_machine_model_t,
            profile: hsa_profile_t,
            rounding: hsa_default_float_rounding_mode_t,
            options: *const c_char,
            program: *mut hsa_ext_program_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_program_destroy: Option<unsafe extern "C" fn(program: hsa_ext_program_t) -> hsa_status_t>,
    pub hsa_ext_program_add_module:
        Option<unsafe extern "C" fn(program: hsa_ext_program_t, module: hsa_ext_module_t) -> hsa_status_t>,
    pub hsa_ext_program_iterate_modules: Option<
        unsafe extern "C" fn(
            program: hsa_ext_program_t,
            callback: Option<
                unsafe extern "C" fn(
                    program: hsa_ext_program_t,
                    module: hsa_ext_module_t,
                    data: *mut c_void,
                ) -> hsa_status_t,
            >,
            data: *mut c_void,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_program_get_info: Option<
        unsafe extern "C" fn(
            program: hsa_ext_program_t,
            attribute: hsa_ext_program_info_t,
            value: *mut c_void,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_program_finalize: Option<
        unsafe extern "C" fn(
            program: hsa_ext_program_t,
            isa: hsa_isa_t,
            call_convention: i32,
            directives: hsa_ext_control_directives_t,
            options: *const c_char,
            type_: hsa_code_object_type_t,
            code_object: *mut hsa_code_object_t,
        ) -> hsa_status_t,
    >,
}

/// The table of version 1.1.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ext_finalizer_1_pfn_t {
    pub hsa_ext_program_create: Option<
        unsafe extern "C" fn(
            machine_model: hsa_machine_model_t,
            profile: hsa_profile_t,
            rounding: hsa_default_float_rounding_mode_t,
            options: *const c_char,
            program: *mut hsa_ext_program_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_program_destroy: Option<unsafe extern "C" fn(program: hsa_ext_program_t) -> hsa_status_t>,
    pub hsa_ext_program_add_module:
        Option<unsafe extern "C" fn(program: hsa_ext_program_t, module: hsa_ext_module_t) -> hsa_status_t>,
    pub hsa_ext_program_iterate_modules: Option<
        unsafe extern "C" fn(
            program: hsa_ext_program_t,
            callback: Option<
                unsafe extern "C" fn(
                    program: hsa_ext_program_t,
                    module: hsa_ext_module_t,
                    data: *mut c_void,
                ) -> hsa_status_t,
            >,
            data: *mut c_void,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_program_get_info: Option<
        unsafe extern "C" fn(
            program: hsa_ext_program_t,
            attribute: hsa_ext_program_info_t,
            value: *mut c_void,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_program_finalize: Option<
        unsafe extern "C" fn(
            program: hsa_ext_program_t,
            isa: hsa_isa_t,
            call_convention: i32,
            directives: hsa_ext_control_directives_t,
            options: *const c_char,
            type_: hsa_code_object_type_t,
            code_object: *mut hsa_code_object_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_code_object_writer_create_from_file:
        Option<unsafe extern "C" fn(file: hsa_file_t, writer: *mut hsa_ext_code_object_writer_t) -> hsa_status_t>,
    pub hsa_ext_code_object_writer_create_from_memory: Option<
        unsafe extern "C" fn(
            allocate: Option<
                unsafe extern "C" fn(
                    size: usize,
                    alignment: usize,
                    address: *mut *mut c_void,
                    data: *mut c_void,
                ) -> hsa_status_t,
            >,
            data: *mut c_void,
            writer: *mut hsa_ext_code_object_writer_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_code_object_writer_destroy:
        Option<unsafe extern "C" fn(writer: hsa_ext_code_object_writer_t) -> hsa_status_t>,
    pub hsa_ext_program_code_object_finalize: Option<
        unsafe extern "C" fn(
            program: hsa_ext_program_t,
            options: *const c_char,
            writer: hsa_ext_code_object_writer_t,
        ) -> hsa_status_t,
    >,
    pub hsa_ext_agent_code_object_finalize: Option<
        unsafe extern "C" fn(
            program: hsa_ext_program_t,
            isa: hsa_isa_t,
            options: *const c_char,
            writer: hsa_ext_code_object_writer_t,
        ) -> hsa_status_t,
    >,
}

unsafe extern "C" {
    pub fn hsa_ext_program_create(
        machine_model: hsa_machine_model_t,
        profile: hsa_profile_t,
        rounding: hsa_default_float_rounding_mode_t,
        options: *const c_char,
        program: *mut hsa_ext_program_t,
    ) -> hsa_status_t;
    pub fn hsa_ext_program_destroy(program: hsa_ext_program_t) -> hsa_status_t;
    /// Checks the module and links it with those that the program has.
    pub fn hsa_ext_program_add_module(program: hsa_ext_program_t, module: hsa_ext_module_t) -> hsa_status_t;
    pub fn hsa_ext_program_iterate_modules(
        program: hsa_ext_program_t,
        callback: Option<
            unsafe extern "C" fn(
                program: hsa_ext_program_t,
                module: hsa_ext_module_t,
                data: *mut c_void,
            ) -> hsa_status_t,
        >,
        data: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_ext_program_get_info(
        program: hsa_ext_program_t,
        attribute: hsa_ext_program_info_t,
        value: *mut c_void,
    ) -> hsa_status_t;
    /// Makes one code object of the whole program, as version 1.0 does.
    pub fn hsa_ext_program_finalize(
        program: hsa_ext_program_t,
        isa: hsa_isa_t,
        call_convention: i32,
        directives: hsa_ext_control_directives_t,
        options: *const c_char,
        type_: hsa_code_object_type_t,
        code_object: *mut hsa_code_object_t,
    ) -> hsa_status_t;
    /// Empties the file, which has to stay open for as long as the writer exists.
    pub fn hsa_ext_code_object_writer_create_from_file(
        file: hsa_file_t,
        writer: *mut hsa_ext_code_object_writer_t,
    ) -> hsa_status_t;
    /// The callback provides the memory for each code object, which stays the program's own.
    pub fn hsa_ext_code_object_writer_create_from_memory(
        allocate: Option<
            unsafe extern "C" fn(
                size: usize,
                alignment: usize,
                address: *mut *mut c_void,
                data: *mut c_void,
            ) -> hsa_status_t,
        >,
        data: *mut c_void,
        writer: *mut hsa_ext_code_object_writer_t,
    ) -> hsa_status_t;
    pub fn hsa_ext_code_object_writer_destroy(writer: hsa_ext_code_object_writer_t) -> hsa_status_t;
    /// Writes the variables of program allocation, for hsa_executable_load_program_code_object.
    pub fn hsa_ext_program_code_object_finalize(
        program: hsa_ext_program_t,
        options: *const c_char,
        writer: hsa_ext_code_object_writer_t,
    ) -> hsa_status_t;
    /// Writes the kernels and the variables of agent allocation, for hsa_executable_load_agent_code_object.
    pub fn hsa_ext_agent_code_object_finalize(
        program: hsa_ext_program_t,
        isa: hsa_isa_t,
        options: *const c_char,
        writer: hsa_ext_code_object_writer_t,
    ) -> hsa_status_t;
    /// The instruction sets that the finalizer compiles for.
    pub fn hsa_ext_finalizer_iterate_isa(
        callback: Option<unsafe extern "C" fn(isa: hsa_isa_t, data: *mut c_void) -> hsa_status_t>,
        data: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_ext_isa_from_name(name: *const c_char, isa: *mut hsa_isa_t) -> hsa_status_t;
    pub fn hsa_ext_isa_get_info(isa: hsa_isa_t, attribute: hsa_isa_info_t, value: *mut c_void) -> hsa_status_t;
}
