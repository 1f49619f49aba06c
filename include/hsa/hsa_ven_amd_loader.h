// AMD's loader extension, which the system has if an agent is one of AMD's GPUs.
//
// As in ROCr, its functions are not exported: hsa_system_get_major_extension_table gives them.

#ifndef GANGWAY_HSA_VEN_AMD_LOADER_H
#define GANGWAY_HSA_VEN_AMD_LOADER_H

#include "hsa.h"

#ifdef __cplusplus
extern "C" {
#endif

/// The runtime keeps a copy of each code object, so one that has a file at all is in memory.
typedef enum {
    HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_NONE = 0,
    HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_FILE = 1,
    HSA_VEN_AMD_LOADER_CODE_OBJECT_STORAGE_TYPE_MEMORY = 2,
} hsa_ven_amd_loader_code_object_storage_type_t;

typedef struct hsa_ven_amd_loader_segment_descriptor_s {
    hsa_agent_t agent;
    hsa_executable_t executable;
    hsa_ven_amd_loader_code_object_storage_type_t code_object_storage_type;
    const void *code_object_storage_base;
    size_t code_object_storage_size;
    size_t code_object_storage_offset;
    const void *segment_base;
    size_t segment_size;
} hsa_ven_amd_loader_segment_descriptor_t;

typedef enum {
    HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_PROGRAM = 1,
    HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_KIND_AGENT = 2,
} hsa_ven_amd_loader_loaded_code_object_kind_t;

/// Only AMD's code objects have an image. For others its place and size are 0.
typedef enum {
    HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_EXECUTABLE = 1, ///< hsa_executable_t
    HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_KIND = 2, ///< uint32_t
    HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_AGENT = 3, ///< hsa_agent_t
    HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_TYPE = 4, ///< uint32_t
    HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_BASE = 5, ///< uint64_t
    HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_MEMORY_SIZE = 6, ///< uint64_t
    HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_CODE_OBJECT_STORAGE_FILE = 7, ///< int, and -1
    HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_DELTA = 8, ///< int64_t: what is added to the file's addresses
    HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_BASE = 9, ///< uint64_t
    HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_LOAD_SIZE = 10, ///< uint64_t
    HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI_LENGTH = 11, ///< uint32_t
    HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_URI = 12, ///< that many characters, without a NUL
} hsa_ven_amd_loader_loaded_code_object_info_t;

/// Gives the same address, if it is in a loaded image.
hsa_status_t hsa_ven_amd_loader_query_host_address(
    const void *device_address, const void **host_address);
/// With null and a count of 0, gives the number of all segments. Otherwise the count has to be that number.
hsa_status_t hsa_ven_amd_loader_query_segment_descriptors(
    hsa_ven_amd_loader_segment_descriptor_t *descriptors, size_t *count);
/// Finds the executable with an image that holds the address.
hsa_status_t hsa_ven_amd_loader_query_executable(
    const void *device_address, hsa_executable_t *executable);
hsa_status_t hsa_ven_amd_loader_executable_iterate_loaded_code_objects(
    hsa_executable_t executable,
    hsa_status_t (*callback)(hsa_executable_t executable, hsa_loaded_code_object_t loaded, void *data), void *data);
hsa_status_t hsa_ven_amd_loader_loaded_code_object_get_info(
    hsa_loaded_code_object_t loaded, hsa_ven_amd_loader_loaded_code_object_info_t attribute, void *value);
hsa_status_t hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size(
    hsa_file_t file, size_t offset, size_t size, hsa_code_object_reader_t *reader);
hsa_status_t hsa_ven_amd_loader_iterate_executables(
    hsa_status_t (*callback)(hsa_executable_t executable, void *data), void *data);

#define hsa_ven_amd_loader 001003

typedef struct hsa_ven_amd_loader_1_00_pfn_s {
    hsa_status_t (*hsa_ven_amd_loader_query_host_address)(
        const void *device_address, const void **host_address);
    hsa_status_t (*hsa_ven_amd_loader_query_segment_descriptors)(
        hsa_ven_amd_loader_segment_descriptor_t *descriptors, size_t *count);
    hsa_status_t (*hsa_ven_amd_loader_query_executable)(
        const void *device_address, hsa_executable_t *executable);
} hsa_ven_amd_loader_1_00_pfn_t;

typedef struct hsa_ven_amd_loader_1_01_pfn_s {
    hsa_status_t (*hsa_ven_amd_loader_query_host_address)(
        const void *device_address, const void **host_address);
    hsa_status_t (*hsa_ven_amd_loader_query_segment_descriptors)(
        hsa_ven_amd_loader_segment_descriptor_t *descriptors, size_t *count);
    hsa_status_t (*hsa_ven_amd_loader_query_executable)(
        const void *device_address, hsa_executable_t *executable);
    hsa_status_t (*hsa_ven_amd_loader_executable_iterate_loaded_code_objects)(
        hsa_executable_t executable,
        hsa_status_t (*callback)(hsa_executable_t executable, hsa_loaded_code_object_t loaded, void *data), void *data);
    hsa_status_t (*hsa_ven_amd_loader_loaded_code_object_get_info)(
        hsa_loaded_code_object_t loaded, hsa_ven_amd_loader_loaded_code_object_info_t attribute, void *value);
} hsa_ven_amd_loader_1_01_pfn_t;

typedef struct hsa_ven_amd_loader_1_02_pfn_s {
    hsa_status_t (*hsa_ven_amd_loader_query_host_address)(
        const void *device_address, const void **host_address);
    hsa_status_t (*hsa_ven_amd_loader_query_segment_descriptors)(
        hsa_ven_amd_loader_segment_descriptor_t *descriptors, size_t *count);
    hsa_status_t (*hsa_ven_amd_loader_query_executable)(
        const void *device_address, hsa_executable_t *executable);
    hsa_status_t (*hsa_ven_amd_loader_executable_iterate_loaded_code_objects)(
        hsa_executable_t executable,
        hsa_status_t (*callback)(hsa_executable_t executable, hsa_loaded_code_object_t loaded, void *data), void *data);
    hsa_status_t (*hsa_ven_amd_loader_loaded_code_object_get_info)(
        hsa_loaded_code_object_t loaded, hsa_ven_amd_loader_loaded_code_object_info_t attribute, void *value);
    hsa_status_t (*hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size)(
        hsa_file_t file, size_t offset, size_t size, hsa_code_object_reader_t *reader);
} hsa_ven_amd_loader_1_02_pfn_t;

typedef struct hsa_ven_amd_loader_1_03_pfn_s {
    hsa_status_t (*hsa_ven_amd_loader_query_host_address)(
        const void *device_address, const void **host_address);
    hsa_status_t (*hsa_ven_amd_loader_query_segment_descriptors)(
        hsa_ven_amd_loader_segment_descriptor_t *descriptors, size_t *count);
    hsa_status_t (*hsa_ven_amd_loader_query_executable)(
        const void *device_address, hsa_executable_t *executable);
    hsa_status_t (*hsa_ven_amd_loader_executable_iterate_loaded_code_objects)(
        hsa_executable_t executable,
        hsa_status_t (*callback)(hsa_executable_t executable, hsa_loaded_code_object_t loaded, void *data), void *data);
    hsa_status_t (*hsa_ven_amd_loader_loaded_code_object_get_info)(
        hsa_loaded_code_object_t loaded, hsa_ven_amd_loader_loaded_code_object_info_t attribute, void *value);
    hsa_status_t (*hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size)(
        hsa_file_t file, size_t offset, size_t size, hsa_code_object_reader_t *reader);
    hsa_status_t (*hsa_ven_amd_loader_iterate_executables)(
        hsa_status_t (*callback)(hsa_executable_t executable, void *data), void *data);
} hsa_ven_amd_loader_1_03_pfn_t;

#ifdef __cplusplus
}
#endif

#endif
