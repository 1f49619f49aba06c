// Generated from hsa_ext_amd.h by ../generate. Do not edit.

use crate::*;

pub const HSA_STATUS_ERROR_INVALID_MEMORY_POOL: hsa_status_t = 40;
pub const HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION: hsa_status_t = 41;
pub const HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION: hsa_status_t = 42;
pub const HSA_STATUS_ERROR_MEMORY_FAULT: hsa_status_t = 43;
pub const HSA_STATUS_CU_MASK_REDUCED: hsa_status_t = 44;
pub const HSA_STATUS_ERROR_OUT_OF_REGISTERS: hsa_status_t = 45;
pub const HSA_STATUS_ERROR_RESOURCE_BUSY: hsa_status_t = 46;

/// More attributes for hsa_agent_get_info. Those that describe a part of a GPU are 0, unless the agent is one of AMD's.
pub type hsa_amd_agent_info_t = u32;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_CHIP_ID: hsa_amd_agent_info_t = 0xA000;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_CACHELINE_SIZE: hsa_amd_agent_info_t = 0xA001;
/// uint32_t: the threads of a dispatch, doubled for AMD's GPU
pub const HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT: hsa_amd_agent_info_t = 0xA002;
/// uint32_t in MHz
pub const HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY: hsa_amd_agent_info_t = 0xA003;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_DRIVER_NODE_ID: hsa_amd_agent_info_t = 0xA004;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_MAX_ADDRESS_WATCH_POINTS: hsa_amd_agent_info_t = 0xA005;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_BDFID: hsa_amd_agent_info_t = 0xA006;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_MEMORY_WIDTH: hsa_amd_agent_info_t = 0xA007;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY: hsa_amd_agent_info_t = 0xA008;
/// 64 characters
pub const HSA_AMD_AGENT_INFO_PRODUCT_NAME: hsa_amd_agent_info_t = 0xA009;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU: hsa_amd_agent_info_t = 0xA00A;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU: hsa_amd_agent_info_t = 0xA00B;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES: hsa_amd_agent_info_t = 0xA00C;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE: hsa_amd_agent_info_t = 0xA00D;
/// hsa_amd_hdp_flush_t
pub const HSA_AMD_AGENT_INFO_HDP_FLUSH: hsa_amd_agent_info_t = 0xA00E;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_DOMAIN: hsa_amd_agent_info_t = 0xA00F;
/// bool
pub const HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES: hsa_amd_agent_info_t = 0xA010;
/// a string that fits 21 characters
pub const HSA_AMD_AGENT_INFO_UUID: hsa_amd_agent_info_t = 0xA011;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_ASIC_REVISION: hsa_amd_agent_info_t = 0xA012;
/// bool
pub const HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS: hsa_amd_agent_info_t = 0xA013;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT: hsa_amd_agent_info_t = 0xA014;
/// uint64_t: the size of its own pool, less what is allocated there
pub const HSA_AMD_AGENT_INFO_MEMORY_AVAIL: hsa_amd_agent_info_t = 0xA015;
/// uint64_t in Hz
pub const HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY: hsa_amd_agent_info_t = 0xA016;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_ASIC_FAMILY_ID: hsa_amd_agent_info_t = 0xA107;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_UCODE_VERSION: hsa_amd_agent_info_t = 0xA108;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_SDMA_UCODE_VERSION: hsa_amd_agent_info_t = 0xA109;
/// uint32_t: the engines that copy
pub const HSA_AMD_AGENT_INFO_NUM_SDMA_ENG: hsa_amd_agent_info_t = 0xA10A;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_NUM_SDMA_XGMI_ENG: hsa_amd_agent_info_t = 0xA10B;
/// hsa_amd_iommu_version_t
pub const HSA_AMD_AGENT_INFO_IOMMU_SUPPORT: hsa_amd_agent_info_t = 0xA110;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_NUM_XCC: hsa_amd_agent_info_t = 0xA111;
/// uint32_t
pub const HSA_AMD_AGENT_INFO_DRIVER_UID: hsa_amd_agent_info_t = 0xA112;
/// hsa_agent_t, whose handle is 0 for a CPU
pub const HSA_AMD_AGENT_INFO_NEAREST_CPU: hsa_amd_agent_info_t = 0xA113;
/// 8 bytes of flags
pub const HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES: hsa_amd_agent_info_t = 0xA114;
/// 8 bytes of flags
pub const HSA_AMD_AGENT_INFO_AQL_EXTENSIONS: hsa_amd_agent_info_t = 0xA115;
/// uint64_t: the bytes of private memory that running waves can have
pub const HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_MAX: hsa_amd_agent_info_t = 0xA116;
/// uint64_t: the same
pub const HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_CURRENT: hsa_amd_agent_info_t = 0xA117;

pub type hsa_amd_iommu_version_t = u32;
pub const HSA_IOMMU_SUPPORT_NONE: hsa_amd_iommu_version_t = 0;
pub const HSA_IOMMU_SUPPORT_V2: hsa_amd_iommu_version_t = 1;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_amd_hdp_flush_t {
    pub HDP_MEM_FLUSH_CNTL: *mut u32,
    pub HDP_REG_FLUSH_CNTL: *mut u32,
}

/// More attributes for hsa_region_get_info.
pub type hsa_amd_region_info_t = u32;
/// bool
pub const HSA_AMD_REGION_INFO_HOST_ACCESSIBLE: hsa_amd_region_info_t = 0xA000;
/// a pointer
pub const HSA_AMD_REGION_INFO_BASE: hsa_amd_region_info_t = 0xA001;
/// uint32_t
pub const HSA_AMD_REGION_INFO_BUS_WIDTH: hsa_amd_region_info_t = 0xA002;
/// uint32_t
pub const HSA_AMD_REGION_INFO_MAX_CLOCK_FREQUENCY: hsa_amd_region_info_t = 0xA003;

pub type hsa_amd_coherency_type_t = u32;
pub const HSA_AMD_COHERENCY_TYPE_COHERENT: hsa_amd_coherency_type_t = 0;
pub const HSA_AMD_COHERENCY_TYPE_NONCOHERENT: hsa_amd_coherency_type_t = 1;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_amd_profiling_dispatch_time_t {
    pub start: u64,
    pub end: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_amd_profiling_async_copy_time_t {
    pub start: u64,
    pub end: u64,
}

pub type hsa_amd_signal_attribute_t = u32;
pub const HSA_AMD_SIGNAL_AMD_GPU_ONLY: hsa_amd_signal_attribute_t = 1;
pub const HSA_AMD_SIGNAL_IPC: hsa_amd_signal_attribute_t = 2;

/// Returns true to be called again whenever the condition holds.
pub type hsa_amd_signal_handler = Option<unsafe extern "C" fn(value: hsa_signal_value_t, data: *mut c_void) -> bool>;

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_amd_memory_pool_t {
    pub handle: u64,
}

pub type hsa_amd_segment_t = u32;
pub const HSA_AMD_SEGMENT_GLOBAL: hsa_amd_segment_t = 0;
pub const HSA_AMD_SEGMENT_READONLY: hsa_amd_segment_t = 1;
pub const HSA_AMD_SEGMENT_PRIVATE: hsa_amd_segment_t = 2;
pub const HSA_AMD_SEGMENT_GROUP: hsa_amd_segment_t = 3;

pub type hsa_amd_memory_pool_global_flag_t = u32;
pub const HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT: hsa_amd_memory_pool_global_flag_t = 1;
pub const HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED: hsa_amd_memory_pool_global_flag_t = 2;
pub const HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED: hsa_amd_memory_pool_global_flag_t = 4;
pub const HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_EXTENDED_SCOPE_FINE_GRAINED: hsa_amd_memory_pool_global_flag_t = 8;

pub type hsa_amd_memory_pool_location_t = u32;
pub const HSA_AMD_MEMORY_POOL_LOCATION_CPU: hsa_amd_memory_pool_location_t = 0;
pub const HSA_AMD_MEMORY_POOL_LOCATION_GPU: hsa_amd_memory_pool_location_t = 1;

/// For an allocation. They ask for what a GPU's kernels cannot tell here, and so change nothing.
pub type hsa_amd_memory_pool_flag_t = u32;
pub const HSA_AMD_MEMORY_POOL_STANDARD_FLAG: hsa_amd_memory_pool_flag_t = 0;
pub const HSA_AMD_MEMORY_POOL_PCIE_FLAG: hsa_amd_memory_pool_flag_t = 1;
pub const HSA_AMD_MEMORY_POOL_CONTIGUOUS_FLAG: hsa_amd_memory_pool_flag_t = 2;
pub const HSA_AMD_MEMORY_POOL_EXECUTABLE_FLAG: hsa_amd_memory_pool_flag_t = 4;

pub type hsa_amd_memory_pool_info_t = u32;
/// hsa_amd_segment_t
pub const HSA_AMD_MEMORY_POOL_INFO_SEGMENT: hsa_amd_memory_pool_info_t = 0;
/// uint32_t
pub const HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS: hsa_amd_memory_pool_info_t = 1;
/// size_t
pub const HSA_AMD_MEMORY_POOL_INFO_SIZE: hsa_amd_memory_pool_info_t = 2;
/// bool
pub const HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED: hsa_amd_memory_pool_info_t = 5;
/// size_t
pub const HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE: hsa_amd_memory_pool_info_t = 6;
/// size_t
pub const HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT: hsa_amd_memory_pool_info_t = 7;
/// bool
pub const HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL: hsa_amd_memory_pool_info_t = 15;
/// size_t
pub const HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE: hsa_amd_memory_pool_info_t = 16;
/// hsa_amd_memory_pool_location_t
pub const HSA_AMD_MEMORY_POOL_INFO_LOCATION: hsa_amd_memory_pool_info_t = 17;
/// size_t
pub const HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE: hsa_amd_memory_pool_info_t = 18;

pub type hsa_amd_memory_pool_access_t = u32;
pub const HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED: hsa_amd_memory_pool_access_t = 0;
pub const HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT: hsa_amd_memory_pool_access_t = 1;
pub const HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT: hsa_amd_memory_pool_access_t = 2;

pub type hsa_amd_link_info_type_t = u32;
pub const HSA_AMD_LINK_INFO_TYPE_HYPERTRANSPORT: hsa_amd_link_info_type_t = 0;
pub const HSA_AMD_LINK_INFO_TYPE_QPI: hsa_amd_link_info_type_t = 1;
pub const HSA_AMD_LINK_INFO_TYPE_PCIE: hsa_amd_link_info_type_t = 2;
pub const HSA_AMD_LINK_INFO_TYPE_INFINBAND: hsa_amd_link_info_type_t = 3;
pub const HSA_AMD_LINK_INFO_TYPE_XGMI: hsa_amd_link_info_type_t = 4;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_amd_memory_pool_link_info_t {
    pub min_latency: u32,
    pub max_latency: u32,
    pub min_bandwidth: u32,
    pub max_bandwidth: u32,
    pub atomic_support_32bit: bool,
    pub atomic_support_64bit: bool,
    pub coherent_support: bool,
    pub link_type: hsa_amd_link_info_type_t,
    pub numa_distance: u32,
}

pub type hsa_amd_agent_memory_pool_info_t = u32;
/// hsa_amd_memory_pool_access_t
pub const HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS: hsa_amd_agent_memory_pool_info_t = 0;
/// uint32_t
pub const HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS: hsa_amd_agent_memory_pool_info_t = 1;
/// an hsa_amd_memory_pool_link_info_t for each hop
pub const HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO: hsa_amd_agent_memory_pool_info_t = 2;

pub type hsa_amd_pointer_type_t = u32;
pub const HSA_EXT_POINTER_TYPE_UNKNOWN: hsa_amd_pointer_type_t = 0;
pub const HSA_EXT_POINTER_TYPE_HSA: hsa_amd_pointer_type_t = 1;
pub const HSA_EXT_POINTER_TYPE_LOCKED: hsa_amd_pointer_type_t = 2;
pub const HSA_EXT_POINTER_TYPE_GRAPHICS: hsa_amd_pointer_type_t = 3;
pub const HSA_EXT_POINTER_TYPE_IPC: hsa_amd_pointer_type_t = 4;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_amd_pointer_info_t {
    /// The caller sets this to the size of its structure, and no more than that is written.
    pub size: u32,
    pub type_: hsa_amd_pointer_type_t,
    pub agentBaseAddress: *mut c_void,
    pub hostBaseAddress: *mut c_void,
    pub sizeInBytes: usize,
    pub userData: *mut c_void,
    pub agentOwner: hsa_agent_t,
    pub global_flags: u32,
}

pub type hsa_amd_deallocation_callback_t = Option<unsafe extern "C" fn(address: *mut c_void, data: *mut c_void)>;

/// A mask has a bit for each engine. There is only the first, which is a thread.
pub type hsa_amd_sdma_engine_id_t = u32;
pub const HSA_AMD_SDMA_ENGINE_0: hsa_amd_sdma_engine_id_t = 1;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_pitched_ptr_t {
    pub base: *mut c_void,
    /// Bytes from one row to the next
    pub pitch: usize,
    /// Bytes from one layer to the next
    pub slice: usize,
}

pub type hsa_amd_copy_direction_t = u32;
pub const hsaHostToHost: hsa_amd_copy_direction_t = 0;
pub const hsaHostToDevice: hsa_amd_copy_direction_t = 1;
pub const hsaDeviceToHost: hsa_amd_copy_direction_t = 2;
pub const hsaDeviceToDevice: hsa_amd_copy_direction_t = 3;

pub type hsa_amd_svm_model_t = u32;
pub const HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED: hsa_amd_svm_model_t = 0;
pub const HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED: hsa_amd_svm_model_t = 1;
pub const HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE: hsa_amd_svm_model_t = 2;

pub type hsa_amd_svm_attribute_t = u32;
/// hsa_amd_svm_model_t
pub const HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG: hsa_amd_svm_attribute_t = 0;
/// 0 or 1
pub const HSA_AMD_SVM_ATTRIB_READ_ONLY: hsa_amd_svm_attribute_t = 1;
/// 0 or 1
pub const HSA_AMD_SVM_ATTRIB_HIVE_LOCAL: hsa_amd_svm_attribute_t = 2;
/// the logarithm of a number of pages
pub const HSA_AMD_SVM_ATTRIB_MIGRATION_GRANULARITY: hsa_amd_svm_attribute_t = 3;
/// an agent's handle, or 0
pub const HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION: hsa_amd_svm_attribute_t = 4;
/// the same, and only to get
pub const HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION: hsa_amd_svm_attribute_t = 5;
/// 0 or 1
pub const HSA_AMD_SVM_ATTRIB_READ_MOSTLY: hsa_amd_svm_attribute_t = 6;
/// 0 or 1
pub const HSA_AMD_SVM_ATTRIB_GPU_EXEC: hsa_amd_svm_attribute_t = 7;
/// an agent's handle, and only to set
pub const HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE: hsa_amd_svm_attribute_t = 0x200;
/// the same
pub const HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE: hsa_amd_svm_attribute_t = 0x201;
/// the same
pub const HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS: hsa_amd_svm_attribute_t = 0x202;
/// an agent's handle. The attribute is replaced by one of those three.
pub const HSA_AMD_SVM_ATTRIB_ACCESS_QUERY: hsa_amd_svm_attribute_t = 0x203;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_amd_svm_attribute_pair_t {
    pub attribute: u64,
    pub value: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct hsa_amd_vmem_alloc_handle_t {
    pub handle: u64,
}

pub type hsa_amd_memory_type_t = u32;
pub const MEMORY_TYPE_NONE: hsa_amd_memory_type_t = 0;
pub const MEMORY_TYPE_PINNED: hsa_amd_memory_type_t = 1;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_amd_memory_access_desc_t {
    pub permissions: hsa_access_permission_t,
    pub agent_handle: hsa_agent_t,
}

pub type hsa_amd_packet_type_t = u32;
pub const HSA_AMD_PACKET_TYPE_BARRIER_VALUE: hsa_amd_packet_type_t = 2;

pub type hsa_amd_packet_type8_t = u8;

pub type hsa_signal_condition32_t = u32;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_amd_vendor_packet_header_t {
    /// Of the type HSA_PACKET_TYPE_VENDOR_SPECIFIC, and with a fence or the barrier bit.
    pub header: u16,
    pub AmdFormat: hsa_amd_packet_type8_t,
    pub reserved: u8,
}

/// Holds its queue up until the signal's bits under the mask meet the condition. A null signal holds nothing up.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_amd_barrier_value_packet_t {
    pub header: hsa_amd_vendor_packet_header_t,
    pub reserved0: u32,
    pub signal: hsa_signal_t,
    pub value: hsa_signal_value_t,
    pub mask: hsa_signal_value_t,
    pub cond: hsa_signal_condition32_t,
    pub reserved1: u32,
    pub reserved2: u64,
    pub reserved3: u64,
    pub completion_signal: hsa_signal_t,
}

pub type hsa_queue_info_attribute_t = u32;
/// hsa_agent_t
pub const HSA_AMD_QUEUE_INFO_AGENT: hsa_queue_info_attribute_t = 0;
/// uint64_t: the handle of its doorbell
pub const HSA_AMD_QUEUE_INFO_DOORBELL_ID: hsa_queue_info_attribute_t = 1;

pub type hsa_amd_queue_priority_t = u32;
pub const HSA_AMD_QUEUE_PRIORITY_LOW: hsa_amd_queue_priority_t = 0;
pub const HSA_AMD_QUEUE_PRIORITY_NORMAL: hsa_amd_queue_priority_t = 1;
pub const HSA_AMD_QUEUE_PRIORITY_HIGH: hsa_amd_queue_priority_t = 2;

pub type hsa_amd_event_type_t = u32;
pub const HSA_AMD_GPU_MEMORY_FAULT_EVENT: hsa_amd_event_type_t = 0;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_amd_gpu_memory_fault_info_t {
    pub agent: hsa_agent_t,
    pub virtual_address: u64,
    pub fault_reason_mask: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_amd_event_t {
    pub event_type: hsa_amd_event_type_t,
    pub memory_fault: hsa_amd_gpu_memory_fault_info_t,
}

pub type hsa_amd_system_event_callback_t =
    Option<unsafe extern "C" fn(event: *const hsa_amd_event_t, data: *mut c_void) -> hsa_status_t>;

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_amd_image_descriptor_t {
    pub version: u32,
    pub deviceID: u32,
    pub data: [u32; 1],
}

#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct hsa_amd_ipc_memory_t {
    pub handle: [u32; 8],
}

pub type hsa_amd_ipc_signal_t = hsa_amd_ipc_memory_t;

unsafe extern "C" {
    pub fn hsa_amd_coherency_get_type(agent: hsa_agent_t, type_: *mut hsa_amd_coherency_type_t) -> hsa_status_t;
    /// Refuses NONCOHERENT.
    pub fn hsa_amd_coherency_set_type(agent: hsa_agent_t, type_: hsa_amd_coherency_type_t) -> hsa_status_t;
    pub fn hsa_amd_profiling_set_profiler_enabled(queue: *mut hsa_queue_t, enable: c_int) -> hsa_status_t;
    pub fn hsa_amd_profiling_async_copy_enable(enable: bool) -> hsa_status_t;
    pub fn hsa_amd_profiling_get_dispatch_time(
        agent: hsa_agent_t,
        signal: hsa_signal_t,
        time: *mut hsa_amd_profiling_dispatch_time_t,
    ) -> hsa_status_t;
    pub fn hsa_amd_profiling_get_async_copy_time(
        signal: hsa_signal_t,
        time: *mut hsa_amd_profiling_async_copy_time_t,
    ) -> hsa_status_t;
    pub fn hsa_amd_profiling_convert_tick_to_system_domain(
        agent: hsa_agent_t,
        agent_tick: u64,
        system_tick: *mut u64,
    ) -> hsa_status_t;
    /// Refuses the IPC attribute.
    pub fn hsa_amd_signal_create(
        value: hsa_signal_value_t,
        consumer_count: u32,
        consumers: *const hsa_agent_t,
        attributes: u64,
        signal: *mut hsa_signal_t,
    ) -> hsa_status_t;
    /// Returns the index of the first signal that meets its condition, and stores its value unless `found` is null.
    /// Returns UINT32_MAX after the timeout, and for a bad argument.
    pub fn hsa_amd_signal_wait_any(
        count: u32,
        signals: *mut hsa_signal_t,
        conditions: *mut hsa_signal_condition_t,
        operands: *mut hsa_signal_value_t,
        timeout: u64,
        hint: hsa_wait_state_t,
        found: *mut hsa_signal_value_t,
    ) -> u32;
    /// Returns 0 once each signal has met its condition, and stores their values unless `found` is null. Fails as above.
    pub fn hsa_amd_signal_wait_all(
        count: u32,
        signals: *mut hsa_signal_t,
        conditions: *mut hsa_signal_condition_t,
        operands: *mut hsa_signal_value_t,
        timeout: u64,
        hint: hsa_wait_state_t,
        found: *mut hsa_signal_value_t,
    ) -> u32;
    /// A store through the pointer wakes nobody, so from then on the signal's waiters look five times in a millisecond.
    pub fn hsa_amd_signal_value_pointer(signal: hsa_signal_t, value: *mut *mut hsa_signal_value_t) -> hsa_status_t;
    /// Calls the handler once the condition holds. One thread of the runtime's calls all handlers.
    pub fn hsa_amd_signal_async_handler(
        signal: hsa_signal_t,
        condition: hsa_signal_condition_t,
        operand: hsa_signal_value_t,
        handler: hsa_amd_signal_handler,
        data: *mut c_void,
    ) -> hsa_status_t;
    /// Calls the function once, on the handlers' thread.
    pub fn hsa_amd_async_function(
        function: Option<unsafe extern "C" fn(data: *mut c_void)>,
        data: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_amd_agent_iterate_memory_pools(
        agent: hsa_agent_t,
        callback: Option<unsafe extern "C" fn(pool: hsa_amd_memory_pool_t, data: *mut c_void) -> hsa_status_t>,
        data: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_amd_memory_pool_get_info(
        pool: hsa_amd_memory_pool_t,
        attribute: hsa_amd_memory_pool_info_t,
        value: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_amd_agent_memory_pool_get_info(
        agent: hsa_agent_t,
        pool: hsa_amd_memory_pool_t,
        attribute: hsa_amd_agent_memory_pool_info_t,
        value: *mut c_void,
    ) -> hsa_status_t;
    /// The flags must be 0, unless an agent is one of AMD's GPUs.
    pub fn hsa_amd_memory_pool_allocate(
        pool: hsa_amd_memory_pool_t,
        size: usize,
        flags: u32,
        address: *mut *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_amd_memory_pool_free(address: *mut c_void) -> hsa_status_t;
    /// The answer is always false.
    pub fn hsa_amd_memory_pool_can_migrate(
        from: hsa_amd_memory_pool_t,
        to: hsa_amd_memory_pool_t,
        result: *mut bool,
    ) -> hsa_status_t;
    /// The flags must be null. Every agent has access already.
    pub fn hsa_amd_agents_allow_access(
        agent_count: u32,
        agents: *const hsa_agent_t,
        flags: *const u32,
        address: *const c_void,
    ) -> hsa_status_t;
    /// The agents' address is the host's. With no agents listed, all are meant.
    pub fn hsa_amd_memory_lock(
        address: *mut c_void,
        size: usize,
        agents: *mut hsa_agent_t,
        agent_count: c_int,
        agent_address: *mut *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_amd_memory_lock_to_pool(
        address: *mut c_void,
        size: usize,
        agents: *mut hsa_agent_t,
        agent_count: c_int,
        pool: hsa_amd_memory_pool_t,
        flags: u32,
        agent_address: *mut *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_amd_memory_unlock(address: *mut c_void) -> hsa_status_t;
    /// Describes the allocation or the lock that holds an address. If none of the last three arguments is null, also lists
    /// the agents with access, in memory from `allocate`.
    pub fn hsa_amd_pointer_info(
        address: *const c_void,
        info: *mut hsa_amd_pointer_info_t,
        allocate: Option<unsafe extern "C" fn(size: usize) -> *mut c_void>,
        agent_count: *mut u32,
        agents: *mut *mut hsa_agent_t,
    ) -> hsa_status_t;
    pub fn hsa_amd_pointer_info_set_userdata(address: *const c_void, data: *mut c_void) -> hsa_status_t;
    /// The callback runs when the program frees the allocation that holds the address.
    pub fn hsa_amd_register_deallocation_callback(
        address: *mut c_void,
        callback: hsa_amd_deallocation_callback_t,
        data: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_amd_deregister_deallocation_callback(
        address: *mut c_void,
        callback: hsa_amd_deallocation_callback_t,
    ) -> hsa_status_t;
    /// Sets `count` aligned words of allocated or locked memory.
    pub fn hsa_amd_memory_fill(address: *mut c_void, value: u32, count: usize) -> hsa_status_t;
    /// Copies once each dependency has been 0, and then decrements the completion signal. If a dependency is destroyed
    /// before that, nothing is copied and the completion signal becomes -1.
    pub fn hsa_amd_memory_async_copy(
        to: *mut c_void,
        to_agent: hsa_agent_t,
        from: *const c_void,
        from_agent: hsa_agent_t,
        size: usize,
        dependency_count: u32,
        dependencies: *const hsa_signal_t,
        completion: hsa_signal_t,
    ) -> hsa_status_t;
    /// Gives the mask of the engines that can take a copy.
    pub fn hsa_amd_memory_copy_engine_status(
        to_agent: hsa_agent_t,
        from_agent: hsa_agent_t,
        engines: *mut u32,
    ) -> hsa_status_t;
    pub fn hsa_amd_memory_async_copy_on_engine(
        to: *mut c_void,
        to_agent: hsa_agent_t,
        from: *const c_void,
        from_agent: hsa_agent_t,
        size: usize,
        dependency_count: u32,
        dependencies: *const hsa_signal_t,
        completion: hsa_signal_t,
        engine: hsa_amd_sdma_engine_id_t,
        insists: bool,
    ) -> hsa_status_t;
    /// The same for a box. The offsets and the range count bytes in x, rows in y and layers in z.
    pub fn hsa_amd_memory_async_copy_rect(
        to: *const hsa_pitched_ptr_t,
        to_offset: *const hsa_dim3_t,
        from: *const hsa_pitched_ptr_t,
        from_offset: *const hsa_dim3_t,
        range: *const hsa_dim3_t,
        agent: hsa_agent_t,
        direction: hsa_amd_copy_direction_t,
        dependency_count: u32,
        dependencies: *const hsa_signal_t,
        completion: hsa_signal_t,
    ) -> hsa_status_t;
    pub fn hsa_amd_svm_attributes_set(
        address: *mut c_void,
        size: usize,
        attributes: *mut hsa_amd_svm_attribute_pair_t,
        count: usize,
    ) -> hsa_status_t;
    pub fn hsa_amd_svm_attributes_get(
        address: *mut c_void,
        size: usize,
        attributes: *mut hsa_amd_svm_attribute_pair_t,
        count: usize,
    ) -> hsa_status_t;
    pub fn hsa_amd_svm_prefetch_async(
        address: *mut c_void,
        size: usize,
        agent: hsa_agent_t,
        dependency_count: u32,
        dependencies: *const hsa_signal_t,
        completion: hsa_signal_t,
    ) -> hsa_status_t;
    /// Reserves addresses without memory, from `wish` on if those are free.
    pub fn hsa_amd_vmem_address_reserve(address: *mut *mut c_void, size: usize, wish: u64, flags: u64) -> hsa_status_t;
    pub fn hsa_amd_vmem_address_reserve_align(
        address: *mut *mut c_void,
        size: usize,
        wish: u64,
        alignment: u64,
        flags: u64,
    ) -> hsa_status_t;
    pub fn hsa_amd_vmem_address_free(address: *mut c_void, size: usize) -> hsa_status_t;
    /// Allocates memory without addresses. It lasts until its handle is released and it is mapped nowhere.
    pub fn hsa_amd_vmem_handle_create(
        pool: hsa_amd_memory_pool_t,
        size: usize,
        type_: hsa_amd_memory_type_t,
        flags: u64,
        memory: *mut hsa_amd_vmem_alloc_handle_t,
    ) -> hsa_status_t;
    pub fn hsa_amd_vmem_handle_release(memory: hsa_amd_vmem_alloc_handle_t) -> hsa_status_t;
    /// Gives the handle of what is mapped at an address, which then has to be released once more.
    pub fn hsa_amd_vmem_retain_alloc_handle(
        memory: *mut hsa_amd_vmem_alloc_handle_t,
        address: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_amd_vmem_get_alloc_properties_from_handle(
        memory: hsa_amd_vmem_alloc_handle_t,
        pool: *mut hsa_amd_memory_pool_t,
        type_: *mut hsa_amd_memory_type_t,
    ) -> hsa_status_t;
    /// No agent has access at first.
    pub fn hsa_amd_vmem_map(
        address: *mut c_void,
        size: usize,
        offset: usize,
        memory: hsa_amd_vmem_alloc_handle_t,
        flags: u64,
    ) -> hsa_status_t;
    pub fn hsa_amd_vmem_unmap(address: *mut c_void, size: usize) -> hsa_status_t;
    /// The agents share one address space, so each can do what any of them may.
    pub fn hsa_amd_vmem_set_access(
        address: *mut c_void,
        size: usize,
        changes: *const hsa_amd_memory_access_desc_t,
        count: usize,
    ) -> hsa_status_t;
    pub fn hsa_amd_vmem_get_access(
        address: *mut c_void,
        permission: *mut hsa_access_permission_t,
        agent: hsa_agent_t,
    ) -> hsa_status_t;
    /// Gives a new file descriptor, which a process can import. Closing it is left to the program.
    pub fn hsa_amd_vmem_export_shareable_handle(
        descriptor: *mut c_int,
        memory: hsa_amd_vmem_alloc_handle_t,
        flags: u64,
    ) -> hsa_status_t;
    pub fn hsa_amd_vmem_import_shareable_handle(
        descriptor: c_int,
        memory: *mut hsa_amd_vmem_alloc_handle_t,
    ) -> hsa_status_t;
    pub fn hsa_amd_queue_get_info(
        queue: *mut hsa_queue_t,
        attribute: hsa_queue_info_attribute_t,
        value: *mut c_void,
    ) -> hsa_status_t;
    /// A hint that changes nothing: each queue has a thread of its own, and waits for no other.
    pub fn hsa_amd_queue_set_priority(queue: *mut hsa_queue_t, priority: hsa_amd_queue_priority_t) -> hsa_status_t;
    /// Keeps the queue's later packets to the compute units whose bits are set. The count is a multiple of 32, and 0 chooses
    /// all units. A mask with none of the agent's units is refused.
    pub fn hsa_amd_queue_cu_set_mask(queue: *const hsa_queue_t, bit_count: u32, mask: *const u32) -> hsa_status_t;
    /// Writes the first bits of that mask. Their count is a multiple of 32, and not 0.
    pub fn hsa_amd_queue_cu_get_mask(queue: *const hsa_queue_t, bit_count: u32, mask: *mut u32) -> hsa_status_t;
    /// Takes the handler, and never has a reason to call it: a kernel's memory fault is the process's own.
    pub fn hsa_amd_register_system_event_handler(
        callback: hsa_amd_system_event_callback_t,
        data: *mut c_void,
    ) -> hsa_status_t;
    /// Takes 8 bytes of flags, which ask for a log of the packets of ROCr's own kernels. There are none, so it stays empty.
    pub fn hsa_amd_enable_logging(flags: *mut u8, file: *mut c_void) -> hsa_status_t;
    pub fn hsa_amd_memory_migrate(address: *const c_void, pool: hsa_amd_memory_pool_t, flags: u32) -> hsa_status_t;
    pub fn hsa_amd_interop_map_buffer(
        agent_count: u32,
        agents: *mut hsa_agent_t,
        descriptor: c_int,
        flags: u32,
        size: *mut usize,
        address: *mut *mut c_void,
        metadata_size: *mut usize,
        metadata: *mut *const c_void,
    ) -> hsa_status_t;
    pub fn hsa_amd_interop_unmap_buffer(address: *mut c_void) -> hsa_status_t;
    pub fn hsa_amd_image_get_info_max_dim(
        agent: hsa_agent_t,
        attribute: hsa_agent_info_t,
        value: *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_amd_image_create(
        agent: hsa_agent_t,
        descriptor: *const hsa_ext_image_descriptor_t,
        layout: *const hsa_amd_image_descriptor_t,
        data: *const c_void,
        access: hsa_access_permission_t,
        image: *mut hsa_ext_image_t,
    ) -> hsa_status_t;
    pub fn hsa_amd_ipc_memory_create(
        address: *mut c_void,
        size: usize,
        handle: *mut hsa_amd_ipc_memory_t,
    ) -> hsa_status_t;
    pub fn hsa_amd_ipc_memory_attach(
        handle: *const hsa_amd_ipc_memory_t,
        size: usize,
        agent_count: u32,
        agents: *const hsa_agent_t,
        address: *mut *mut c_void,
    ) -> hsa_status_t;
    pub fn hsa_amd_ipc_memory_detach(address: *mut c_void) -> hsa_status_t;
    pub fn hsa_amd_ipc_signal_create(signal: hsa_signal_t, handle: *mut hsa_amd_ipc_signal_t) -> hsa_status_t;
    pub fn hsa_amd_ipc_signal_attach(handle: *const hsa_amd_ipc_signal_t, signal: *mut hsa_signal_t) -> hsa_status_t;
    pub fn hsa_amd_portable_export_dmabuf(
        address: *const c_void,
        size: usize,
        descriptor: *mut c_int,
        offset: *mut u64,
    ) -> hsa_status_t;
    pub fn hsa_amd_portable_close_dmabuf(descriptor: c_int) -> hsa_status_t;
    pub fn hsa_amd_agent_set_async_scratch_limit(agent: hsa_agent_t, limit: usize) -> hsa_status_t;
    pub fn hsa_amd_spm_acquire(agent: hsa_agent_t) -> hsa_status_t;
    pub fn hsa_amd_spm_release(agent: hsa_agent_t) -> hsa_status_t;
    pub fn hsa_amd_spm_set_dest_buffer(
        agent: hsa_agent_t,
        size: usize,
        timeout: *mut u32,
        copied: *mut u32,
        buffer: *mut c_void,
        has_lost_data: *mut bool,
    ) -> hsa_status_t;
}
