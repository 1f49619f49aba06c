// Generated from hsa_ven_gangway.h by ../generate. Do not edit.

use crate::*;

/// Takes bytes that are valid only during the call. A call whose log has a `write` prints nothing itself.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ven_gangway_sink_t {
    pub write: Option<unsafe extern "C" fn(bytes: *const c_void, size: usize, data: *mut c_void)>,
    pub data: *mut c_void,
}

/// A file that `#include "name"` finds before any on disk.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ven_gangway_header_t {
    pub name: *const c_char,
    pub text: *const c_char,
    pub size: usize,
}

/// Its strings live as long as the executable.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ven_gangway_kernel_t {
    pub argument_count: u32,
    /// 1 if the kernarg segment starts with a global offset, and otherwise 0.
    pub has_global_offset: u32,
    /// Zeros if any size will do.
    pub required_workgroup_size: [u32; 3],
    /// Work-groups run fastest at multiples of this size.
    pub preferred_workgroup_multiple: [u32; 3],
    /// 1 if the kernel cannot observe its work-groups, so that their size makes no difference.
    pub ignores_workgroups: u32,
    /// As OpenCL C spells them, with spaces between.
    pub attributes: *const c_char,
    /// The bytes of all global variables in its code object.
    pub variables_size: u64,
    /// The flattened local IDs in each sub-group but a work-group's last, which may have fewer.
    pub sub_group_size: u32,
    /// That size if the kernel asked for it, and otherwise 0.
    pub required_sub_group_size: u32,
    /// 1 if it constructs the program's variables, and has to run once, with one work-item, before the other kernels.
    pub is_constructor: u32,
    /// Where a checked kernel takes its table of hsa_ven_gangway_reach_t, from the start of the kernarg segment. 0 if it takes none.
    pub reaches_offset: u64,
}

pub type hsa_ven_gangway_argument_kind_t = u32;
pub const HSA_VEN_GANGWAY_ARGUMENT_VALUE: hsa_ven_gangway_argument_kind_t = 0;
/// An address.
pub const HSA_VEN_GANGWAY_ARGUMENT_GLOBAL: hsa_ven_gangway_argument_kind_t = 1;
/// An address.
pub const HSA_VEN_GANGWAY_ARGUMENT_CONSTANT: hsa_ven_gangway_argument_kind_t = 2;
/// A uint32_t offset in the group segment, past the kernel's own part.
pub const HSA_VEN_GANGWAY_ARGUMENT_LOCAL: hsa_ven_gangway_argument_kind_t = 3;
/// An hsa_ext_sampler_t.
pub const HSA_VEN_GANGWAY_ARGUMENT_SAMPLER: hsa_ven_gangway_argument_kind_t = 4;
/// This and the next two are an hsa_ext_image_t.
pub const HSA_VEN_GANGWAY_ARGUMENT_READ_IMAGE: hsa_ven_gangway_argument_kind_t = 5;
pub const HSA_VEN_GANGWAY_ARGUMENT_WRITE_IMAGE: hsa_ven_gangway_argument_kind_t = 6;
pub const HSA_VEN_GANGWAY_ARGUMENT_READ_WRITE_IMAGE: hsa_ven_gangway_argument_kind_t = 7;

pub type hsa_ven_gangway_qualifier_t = u32;
pub const HSA_VEN_GANGWAY_QUALIFIER_CONST: hsa_ven_gangway_qualifier_t = 1;
pub const HSA_VEN_GANGWAY_QUALIFIER_RESTRICT: hsa_ven_gangway_qualifier_t = 2;
pub const HSA_VEN_GANGWAY_QUALIFIER_VOLATILE: hsa_ven_gangway_qualifier_t = 4;

/// Its strings live as long as the executable, and are empty where the module does not tell.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ven_gangway_argument_t {
    pub name: *const c_char,
    pub type_name: *const c_char,
    pub kind: hsa_ven_gangway_argument_kind_t,
    /// A mask of hsa_ven_gangway_qualifier_t.
    pub qualifiers: u32,
    /// In the kernarg segment.
    pub offset: u32,
    pub size: u32,
}

/// A kernel with a global offset runs faster if it knows which of its buffers overlap. If the uint64_t at
/// HSA_VEN_GANGWAY_OVERLAP_OFFSET in its kernarg segment has HSA_VEN_GANGWAY_OVERLAP_TAG as its upper half, then bit n
/// promises that no other argument points into the memory of its nth global or constant pointer, counted from 0.
pub type hsa_ven_gangway_overlap_t = u32;
pub const HSA_VEN_GANGWAY_OVERLAP_OFFSET: hsa_ven_gangway_overlap_t = 24;
pub const HSA_VEN_GANGWAY_OVERLAP_TAG: hsa_ven_gangway_overlap_t = 0x6e1da9c3;

/// A kernel with a `reaches_offset` finds more faults if it knows which memory belongs to each pointer. For that, the
/// uint64_t at HSA_VEN_GANGWAY_OVERLAP_OFFSET has this tag as its upper half, and the length of the table as its lower.
pub type hsa_ven_gangway_reach_tag_t = u32;
pub const HSA_VEN_GANGWAY_REACH_TAG: hsa_ven_gangway_reach_tag_t = 0x4b7e52d1;

/// An argument in the table has one of the first three, for all of its memory, and any number of the others.
pub type hsa_ven_gangway_reach_kind_t = u32;
pub const HSA_VEN_GANGWAY_REACH_READ_WRITE: hsa_ven_gangway_reach_kind_t = 0;
pub const HSA_VEN_GANGWAY_REACH_READ_ONLY: hsa_ven_gangway_reach_kind_t = 1;
pub const HSA_VEN_GANGWAY_REACH_WRITE_ONLY: hsa_ven_gangway_reach_kind_t = 2;
/// The host may be reading it.
pub const HSA_VEN_GANGWAY_REACH_MAPPED_FOR_READING: hsa_ven_gangway_reach_kind_t = 3;
/// The host may be writing it.
pub const HSA_VEN_GANGWAY_REACH_MAPPED_FOR_WRITING: hsa_ven_gangway_reach_kind_t = 4;

/// Memory that belongs to a global, constant or local pointer.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ven_gangway_reach_t {
    /// An address, or for a local pointer an offset in the group segment.
    pub start: u64,
    pub size: u64,
    /// The pointer's offset in the kernarg segment.
    pub argument: u32,
    pub kind: hsa_ven_gangway_reach_kind_t,
}

pub type hsa_ven_gangway_packet_format_t = u32;
pub const HSA_VEN_GANGWAY_PACKET_LONG_DISPATCH: hsa_ven_gangway_packet_format_t = 0x47;

/// Dispatches a kernel that has a global offset over a grid with 2^32 or more work-items in one dimension, and under
/// 2^64 in all. The agent finalizes the kernel again for that. Fields without a comment are as in
/// hsa_kernel_dispatch_packet_t.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_ven_gangway_long_dispatch_packet_t {
    /// Of the type HSA_PACKET_TYPE_VENDOR_SPECIFIC, and with a fence or the barrier bit.
    pub header: u16,
    pub setup: u16,
    pub workgroup_size: [u16; 3],
    /// HSA_VEN_GANGWAY_PACKET_LONG_DISPATCH.
    pub format: u8,
    /// 0, 1 or 2.
    pub long_dimension: u8,
    /// That of the long dimension is ignored.
    pub grid_size: [u32; 3],
    pub private_segment_size: u32,
    pub group_segment_size: u32,
    pub kernel_object: u64,
    pub kernarg_address: *mut c_void,
    /// The work-items in the long dimension.
    pub long_size: u64,
    pub completion_signal: hsa_signal_t,
}

unsafe extern "C" {
    /// Compiles OpenCL C, with the options of clCompileProgram, and writes one module for
    /// hsa_ven_gangway_program_add_compiled. Its format is Gangway's own affair, and later releases will read it. This
    /// needs only clang. The log gets the compiler's messages. A bad option gives HSA_STATUS_ERROR_INVALID_ARGUMENT, and
    /// any other failure HSA_EXT_STATUS_ERROR_FINALIZATION_FAILED.
    pub fn hsa_ven_gangway_compile_source(
        source: *const c_char,
        size: usize,
        options: *const c_char,
        headers: *const hsa_ven_gangway_header_t,
        header_count: usize,
        module: hsa_ven_gangway_sink_t,
        log: hsa_ven_gangway_sink_t,
    ) -> hsa_status_t;
    /// Like hsa_ven_gangway_compile_source, but writes a SPIR-V module. This needs llvm-spirv too.
    pub fn hsa_ven_gangway_compile_opencl(
        source: *const c_char,
        size: usize,
        options: *const c_char,
        headers: *const hsa_ven_gangway_header_t,
        header_count: usize,
        module: hsa_ven_gangway_sink_t,
        log: hsa_ven_gangway_sink_t,
    ) -> hsa_status_t;
    /// Adds a copy of a module from hsa_ven_gangway_compile_source, or of a SPIR-V module. A program may hold both kinds,
    /// but then no BRIG.
    pub fn hsa_ven_gangway_program_add_compiled(
        program: hsa_ext_program_t,
        module: *const c_void,
        size: usize,
        log: hsa_ven_gangway_sink_t,
    ) -> hsa_status_t;
    /// Like hsa_ven_gangway_program_add_compiled, for SPIR-V alone.
    pub fn hsa_ven_gangway_program_add_spirv(
        program: hsa_ext_program_t,
        module: *const c_void,
        size: usize,
        log: hsa_ven_gangway_sink_t,
    ) -> hsa_status_t;
    /// Like hsa_ext_program_finalize with no control directives, but the reason for a failure goes to the log.
    pub fn hsa_ven_gangway_program_finalize(
        program: hsa_ext_program_t,
        options: *const c_char,
        log: hsa_ven_gangway_sink_t,
        code_object: *mut hsa_code_object_t,
    ) -> hsa_status_t;
    /// With the option -fdefer-kernels, finalizing OpenCL C or SPIR-V to a code object handle reports the program's errors
    /// but compiles no kernel. This call compiles one kernel of a frozen executable, or waits until that is done. Until
    /// then its group segment size is an upper bound, its preferred multiple is a guess, and its private segment size and
    /// `ignores_workgroups` are not known. A dispatch compiles its kernel too. A kernel that has its code is left as it is.
    pub fn hsa_ven_gangway_kernel_compile(kernel: hsa_executable_symbol_t, log: hsa_ven_gangway_sink_t)
    -> hsa_status_t;
    /// Says that such a kernel will probably be needed, and returns at once. It may then be compiled in the background.
    pub fn hsa_ven_gangway_kernel_prefetch(kernel: hsa_executable_symbol_t) -> hsa_status_t;
    /// These two write the first `size` bytes of their structure, which may grow at its end.
    pub fn hsa_ven_gangway_kernel_get_info(
        kernel: hsa_executable_symbol_t,
        size: usize,
        info: *mut hsa_ven_gangway_kernel_t,
    ) -> hsa_status_t;
    pub fn hsa_ven_gangway_kernel_get_argument(
        kernel: hsa_executable_symbol_t,
        index: u32,
        size: usize,
        argument: *mut hsa_ven_gangway_argument_t,
    ) -> hsa_status_t;
}
