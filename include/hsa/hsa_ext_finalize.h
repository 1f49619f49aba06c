// The HSA finalizer extension, version 1.1: turns BRIG modules into code objects.

#ifndef GANGWAY_HSA_EXT_FINALIZE_H
#define GANGWAY_HSA_EXT_FINALIZE_H

#include "hsa.h"

#ifdef __cplusplus
extern "C" {
#endif

/// More values of hsa_status_t.
enum {
    HSA_EXT_STATUS_ERROR_INVALID_PROGRAM = 0x2000,
    HSA_EXT_STATUS_ERROR_INVALID_MODULE = 0x2001,
    HSA_EXT_STATUS_ERROR_INCOMPATIBLE_MODULE = 0x2002,
    HSA_EXT_STATUS_ERROR_MODULE_ALREADY_INCLUDED = 0x2003,
    HSA_EXT_STATUS_ERROR_SYMBOL_MISMATCH = 0x2004,
    HSA_EXT_STATUS_ERROR_FINALIZATION_FAILED = 0x2005,
    HSA_EXT_STATUS_ERROR_DIRECTIVE_MISMATCH = 0x2006,
    HSA_EXT_STATUS_ERROR_INVALID_CODE_OBJECT_WRITER = 0x2007,
};

struct BrigModuleHeader;
typedef struct BrigModuleHeader *BrigModule_t;

/// The first byte of a BRIG module in memory.
typedef BrigModule_t hsa_ext_module_t;

/// Modules that are finalized together.
typedef struct hsa_ext_program_s {
    uint64_t handle;
} hsa_ext_program_t;

typedef enum {
    HSA_EXT_PROGRAM_INFO_MACHINE_MODEL = 0, ///< hsa_machine_model_t
    HSA_EXT_PROGRAM_INFO_PROFILE = 1, ///< hsa_profile_t
    HSA_EXT_PROGRAM_INFO_DEFAULT_FLOAT_ROUNDING_MODE = 2, ///< hsa_default_float_rounding_mode_t
} hsa_ext_program_info_t;

typedef enum {
    HSA_EXT_FINALIZER_CALL_CONVENTION_AUTO = -1,
} hsa_ext_finalizer_call_convention_t;

/// Promises about every kernel's dispatches. A field counts only if the mask has the bit that BRIG numbers it by.
typedef struct hsa_ext_control_directives_s {
    uint64_t control_directives_mask;
    uint16_t break_exceptions_mask;
    uint16_t detect_exceptions_mask;
    uint32_t max_dynamic_group_size;
    uint64_t max_flat_grid_size;
    uint32_t max_flat_workgroup_size;
    uint32_t reserved1;
    uint64_t required_grid_size[3];
    hsa_dim3_t required_workgroup_size;
    uint8_t required_dim;
    uint8_t reserved2[75];
} hsa_ext_control_directives_t;

hsa_status_t hsa_ext_program_create(
    hsa_machine_model_t machine_model, hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding,
    const char *options, hsa_ext_program_t *program);
hsa_status_t hsa_ext_program_destroy(hsa_ext_program_t program);

/// Checks the module and links it with those that the program has.
hsa_status_t hsa_ext_program_add_module(hsa_ext_program_t program, hsa_ext_module_t module);
hsa_status_t hsa_ext_program_iterate_modules(
    hsa_ext_program_t program, hsa_status_t (*callback)(hsa_ext_program_t program, hsa_ext_module_t module, void *data),
    void *data);
hsa_status_t hsa_ext_program_get_info(hsa_ext_program_t program, hsa_ext_program_info_t attribute, void *value);

/// Makes one code object of the whole program, as version 1.0 does.
hsa_status_t hsa_ext_program_finalize(
    hsa_ext_program_t program, hsa_isa_t isa, int32_t call_convention, hsa_ext_control_directives_t directives,
    const char *options, hsa_code_object_type_t type, hsa_code_object_t *code_object);

/// A file or memory that takes the finalizer's output.
typedef struct hsa_ext_code_object_writer_s {
    uint64_t handle;
} hsa_ext_code_object_writer_t;

/// Empties the file, which has to stay open for as long as the writer exists.
hsa_status_t hsa_ext_code_object_writer_create_from_file(hsa_file_t file, hsa_ext_code_object_writer_t *writer);

/// The callback provides the memory for each code object, which stays the program's own.
hsa_status_t hsa_ext_code_object_writer_create_from_memory(
    hsa_status_t (*allocate)(size_t size, size_t alignment, void **address, void *data), void *data,
    hsa_ext_code_object_writer_t *writer);
hsa_status_t hsa_ext_code_object_writer_destroy(hsa_ext_code_object_writer_t writer);

/// Writes the variables of program allocation, for hsa_executable_load_program_code_object.
hsa_status_t hsa_ext_program_code_object_finalize(
    hsa_ext_program_t program, const char *options, hsa_ext_code_object_writer_t writer);

/// Writes the kernels and the variables of agent allocation, for hsa_executable_load_agent_code_object.
hsa_status_t hsa_ext_agent_code_object_finalize(
    hsa_ext_program_t program, hsa_isa_t isa, const char *options, hsa_ext_code_object_writer_t writer);

/// The instruction sets that the finalizer compiles for.
hsa_status_t hsa_ext_finalizer_iterate_isa(hsa_status_t (*callback)(hsa_isa_t isa, void *data), void *data);
hsa_status_t hsa_ext_isa_from_name(const char *name, hsa_isa_t *isa);
hsa_status_t hsa_ext_isa_get_info(hsa_isa_t isa, hsa_isa_info_t attribute, void *value);

#define hsa_ext_finalizer_1_00

/// What hsa_system_get_extension_table writes for version 1.0 of HSA_EXTENSION_FINALIZER.
typedef struct hsa_ext_finalizer_1_00_pfn_s {
    hsa_status_t (*hsa_ext_program_create)(
        hsa_machine_model_t machine_model, hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding,
        const char *options, hsa_ext_program_t *program);
    hsa_status_t (*hsa_ext_program_destroy)(hsa_ext_program_t program);
    hsa_status_t (*hsa_ext_program_add_module)(hsa_ext_program_t program, hsa_ext_module_t module);
    hsa_status_t (*hsa_ext_program_iterate_modules)(
        hsa_ext_program_t program,
        hsa_status_t (*callback)(hsa_ext_program_t program, hsa_ext_module_t module, void *data), void *data);
    hsa_status_t (*hsa_ext_program_get_info)(hsa_ext_program_t program, hsa_ext_program_info_t attribute, void *value);
    hsa_status_t (*hsa_ext_program_finalize)(
        hsa_ext_program_t program, hsa_isa_t isa, int32_t call_convention, hsa_ext_control_directives_t directives,
        const char *options, hsa_code_object_type_t type, hsa_code_object_t *code_object);
} hsa_ext_finalizer_1_00_pfn_t;

#define hsa_ext_finalizer_1

/// The table of version 1.1.
typedef struct hsa_ext_finalizer_1_pfn_s {
    hsa_status_t (*hsa_ext_program_create)(
        hsa_machine_model_t machine_model, hsa_profile_t profile, hsa_default_float_rounding_mode_t rounding,
        const char *options, hsa_ext_program_t *program);
    hsa_status_t (*hsa_ext_program_destroy)(hsa_ext_program_t program);
    hsa_status_t (*hsa_ext_program_add_module)(hsa_ext_program_t program, hsa_ext_module_t module);
    hsa_status_t (*hsa_ext_program_iterate_modules)(
        hsa_ext_program_t program,
        hsa_status_t (*callback)(hsa_ext_program_t program, hsa_ext_module_t module, void *data), void *data);
    hsa_status_t (*hsa_ext_program_get_info)(hsa_ext_program_t program, hsa_ext_program_info_t attribute, void *value);
    hsa_status_t (*hsa_ext_program_finalize)(
        hsa_ext_program_t program, hsa_isa_t isa, int32_t call_convention, hsa_ext_control_directives_t directives,
        const char *options, hsa_code_object_type_t type, hsa_code_object_t *code_object);
    hsa_status_t (*hsa_ext_code_object_writer_create_from_file)(hsa_file_t file, hsa_ext_code_object_writer_t *writer);
    hsa_status_t (*hsa_ext_code_object_writer_create_from_memory)(
        hsa_status_t (*allocate)(size_t size, size_t alignment, void **address, void *data), void *data,
        hsa_ext_code_object_writer_t *writer);
    hsa_status_t (*hsa_ext_code_object_writer_destroy)(hsa_ext_code_object_writer_t writer);
    hsa_status_t (*hsa_ext_program_code_object_finalize)(
        hsa_ext_program_t program, const char *options, hsa_ext_code_object_writer_t writer);
    hsa_status_t (*hsa_ext_agent_code_object_finalize)(
        hsa_ext_program_t program, hsa_isa_t isa, const char *options, hsa_ext_code_object_writer_t writer);
} hsa_ext_finalizer_1_pfn_t;

#ifdef __cplusplus
}
#endif

#endif
