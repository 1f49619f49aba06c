// Generated from hsa.h by ../generate. Do not edit.

use crate::*;

pub type hsa_status_t = u32;
pub const HSA_STATUS_SUCCESS: hsa_status_t = 0x0;
pub const HSA_STATUS_INFO_BREAK: hsa_status_t = 0x1;
pub const HSA_STATUS_ERROR: hsa_status_t = 0x1000;
pub const HSA_STATUS_ERROR_INVALID_ARGUMENT: hsa_status_t = 0x1001;
pub const HSA_STATUS_ERROR_INVALID_QUEUE_CREATION: hsa_status_t = 0x1002;
pub const HSA_STATUS_ERROR_INVALID_ALLOCATION: hsa_status_t = 0x1003;
pub const HSA_STATUS_ERROR_INVALID_AGENT: hsa_status_t = 0x1004;
pub const HSA_STATUS_ERROR_INVALID_REGION: hsa_status_t = 0x1005;
pub const HSA_STATUS_ERROR_INVALID_SIGNAL: hsa_status_t = 0x1006;
pub const HSA_STATUS_ERROR_INVALID_QUEUE: hsa_status_t = 0x1007;
pub const HSA_STATUS_ERROR_OUT_OF_RESOURCES: hsa_status_t = 0x1008;
pub const HSA_STATUS_ERROR_INVALID_PACKET_FORMAT: hsa_status_t = 0x1009;
pub const HSA_STATUS_ERROR_RESOURCE_FREE: hsa_status_t = 0x100A;
pub const HSA_STATUS_ERROR_NOT_INITIALIZED: hsa_status_t = 0x100B;
pub const HSA_STATUS_ERROR_REFCOUNT_OVERFLOW: hsa_status_t = 0x100C;
pub const HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS: hsa_status_t = 0x100D;
pub const HSA_STATUS_ERROR_INVALID_INDEX: hsa_status_t = 0x100E;
pub const HSA_STATUS_ERROR_INVALID_ISA: hsa_status_t = 0x100F;
pub const HSA_STATUS_ERROR_INVALID_CODE_OBJECT: hsa_status_t = 0x1010;
pub const HSA_STATUS_ERROR_INVALID_EXECUTABLE: hsa_status_t = 0x1011;
pub const HSA_STATUS_ERROR_FROZEN_EXECUTABLE: hsa_status_t = 0x1012;
pub const HSA_STATUS_ERROR_INVALID_SYMBOL_NAME: hsa_status_t = 0x1013;
pub const HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED: hsa_status_t = 0x1014;
pub const HSA_STATUS_ERROR_VARIABLE_UNDEFINED: hsa_status_t = 0x1015;
pub const HSA_STATUS_ERROR_EXCEPTION: hsa_status_t = 0x1016;
pub const HSA_STATUS_ERROR_INVALID_ISA_NAME: hsa_status_t = 0x1017;
pub const HSA_STATUS_ERROR_INVALID_CODE_SYMBOL: hsa_status_t = 0x1018;
pub const HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL: hsa_status_t = 0x1019;
pub const HSA_STATUS_ERROR_INVALID_FILE: hsa_status_t = 0x1020;
pub const HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER: hsa_status_t = 0x1021;
pub const HSA_STATUS_ERROR_INVALID_CACHE: hsa_status_t = 0x1022;
pub const HSA_STATUS_ERROR_INVALID_WAVEFRONT: hsa_status_t = 0x1023;
pub const HSA_STATUS_ERROR_INVALID_SIGNAL_GROUP: hsa_status_t = 0x1024;
pub const HSA_STATUS_ERROR_INVALID_RUNTIME_STATE: hsa_status_t = 0x1025;
pub const HSA_STATUS_ERROR_FATAL: hsa_status_t = 0x1026;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_dim3_t {
    pub x: u32,
    pub y: u32,
    pub z: u32,
}

/// A file descriptor.
pub type hsa_file_t = c_int;

pub type hsa_endianness_t = u32;
pub const HSA_ENDIANNESS_LITTLE: hsa_endianness_t = 0;
pub const HSA_ENDIANNESS_BIG: hsa_endianness_t = 1;

pub type hsa_machine_model_t = u32;
pub const HSA_MACHINE_MODEL_SMALL: hsa_machine_model_t = 0;
pub const HSA_MACHINE_MODEL_LARGE: hsa_machine_model_t = 1;

pub type hsa_profile_t = u32;
pub const HSA_PROFILE_BASE: hsa_profile_t = 0;
pub const HSA_PROFILE_FULL: hsa_profile_t = 1;

pub type hsa_default_float_rounding_mode_t = u32;
pub const HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT: hsa_default_float_rounding_mode_t = 0;
pub const HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO: hsa_default_float_rounding_mode_t = 1;
pub const HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR: hsa_default_float_rounding_mode_t = 2;

pub type hsa_system_info_t = u32;
/// uint16_t
pub const HSA_SYSTEM_INFO_VERSION_MAJOR: hsa_system_info_t = 0;
/// uint16_t
pub const HSA_SYSTEM_INFO_VERSION_MINOR: hsa_system_info_t = 1;
/// uint64_t ticks
pub const HSA_SYSTEM_INFO_TIMESTAMP: hsa_system_info_t = 2;
/// uint64_t ticks a second
pub const HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY: hsa_system_info_t = 3;
/// uint64_t ticks
pub const HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT: hsa_system_info_t = 4;
/// hsa_endianness_t
pub const HSA_SYSTEM_INFO_ENDIANNESS: hsa_system_info_t = 5;
/// hsa_machine_model_t
pub const HSA_SYSTEM_INFO_MACHINE_MODEL: hsa_system_info_t = 6;
/// 128 bytes with a bit for each extension
pub const HSA_SYSTEM_INFO_EXTENSIONS: hsa_system_info_t = 7;
/// a pointer to a string
pub const HSA_AMD_SYSTEM_INFO_BUILD_VERSION: hsa_system_info_t = 0x200;
/// bool
pub const HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED: hsa_system_info_t = 0x201;
/// bool
pub const HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT: hsa_system_info_t = 0x202;
/// bool
pub const HSA_AMD_SYSTEM_INFO_MWAITX_ENABLED: hsa_system_info_t = 0x203;
/// bool
pub const HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED: hsa_system_info_t = 0x204;
/// bool
pub const HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED: hsa_system_info_t = 0x205;
/// bool
pub const HSA_AMD_SYSTEM_INFO_XNACK_ENABLED: hsa_system_info_t = 0x206;
/// uint16_t
pub const HSA_AMD_SYSTEM_INFO_EXT_VERSION_MAJOR: hsa_system_info_t = 0x207;
/// uint16_t
pub const HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR: hsa_system_info_t = 0x208;

pub type hsa_extension_t = u32;
pub const HSA_EXTENSION_FINALIZER: hsa_extension_t = 0;
pub const HSA_EXTENSION_IMAGES: hsa_extension_t = 1;
pub const HSA_EXTENSION_PERFORMANCE_COUNTERS: hsa_extension_t = 2;
pub const HSA_EXTENSION_PROFILING_EVENTS: hsa_extension_t = 3;
pub const HSA_EXTENSION_STD_LAST: hsa_extension_t = 3;
pub const HSA_EXTENSION_AMD_PROFILER: hsa_extension_t = 0x200;
pub const HSA_EXTENSION_AMD_LOADER: hsa_extension_t = 0x201;
pub const HSA_EXTENSION_AMD_AQLPROFILE: hsa_extension_t = 0x202;

/// A device that takes packets.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_agent_t {
    pub handle: u64,
}

pub type hsa_agent_feature_t = u32;
pub const HSA_AGENT_FEATURE_KERNEL_DISPATCH: hsa_agent_feature_t = 1;
pub const HSA_AGENT_FEATURE_AGENT_DISPATCH: hsa_agent_feature_t = 2;

pub type hsa_device_type_t = u32;
pub const HSA_DEVICE_TYPE_CPU: hsa_device_type_t = 0;
pub const HSA_DEVICE_TYPE_GPU: hsa_device_type_t = 1;
pub const HSA_DEVICE_TYPE_DSP: hsa_device_type_t = 2;

pub type hsa_exception_policy_t = u32;
pub const HSA_EXCEPTION_POLICY_BREAK: hsa_exception_policy_t = 1;
pub const HSA_EXCEPTION_POLICY_DETECT: hsa_exception_policy_t = 2;

pub type hsa_agent_info_t = u32;
/// 64 chars padded with NULs
pub const HSA_AGENT_INFO_NAME: hsa_agent_info_t = 0;
/// 64 chars padded with NULs
pub const HSA_AGENT_INFO_VENDOR_NAME: hsa_agent_info_t = 1;
/// hsa_agent_feature_t bits
pub const HSA_AGENT_INFO_FEATURE: hsa_agent_info_t = 2;
/// hsa_machine_model_t
pub const HSA_AGENT_INFO_MACHINE_MODEL: hsa_agent_info_t = 3;
/// hsa_profile_t
pub const HSA_AGENT_INFO_PROFILE: hsa_agent_info_t = 4;
/// hsa_default_float_rounding_mode_t
pub const HSA_AGENT_INFO_DEFAULT_FLOAT_ROUNDING_MODE: hsa_agent_info_t = 5;
/// uint32_t
pub const HSA_AGENT_INFO_WAVEFRONT_SIZE: hsa_agent_info_t = 6;
/// 3 of uint16_t
pub const HSA_AGENT_INFO_WORKGROUP_MAX_DIM: hsa_agent_info_t = 7;
/// uint32_t
pub const HSA_AGENT_INFO_WORKGROUP_MAX_SIZE: hsa_agent_info_t = 8;
/// hsa_dim3_t
pub const HSA_AGENT_INFO_GRID_MAX_DIM: hsa_agent_info_t = 9;
/// uint32_t
pub const HSA_AGENT_INFO_GRID_MAX_SIZE: hsa_agent_info_t = 10;
/// uint32_t
pub const HSA_AGENT_INFO_FBARRIER_MAX_SIZE: hsa_agent_info_t = 11;
/// uint32_t
pub const HSA_AGENT_INFO_QUEUES_MAX: hsa_agent_info_t = 12;
/// uint32_t
pub const HSA_AGENT_INFO_QUEUE_MIN_SIZE: hsa_agent_info_t = 13;
/// uint32_t
pub const HSA_AGENT_INFO_QUEUE_MAX_SIZE: hsa_agent_info_t = 14;
/// hsa_queue_type32_t
pub const HSA_AGENT_INFO_QUEUE_TYPE: hsa_agent_info_t = 15;
/// uint32_t
pub const HSA_AGENT_INFO_NODE: hsa_agent_info_t = 16;
/// hsa_device_type_t
pub const HSA_AGENT_INFO_DEVICE: hsa_agent_info_t = 17;
/// 4 of uint32_t
pub const HSA_AGENT_INFO_CACHE_SIZE: hsa_agent_info_t = 18;
/// hsa_isa_t
pub const HSA_AGENT_INFO_ISA: hsa_agent_info_t = 19;
/// 128 bytes with a bit for each extension
pub const HSA_AGENT_INFO_EXTENSIONS: hsa_agent_info_t = 20;
/// uint16_t
pub const HSA_AGENT_INFO_VERSION_MAJOR: hsa_agent_info_t = 21;
/// uint16_t
pub const HSA_AGENT_INFO_VERSION_MINOR: hsa_agent_info_t = 22;
/// uint32_t with a bit for each mode
pub const HSA_AGENT_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES: hsa_agent_info_t = 23;
/// bool
pub const HSA_AGENT_INFO_FAST_F16_OPERATION: hsa_agent_info_t = 24;

/// One level of an agent's data caches.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_cache_t {
    pub handle: u64,
}

pub type hsa_cache_info_t = u32;
/// uint32_t
pub const HSA_CACHE_INFO_NAME_LENGTH: hsa_cache_info_t = 0;
/// that many chars and a NUL
pub const HSA_CACHE_INFO_NAME: hsa_cache_info_t = 1;
/// uint8_t
pub const HSA_CACHE_INFO_LEVEL: hsa_cache_info_t = 2;
/// uint32_t
pub const HSA_CACHE_INFO_SIZE: hsa_cache_info_t = 3;

/// A value that threads and agents change atomically and wait on. The handle 0 is no signal.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_signal_t {
    pub handle: u64,
}

pub type hsa_signal_value_t = i64;

pub type hsa_signal_condition_t = u32;
pub const HSA_SIGNAL_CONDITION_EQ: hsa_signal_condition_t = 0;
pub const HSA_SIGNAL_CONDITION_NE: hsa_signal_condition_t = 1;
pub const HSA_SIGNAL_CONDITION_LT: hsa_signal_condition_t = 2;
pub const HSA_SIGNAL_CONDITION_GTE: hsa_signal_condition_t = 3;

/// Whether a waiter would rather sleep or spin.
pub type hsa_wait_state_t = u32;
pub const HSA_WAIT_STATE_BLOCKED: hsa_wait_state_t = 0;
pub const HSA_WAIT_STATE_ACTIVE: hsa_wait_state_t = 1;

/// Signals that are waited on together.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_signal_group_t {
    pub handle: u64,
}

/// Memory of one segment that an agent can reach.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_region_t {
    pub handle: u64,
}

pub type hsa_region_segment_t = u32;
pub const HSA_REGION_SEGMENT_GLOBAL: hsa_region_segment_t = 0;
pub const HSA_REGION_SEGMENT_READONLY: hsa_region_segment_t = 1;
pub const HSA_REGION_SEGMENT_PRIVATE: hsa_region_segment_t = 2;
pub const HSA_REGION_SEGMENT_GROUP: hsa_region_segment_t = 3;
pub const HSA_REGION_SEGMENT_KERNARG: hsa_region_segment_t = 4;

pub type hsa_region_global_flag_t = u32;
pub const HSA_REGION_GLOBAL_FLAG_KERNARG: hsa_region_global_flag_t = 1;
pub const HSA_REGION_GLOBAL_FLAG_FINE_GRAINED: hsa_region_global_flag_t = 2;
pub const HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED: hsa_region_global_flag_t = 4;
pub const HSA_REGION_GLOBAL_FLAG_EXTENDED_SCOPE_FINE_GRAINED: hsa_region_global_flag_t = 8;

pub type hsa_access_permission_t = u32;
pub const HSA_ACCESS_PERMISSION_NONE: hsa_access_permission_t = 0;
pub const HSA_ACCESS_PERMISSION_RO: hsa_access_permission_t = 1;
pub const HSA_ACCESS_PERMISSION_WO: hsa_access_permission_t = 2;
pub const HSA_ACCESS_PERMISSION_RW: hsa_access_permission_t = 3;

pub type hsa_region_info_t = u32;
/// hsa_region_segment_t
pub const HSA_REGION_INFO_SEGMENT: hsa_region_info_t = 0;
/// uint32_t
pub const HSA_REGION_INFO_GLOBAL_FLAGS: hsa_region_info_t = 1;
/// size_t
pub const HSA_REGION_INFO_SIZE: hsa_region_info_t = 2;
/// size_t
pub const HSA_REGION_INFO_ALLOC_MAX_SIZE: hsa_region_info_t = 4;
/// bool
pub const HSA_REGION_INFO_RUNTIME_ALLOC_ALLOWED: hsa_region_info_t = 5;
/// size_t
pub const HSA_REGION_INFO_RUNTIME_ALLOC_GRANULE: hsa_region_info_t = 6;
/// size_t
pub const HSA_REGION_INFO_RUNTIME_ALLOC_ALIGNMENT: hsa_region_info_t = 7;
/// uint32_t
pub const HSA_REGION_INFO_ALLOC_MAX_PRIVATE_WORKGROUP_SIZE: hsa_region_info_t = 8;

/// How many producers a queue may have.
pub type hsa_queue_type_t = u32;
pub const HSA_QUEUE_TYPE_MULTI: hsa_queue_type_t = 0;
pub const HSA_QUEUE_TYPE_SINGLE: hsa_queue_type_t = 1;
/// AMD's own, which no agent here has
pub const HSA_QUEUE_TYPE_COOPERATIVE: hsa_queue_type_t = 2;

pub type hsa_queue_type32_t = u32;

pub type hsa_queue_feature_t = u32;
pub const HSA_QUEUE_FEATURE_KERNEL_DISPATCH: hsa_queue_feature_t = 1;
pub const HSA_QUEUE_FEATURE_AGENT_DISPATCH: hsa_queue_feature_t = 2;

/// A ring of 64-byte packets. Programs only read this, and reach the ring's indexes through functions.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_queue_t {
    pub type_: hsa_queue_type32_t,
    pub features: u32,
    pub base_address: *mut c_void,
    /// takes the index of each new packet
    pub doorbell_signal: hsa_signal_t,
    /// in packets, a power of two
    pub size: u32,
    pub reserved1: u32,
    pub id: u64,
}

pub type hsa_packet_type_t = u32;
pub const HSA_PACKET_TYPE_VENDOR_SPECIFIC: hsa_packet_type_t = 0;
pub const HSA_PACKET_TYPE_INVALID: hsa_packet_type_t = 1;
pub const HSA_PACKET_TYPE_KERNEL_DISPATCH: hsa_packet_type_t = 2;
pub const HSA_PACKET_TYPE_BARRIER_AND: hsa_packet_type_t = 3;
pub const HSA_PACKET_TYPE_AGENT_DISPATCH: hsa_packet_type_t = 4;
pub const HSA_PACKET_TYPE_BARRIER_OR: hsa_packet_type_t = 5;

pub type hsa_fence_scope_t = u32;
pub const HSA_FENCE_SCOPE_NONE: hsa_fence_scope_t = 0;
pub const HSA_FENCE_SCOPE_AGENT: hsa_fence_scope_t = 1;
pub const HSA_FENCE_SCOPE_SYSTEM: hsa_fence_scope_t = 2;

/// The lowest bit of each field of a packet's header.
pub type hsa_packet_header_t = u32;
pub const HSA_PACKET_HEADER_TYPE: hsa_packet_header_t = 0;
pub const HSA_PACKET_HEADER_BARRIER: hsa_packet_header_t = 8;
pub const HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE: hsa_packet_header_t = 9;
pub const HSA_PACKET_HEADER_ACQUIRE_FENCE_SCOPE: hsa_packet_header_t = 9;
pub const HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE: hsa_packet_header_t = 11;
pub const HSA_PACKET_HEADER_RELEASE_FENCE_SCOPE: hsa_packet_header_t = 11;

pub type hsa_packet_header_width_t = u32;
pub const HSA_PACKET_HEADER_WIDTH_TYPE: hsa_packet_header_width_t = 8;
pub const HSA_PACKET_HEADER_WIDTH_BARRIER: hsa_packet_header_width_t = 1;
pub const HSA_PACKET_HEADER_WIDTH_SCACQUIRE_FENCE_SCOPE: hsa_packet_header_width_t = 2;
pub const HSA_PACKET_HEADER_WIDTH_ACQUIRE_FENCE_SCOPE: hsa_packet_header_width_t = 2;
pub const HSA_PACKET_HEADER_WIDTH_SCRELEASE_FENCE_SCOPE: hsa_packet_header_width_t = 2;
pub const HSA_PACKET_HEADER_WIDTH_RELEASE_FENCE_SCOPE: hsa_packet_header_width_t = 2;

pub type hsa_kernel_dispatch_packet_setup_t = u32;
pub const HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS: hsa_kernel_dispatch_packet_setup_t = 0;

pub type hsa_kernel_dispatch_packet_setup_width_t = u32;
pub const HSA_KERNEL_DISPATCH_PACKET_SETUP_WIDTH_DIMENSIONS: hsa_kernel_dispatch_packet_setup_width_t = 2;

/// Runs a kernel over a grid.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_kernel_dispatch_packet_t {
    pub header: u16,
    pub setup: u16,
    pub workgroup_size_x: u16,
    pub workgroup_size_y: u16,
    pub workgroup_size_z: u16,
    pub reserved0: u16,
    /// in work-items
    pub grid_size_x: u32,
    pub grid_size_y: u32,
    pub grid_size_z: u32,
    /// bytes for each work-item
    pub private_segment_size: u32,
    /// bytes for each work-group
    pub group_segment_size: u32,
    pub kernel_object: u64,
    pub kernarg_address: *mut c_void,
    pub reserved2: u64,
    /// decremented at the end, unless 0
    pub completion_signal: hsa_signal_t,
}

/// Calls a function that the queue's consumer defines.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_agent_dispatch_packet_t {
    pub header: u16,
    pub type_: u16,
    pub reserved0: u32,
    pub return_address: *mut c_void,
    pub arg: [u64; 4],
    pub reserved2: u64,
    /// decremented at the end, unless 0
    pub completion_signal: hsa_signal_t,
}

/// Holds its queue until each of the signals has been seen at 0. Handles of 0 are left out.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_barrier_and_packet_t {
    pub header: u16,
    pub reserved0: u16,
    pub reserved1: u32,
    pub dep_signal: [hsa_signal_t; 5],
    pub reserved2: u64,
    /// decremented at the end, unless 0
    pub completion_signal: hsa_signal_t,
}

/// Holds its queue until one of the signals is 0. Handles of 0 are left out.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_barrier_or_packet_t {
    pub header: u16,
    pub reserved0: u16,
    pub reserved1: u32,
    pub dep_signal: [hsa_signal_t; 5],
    pub reserved2: u64,
    /// decremented at the end, unless 0
    pub completion_signal: hsa_signal_t,
}

/// An instruction set that code is finalized for.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_isa_t {
    pub handle: u64,
}

pub type hsa_isa_info_t = u32;
/// uint32_t that counts the NUL
pub const HSA_ISA_INFO_NAME_LENGTH: hsa_isa_info_t = 0;
/// that many chars
pub const HSA_ISA_INFO_NAME: hsa_isa_info_t = 1;
/// uint32_t
pub const HSA_ISA_INFO_CALL_CONVENTION_COUNT: hsa_isa_info_t = 2;
/// uint32_t
pub const HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONT_SIZE: hsa_isa_info_t = 3;
/// uint32_t
pub const HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONTS_PER_COMPUTE_UNIT: hsa_isa_info_t = 4;
/// 2 of bool
pub const HSA_ISA_INFO_MACHINE_MODELS: hsa_isa_info_t = 5;
/// 2 of bool
pub const HSA_ISA_INFO_PROFILES: hsa_isa_info_t = 6;
/// 3 of bool
pub const HSA_ISA_INFO_DEFAULT_FLOAT_ROUNDING_MODES: hsa_isa_info_t = 7;
/// 3 of bool
pub const HSA_ISA_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES: hsa_isa_info_t = 8;
/// bool
pub const HSA_ISA_INFO_FAST_F16_OPERATION: hsa_isa_info_t = 9;
/// 3 of uint16_t
pub const HSA_ISA_INFO_WORKGROUP_MAX_DIM: hsa_isa_info_t = 12;
/// uint32_t
pub const HSA_ISA_INFO_WORKGROUP_MAX_SIZE: hsa_isa_info_t = 13;
/// hsa_dim3_t
pub const HSA_ISA_INFO_GRID_MAX_DIM: hsa_isa_info_t = 14;
/// uint64_t
pub const HSA_ISA_INFO_GRID_MAX_SIZE: hsa_isa_info_t = 16;
/// uint32_t
pub const HSA_ISA_INFO_FBARRIER_MAX_SIZE: hsa_isa_info_t = 17;

pub type hsa_fp_type_t = u32;
pub const HSA_FP_TYPE_16: hsa_fp_type_t = 1;
pub const HSA_FP_TYPE_32: hsa_fp_type_t = 2;
pub const HSA_FP_TYPE_64: hsa_fp_type_t = 4;

pub type hsa_flush_mode_t = u32;
pub const HSA_FLUSH_MODE_FTZ: hsa_flush_mode_t = 1;
pub const HSA_FLUSH_MODE_NON_FTZ: hsa_flush_mode_t = 2;

pub type hsa_round_method_t = u32;
pub const HSA_ROUND_METHOD_SINGLE: hsa_round_method_t = 1;
pub const HSA_ROUND_METHOD_DOUBLE: hsa_round_method_t = 2;

/// A number of work-items that run in lockstep.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_wavefront_t {
    pub handle: u64,
}

pub type hsa_wavefront_info_t = u32;
/// uint32_t
pub const HSA_WAVEFRONT_INFO_SIZE: hsa_wavefront_info_t = 0;

/// Finalized code that is not loaded yet.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_code_object_t {
    pub handle: u64,
}

/// A value of the program's own, which goes back to its callback.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_callback_data_t {
    pub handle: u64,
}

pub type hsa_code_object_type_t = u32;
pub const HSA_CODE_OBJECT_TYPE_PROGRAM: hsa_code_object_type_t = 0;

pub type hsa_code_object_info_t = u32;
/// 64 chars padded with NULs
pub const HSA_CODE_OBJECT_INFO_VERSION: hsa_code_object_info_t = 0;
/// hsa_code_object_type_t
pub const HSA_CODE_OBJECT_INFO_TYPE: hsa_code_object_info_t = 1;
/// hsa_isa_t
pub const HSA_CODE_OBJECT_INFO_ISA: hsa_code_object_info_t = 2;
/// hsa_machine_model_t
pub const HSA_CODE_OBJECT_INFO_MACHINE_MODEL: hsa_code_object_info_t = 3;
/// hsa_profile_t
pub const HSA_CODE_OBJECT_INFO_PROFILE: hsa_code_object_info_t = 4;
/// hsa_default_float_rounding_mode_t
pub const HSA_CODE_OBJECT_INFO_DEFAULT_FLOAT_ROUNDING_MODE: hsa_code_object_info_t = 5;

/// A kernel, variable or indirect function of a code object.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_code_symbol_t {
    pub handle: u64,
}

pub type hsa_symbol_kind_t = u32;
pub const HSA_SYMBOL_KIND_VARIABLE: hsa_symbol_kind_t = 0;
pub const HSA_SYMBOL_KIND_KERNEL: hsa_symbol_kind_t = 1;
pub const HSA_SYMBOL_KIND_INDIRECT_FUNCTION: hsa_symbol_kind_t = 2;

pub type hsa_symbol_linkage_t = u32;
pub const HSA_SYMBOL_LINKAGE_MODULE: hsa_symbol_linkage_t = 0;
pub const HSA_SYMBOL_LINKAGE_PROGRAM: hsa_symbol_linkage_t = 1;

pub type hsa_variable_allocation_t = u32;
pub const HSA_VARIABLE_ALLOCATION_AGENT: hsa_variable_allocation_t = 0;
pub const HSA_VARIABLE_ALLOCATION_PROGRAM: hsa_variable_allocation_t = 1;

pub type hsa_variable_segment_t = u32;
pub const HSA_VARIABLE_SEGMENT_GLOBAL: hsa_variable_segment_t = 0;
pub const HSA_VARIABLE_SEGMENT_READONLY: hsa_variable_segment_t = 1;

pub type hsa_code_symbol_info_t = u32;
/// hsa_symbol_kind_t
pub const HSA_CODE_SYMBOL_INFO_TYPE: hsa_code_symbol_info_t = 0;
/// uint32_t
pub const HSA_CODE_SYMBOL_INFO_NAME_LENGTH: hsa_code_symbol_info_t = 1;
/// that many chars and no NUL
pub const HSA_CODE_SYMBOL_INFO_NAME: hsa_code_symbol_info_t = 2;
/// uint32_t
pub const HSA_CODE_SYMBOL_INFO_MODULE_NAME_LENGTH: hsa_code_symbol_info_t = 3;
/// that many chars and no NUL
pub const HSA_CODE_SYMBOL_INFO_MODULE_NAME: hsa_code_symbol_info_t = 4;
/// hsa_symbol_linkage_t
pub const HSA_CODE_SYMBOL_INFO_LINKAGE: hsa_code_symbol_info_t = 5;
/// hsa_variable_allocation_t
pub const HSA_CODE_SYMBOL_INFO_VARIABLE_ALLOCATION: hsa_code_symbol_info_t = 6;
/// hsa_variable_segment_t
pub const HSA_CODE_SYMBOL_INFO_VARIABLE_SEGMENT: hsa_code_symbol_info_t = 7;
/// uint32_t
pub const HSA_CODE_SYMBOL_INFO_VARIABLE_ALIGNMENT: hsa_code_symbol_info_t = 8;
/// uint32_t
pub const HSA_CODE_SYMBOL_INFO_VARIABLE_SIZE: hsa_code_symbol_info_t = 9;
/// bool
pub const HSA_CODE_SYMBOL_INFO_VARIABLE_IS_CONST: hsa_code_symbol_info_t = 10;
/// uint32_t
pub const HSA_CODE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE: hsa_code_symbol_info_t = 11;
/// uint32_t
pub const HSA_CODE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT: hsa_code_symbol_info_t = 12;
/// uint32_t
pub const HSA_CODE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE: hsa_code_symbol_info_t = 13;
/// uint32_t
pub const HSA_CODE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE: hsa_code_symbol_info_t = 14;
/// bool
pub const HSA_CODE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK: hsa_code_symbol_info_t = 15;
/// uint32_t
pub const HSA_CODE_SYMBOL_INFO_INDIRECT_FUNCTION_CALL_CONVENTION: hsa_code_symbol_info_t = 16;
/// bool
pub const HSA_CODE_SYMBOL_INFO_IS_DEFINITION: hsa_code_symbol_info_t = 17;
/// uint32_t
pub const HSA_CODE_SYMBOL_INFO_KERNEL_CALL_CONVENTION: hsa_code_symbol_info_t = 18;

/// A source of a stored code object.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_code_object_reader_t {
    pub handle: u64,
}

/// Loaded code objects and their variables. Its kernels can run once it is frozen.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_executable_t {
    pub handle: u64,
}

/// A code object inside an executable.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_loaded_code_object_t {
    pub handle: u64,
}

pub type hsa_executable_state_t = u32;
pub const HSA_EXECUTABLE_STATE_UNFROZEN: hsa_executable_state_t = 0;
pub const HSA_EXECUTABLE_STATE_FROZEN: hsa_executable_state_t = 1;

pub type hsa_executable_info_t = u32;
/// hsa_profile_t
pub const HSA_EXECUTABLE_INFO_PROFILE: hsa_executable_info_t = 1;
/// hsa_executable_state_t
pub const HSA_EXECUTABLE_INFO_STATE: hsa_executable_info_t = 2;
/// hsa_default_float_rounding_mode_t
pub const HSA_EXECUTABLE_INFO_DEFAULT_FLOAT_ROUNDING_MODE: hsa_executable_info_t = 3;

/// A kernel, variable or indirect function of an executable.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_executable_symbol_t {
    pub handle: u64,
}

pub type hsa_executable_symbol_info_t = u32;
/// hsa_symbol_kind_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_TYPE: hsa_executable_symbol_info_t = 0;
/// uint32_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH: hsa_executable_symbol_info_t = 1;
/// that many chars and no NUL
pub const HSA_EXECUTABLE_SYMBOL_INFO_NAME: hsa_executable_symbol_info_t = 2;
/// uint32_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_MODULE_NAME_LENGTH: hsa_executable_symbol_info_t = 3;
/// that many chars and no NUL
pub const HSA_EXECUTABLE_SYMBOL_INFO_MODULE_NAME: hsa_executable_symbol_info_t = 4;
/// hsa_symbol_linkage_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_LINKAGE: hsa_executable_symbol_info_t = 5;
/// hsa_variable_allocation_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALLOCATION: hsa_executable_symbol_info_t = 6;
/// hsa_variable_segment_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SEGMENT: hsa_executable_symbol_info_t = 7;
/// uint32_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALIGNMENT: hsa_executable_symbol_info_t = 8;
/// uint32_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE: hsa_executable_symbol_info_t = 9;
/// bool
pub const HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST: hsa_executable_symbol_info_t = 10;
/// uint32_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE: hsa_executable_symbol_info_t = 11;
/// uint32_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT: hsa_executable_symbol_info_t = 12;
/// uint32_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE: hsa_executable_symbol_info_t = 13;
/// uint32_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE: hsa_executable_symbol_info_t = 14;
/// bool
pub const HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK: hsa_executable_symbol_info_t = 15;
/// uint32_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_CALL_CONVENTION: hsa_executable_symbol_info_t = 16;
/// bool
pub const HSA_EXECUTABLE_SYMBOL_INFO_IS_DEFINITION: hsa_executable_symbol_info_t = 17;
/// uint32_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_CALL_CONVENTION: hsa_executable_symbol_info_t = 18;
/// hsa_agent_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_AGENT: hsa_executable_symbol_info_t = 20;
/// uint64_t; 0 until frozen
pub const HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS: hsa_executable_symbol_info_t = 21;
/// uint64_t; 0 until frozen
pub const HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT: hsa_executable_symbol_info_t = 22;
/// uint64_t
pub const HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_OBJECT: hsa_executable_symbol_info_t = 23;

unsafe extern "C" {
    /// Describes a status. The text is static.
    pub fn hsa_status_string(status: hsa_status_t, text: *mut *const c_char) -> hsa_status_t;
    /// Takes a reference to the runtime; the first one starts it.
    pub fn hsa_init() -> hsa_status_t;
    /// Drops a reference; the last one frees all that the program left.
    pub fn hsa_shut_down() -> hsa_status_t;
    pub fn hsa_system_get_info(attribute: hsa_system_info_t, value: *mut c_void) -> hsa_status_t;
    pub fn hsa_extension_get_name(extension: u16, name: *mut *const c_char) -> hsa_status_t;
    pub fn hsa_system_extension_supported(extension: u16, major: u16, minor: u16, result: *mut bool) -> hsa_status_t;
    /// Also reports the highest minor version, if there is one.
    pub fn hsa_system_major_extension_supported(
        extension: u16,
        major: u16,
        minor: *mut u16,
        result: *mut bool,
    ) -> hsa_status_t;
    /// Fills in an extension's table of functions.
    pub fn hsa_system_get_extension_table(extension: u16, major: u16, minor: u16, table: *mut c_void) -> hsa_status_t;
    /// Writes no more than `length` bytes of the table.
    pub fn hsa_system_get_major_extension_table(
        extension: u16,
        major: u16,
        length: usize,
        table: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_agent_get_info(agent: hsa_agent_t, attribute: hsa_agent_info_t, value: *mut c_void) -> hsa_status_t;
    pub fn hsa_iterate_agents(
        callback: Option<unsafe extern "C" fn(agent: hsa_agent_t, data: *mut c_void) -> hsa_status_t>,
        data: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_agent_get_exception_policies(agent: hsa_agent_t, profile: hsa_profile_t, mask: *mut u16)
    -> hsa_status_t;
    pub fn hsa_agent_extension_supported(
        extension: u16,
        agent: hsa_agent_t,
        major: u16,
        minor: u16,
        result: *mut bool,
    ) -> hsa_status_t;
    pub fn hsa_agent_major_extension_supported(
        extension: u16,
        agent: hsa_agent_t,
        major: u16,
        minor: *mut u16,
        result: *mut bool,
    ) -> hsa_status_t;
    pub fn hsa_cache_get_info(cache: hsa_cache_t, attribute: hsa_cache_info_t, value: *mut c_void) -> hsa_status_t;
    pub fn hsa_agent_iterate_caches(
        agent: hsa_agent_t,
        callback: Option<unsafe extern "C" fn(cache: hsa_cache_t, data: *mut c_void) -> hsa_status_t>,
        data: *mut c_void,
    ) -> hsa_status_t;
    /// With no consumers named, any agent may wait on the signal.
    pub fn hsa_signal_create(
        value: hsa_signal_value_t,
        consumer_count: u32,
        consumers: *const hsa_agent_t,
        signal: *mut hsa_signal_t,
    ) -> hsa_status_t;
    pub fn hsa_signal_destroy(signal: hsa_signal_t) -> hsa_status_t;
    pub fn hsa_signal_load_relaxed(signal: hsa_signal_t) -> hsa_signal_value_t;
    pub fn hsa_signal_load_scacquire(signal: hsa_signal_t) -> hsa_signal_value_t;
    pub fn hsa_signal_load_acquire(signal: hsa_signal_t) -> hsa_signal_value_t;
    pub fn hsa_signal_store_relaxed(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_store_screlease(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_store_release(signal: hsa_signal_t, value: hsa_signal_value_t);
    /// Stores, and need not wake anybody.
    pub fn hsa_signal_silent_store_relaxed(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_silent_store_screlease(signal: hsa_signal_t, value: hsa_signal_value_t);
    /// Stores, and returns the value from before.
    pub fn hsa_signal_exchange_relaxed(signal: hsa_signal_t, value: hsa_signal_value_t) -> hsa_signal_value_t;
    pub fn hsa_signal_exchange_scacquire(signal: hsa_signal_t, value: hsa_signal_value_t) -> hsa_signal_value_t;
    pub fn hsa_signal_exchange_screlease(signal: hsa_signal_t, value: hsa_signal_value_t) -> hsa_signal_value_t;
    pub fn hsa_signal_exchange_scacq_screl(signal: hsa_signal_t, value: hsa_signal_value_t) -> hsa_signal_value_t;
    pub fn hsa_signal_exchange_acquire(signal: hsa_signal_t, value: hsa_signal_value_t) -> hsa_signal_value_t;
    pub fn hsa_signal_exchange_release(signal: hsa_signal_t, value: hsa_signal_value_t) -> hsa_signal_value_t;
    pub fn hsa_signal_exchange_acq_rel(signal: hsa_signal_t, value: hsa_signal_value_t) -> hsa_signal_value_t;
    /// Stores if the signal holds `expected`, and returns the value from before.
    pub fn hsa_signal_cas_relaxed(
        signal: hsa_signal_t,
        expected: hsa_signal_value_t,
        value: hsa_signal_value_t,
    ) -> hsa_signal_value_t;
    pub fn hsa_signal_cas_scacquire(
        signal: hsa_signal_t,
        expected: hsa_signal_value_t,
        value: hsa_signal_value_t,
    ) -> hsa_signal_value_t;
    pub fn hsa_signal_cas_screlease(
        signal: hsa_signal_t,
        expected: hsa_signal_value_t,
        value: hsa_signal_value_t,
    ) -> hsa_signal_value_t;
    pub fn hsa_signal_cas_scacq_screl(
        signal: hsa_signal_t,
        expected: hsa_signal_value_t,
        value: hsa_signal_value_t,
    ) -> hsa_signal_value_t;
    pub fn hsa_signal_cas_acquire(
        signal: hsa_signal_t,
        expected: hsa_signal_value_t,
        value: hsa_signal_value_t,
    ) -> hsa_signal_value_t;
    pub fn hsa_signal_cas_release(
        signal: hsa_signal_t,
        expected: hsa_signal_value_t,
        value: hsa_signal_value_t,
    ) -> hsa_signal_value_t;
    pub fn hsa_signal_cas_acq_rel(
        signal: hsa_signal_t,
        expected: hsa_signal_value_t,
        value: hsa_signal_value_t,
    ) -> hsa_signal_value_t;
    pub fn hsa_signal_add_relaxed(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_add_scacquire(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_add_screlease(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_add_scacq_screl(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_add_acquire(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_add_release(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_add_acq_rel(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_subtract_relaxed(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_subtract_scacquire(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_subtract_screlease(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_subtract_scacq_screl(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_subtract_acquire(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_subtract_release(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_subtract_acq_rel(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_and_relaxed(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_and_scacquire(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_and_screlease(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_and_scacq_screl(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_and_acquire(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_and_release(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_and_acq_rel(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_or_relaxed(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_or_scacquire(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_or_screlease(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_or_scacq_screl(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_or_acquire(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_or_release(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_or_acq_rel(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_xor_relaxed(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_xor_scacquire(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_xor_screlease(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_xor_scacq_screl(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_xor_acquire(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_xor_release(signal: hsa_signal_t, value: hsa_signal_value_t);
    pub fn hsa_signal_xor_acq_rel(signal: hsa_signal_t, value: hsa_signal_value_t);
    /// Waits until the value compares with `operand` as asked or `timeout` ticks have passed. Returns the last value
    /// seen.
    pub fn hsa_signal_wait_relaxed(
        signal: hsa_signal_t,
        condition: hsa_signal_condition_t,
        operand: hsa_signal_value_t,
        timeout: u64,
        hint: hsa_wait_state_t,
    ) -> hsa_signal_value_t;
    pub fn hsa_signal_wait_scacquire(
        signal: hsa_signal_t,
        condition: hsa_signal_condition_t,
        operand: hsa_signal_value_t,
        timeout: u64,
        hint: hsa_wait_state_t,
    ) -> hsa_signal_value_t;
    pub fn hsa_signal_wait_acquire(
        signal: hsa_signal_t,
        condition: hsa_signal_condition_t,
        operand: hsa_signal_value_t,
        timeout: u64,
        hint: hsa_wait_state_t,
    ) -> hsa_signal_value_t;
    pub fn hsa_signal_group_create(
        signal_count: u32,
        signals: *const hsa_signal_t,
        consumer_count: u32,
        consumers: *const hsa_agent_t,
        group: *mut hsa_signal_group_t,
    ) -> hsa_status_t;
    pub fn hsa_signal_group_destroy(group: hsa_signal_group_t) -> hsa_status_t;
    /// Waits until one of the signals meets its own condition, and reports which one and its value.
    pub fn hsa_signal_group_wait_any_relaxed(
        group: hsa_signal_group_t,
        conditions: *const hsa_signal_condition_t,
        operands: *const hsa_signal_value_t,
        hint: hsa_wait_state_t,
        signal: *mut hsa_signal_t,
        value: *mut hsa_signal_value_t,
    ) -> hsa_status_t;
    pub fn hsa_signal_group_wait_any_scacquire(
        group: hsa_signal_group_t,
        conditions: *const hsa_signal_condition_t,
        operands: *const hsa_signal_value_t,
        hint: hsa_wait_state_t,
        signal: *mut hsa_signal_t,
        value: *mut hsa_signal_value_t,
    ) -> hsa_status_t;
    pub fn hsa_region_get_info(region: hsa_region_t, attribute: hsa_region_info_t, value: *mut c_void) -> hsa_status_t;
    pub fn hsa_agent_iterate_regions(
        agent: hsa_agent_t,
        callback: Option<unsafe extern "C" fn(region: hsa_region_t, data: *mut c_void) -> hsa_status_t>,
        data: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_memory_allocate(region: hsa_region_t, size: usize, address: *mut *mut c_void) -> hsa_status_t;
    pub fn hsa_memory_free(address: *mut c_void) -> hsa_status_t;
    pub fn hsa_memory_copy(to: *mut c_void, from: *const c_void, size: usize) -> hsa_status_t;
    /// Hands a coarse-grained buffer to an agent. Fine-grained memory needs no owner.
    pub fn hsa_memory_assign_agent(
        address: *mut c_void,
        agent: hsa_agent_t,
        access: hsa_access_permission_t,
    ) -> hsa_status_t;
    /// Hints that kernels will use a buffer of the program's own.
    pub fn hsa_memory_register(address: *mut c_void, size: usize) -> hsa_status_t;
    pub fn hsa_memory_deregister(address: *mut c_void, size: usize) -> hsa_status_t;
    /// The callback, which may be null, hears of the error that stops the queue. The segment sizes are hints.
    pub fn hsa_queue_create(
        agent: hsa_agent_t,
        size: u32,
        type_: hsa_queue_type32_t,
        callback: Option<unsafe extern "C" fn(status: hsa_status_t, source: *mut hsa_queue_t, data: *mut c_void)>,
        data: *mut c_void,
        private_segment_size: u32,
        group_segment_size: u32,
        queue: *mut *mut hsa_queue_t,
    ) -> hsa_status_t;
    /// Makes a queue whose packets the program itself consumes.
    pub fn hsa_soft_queue_create(
        region: hsa_region_t,
        size: u32,
        type_: hsa_queue_type32_t,
        features: u32,
        doorbell: hsa_signal_t,
        queue: *mut *mut hsa_queue_t,
    ) -> hsa_status_t;
    pub fn hsa_queue_destroy(queue: *mut hsa_queue_t) -> hsa_status_t;
    /// Stops the packet that is running and ignores all later ones.
    pub fn hsa_queue_inactivate(queue: *mut hsa_queue_t) -> hsa_status_t;
    pub fn hsa_queue_load_read_index_relaxed(queue: *const hsa_queue_t) -> u64;
    pub fn hsa_queue_load_read_index_scacquire(queue: *const hsa_queue_t) -> u64;
    pub fn hsa_queue_load_read_index_acquire(queue: *const hsa_queue_t) -> u64;
    pub fn hsa_queue_load_write_index_relaxed(queue: *const hsa_queue_t) -> u64;
    pub fn hsa_queue_load_write_index_scacquire(queue: *const hsa_queue_t) -> u64;
    pub fn hsa_queue_load_write_index_acquire(queue: *const hsa_queue_t) -> u64;
    /// Only for soft queues.
    pub fn hsa_queue_store_read_index_relaxed(queue: *const hsa_queue_t, value: u64);
    pub fn hsa_queue_store_read_index_screlease(queue: *const hsa_queue_t, value: u64);
    pub fn hsa_queue_store_read_index_release(queue: *const hsa_queue_t, value: u64);
    pub fn hsa_queue_store_write_index_relaxed(queue: *const hsa_queue_t, value: u64);
    pub fn hsa_queue_store_write_index_screlease(queue: *const hsa_queue_t, value: u64);
    pub fn hsa_queue_store_write_index_release(queue: *const hsa_queue_t, value: u64);
    /// Stores if the index is `expected`, and returns the index from before.
    pub fn hsa_queue_cas_write_index_relaxed(queue: *const hsa_queue_t, expected: u64, value: u64) -> u64;
    pub fn hsa_queue_cas_write_index_scacquire(queue: *const hsa_queue_t, expected: u64, value: u64) -> u64;
    pub fn hsa_queue_cas_write_index_screlease(queue: *const hsa_queue_t, expected: u64, value: u64) -> u64;
    pub fn hsa_queue_cas_write_index_scacq_screl(queue: *const hsa_queue_t, expected: u64, value: u64) -> u64;
    pub fn hsa_queue_cas_write_index_acquire(queue: *const hsa_queue_t, expected: u64, value: u64) -> u64;
    pub fn hsa_queue_cas_write_index_release(queue: *const hsa_queue_t, expected: u64, value: u64) -> u64;
    pub fn hsa_queue_cas_write_index_acq_rel(queue: *const hsa_queue_t, expected: u64, value: u64) -> u64;
    /// Claims slots, and returns the index of the first.
    pub fn hsa_queue_add_write_index_relaxed(queue: *const hsa_queue_t, value: u64) -> u64;
    pub fn hsa_queue_add_write_index_scacquire(queue: *const hsa_queue_t, value: u64) -> u64;
    pub fn hsa_queue_add_write_index_screlease(queue: *const hsa_queue_t, value: u64) -> u64;
    pub fn hsa_queue_add_write_index_scacq_screl(queue: *const hsa_queue_t, value: u64) -> u64;
    pub fn hsa_queue_add_write_index_acquire(queue: *const hsa_queue_t, value: u64) -> u64;
    pub fn hsa_queue_add_write_index_release(queue: *const hsa_queue_t, value: u64) -> u64;
    pub fn hsa_queue_add_write_index_acq_rel(queue: *const hsa_queue_t, value: u64) -> u64;
    pub fn hsa_isa_from_name(name: *const c_char, isa: *mut hsa_isa_t) -> hsa_status_t;
    pub fn hsa_agent_iterate_isas(
        agent: hsa_agent_t,
        callback: Option<unsafe extern "C" fn(isa: hsa_isa_t, data: *mut c_void) -> hsa_status_t>,
        data: *mut c_void,
    ) -> hsa_status_t;
    /// `index` picks a call convention, for the attributes that belong to one.
    pub fn hsa_isa_get_info(isa: hsa_isa_t, attribute: hsa_isa_info_t, index: u32, value: *mut c_void) -> hsa_status_t;
    pub fn hsa_isa_get_info_alt(isa: hsa_isa_t, attribute: hsa_isa_info_t, value: *mut c_void) -> hsa_status_t;
    pub fn hsa_isa_get_exception_policies(isa: hsa_isa_t, profile: hsa_profile_t, mask: *mut u16) -> hsa_status_t;
    /// Whether a float `mad` rounds once or twice.
    pub fn hsa_isa_get_round_method(
        isa: hsa_isa_t,
        type_: hsa_fp_type_t,
        flush_mode: hsa_flush_mode_t,
        method: *mut hsa_round_method_t,
    ) -> hsa_status_t;
    /// Whether code for the first runs on an agent of the second.
    pub fn hsa_isa_compatible(code_object_isa: hsa_isa_t, agent_isa: hsa_isa_t, result: *mut bool) -> hsa_status_t;
    pub fn hsa_wavefront_get_info(
        wavefront: hsa_wavefront_t,
        attribute: hsa_wavefront_info_t,
        value: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_isa_iterate_wavefronts(
        isa: hsa_isa_t,
        callback: Option<unsafe extern "C" fn(wavefront: hsa_wavefront_t, data: *mut c_void) -> hsa_status_t>,
        data: *mut c_void,
    ) -> hsa_status_t;
    /// Copies a code object into memory that the callback provides.
    pub fn hsa_code_object_serialize(
        code_object: hsa_code_object_t,
        allocate: Option<
            unsafe extern "C" fn(size: usize, data: hsa_callback_data_t, address: *mut *mut c_void) -> hsa_status_t,
        >,
        data: hsa_callback_data_t,
        options: *const c_char,
        bytes: *mut *mut c_void,
        size: *mut usize,
    ) -> hsa_status_t;
    pub fn hsa_code_object_deserialize(
        bytes: *mut c_void,
        size: usize,
        options: *const c_char,
        code_object: *mut hsa_code_object_t,
    ) -> hsa_status_t;
    pub fn hsa_code_object_destroy(code_object: hsa_code_object_t) -> hsa_status_t;
    pub fn hsa_code_object_get_info(
        code_object: hsa_code_object_t,
        attribute: hsa_code_object_info_t,
        value: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_code_object_get_symbol(
        code_object: hsa_code_object_t,
        name: *const c_char,
        symbol: *mut hsa_code_symbol_t,
    ) -> hsa_status_t;
    /// The module name is null for a symbol of program linkage.
    pub fn hsa_code_object_get_symbol_from_name(
        code_object: hsa_code_object_t,
        module_name: *const c_char,
        name: *const c_char,
        symbol: *mut hsa_code_symbol_t,
    ) -> hsa_status_t;
    pub fn hsa_code_symbol_get_info(
        symbol: hsa_code_symbol_t,
        attribute: hsa_code_symbol_info_t,
        value: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_code_object_iterate_symbols(
        code_object: hsa_code_object_t,
        callback: Option<
            unsafe extern "C" fn(
                code_object: hsa_code_object_t,
                symbol: hsa_code_symbol_t,
                data: *mut c_void,
            ) -> hsa_status_t,
        >,
        data: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_code_object_reader_create_from_file(
        file: hsa_file_t,
        reader: *mut hsa_code_object_reader_t,
    ) -> hsa_status_t;
    pub fn hsa_code_object_reader_create_from_memory(
        bytes: *const c_void,
        size: usize,
        reader: *mut hsa_code_object_reader_t,
    ) -> hsa_status_t;
    pub fn hsa_code_object_reader_destroy(reader: hsa_code_object_reader_t) -> hsa_status_t;
    pub fn hsa_executable_create(
        profile: hsa_profile_t,
        state: hsa_executable_state_t,
        options: *const c_char,
        executable: *mut hsa_executable_t,
    ) -> hsa_status_t;
    pub fn hsa_executable_create_alt(
        profile: hsa_profile_t,
        rounding: hsa_default_float_rounding_mode_t,
        options: *const c_char,
        executable: *mut hsa_executable_t,
    ) -> hsa_status_t;
    pub fn hsa_executable_destroy(executable: hsa_executable_t) -> hsa_status_t;
    pub fn hsa_executable_load_code_object(
        executable: hsa_executable_t,
        agent: hsa_agent_t,
        code_object: hsa_code_object_t,
        options: *const c_char,
    ) -> hsa_status_t;
    pub fn hsa_executable_load_program_code_object(
        executable: hsa_executable_t,
        reader: hsa_code_object_reader_t,
        options: *const c_char,
        loaded: *mut hsa_loaded_code_object_t,
    ) -> hsa_status_t;
    pub fn hsa_executable_load_agent_code_object(
        executable: hsa_executable_t,
        agent: hsa_agent_t,
        reader: hsa_code_object_reader_t,
        options: *const c_char,
        loaded: *mut hsa_loaded_code_object_t,
    ) -> hsa_status_t;
    /// Gives a variable that the code only declares its memory, which stays the program's own.
    pub fn hsa_executable_global_variable_define(
        executable: hsa_executable_t,
        name: *const c_char,
        address: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_executable_agent_global_variable_define(
        executable: hsa_executable_t,
        agent: hsa_agent_t,
        name: *const c_char,
        address: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_executable_readonly_variable_define(
        executable: hsa_executable_t,
        agent: hsa_agent_t,
        name: *const c_char,
        address: *mut c_void,
    ) -> hsa_status_t;
    /// Links the executable, which cannot change afterwards.
    pub fn hsa_executable_freeze(executable: hsa_executable_t, options: *const c_char) -> hsa_status_t;
    pub fn hsa_executable_get_info(
        executable: hsa_executable_t,
        attribute: hsa_executable_info_t,
        value: *mut c_void,
    ) -> hsa_status_t;
    /// The result is 0 if every declaration has a definition that fits it.
    pub fn hsa_executable_validate(executable: hsa_executable_t, result: *mut u32) -> hsa_status_t;
    pub fn hsa_executable_validate_alt(
        executable: hsa_executable_t,
        options: *const c_char,
        result: *mut u32,
    ) -> hsa_status_t;
    /// The module name is null for a symbol of program linkage.
    pub fn hsa_executable_get_symbol(
        executable: hsa_executable_t,
        module_name: *const c_char,
        name: *const c_char,
        agent: hsa_agent_t,
        call_convention: i32,
        symbol: *mut hsa_executable_symbol_t,
    ) -> hsa_status_t;
    /// A symbol of module linkage is called `&module::&name`. The agent is null for a variable of program allocation.
    pub fn hsa_executable_get_symbol_by_name(
        executable: hsa_executable_t,
        name: *const c_char,
        agent: *const hsa_agent_t,
        symbol: *mut hsa_executable_symbol_t,
    ) -> hsa_status_t;
    pub fn hsa_executable_symbol_get_info(
        symbol: hsa_executable_symbol_t,
        attribute: hsa_executable_symbol_info_t,
        value: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_executable_iterate_symbols(
        executable: hsa_executable_t,
        callback: Option<
            unsafe extern "C" fn(
                executable: hsa_executable_t,
                symbol: hsa_executable_symbol_t,
                data: *mut c_void,
            ) -> hsa_status_t,
        >,
        data: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_executable_iterate_agent_symbols(
        executable: hsa_executable_t,
        agent: hsa_agent_t,
        callback: Option<
            unsafe extern "C" fn(
                executable: hsa_executable_t,
                agent: hsa_agent_t,
                symbol: hsa_executable_symbol_t,
                data: *mut c_void,
            ) -> hsa_status_t,
        >,
        data: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_executable_iterate_program_symbols(
        executable: hsa_executable_t,
        callback: Option<
            unsafe extern "C" fn(
                executable: hsa_executable_t,
                symbol: hsa_executable_symbol_t,
                data: *mut c_void,
            ) -> hsa_status_t,
        >,
        data: *mut c_void,
    ) -> hsa_status_t;
}
