// AMD's extension of the HSA API, with the layouts and values of ROCr 6.4.

#ifndef GANGWAY_HSA_EXT_AMD_H
#define GANGWAY_HSA_EXT_AMD_H

#include "hsa.h"
#include "hsa_ext_image.h"

#define HSA_AMD_INTERFACE_VERSION_MAJOR 1
#define HSA_AMD_INTERFACE_VERSION_MINOR 6

#ifdef __cplusplus
extern "C" {
#endif

/// More values of hsa_status_t.
enum {
    HSA_STATUS_ERROR_INVALID_MEMORY_POOL = 40,
    HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION = 41,
    HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION = 42,
    HSA_STATUS_ERROR_MEMORY_FAULT = 43,
    HSA_STATUS_CU_MASK_REDUCED = 44,
    HSA_STATUS_ERROR_OUT_OF_REGISTERS = 45,
    HSA_STATUS_ERROR_RESOURCE_BUSY = 46,
};

// Attributes

/// More attributes for hsa_agent_get_info. Those that describe a part of a GPU are 0, unless the agent is one of AMD's.
typedef enum {
    HSA_AMD_AGENT_INFO_CHIP_ID = 0xA000, ///< uint32_t
    HSA_AMD_AGENT_INFO_CACHELINE_SIZE = 0xA001, ///< uint32_t
    HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT = 0xA002, ///< uint32_t: the threads of a dispatch, doubled for AMD's GPU
    HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY = 0xA003, ///< uint32_t in MHz
    HSA_AMD_AGENT_INFO_DRIVER_NODE_ID = 0xA004, ///< uint32_t
    HSA_AMD_AGENT_INFO_MAX_ADDRESS_WATCH_POINTS = 0xA005, ///< uint32_t
    HSA_AMD_AGENT_INFO_BDFID = 0xA006, ///< uint32_t
    HSA_AMD_AGENT_INFO_MEMORY_WIDTH = 0xA007, ///< uint32_t
    HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY = 0xA008, ///< uint32_t
    HSA_AMD_AGENT_INFO_PRODUCT_NAME = 0xA009, ///< 64 characters
    HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU = 0xA00A, ///< uint32_t
    HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU = 0xA00B, ///< uint32_t
    HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES = 0xA00C, ///< uint32_t
    HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE = 0xA00D, ///< uint32_t
    HSA_AMD_AGENT_INFO_HDP_FLUSH = 0xA00E, ///< hsa_amd_hdp_flush_t
    HSA_AMD_AGENT_INFO_DOMAIN = 0xA00F, ///< uint32_t
    HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES = 0xA010, ///< bool
    HSA_AMD_AGENT_INFO_UUID = 0xA011, ///< a string that fits 21 characters
    HSA_AMD_AGENT_INFO_ASIC_REVISION = 0xA012, ///< uint32_t
    HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS = 0xA013, ///< bool
    HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT = 0xA014, ///< uint32_t
    HSA_AMD_AGENT_INFO_MEMORY_AVAIL = 0xA015, ///< uint64_t: the size of its own pool, less what is allocated there
    HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY = 0xA016, ///< uint64_t in Hz
    HSA_AMD_AGENT_INFO_ASIC_FAMILY_ID = 0xA107, ///< uint32_t
    HSA_AMD_AGENT_INFO_UCODE_VERSION = 0xA108, ///< uint32_t
    HSA_AMD_AGENT_INFO_SDMA_UCODE_VERSION = 0xA109, ///< uint32_t
    HSA_AMD_AGENT_INFO_NUM_SDMA_ENG = 0xA10A, ///< uint32_t: the engines that copy
    HSA_AMD_AGENT_INFO_NUM_SDMA_XGMI_ENG = 0xA10B, ///< uint32_t
    HSA_AMD_AGENT_INFO_IOMMU_SUPPORT = 0xA110, ///< hsa_amd_iommu_version_t
    HSA_AMD_AGENT_INFO_NUM_XCC = 0xA111, ///< uint32_t
    HSA_AMD_AGENT_INFO_DRIVER_UID = 0xA112, ///< uint32_t
    HSA_AMD_AGENT_INFO_NEAREST_CPU = 0xA113, ///< hsa_agent_t, whose handle is 0 for a CPU
    HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES = 0xA114, ///< 8 bytes of flags
    HSA_AMD_AGENT_INFO_AQL_EXTENSIONS = 0xA115, ///< 8 bytes of flags
    HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_MAX = 0xA116, ///< uint64_t: the bytes of private memory that running waves can have
    HSA_AMD_AGENT_INFO_SCRATCH_LIMIT_CURRENT = 0xA117, ///< uint64_t: the same
} hsa_amd_agent_info_t;

typedef enum {
    HSA_IOMMU_SUPPORT_NONE = 0,
    HSA_IOMMU_SUPPORT_V2 = 1,
} hsa_amd_iommu_version_t;

typedef struct hsa_amd_hdp_flush_s {
    uint32_t *HDP_MEM_FLUSH_CNTL;
    uint32_t *HDP_REG_FLUSH_CNTL;
} hsa_amd_hdp_flush_t;

/// More attributes for hsa_region_get_info.
typedef enum {
    HSA_AMD_REGION_INFO_HOST_ACCESSIBLE = 0xA000, ///< bool
    HSA_AMD_REGION_INFO_BASE = 0xA001, ///< a pointer
    HSA_AMD_REGION_INFO_BUS_WIDTH = 0xA002, ///< uint32_t
    HSA_AMD_REGION_INFO_MAX_CLOCK_FREQUENCY = 0xA003, ///< uint32_t
} hsa_amd_region_info_t;

typedef enum {
    HSA_AMD_COHERENCY_TYPE_COHERENT = 0,
    HSA_AMD_COHERENCY_TYPE_NONCOHERENT = 1,
} hsa_amd_coherency_type_t;

hsa_status_t hsa_amd_coherency_get_type(hsa_agent_t agent, hsa_amd_coherency_type_t *type);
/// Refuses NONCOHERENT.
hsa_status_t hsa_amd_coherency_set_type(hsa_agent_t agent, hsa_amd_coherency_type_t type);

// Profiling. Times are system timestamps. The completion signal keeps them, and they are 0 until it has any.

typedef struct hsa_amd_profiling_dispatch_time_s {
    uint64_t start;
    uint64_t end;
} hsa_amd_profiling_dispatch_time_t;

typedef struct hsa_amd_profiling_async_copy_time_s {
    uint64_t start;
    uint64_t end;
} hsa_amd_profiling_async_copy_time_t;

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t *queue, int enable);
hsa_status_t hsa_amd_profiling_async_copy_enable(bool enable);
hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t agent, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t *time);
hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal, hsa_amd_profiling_async_copy_time_t *time);
hsa_status_t hsa_amd_profiling_convert_tick_to_system_domain(hsa_agent_t agent, uint64_t agent_tick,
                                                             uint64_t *system_tick);

// Signals

typedef enum {
    HSA_AMD_SIGNAL_AMD_GPU_ONLY = 1,
    HSA_AMD_SIGNAL_IPC = 2,
} hsa_amd_signal_attribute_t;

/// Refuses the IPC attribute.
hsa_status_t hsa_amd_signal_create(hsa_signal_value_t value, uint32_t consumer_count, const hsa_agent_t *consumers,
                                   uint64_t attributes, hsa_signal_t *signal);

/// Returns the index of the first signal that meets its condition, and stores its value unless `found` is null.
/// Returns UINT32_MAX after the timeout, and for a bad argument.
uint32_t hsa_amd_signal_wait_any(uint32_t count, hsa_signal_t *signals, hsa_signal_condition_t *conditions,
                                 hsa_signal_value_t *operands, uint64_t timeout, hsa_wait_state_t hint,
                                 hsa_signal_value_t *found);

/// Returns 0 once each signal has met its condition, and stores their values unless `found` is null. Fails as above.
uint32_t hsa_amd_signal_wait_all(uint32_t count, hsa_signal_t *signals, hsa_signal_condition_t *conditions,
                                 hsa_signal_value_t *operands, uint64_t timeout, hsa_wait_state_t hint,
                                 hsa_signal_value_t *found);

/// A store through the pointer wakes nobody, so from then on the signal's waiters look five times in a millisecond.
hsa_status_t hsa_amd_signal_value_pointer(hsa_signal_t signal, volatile hsa_signal_value_t **value);

/// Returns true to be called again whenever the condition holds.
typedef bool (*hsa_amd_signal_handler)(hsa_signal_value_t value, void *data);

/// Calls the handler once the condition holds. One thread of the runtime's calls all handlers.
hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t condition,
                                          hsa_signal_value_t operand, hsa_amd_signal_handler handler, void *data);
/// Calls the function once, on the handlers' thread.
hsa_status_t hsa_amd_async_function(void (*function)(void *data), void *data);

// Memory pools

typedef struct hsa_amd_memory_pool_s {
    uint64_t handle;
} hsa_amd_memory_pool_t;

typedef enum {
    HSA_AMD_SEGMENT_GLOBAL = 0,
    HSA_AMD_SEGMENT_READONLY = 1,
    HSA_AMD_SEGMENT_PRIVATE = 2,
    HSA_AMD_SEGMENT_GROUP = 3,
} hsa_amd_segment_t;

typedef enum {
    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT = 1,
    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED = 2,
    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED = 4,
    HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_EXTENDED_SCOPE_FINE_GRAINED = 8,
} hsa_amd_memory_pool_global_flag_t;

typedef enum {
    HSA_AMD_MEMORY_POOL_LOCATION_CPU = 0,
    HSA_AMD_MEMORY_POOL_LOCATION_GPU = 1,
} hsa_amd_memory_pool_location_t;

/// For an allocation. They ask for what a GPU's kernels cannot tell here, and so change nothing.
typedef enum {
    HSA_AMD_MEMORY_POOL_STANDARD_FLAG = 0,
    HSA_AMD_MEMORY_POOL_PCIE_FLAG = 1,
    HSA_AMD_MEMORY_POOL_CONTIGUOUS_FLAG = 2,
    HSA_AMD_MEMORY_POOL_EXECUTABLE_FLAG = 4,
} hsa_amd_memory_pool_flag_t;

typedef enum {
    HSA_AMD_MEMORY_POOL_INFO_SEGMENT = 0, ///< hsa_amd_segment_t
    HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS = 1, ///< uint32_t
    HSA_AMD_MEMORY_POOL_INFO_SIZE = 2, ///< size_t
    HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED = 5, ///< bool
    HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE = 6, ///< size_t
    HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT = 7, ///< size_t
    HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL = 15, ///< bool
    HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE = 16, ///< size_t
    HSA_AMD_MEMORY_POOL_INFO_LOCATION = 17, ///< hsa_amd_memory_pool_location_t
    HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE = 18, ///< size_t
} hsa_amd_memory_pool_info_t;

typedef enum {
    HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED = 0,
    HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT = 1,
    HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT = 2,
} hsa_amd_memory_pool_access_t;

typedef enum {
    HSA_AMD_LINK_INFO_TYPE_HYPERTRANSPORT = 0,
    HSA_AMD_LINK_INFO_TYPE_QPI = 1,
    HSA_AMD_LINK_INFO_TYPE_PCIE = 2,
    HSA_AMD_LINK_INFO_TYPE_INFINBAND = 3,
    HSA_AMD_LINK_INFO_TYPE_XGMI = 4,
} hsa_amd_link_info_type_t;

typedef struct hsa_amd_memory_pool_link_info_s {
    uint32_t min_latency;
    uint32_t max_latency;
    uint32_t min_bandwidth;
    uint32_t max_bandwidth;
    bool atomic_support_32bit;
    bool atomic_support_64bit;
    bool coherent_support;
    hsa_amd_link_info_type_t link_type;
    uint32_t numa_distance;
} hsa_amd_memory_pool_link_info_t;

typedef enum {
    HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS = 0, ///< hsa_amd_memory_pool_access_t
    HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS = 1, ///< uint32_t
    HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO = 2, ///< an hsa_amd_memory_pool_link_info_t for each hop
} hsa_amd_agent_memory_pool_info_t;

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent,
                                                hsa_status_t (*callback)(hsa_amd_memory_pool_t pool, void *data),
                                                void *data);
hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool, hsa_amd_memory_pool_info_t attribute,
                                          void *value);
hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t attribute, void *value);
/// The flags must be 0, unless an agent is one of AMD's GPUs.
hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t size, uint32_t flags, void **address);
hsa_status_t hsa_amd_memory_pool_free(void *address);
/// The answer is always false.
hsa_status_t hsa_amd_memory_pool_can_migrate(hsa_amd_memory_pool_t from, hsa_amd_memory_pool_t to, bool *result);
/// The flags must be null. Every agent has access already.
hsa_status_t hsa_amd_agents_allow_access(uint32_t agent_count, const hsa_agent_t *agents, const uint32_t *flags,
                                         const void *address);

// Pointers

/// The agents' address is the host's. With no agents listed, all are meant.
hsa_status_t hsa_amd_memory_lock(void *address, size_t size, hsa_agent_t *agents, int agent_count,
                                 void **agent_address);
hsa_status_t hsa_amd_memory_lock_to_pool(void *address, size_t size, hsa_agent_t *agents, int agent_count,
                                         hsa_amd_memory_pool_t pool, uint32_t flags, void **agent_address);
hsa_status_t hsa_amd_memory_unlock(void *address);

typedef enum {
    HSA_EXT_POINTER_TYPE_UNKNOWN = 0,
    HSA_EXT_POINTER_TYPE_HSA = 1,
    HSA_EXT_POINTER_TYPE_LOCKED = 2,
    HSA_EXT_POINTER_TYPE_GRAPHICS = 3,
    HSA_EXT_POINTER_TYPE_IPC = 4,
} hsa_amd_pointer_type_t;

typedef struct hsa_amd_pointer_info_s {
    uint32_t size; ///< The caller sets this to the size of its structure, and no more than that is written.
    hsa_amd_pointer_type_t type;
    void *agentBaseAddress;
    void *hostBaseAddress;
    size_t sizeInBytes;
    void *userData;
    hsa_agent_t agentOwner;
    uint32_t global_flags;
} hsa_amd_pointer_info_t;

/// Describes the allocation or the lock that holds an address. If none of the last three arguments is null, also lists
/// the agents with access, in memory from `allocate`.
hsa_status_t hsa_amd_pointer_info(const void *address, hsa_amd_pointer_info_t *info, void *(*allocate)(size_t size),
                                  uint32_t *agent_count, hsa_agent_t **agents);
hsa_status_t hsa_amd_pointer_info_set_userdata(const void *address, void *data);

typedef void (*hsa_amd_deallocation_callback_t)(void *address, void *data);

/// The callback runs when the program frees the allocation that holds the address.
hsa_status_t hsa_amd_register_deallocation_callback(void *address, hsa_amd_deallocation_callback_t callback,
                                                    void *data);
hsa_status_t hsa_amd_deregister_deallocation_callback(void *address, hsa_amd_deallocation_callback_t callback);

// Filling and copying

/// Sets `count` aligned words of allocated or locked memory.
hsa_status_t hsa_amd_memory_fill(void *address, uint32_t value, size_t count);

/// Copies once each dependency has been 0, and then decrements the completion signal. If a dependency is destroyed
/// before that, nothing is copied and the completion signal becomes -1.
hsa_status_t hsa_amd_memory_async_copy(void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent,
                                       size_t size, uint32_t dependency_count, const hsa_signal_t *dependencies,
                                       hsa_signal_t completion);

/// A mask has a bit for each engine. There is only the first, which is a thread.
typedef enum {
    HSA_AMD_SDMA_ENGINE_0 = 1,
} hsa_amd_sdma_engine_id_t;

/// Gives the mask of the engines that can take a copy.
hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t to_agent, hsa_agent_t from_agent, uint32_t *engines);
hsa_status_t hsa_amd_memory_async_copy_on_engine(void *to, hsa_agent_t to_agent, const void *from,
                                                 hsa_agent_t from_agent, size_t size, uint32_t dependency_count,
                                                 const hsa_signal_t *dependencies, hsa_signal_t completion,
                                                 hsa_amd_sdma_engine_id_t engine, bool insists);

typedef struct hsa_pitched_ptr_s {
    void *base;
    size_t pitch; ///< Bytes from one row to the next
    size_t slice; ///< Bytes from one layer to the next
} hsa_pitched_ptr_t;

typedef enum {
    hsaHostToHost = 0,
    hsaHostToDevice = 1,
    hsaDeviceToHost = 2,
    hsaDeviceToDevice = 3,
} hsa_amd_copy_direction_t;

/// The same for a box. The offsets and the range count bytes in x, rows in y and layers in z.
hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t *to, const hsa_dim3_t *to_offset,
                                            const hsa_pitched_ptr_t *from, const hsa_dim3_t *from_offset,
                                            const hsa_dim3_t *range, hsa_agent_t agent,
                                            hsa_amd_copy_direction_t direction, uint32_t dependency_count,
                                            const hsa_signal_t *dependencies, hsa_signal_t completion);

// Hints for the program's own memory. They hold for whole pages, and change nothing but what is read back.

typedef enum {
    HSA_AMD_SVM_GLOBAL_FLAG_FINE_GRAINED = 0,
    HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED = 1,
    HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE = 2,
} hsa_amd_svm_model_t;

typedef enum {
    HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG = 0, ///< hsa_amd_svm_model_t
    HSA_AMD_SVM_ATTRIB_READ_ONLY = 1, ///< 0 or 1
    HSA_AMD_SVM_ATTRIB_HIVE_LOCAL = 2, ///< 0 or 1
    HSA_AMD_SVM_ATTRIB_MIGRATION_GRANULARITY = 3, ///< the logarithm of a number of pages
    HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION = 4, ///< an agent's handle, or 0
    HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION = 5, ///< the same, and only to get
    HSA_AMD_SVM_ATTRIB_READ_MOSTLY = 6, ///< 0 or 1
    HSA_AMD_SVM_ATTRIB_GPU_EXEC = 7, ///< 0 or 1
    HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE = 0x200, ///< an agent's handle, and only to set
    HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE = 0x201, ///< the same
    HSA_AMD_SVM_ATTRIB_AGENT_NO_ACCESS = 0x202, ///< the same
    HSA_AMD_SVM_ATTRIB_ACCESS_QUERY = 0x203, ///< an agent's handle. The attribute is replaced by one of those three.
} hsa_amd_svm_attribute_t;

typedef struct hsa_amd_svm_attribute_pair_s {
    uint64_t attribute;
    uint64_t value;
} hsa_amd_svm_attribute_pair_t;

hsa_status_t hsa_amd_svm_attributes_set(void *address, size_t size, hsa_amd_svm_attribute_pair_t *attributes,
                                        size_t count);
hsa_status_t hsa_amd_svm_attributes_get(void *address, size_t size, hsa_amd_svm_attribute_pair_t *attributes,
                                        size_t count);
hsa_status_t hsa_amd_svm_prefetch_async(void *address, size_t size, hsa_agent_t agent, uint32_t dependency_count,
                                        const hsa_signal_t *dependencies, hsa_signal_t completion);

// Virtual memory. Addresses, sizes and offsets are multiples of 4096, and flags are 0.

typedef struct hsa_amd_vmem_alloc_handle_s {
    uint64_t handle;
} hsa_amd_vmem_alloc_handle_t;

typedef enum {
    MEMORY_TYPE_NONE = 0,
    MEMORY_TYPE_PINNED = 1,
} hsa_amd_memory_type_t;

typedef struct hsa_amd_memory_access_desc_s {
    hsa_access_permission_t permissions;
    hsa_agent_t agent_handle;
} hsa_amd_memory_access_desc_t;

/// Reserves addresses without memory, from `wish` on if those are free.
hsa_status_t hsa_amd_vmem_address_reserve(void **address, size_t size, uint64_t wish, uint64_t flags);
hsa_status_t hsa_amd_vmem_address_reserve_align(void **address, size_t size, uint64_t wish, uint64_t alignment,
                                                uint64_t flags);
hsa_status_t hsa_amd_vmem_address_free(void *address, size_t size);
/// Allocates memory without addresses. It lasts until its handle is released and it is mapped nowhere.
hsa_status_t hsa_amd_vmem_handle_create(hsa_amd_memory_pool_t pool, size_t size, hsa_amd_memory_type_t type,
                                        uint64_t flags, hsa_amd_vmem_alloc_handle_t *memory);
hsa_status_t hsa_amd_vmem_handle_release(hsa_amd_vmem_alloc_handle_t memory);
/// Gives the handle of what is mapped at an address, which then has to be released once more.
hsa_status_t hsa_amd_vmem_retain_alloc_handle(hsa_amd_vmem_alloc_handle_t *memory, void *address);
hsa_status_t hsa_amd_vmem_get_alloc_properties_from_handle(hsa_amd_vmem_alloc_handle_t memory,
                                                           hsa_amd_memory_pool_t *pool, hsa_amd_memory_type_t *type);
/// No agent has access at first.
hsa_status_t hsa_amd_vmem_map(void *address, size_t size, size_t offset, hsa_amd_vmem_alloc_handle_t memory,
                              uint64_t flags);
hsa_status_t hsa_amd_vmem_unmap(void *address, size_t size);
/// The agents share one address space, so each can do what any of them may.
hsa_status_t hsa_amd_vmem_set_access(void *address, size_t size, const hsa_amd_memory_access_desc_t *changes,
                                     size_t count);
hsa_status_t hsa_amd_vmem_get_access(void *address, hsa_access_permission_t *permission, hsa_agent_t agent);
/// Gives a new file descriptor, which a process can import. Closing it is left to the program.
hsa_status_t hsa_amd_vmem_export_shareable_handle(int *descriptor, hsa_amd_vmem_alloc_handle_t memory, uint64_t flags);
hsa_status_t hsa_amd_vmem_import_shareable_handle(int descriptor, hsa_amd_vmem_alloc_handle_t *memory);

// Queues

typedef enum {
    HSA_AMD_PACKET_TYPE_BARRIER_VALUE = 2,
} hsa_amd_packet_type_t;

typedef uint8_t hsa_amd_packet_type8_t;
typedef uint32_t hsa_signal_condition32_t;

typedef struct hsa_amd_packet_header_s {
    uint16_t header; ///< Of the type HSA_PACKET_TYPE_VENDOR_SPECIFIC, and with a fence or the barrier bit.
    hsa_amd_packet_type8_t AmdFormat;
    uint8_t reserved;
} hsa_amd_vendor_packet_header_t;

/// Holds its queue up until the signal's bits under the mask meet the condition. A null signal holds nothing up.
typedef struct hsa_amd_barrier_value_packet_s {
    hsa_amd_vendor_packet_header_t header;
    uint32_t reserved0;
    hsa_signal_t signal;
    hsa_signal_value_t value;
    hsa_signal_value_t mask;
    hsa_signal_condition32_t cond;
    uint32_t reserved1;
    uint64_t reserved2;
    uint64_t reserved3;
    hsa_signal_t completion_signal;
} hsa_amd_barrier_value_packet_t;

typedef enum {
    HSA_AMD_QUEUE_INFO_AGENT = 0, ///< hsa_agent_t
    HSA_AMD_QUEUE_INFO_DOORBELL_ID = 1, ///< uint64_t: the handle of its doorbell
} hsa_queue_info_attribute_t;

hsa_status_t hsa_amd_queue_get_info(hsa_queue_t *queue, hsa_queue_info_attribute_t attribute, void *value);

typedef enum {
    HSA_AMD_QUEUE_PRIORITY_LOW = 0,
    HSA_AMD_QUEUE_PRIORITY_NORMAL = 1,
    HSA_AMD_QUEUE_PRIORITY_HIGH = 2,
} hsa_amd_queue_priority_t;

/// A hint that changes nothing: each queue has a thread of its own, and waits for no other.
hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t *queue, hsa_amd_queue_priority_t priority);

/// Keeps the queue's later packets to the compute units whose bits are set. The count is a multiple of 32, and 0 chooses
/// all units. A mask with none of the agent's units is refused.
hsa_status_t hsa_amd_queue_cu_set_mask(const hsa_queue_t *queue, uint32_t bit_count, const uint32_t *mask);

/// Writes the first bits of that mask. Their count is a multiple of 32, and not 0.
hsa_status_t hsa_amd_queue_cu_get_mask(const hsa_queue_t *queue, uint32_t bit_count, uint32_t *mask);

// Events and logs

typedef enum {
    HSA_AMD_GPU_MEMORY_FAULT_EVENT = 0,
} hsa_amd_event_type_t;

typedef struct hsa_amd_gpu_memory_fault_info_s {
    hsa_agent_t agent;
    uint64_t virtual_address;
    uint32_t fault_reason_mask;
} hsa_amd_gpu_memory_fault_info_t;

typedef struct hsa_amd_event_s {
    hsa_amd_event_type_t event_type;
    hsa_amd_gpu_memory_fault_info_t memory_fault;
} hsa_amd_event_t;

typedef hsa_status_t (*hsa_amd_system_event_callback_t)(const hsa_amd_event_t *event, void *data);

/// Takes the handler, and never has a reason to call it: a kernel's memory fault is the process's own.
hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t callback, void *data);

/// Takes 8 bytes of flags, which ask for a log of the packets of ROCr's own kernels. There are none, so it stays empty.
hsa_status_t hsa_amd_enable_logging(uint8_t *flags, void *file);

// The rest is exported so that programs load. Each function returns an error.

hsa_status_t hsa_amd_memory_migrate(const void *address, hsa_amd_memory_pool_t pool, uint32_t flags);
hsa_status_t hsa_amd_interop_map_buffer(uint32_t agent_count, hsa_agent_t *agents, int descriptor, uint32_t flags,
                                        size_t *size, void **address, size_t *metadata_size, const void **metadata);
hsa_status_t hsa_amd_interop_unmap_buffer(void *address);

typedef struct hsa_amd_image_descriptor_s {
    uint32_t version;
    uint32_t deviceID;
    uint32_t data[1];
} hsa_amd_image_descriptor_t;

hsa_status_t hsa_amd_image_get_info_max_dim(hsa_agent_t agent, hsa_agent_info_t attribute, void *value);
hsa_status_t hsa_amd_image_create(hsa_agent_t agent, const hsa_ext_image_descriptor_t *descriptor,
                                  const hsa_amd_image_descriptor_t *layout, const void *data,
                                  hsa_access_permission_t access, hsa_ext_image_t *image);

typedef struct hsa_amd_ipc_memory_s {
    uint32_t handle[8];
} hsa_amd_ipc_memory_t;

typedef hsa_amd_ipc_memory_t hsa_amd_ipc_signal_t;

hsa_status_t hsa_amd_ipc_memory_create(void *address, size_t size, hsa_amd_ipc_memory_t *handle);
hsa_status_t hsa_amd_ipc_memory_attach(const hsa_amd_ipc_memory_t *handle, size_t size, uint32_t agent_count,
                                       const hsa_agent_t *agents, void **address);
hsa_status_t hsa_amd_ipc_memory_detach(void *address);
hsa_status_t hsa_amd_ipc_signal_create(hsa_signal_t signal, hsa_amd_ipc_signal_t *handle);
hsa_status_t hsa_amd_ipc_signal_attach(const hsa_amd_ipc_signal_t *handle, hsa_signal_t *signal);

hsa_status_t hsa_amd_portable_export_dmabuf(const void *address, size_t size, int *descriptor, uint64_t *offset);
hsa_status_t hsa_amd_portable_close_dmabuf(int descriptor);
hsa_status_t hsa_amd_agent_set_async_scratch_limit(hsa_agent_t agent, size_t limit);
hsa_status_t hsa_amd_spm_acquire(hsa_agent_t agent);
hsa_status_t hsa_amd_spm_release(hsa_agent_t agent);
hsa_status_t hsa_amd_spm_set_dest_buffer(hsa_agent_t agent, size_t size, uint32_t *timeout, uint32_t *copied,
                                         void *buffer, bool *has_lost_data);

#ifdef __cplusplus
}
#endif

#endif
