// The HSA runtime API, version 1.1 with the spellings of 1.0, for the large machine model.
//
// A function named get_info writes one attribute, of exactly the type noted beside it. One named iterate stops at
// the first callback that returns anything but HSA_STATUS_SUCCESS, and returns that. A name's last word, such as
// scacquire, is its memory order; acquire, release and acq_rel are what version 1.0 called the same orders.

#ifndef GANGWAY_HSA_H
#define GANGWAY_HSA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HSA_VERSION_1_0 1
#define HSA_LARGE_MODEL
#define HSA_LITTLE_ENDIAN
#define HSA_API

#ifdef __cplusplus
extern "C" {
#endif

// ---- Statuses and life cycle

typedef enum {
    HSA_STATUS_SUCCESS = 0x0,
    HSA_STATUS_INFO_BREAK = 0x1,
    HSA_STATUS_ERROR = 0x1000,
    HSA_STATUS_ERROR_INVALID_ARGUMENT = 0x1001,
    HSA_STATUS_ERROR_INVALID_QUEUE_CREATION = 0x1002,
    HSA_STATUS_ERROR_INVALID_ALLOCATION = 0x1003,
    HSA_STATUS_ERROR_INVALID_AGENT = 0x1004,
    HSA_STATUS_ERROR_INVALID_REGION = 0x1005,
    HSA_STATUS_ERROR_INVALID_SIGNAL = 0x1006,
    HSA_STATUS_ERROR_INVALID_QUEUE = 0x1007,
    HSA_STATUS_ERROR_OUT_OF_RESOURCES = 0x1008,
    HSA_STATUS_ERROR_INVALID_PACKET_FORMAT = 0x1009,
    HSA_STATUS_ERROR_RESOURCE_FREE = 0x100A,
    HSA_STATUS_ERROR_NOT_INITIALIZED = 0x100B,
    HSA_STATUS_ERROR_REFCOUNT_OVERFLOW = 0x100C,
    HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS = 0x100D,
    HSA_STATUS_ERROR_INVALID_INDEX = 0x100E,
    HSA_STATUS_ERROR_INVALID_ISA = 0x100F,
    HSA_STATUS_ERROR_INVALID_CODE_OBJECT = 0x1010,
    HSA_STATUS_ERROR_INVALID_EXECUTABLE = 0x1011,
    HSA_STATUS_ERROR_FROZEN_EXECUTABLE = 0x1012,
    HSA_STATUS_ERROR_INVALID_SYMBOL_NAME = 0x1013,
    HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED = 0x1014,
    HSA_STATUS_ERROR_VARIABLE_UNDEFINED = 0x1015,
    HSA_STATUS_ERROR_EXCEPTION = 0x1016,
    HSA_STATUS_ERROR_INVALID_ISA_NAME = 0x1017,
    HSA_STATUS_ERROR_INVALID_CODE_SYMBOL = 0x1018,
    HSA_STATUS_ERROR_INVALID_EXECUTABLE_SYMBOL = 0x1019,
    HSA_STATUS_ERROR_INVALID_FILE = 0x1020,
    HSA_STATUS_ERROR_INVALID_CODE_OBJECT_READER = 0x1021,
    HSA_STATUS_ERROR_INVALID_CACHE = 0x1022,
    HSA_STATUS_ERROR_INVALID_WAVEFRONT = 0x1023,
    HSA_STATUS_ERROR_INVALID_SIGNAL_GROUP = 0x1024,
    HSA_STATUS_ERROR_INVALID_RUNTIME_STATE = 0x1025,
    HSA_STATUS_ERROR_FATAL = 0x1026,
} hsa_status_t;

/// Describes a status. The text is static.
hsa_status_t hsa_status_string(hsa_status_t status, const char **text);

/// Takes a reference to the runtime; the first one starts it.
hsa_status_t hsa_init(void);

/// Drops a reference; the last one frees all that the program left.
hsa_status_t hsa_shut_down(void);

// ---- The system

typedef struct hsa_dim3_s {
    uint32_t x;
    uint32_t y;
    uint32_t z;
} hsa_dim3_t;

/// A file descriptor.
typedef int hsa_file_t;

typedef enum {
    HSA_ENDIANNESS_LITTLE = 0,
    HSA_ENDIANNESS_BIG = 1,
} hsa_endianness_t;

typedef enum {
    HSA_MACHINE_MODEL_SMALL = 0,
    HSA_MACHINE_MODEL_LARGE = 1,
} hsa_machine_model_t;

typedef enum {
    HSA_PROFILE_BASE = 0,
    HSA_PROFILE_FULL = 1,
} hsa_profile_t;

typedef enum {
    HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT = 0,
    HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO = 1,
    HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR = 2,
} hsa_default_float_rounding_mode_t;

typedef enum {
    HSA_SYSTEM_INFO_VERSION_MAJOR = 0, ///< uint16_t
    HSA_SYSTEM_INFO_VERSION_MINOR = 1, ///< uint16_t
    HSA_SYSTEM_INFO_TIMESTAMP = 2, ///< uint64_t ticks
    HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY = 3, ///< uint64_t ticks a second
    HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT = 4, ///< uint64_t ticks
    HSA_SYSTEM_INFO_ENDIANNESS = 5, ///< hsa_endianness_t
    HSA_SYSTEM_INFO_MACHINE_MODEL = 6, ///< hsa_machine_model_t
    HSA_SYSTEM_INFO_EXTENSIONS = 7, ///< 128 bytes with a bit for each extension
    HSA_AMD_SYSTEM_INFO_BUILD_VERSION = 0x200, ///< a pointer to a string
    HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED = 0x201, ///< bool
    HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT = 0x202, ///< bool
    HSA_AMD_SYSTEM_INFO_MWAITX_ENABLED = 0x203, ///< bool
    HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED = 0x204, ///< bool
    HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED = 0x205, ///< bool
    HSA_AMD_SYSTEM_INFO_XNACK_ENABLED = 0x206, ///< bool
    HSA_AMD_SYSTEM_INFO_EXT_VERSION_MAJOR = 0x207, ///< uint16_t
    HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR = 0x208, ///< uint16_t
} hsa_system_info_t;

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void *value);

typedef enum {
    HSA_EXTENSION_FINALIZER = 0,
    HSA_EXTENSION_IMAGES = 1,
    HSA_EXTENSION_PERFORMANCE_COUNTERS = 2,
    HSA_EXTENSION_PROFILING_EVENTS = 3,
    HSA_EXTENSION_STD_LAST = 3,
    HSA_EXTENSION_AMD_PROFILER = 0x200,
    HSA_EXTENSION_AMD_LOADER = 0x201,
    HSA_EXTENSION_AMD_AQLPROFILE = 0x202,
} hsa_extension_t;

hsa_status_t hsa_extension_get_name(uint16_t extension, const char **name);
hsa_status_t hsa_system_extension_supported(uint16_t extension, uint16_t major, uint16_t minor, bool *result);

/// Also reports the highest minor version, if there is one.
hsa_status_t hsa_system_major_extension_supported(uint16_t extension, uint16_t major, uint16_t *minor, bool *result);

/// Fills in an extension's table of functions.
hsa_status_t hsa_system_get_extension_table(uint16_t extension, uint16_t major, uint16_t minor, void *table);

/// Writes no more than `length` bytes of the table.
hsa_status_t hsa_system_get_major_extension_table(uint16_t extension, uint16_t major, size_t length, void *table);

// ---- Agents

/// A device that takes packets.
typedef struct hsa_agent_s {
    uint64_t handle;
} hsa_agent_t;

typedef enum {
    HSA_AGENT_FEATURE_KERNEL_DISPATCH = 1,
    HSA_AGENT_FEATURE_AGENT_DISPATCH = 2,
} hsa_agent_feature_t;

typedef enum {
    HSA_DEVICE_TYPE_CPU = 0,
    HSA_DEVICE_TYPE_GPU = 1,
    HSA_DEVICE_TYPE_DSP = 2,
} hsa_device_type_t;

typedef enum {
    HSA_EXCEPTION_POLICY_BREAK = 1,
    HSA_EXCEPTION_POLICY_DETECT = 2,
} hsa_exception_policy_t;

typedef enum {
    HSA_AGENT_INFO_NAME = 0, ///< 64 chars padded with NULs
    HSA_AGENT_INFO_VENDOR_NAME = 1, ///< 64 chars padded with NULs
    HSA_AGENT_INFO_FEATURE = 2, ///< hsa_agent_feature_t bits
    HSA_AGENT_INFO_MACHINE_MODEL = 3, ///< hsa_machine_model_t
    HSA_AGENT_INFO_PROFILE = 4, ///< hsa_profile_t
    HSA_AGENT_INFO_DEFAULT_FLOAT_ROUNDING_MODE = 5, ///< hsa_default_float_rounding_mode_t
    HSA_AGENT_INFO_WAVEFRONT_SIZE = 6, ///< uint32_t
    HSA_AGENT_INFO_WORKGROUP_MAX_DIM = 7, ///< 3 of uint16_t
    HSA_AGENT_INFO_WORKGROUP_MAX_SIZE = 8, ///< uint32_t
    HSA_AGENT_INFO_GRID_MAX_DIM = 9, ///< hsa_dim3_t
    HSA_AGENT_INFO_GRID_MAX_SIZE = 10, ///< uint32_t
    HSA_AGENT_INFO_FBARRIER_MAX_SIZE = 11, ///< uint32_t
    HSA_AGENT_INFO_QUEUES_MAX = 12, ///< uint32_t
    HSA_AGENT_INFO_QUEUE_MIN_SIZE = 13, ///< uint32_t
    HSA_AGENT_INFO_QUEUE_MAX_SIZE = 14, ///< uint32_t
    HSA_AGENT_INFO_QUEUE_TYPE = 15, ///< hsa_queue_type32_t
    HSA_AGENT_INFO_NODE = 16, ///< uint32_t
    HSA_AGENT_INFO_DEVICE = 17, ///< hsa_device_type_t
    HSA_AGENT_INFO_CACHE_SIZE = 18, ///< 4 of uint32_t
    HSA_AGENT_INFO_ISA = 19, ///< hsa_isa_t
    HSA_AGENT_INFO_EXTENSIONS = 20, ///< 128 bytes with a bit for each extension
    HSA_AGENT_INFO_VERSION_MAJOR = 21, ///< uint16_t
    HSA_AGENT_INFO_VERSION_MINOR = 22, ///< uint16_t
    HSA_AGENT_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES = 23, ///< uint32_t with a bit for each mode
    HSA_AGENT_INFO_FAST_F16_OPERATION = 24, ///< bool
} hsa_agent_info_t;

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void *value);
hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t agent, void *data), void *data);
hsa_status_t hsa_agent_get_exception_policies(hsa_agent_t agent, hsa_profile_t profile, uint16_t *mask);
hsa_status_t hsa_agent_extension_supported(
    uint16_t extension, hsa_agent_t agent, uint16_t major, uint16_t minor, bool *result);
hsa_status_t hsa_agent_major_extension_supported(
    uint16_t extension, hsa_agent_t agent, uint16_t major, uint16_t *minor, bool *result);

/// One level of an agent's data caches.
typedef struct hsa_cache_s {
    uint64_t handle;
} hsa_cache_t;

typedef enum {
    HSA_CACHE_INFO_NAME_LENGTH = 0, ///< uint32_t
    HSA_CACHE_INFO_NAME = 1, ///< that many chars and a NUL
    HSA_CACHE_INFO_LEVEL = 2, ///< uint8_t
    HSA_CACHE_INFO_SIZE = 3, ///< uint32_t
} hsa_cache_info_t;

hsa_status_t hsa_cache_get_info(hsa_cache_t cache, hsa_cache_info_t attribute, void *value);
hsa_status_t hsa_agent_iterate_caches(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_cache_t cache, void *data), void *data);

// ---- Signals

/// A value that threads and agents change atomically and wait on. The handle 0 is no signal.
typedef struct hsa_signal_s {
    uint64_t handle;
} hsa_signal_t;

typedef int64_t hsa_signal_value_t;

typedef enum {
    HSA_SIGNAL_CONDITION_EQ = 0,
    HSA_SIGNAL_CONDITION_NE = 1,
    HSA_SIGNAL_CONDITION_LT = 2,
    HSA_SIGNAL_CONDITION_GTE = 3,
} hsa_signal_condition_t;

/// Whether a waiter would rather sleep or spin.
typedef enum {
    HSA_WAIT_STATE_BLOCKED = 0,
    HSA_WAIT_STATE_ACTIVE = 1,
} hsa_wait_state_t;

/// With no consumers named, any agent may wait on the signal.
hsa_status_t hsa_signal_create(
    hsa_signal_value_t value, uint32_t consumer_count, const hsa_agent_t *consumers, hsa_signal_t *signal);
hsa_status_t hsa_signal_destroy(hsa_signal_t signal);

hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t signal);
hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t signal);
hsa_signal_value_t hsa_signal_load_acquire(hsa_signal_t signal);

void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_store_release(hsa_signal_t signal, hsa_signal_value_t value);

/// Stores, and need not wake anybody.
void hsa_signal_silent_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_silent_store_screlease(hsa_signal_t signal, hsa_signal_value_t value);

/// Stores, and returns the value from before.
hsa_signal_value_t hsa_signal_exchange_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_exchange_scacquire(hsa_signal_t signal, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_exchange_screlease(hsa_signal_t signal, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_exchange_scacq_screl(hsa_signal_t signal, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_exchange_acquire(hsa_signal_t signal, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_exchange_release(hsa_signal_t signal, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_exchange_acq_rel(hsa_signal_t signal, hsa_signal_value_t value);

/// Stores if the signal holds `expected`, and returns the value from before.
hsa_signal_value_t hsa_signal_cas_relaxed(hsa_signal_t signal, hsa_signal_value_t expected, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_cas_scacquire(hsa_signal_t signal, hsa_signal_value_t expected, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_cas_screlease(hsa_signal_t signal, hsa_signal_value_t expected, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_cas_scacq_screl(
    hsa_signal_t signal, hsa_signal_value_t expected, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_cas_acquire(hsa_signal_t signal, hsa_signal_value_t expected, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_cas_release(hsa_signal_t signal, hsa_signal_value_t expected, hsa_signal_value_t value);
hsa_signal_value_t hsa_signal_cas_acq_rel(hsa_signal_t signal, hsa_signal_value_t expected, hsa_signal_value_t value);

void hsa_signal_add_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_add_scacquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_add_screlease(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_add_scacq_screl(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_add_acquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_add_release(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_add_acq_rel(hsa_signal_t signal, hsa_signal_value_t value);

void hsa_signal_subtract_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_subtract_scacquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_subtract_screlease(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_subtract_scacq_screl(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_subtract_acquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_subtract_release(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_subtract_acq_rel(hsa_signal_t signal, hsa_signal_value_t value);

void hsa_signal_and_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_and_scacquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_and_screlease(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_and_scacq_screl(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_and_acquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_and_release(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_and_acq_rel(hsa_signal_t signal, hsa_signal_value_t value);

void hsa_signal_or_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_or_scacquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_or_screlease(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_or_scacq_screl(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_or_acquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_or_release(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_or_acq_rel(hsa_signal_t signal, hsa_signal_value_t value);

void hsa_signal_xor_relaxed(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_xor_scacquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_xor_screlease(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_xor_scacq_screl(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_xor_acquire(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_xor_release(hsa_signal_t signal, hsa_signal_value_t value);
void hsa_signal_xor_acq_rel(hsa_signal_t signal, hsa_signal_value_t value);

/// Waits until the value compares with `operand` as asked or `timeout` ticks have passed. Returns the last value
/// seen.
hsa_signal_value_t hsa_signal_wait_relaxed(
    hsa_signal_t signal, hsa_signal_condition_t condition, hsa_signal_value_t operand, uint64_t timeout,
    hsa_wait_state_t hint);
hsa_signal_value_t hsa_signal_wait_scacquire(
    hsa_signal_t signal, hsa_signal_condition_t condition, hsa_signal_value_t operand, uint64_t timeout,
    hsa_wait_state_t hint);
hsa_signal_value_t hsa_signal_wait_acquire(
    hsa_signal_t signal, hsa_signal_condition_t condition, hsa_signal_value_t operand, uint64_t timeout,
    hsa_wait_state_t hint);

/// Signals that are waited on together.
typedef struct hsa_signal_group_s {
    uint64_t handle;
} hsa_signal_group_t;

hsa_status_t hsa_signal_group_create(
    uint32_t signal_count, const hsa_signal_t *signals, uint32_t consumer_count, const hsa_agent_t *consumers,
    hsa_signal_group_t *group);
hsa_status_t hsa_signal_group_destroy(hsa_signal_group_t group);

/// Waits until one of the signals meets its own condition, and reports which one and its value.
hsa_status_t hsa_signal_group_wait_any_relaxed(
    hsa_signal_group_t group, const hsa_signal_condition_t *conditions, const hsa_signal_value_t *operands,
    hsa_wait_state_t hint, hsa_signal_t *signal, hsa_signal_value_t *value);
hsa_status_t hsa_signal_group_wait_any_scacquire(
    hsa_signal_group_t group, const hsa_signal_condition_t *conditions, const hsa_signal_value_t *operands,
    hsa_wait_state_t hint, hsa_signal_t *signal, hsa_signal_value_t *value);

// ---- Memory

/// Memory of one segment that an agent can reach.
typedef struct hsa_region_s {
    uint64_t handle;
} hsa_region_t;

typedef enum {
    HSA_REGION_SEGMENT_GLOBAL = 0,
    HSA_REGION_SEGMENT_READONLY = 1,
    HSA_REGION_SEGMENT_PRIVATE = 2,
    HSA_REGION_SEGMENT_GROUP = 3,
    HSA_REGION_SEGMENT_KERNARG = 4,
} hsa_region_segment_t;

typedef enum {
    HSA_REGION_GLOBAL_FLAG_KERNARG = 1,
    HSA_REGION_GLOBAL_FLAG_FINE_GRAINED = 2,
    HSA_REGION_GLOBAL_FLAG_COARSE_GRAINED = 4,
    HSA_REGION_GLOBAL_FLAG_EXTENDED_SCOPE_FINE_GRAINED = 8,
} hsa_region_global_flag_t;

typedef enum {
    HSA_ACCESS_PERMISSION_NONE = 0,
    HSA_ACCESS_PERMISSION_RO = 1,
    HSA_ACCESS_PERMISSION_WO = 2,
    HSA_ACCESS_PERMISSION_RW = 3,
} hsa_access_permission_t;

typedef enum {
    HSA_REGION_INFO_SEGMENT = 0, ///< hsa_region_segment_t
    HSA_REGION_INFO_GLOBAL_FLAGS = 1, ///< uint32_t
    HSA_REGION_INFO_SIZE = 2, ///< size_t
    HSA_REGION_INFO_ALLOC_MAX_SIZE = 4, ///< size_t
    HSA_REGION_INFO_RUNTIME_ALLOC_ALLOWED = 5, ///< bool
    HSA_REGION_INFO_RUNTIME_ALLOC_GRANULE = 6, ///< size_t
    HSA_REGION_INFO_RUNTIME_ALLOC_ALIGNMENT = 7, ///< size_t
    HSA_REGION_INFO_ALLOC_MAX_PRIVATE_WORKGROUP_SIZE = 8, ///< uint32_t
} hsa_region_info_t;

hsa_status_t hsa_region_get_info(hsa_region_t region, hsa_region_info_t attribute, void *value);
hsa_status_t hsa_agent_iterate_regions(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_region_t region, void *data), void *data);
hsa_status_t hsa_memory_allocate(hsa_region_t region, size_t size, void **address);
hsa_status_t hsa_memory_free(void *address);
hsa_status_t hsa_memory_copy(void *to, const void *from, size_t size);

/// Hands a coarse-grained buffer to an agent. Fine-grained memory needs no owner.
hsa_status_t hsa_memory_assign_agent(void *address, hsa_agent_t agent, hsa_access_permission_t access);

/// Hints that kernels will use a buffer of the program's own.
hsa_status_t hsa_memory_register(void *address, size_t size);
hsa_status_t hsa_memory_deregister(void *address, size_t size);

// ---- Queues

/// How many producers a queue may have.
typedef enum {
    HSA_QUEUE_TYPE_MULTI = 0,
    HSA_QUEUE_TYPE_SINGLE = 1,
    HSA_QUEUE_TYPE_COOPERATIVE = 2, ///< AMD's own, which no agent here has
} hsa_queue_type_t;

typedef uint32_t hsa_queue_type32_t;

typedef enum {
    HSA_QUEUE_FEATURE_KERNEL_DISPATCH = 1,
    HSA_QUEUE_FEATURE_AGENT_DISPATCH = 2,
} hsa_queue_feature_t;

/// A ring of 64-byte packets. Programs only read this, and reach the ring's indexes through functions.
typedef struct hsa_queue_s {
    hsa_queue_type32_t type;
    uint32_t features;
    void *base_address;
    hsa_signal_t doorbell_signal; ///< takes the index of each new packet
    uint32_t size; ///< in packets, a power of two
    uint32_t reserved1;
    uint64_t id;
} hsa_queue_t;

/// The callback, which may be null, hears of the error that stops the queue. The segment sizes are hints.
hsa_status_t hsa_queue_create(
    hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
    void (*callback)(hsa_status_t status, hsa_queue_t *source, void *data), void *data, uint32_t private_segment_size,
    uint32_t group_segment_size, hsa_queue_t **queue);

/// Makes a queue whose packets the program itself consumes.
hsa_status_t hsa_soft_queue_create(
    hsa_region_t region, uint32_t size, hsa_queue_type32_t type, uint32_t features, hsa_signal_t doorbell,
    hsa_queue_t **queue);
hsa_status_t hsa_queue_destroy(hsa_queue_t *queue);

/// Stops the packet that is running and ignores all later ones.
hsa_status_t hsa_queue_inactivate(hsa_queue_t *queue);

uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t *queue);
uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *queue);
uint64_t hsa_queue_load_read_index_acquire(const hsa_queue_t *queue);

uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t *queue);
uint64_t hsa_queue_load_write_index_scacquire(const hsa_queue_t *queue);
uint64_t hsa_queue_load_write_index_acquire(const hsa_queue_t *queue);

/// Only for soft queues.
void hsa_queue_store_read_index_relaxed(const hsa_queue_t *queue, uint64_t value);
void hsa_queue_store_read_index_screlease(const hsa_queue_t *queue, uint64_t value);
void hsa_queue_store_read_index_release(const hsa_queue_t *queue, uint64_t value);

void hsa_queue_store_write_index_relaxed(const hsa_queue_t *queue, uint64_t value);
void hsa_queue_store_write_index_screlease(const hsa_queue_t *queue, uint64_t value);
void hsa_queue_store_write_index_release(const hsa_queue_t *queue, uint64_t value);

/// Stores if the index is `expected`, and returns the index from before.
uint64_t hsa_queue_cas_write_index_relaxed(const hsa_queue_t *queue, uint64_t expected, uint64_t value);
uint64_t hsa_queue_cas_write_index_scacquire(const hsa_queue_t *queue, uint64_t expected, uint64_t value);
uint64_t hsa_queue_cas_write_index_screlease(const hsa_queue_t *queue, uint64_t expected, uint64_t value);
uint64_t hsa_queue_cas_write_index_scacq_screl(const hsa_queue_t *queue, uint64_t expected, uint64_t value);
uint64_t hsa_queue_cas_write_index_acquire(const hsa_queue_t *queue, uint64_t expected, uint64_t value);
uint64_t hsa_queue_cas_write_index_release(const hsa_queue_t *queue, uint64_t expected, uint64_t value);
uint64_t hsa_queue_cas_write_index_acq_rel(const hsa_queue_t *queue, uint64_t expected, uint64_t value);

/// Claims slots, and returns the index of the first.
uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t *queue, uint64_t value);
uint64_t hsa_queue_add_write_index_scacquire(const hsa_queue_t *queue, uint64_t value);
uint64_t hsa_queue_add_write_index_screlease(const hsa_queue_t *queue, uint64_t value);
uint64_t hsa_queue_add_write_index_scacq_screl(const hsa_queue_t *queue, uint64_t value);
uint64_t hsa_queue_add_write_index_acquire(const hsa_queue_t *queue, uint64_t value);
uint64_t hsa_queue_add_write_index_release(const hsa_queue_t *queue, uint64_t value);
uint64_t hsa_queue_add_write_index_acq_rel(const hsa_queue_t *queue, uint64_t value);

// ---- Packets

typedef enum {
    HSA_PACKET_TYPE_VENDOR_SPECIFIC = 0,
    HSA_PACKET_TYPE_INVALID = 1,
    HSA_PACKET_TYPE_KERNEL_DISPATCH = 2,
    HSA_PACKET_TYPE_BARRIER_AND = 3,
    HSA_PACKET_TYPE_AGENT_DISPATCH = 4,
    HSA_PACKET_TYPE_BARRIER_OR = 5,
} hsa_packet_type_t;

typedef enum {
    HSA_FENCE_SCOPE_NONE = 0,
    HSA_FENCE_SCOPE_AGENT = 1,
    HSA_FENCE_SCOPE_SYSTEM = 2,
} hsa_fence_scope_t;

/// The lowest bit of each field of a packet's header.
typedef enum {
    HSA_PACKET_HEADER_TYPE = 0,
    HSA_PACKET_HEADER_BARRIER = 8,
    HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE = 9,
    HSA_PACKET_HEADER_ACQUIRE_FENCE_SCOPE = 9,
    HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE = 11,
    HSA_PACKET_HEADER_RELEASE_FENCE_SCOPE = 11,
} hsa_packet_header_t;

typedef enum {
    HSA_PACKET_HEADER_WIDTH_TYPE = 8,
    HSA_PACKET_HEADER_WIDTH_BARRIER = 1,
    HSA_PACKET_HEADER_WIDTH_SCACQUIRE_FENCE_SCOPE = 2,
    HSA_PACKET_HEADER_WIDTH_ACQUIRE_FENCE_SCOPE = 2,
    HSA_PACKET_HEADER_WIDTH_SCRELEASE_FENCE_SCOPE = 2,
    HSA_PACKET_HEADER_WIDTH_RELEASE_FENCE_SCOPE = 2,
} hsa_packet_header_width_t;

typedef enum {
    HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS = 0,
} hsa_kernel_dispatch_packet_setup_t;

typedef enum {
    HSA_KERNEL_DISPATCH_PACKET_SETUP_WIDTH_DIMENSIONS = 2,
} hsa_kernel_dispatch_packet_setup_width_t;

/// Runs a kernel over a grid.
typedef struct hsa_kernel_dispatch_packet_s {
    uint16_t header;
    uint16_t setup;
    uint16_t workgroup_size_x;
    uint16_t workgroup_size_y;
    uint16_t workgroup_size_z;
    uint16_t reserved0;
    uint32_t grid_size_x; ///< in work-items
    uint32_t grid_size_y;
    uint32_t grid_size_z;
    uint32_t private_segment_size; ///< bytes for each work-item
    uint32_t group_segment_size; ///< bytes for each work-group
    uint64_t kernel_object;
    void *kernarg_address;
    uint64_t reserved2;
    hsa_signal_t completion_signal; ///< decremented at the end, unless 0
} hsa_kernel_dispatch_packet_t;

/// Calls a function that the queue's consumer defines.
typedef struct hsa_agent_dispatch_packet_s {
    uint16_t header;
    uint16_t type;
    uint32_t reserved0;
    void *return_address;
    uint64_t arg[4];
    uint64_t reserved2;
    hsa_signal_t completion_signal; ///< decremented at the end, unless 0
} hsa_agent_dispatch_packet_t;

/// Holds its queue until each of the signals has been seen at 0. Handles of 0 are left out.
typedef struct hsa_barrier_and_packet_s {
    uint16_t header;
    uint16_t reserved0;
    uint32_t reserved1;
    hsa_signal_t dep_signal[5];
    uint64_t reserved2;
    hsa_signal_t completion_signal; ///< decremented at the end, unless 0
} hsa_barrier_and_packet_t;

/// Holds its queue until one of the signals is 0. Handles of 0 are left out.
typedef struct hsa_barrier_or_packet_s {
    uint16_t header;
    uint16_t reserved0;
    uint32_t reserved1;
    hsa_signal_t dep_signal[5];
    uint64_t reserved2;
    hsa_signal_t completion_signal; ///< decremented at the end, unless 0
} hsa_barrier_or_packet_t;

// ---- Instruction sets

/// An instruction set that code is finalized for.
typedef struct hsa_isa_s {
    uint64_t handle;
} hsa_isa_t;

typedef enum {
    HSA_ISA_INFO_NAME_LENGTH = 0, ///< uint32_t that counts the NUL
    HSA_ISA_INFO_NAME = 1, ///< that many chars
    HSA_ISA_INFO_CALL_CONVENTION_COUNT = 2, ///< uint32_t
    HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONT_SIZE = 3, ///< uint32_t
    HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONTS_PER_COMPUTE_UNIT = 4, ///< uint32_t
    HSA_ISA_INFO_MACHINE_MODELS = 5, ///< 2 of bool
    HSA_ISA_INFO_PROFILES = 6, ///< 2 of bool
    HSA_ISA_INFO_DEFAULT_FLOAT_ROUNDING_MODES = 7, ///< 3 of bool
    HSA_ISA_INFO_BASE_PROFILE_DEFAULT_FLOAT_ROUNDING_MODES = 8, ///< 3 of bool
    HSA_ISA_INFO_FAST_F16_OPERATION = 9, ///< bool
    HSA_ISA_INFO_WORKGROUP_MAX_DIM = 12, ///< 3 of uint16_t
    HSA_ISA_INFO_WORKGROUP_MAX_SIZE = 13, ///< uint32_t
    HSA_ISA_INFO_GRID_MAX_DIM = 14, ///< hsa_dim3_t
    HSA_ISA_INFO_GRID_MAX_SIZE = 16, ///< uint64_t
    HSA_ISA_INFO_FBARRIER_MAX_SIZE = 17, ///< uint32_t
} hsa_isa_info_t;

typedef enum {
    HSA_FP_TYPE_16 = 1,
    HSA_FP_TYPE_32 = 2,
    HSA_FP_TYPE_64 = 4,
} hsa_fp_type_t;

typedef enum {
    HSA_FLUSH_MODE_FTZ = 1,
    HSA_FLUSH_MODE_NON_FTZ = 2,
} hsa_flush_mode_t;

typedef enum {
    HSA_ROUND_METHOD_SINGLE = 1,
    HSA_ROUND_METHOD_DOUBLE = 2,
} hsa_round_method_t;

hsa_status_t hsa_isa_from_name(const char *name, hsa_isa_t *isa);
hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*callback)(hsa_isa_t isa, void *data), void *data);

/// `index` picks a call convention, for the attributes that belong to one.
hsa_status_t hsa_isa_get_info(hsa_isa_t isa, hsa_isa_info_t attribute, uint32_t index, void *value);
hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void *value);
hsa_status_t hsa_isa_get_exception_policies(hsa_isa_t isa, hsa_profile_t profile, uint16_t *mask);

/// Whether a float `mad` rounds once or twice.
hsa_status_t hsa_isa_get_round_method(
    hsa_isa_t isa, hsa_fp_type_t type, hsa_flush_mode_t flush_mode, hsa_round_method_t *method);

/// Whether code for the first runs on an agent of the second.
hsa_status_t hsa_isa_compatible(hsa_isa_t code_object_isa, hsa_isa_t agent_isa, bool *result);

/// A number of work-items that run in lockstep.
typedef struct hsa_wavefront_s {
    uint64_t handle;
} hsa_wavefront_t;

typedef enum {
    HSA_WAVEFRONT_INFO_SIZE = 0, ///< uint32_t
} hsa_wavefront_info_t;

hsa_status_t hsa_wavefront_get_info(hsa_wavefront_t wavefront, hsa_wavefront_info_t attribute, void *value);
hsa_status_t hsa_isa_iterate_wavefronts(
    hsa_isa_t isa, hsa_status_t (*callback)(hsa_wavefront_t wavefront, void *data), void *data);

// ---- Code objects

/// Finalized code that is not loaded yet.
typedef struct hsa_code_object_s {
    uint64_t handle;
} hsa_code_object_t;

/// A value of the program's own, which goes back to its callback.
typedef struct hsa_callback_data_s {
    uint64_t handle;
} hsa_callback_data_t;

typedef enum {
    HSA_CODE_OBJECT_TYPE_PROGRAM = 0,
} hsa_code_object_type_t;

typedef enum {
    HSA_CODE_OBJECT_INFO_VERSION = 0, ///< 64 chars padded with NULs
    HSA_CODE_OBJECT_INFO_TYPE = 1, ///< hsa_code_object_type_t
    HSA_CODE_OBJECT_INFO_ISA = 2, ///< hsa_isa_t
    HSA_CODE_OBJECT_INFO_MACHINE_MODEL = 3, ///< hsa_machine_model_t
    HSA_CODE_OBJECT_INFO_PROFILE = 4, ///< hsa_profile_t
    HSA_CODE_OBJECT_INFO_DEFAULT_FLOAT_ROUNDING_MODE = 5, ///< hsa_default_float_rounding_mode_t
} hsa_code_object_info_t;

/// Copies a code object into memory that the callback provides.
hsa_status_t hsa_code_object_serialize(
    hsa_code_object_t code_object, hsa_status_t (*allocate)(size_t size, hsa_callback_data_t data, void **address),
    hsa_callback_data_t data, const char *options, void **bytes, size_t *size);
hsa_status_t hsa_code_object_deserialize(void *bytes, size_t size, const char *options, hsa_code_object_t *code_object);
hsa_status_t hsa_code_object_destroy(hsa_code_object_t code_object);
hsa_status_t hsa_code_object_get_info(hsa_code_object_t code_object, hsa_code_object_info_t attribute, void *value);

/// A kernel, variable or indirect function of a code object.
typedef struct hsa_code_symbol_s {
    uint64_t handle;
} hsa_code_symbol_t;

typedef enum {
    HSA_SYMBOL_KIND_VARIABLE = 0,
    HSA_SYMBOL_KIND_KERNEL = 1,
    HSA_SYMBOL_KIND_INDIRECT_FUNCTION = 2,
} hsa_symbol_kind_t;

typedef enum {
    HSA_SYMBOL_LINKAGE_MODULE = 0,
    HSA_SYMBOL_LINKAGE_PROGRAM = 1,
} hsa_symbol_linkage_t;

typedef enum {
    HSA_VARIABLE_ALLOCATION_AGENT = 0,
    HSA_VARIABLE_ALLOCATION_PROGRAM = 1,
} hsa_variable_allocation_t;

typedef enum {
    HSA_VARIABLE_SEGMENT_GLOBAL = 0,
    HSA_VARIABLE_SEGMENT_READONLY = 1,
} hsa_variable_segment_t;

typedef enum {
    HSA_CODE_SYMBOL_INFO_TYPE = 0, ///< hsa_symbol_kind_t
    HSA_CODE_SYMBOL_INFO_NAME_LENGTH = 1, ///< uint32_t
    HSA_CODE_SYMBOL_INFO_NAME = 2, ///< that many chars and no NUL
    HSA_CODE_SYMBOL_INFO_MODULE_NAME_LENGTH = 3, ///< uint32_t
    HSA_CODE_SYMBOL_INFO_MODULE_NAME = 4, ///< that many chars and no NUL
    HSA_CODE_SYMBOL_INFO_LINKAGE = 5, ///< hsa_symbol_linkage_t
    HSA_CODE_SYMBOL_INFO_VARIABLE_ALLOCATION = 6, ///< hsa_variable_allocation_t
    HSA_CODE_SYMBOL_INFO_VARIABLE_SEGMENT = 7, ///< hsa_variable_segment_t
    HSA_CODE_SYMBOL_INFO_VARIABLE_ALIGNMENT = 8, ///< uint32_t
    HSA_CODE_SYMBOL_INFO_VARIABLE_SIZE = 9, ///< uint32_t
    HSA_CODE_SYMBOL_INFO_VARIABLE_IS_CONST = 10, ///< bool
    HSA_CODE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE = 11, ///< uint32_t
    HSA_CODE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT = 12, ///< uint32_t
    HSA_CODE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE = 13, ///< uint32_t
    HSA_CODE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE = 14, ///< uint32_t
    HSA_CODE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK = 15, ///< bool
    HSA_CODE_SYMBOL_INFO_INDIRECT_FUNCTION_CALL_CONVENTION = 16, ///< uint32_t
    HSA_CODE_SYMBOL_INFO_IS_DEFINITION = 17, ///< bool
    HSA_CODE_SYMBOL_INFO_KERNEL_CALL_CONVENTION = 18, ///< uint32_t
} hsa_code_symbol_info_t;

hsa_status_t hsa_code_object_get_symbol(hsa_code_object_t code_object, const char *name, hsa_code_symbol_t *symbol);

/// The module name is null for a symbol of program linkage.
hsa_status_t hsa_code_object_get_symbol_from_name(
    hsa_code_object_t code_object, const char *module_name, const char *name, hsa_code_symbol_t *symbol);
hsa_status_t hsa_code_symbol_get_info(hsa_code_symbol_t symbol, hsa_code_symbol_info_t attribute, void *value);
hsa_status_t hsa_code_object_iterate_symbols(
    hsa_code_object_t code_object,
    hsa_status_t (*callback)(hsa_code_object_t code_object, hsa_code_symbol_t symbol, void *data), void *data);

/// A source of a stored code object.
typedef struct hsa_code_object_reader_s {
    uint64_t handle;
} hsa_code_object_reader_t;

hsa_status_t hsa_code_object_reader_create_from_file(hsa_file_t file, hsa_code_object_reader_t *reader);
hsa_status_t hsa_code_object_reader_create_from_memory(
    const void *bytes, size_t size, hsa_code_object_reader_t *reader);
hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader);

// ---- Executables

/// Loaded code objects and their variables. Its kernels can run once it is frozen.
typedef struct hsa_executable_s {
    uint64_t handle;
} hsa_executable_t;

/// A code object inside an executable.
typedef struct hsa_loaded_code_object_s {
    uint64_t handle;
} hsa_loaded_code_object_t;

typedef enum {
    HSA_EXECUTABLE_STATE_UNFROZEN = 0,
    HSA_EXECUTABLE_STATE_FROZEN = 1,
} hsa_executable_state_t;

typedef enum {
    HSA_EXECUTABLE_INFO_PROFILE = 1, ///< hsa_profile_t
    HSA_EXECUTABLE_INFO_STATE = 2, ///< hsa_executable_state_t
    HSA_EXECUTABLE_INFO_DEFAULT_FLOAT_ROUNDING_MODE = 3, ///< hsa_default_float_rounding_mode_t
} hsa_executable_info_t;

hsa_status_t hsa_executable_create(
    hsa_profile_t profile, hsa_executable_state_t state, const char *options, hsa_executable_t *executable);
hsa_status_t hsa_executable_create_alt(
    hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding, const char *options,
    hsa_executable_t *executable);
hsa_status_t hsa_executable_destroy(hsa_executable_t executable);
hsa_status_t hsa_executable_load_code_object(
    hsa_executable_t executable, hsa_agent_t agent, hsa_code_object_t code_object, const char *options);
hsa_status_t hsa_executable_load_program_code_object(
    hsa_executable_t executable, hsa_code_object_reader_t reader, const char *options,
    hsa_loaded_code_object_t *loaded);
hsa_status_t hsa_executable_load_agent_code_object(
    hsa_executable_t executable, hsa_agent_t agent, hsa_code_object_reader_t reader, const char *options,
    hsa_loaded_code_object_t *loaded);

/// Gives a variable that the code only declares its memory, which stays the program's own.
hsa_status_t hsa_executable_global_variable_define(hsa_executable_t executable, const char *name, void *address);
hsa_status_t hsa_executable_agent_global_variable_define(
    hsa_executable_t executable, hsa_agent_t agent, const char *name, void *address);
hsa_status_t hsa_executable_readonly_variable_define(
    hsa_executable_t executable, hsa_agent_t agent, const char *name, void *address);

/// Links the executable, which cannot change afterwards.
hsa_status_t hsa_executable_freeze(hsa_executable_t executable, const char *options);
hsa_status_t hsa_executable_get_info(hsa_executable_t executable, hsa_executable_info_t attribute, void *value);

/// The result is 0 if every declaration has a definition that fits it.
hsa_status_t hsa_executable_validate(hsa_executable_t executable, uint32_t *result);
hsa_status_t hsa_executable_validate_alt(hsa_executable_t executable, const char *options, uint32_t *result);

/// A kernel, variable or indirect function of an executable.
typedef struct hsa_executable_symbol_s {
    uint64_t handle;
} hsa_executable_symbol_t;

typedef enum {
    HSA_EXECUTABLE_SYMBOL_INFO_TYPE = 0, ///< hsa_symbol_kind_t
    HSA_EXECUTABLE_SYMBOL_INFO_NAME_LENGTH = 1, ///< uint32_t
    HSA_EXECUTABLE_SYMBOL_INFO_NAME = 2, ///< that many chars and no NUL
    HSA_EXECUTABLE_SYMBOL_INFO_MODULE_NAME_LENGTH = 3, ///< uint32_t
    HSA_EXECUTABLE_SYMBOL_INFO_MODULE_NAME = 4, ///< that many chars and no NUL
    HSA_EXECUTABLE_SYMBOL_INFO_LINKAGE = 5, ///< hsa_symbol_linkage_t
    HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALLOCATION = 6, ///< hsa_variable_allocation_t
    HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SEGMENT = 7, ///< hsa_variable_segment_t
    HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ALIGNMENT = 8, ///< uint32_t
    HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE = 9, ///< uint32_t
    HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST = 10, ///< bool
    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE = 11, ///< uint32_t
    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_ALIGNMENT = 12, ///< uint32_t
    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE = 13, ///< uint32_t
    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE = 14, ///< uint32_t
    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK = 15, ///< bool
    HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_CALL_CONVENTION = 16, ///< uint32_t
    HSA_EXECUTABLE_SYMBOL_INFO_IS_DEFINITION = 17, ///< bool
    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_CALL_CONVENTION = 18, ///< uint32_t
    HSA_EXECUTABLE_SYMBOL_INFO_AGENT = 20, ///< hsa_agent_t
    HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS = 21, ///< uint64_t; 0 until frozen
    HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT = 22, ///< uint64_t; 0 until frozen
    HSA_EXECUTABLE_SYMBOL_INFO_INDIRECT_FUNCTION_OBJECT = 23, ///< uint64_t
} hsa_executable_symbol_info_t;

/// The module name is null for a symbol of program linkage.
hsa_status_t hsa_executable_get_symbol(
    hsa_executable_t executable, const char *module_name, const char *name, hsa_agent_t agent, int32_t call_convention,
    hsa_executable_symbol_t *symbol);

/// A symbol of module linkage is called `&module::&name`. The agent is null for a variable of program allocation.
hsa_status_t hsa_executable_get_symbol_by_name(
    hsa_executable_t executable, const char *name, const hsa_agent_t *agent, hsa_executable_symbol_t *symbol);
hsa_status_t hsa_executable_symbol_get_info(
    hsa_executable_symbol_t symbol, hsa_executable_symbol_info_t attribute, void *value);
hsa_status_t hsa_executable_iterate_symbols(
    hsa_executable_t executable,
    hsa_status_t (*callback)(hsa_executable_t executable, hsa_executable_symbol_t symbol, void *data), void *data);
hsa_status_t hsa_executable_iterate_agent_symbols(
    hsa_executable_t executable, hsa_agent_t agent,
    hsa_status_t (*callback)(hsa_executable_t executable, hsa_agent_t agent, hsa_executable_symbol_t symbol,
                             void *data),
    void *data);
hsa_status_t hsa_executable_iterate_program_symbols(
    hsa_executable_t executable,
    hsa_status_t (*callback)(hsa_executable_t executable, hsa_executable_symbol_t symbol, void *data), void *data);

#ifdef __cplusplus
}
#endif

#endif
