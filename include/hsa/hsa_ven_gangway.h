// Gangway's vendor extension: OpenCL C and SPIR-V as sources of kernels, and what a kernel says of its arguments.
//
// Such a kernel NAME is the symbol "&NAME". Its kernarg segment starts with three uint64_t that are added to its
// global IDs. A fourth may say which of its buffers overlap, and its arguments follow at the offsets that
// hsa_ven_gangway_kernel_get_argument gives.

#ifndef GANGWAY_HSA_VEN_GANGWAY_H
#define GANGWAY_HSA_VEN_GANGWAY_H

#include "hsa.h"
#include "hsa_ext_finalize.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Takes bytes that are valid only during the call. A call whose log has a `write` prints nothing itself.
typedef struct hsa_ven_gangway_sink_s {
    void (*write)(const void *bytes, size_t size, void *data);
    void *data;
} hsa_ven_gangway_sink_t;

/// A file that `#include "name"` finds before any on disk.
typedef struct hsa_ven_gangway_header_s {
    const char *name;
    const char *text;
    size_t size;
} hsa_ven_gangway_header_t;

/// Compiles OpenCL C, with the options of clCompileProgram, and writes one module for
/// hsa_ven_gangway_program_add_compiled. Its format is Gangway's own affair, and later releases will read it. This
/// needs only clang. The log gets the compiler's messages. A bad option gives HSA_STATUS_ERROR_INVALID_ARGUMENT, and
/// any other failure HSA_EXT_STATUS_ERROR_FINALIZATION_FAILED.
hsa_status_t hsa_ven_gangway_compile_source(const char *source, size_t size, const char *options,
                                            const hsa_ven_gangway_header_t *headers, size_t header_count,
                                            hsa_ven_gangway_sink_t module, hsa_ven_gangway_sink_t log);

/// Like hsa_ven_gangway_compile_source, but writes a SPIR-V module. This needs llvm-spirv too.
hsa_status_t hsa_ven_gangway_compile_opencl(const char *source, size_t size, const char *options,
                                            const hsa_ven_gangway_header_t *headers, size_t header_count,
                                            hsa_ven_gangway_sink_t module, hsa_ven_gangway_sink_t log);

/// Adds a copy of a module from hsa_ven_gangway_compile_source, or of a SPIR-V module. A program may hold both kinds,
/// but then no BRIG.
hsa_status_t hsa_ven_gangway_program_add_compiled(hsa_ext_program_t program, const void *module, size_t size,
                                                  hsa_ven_gangway_sink_t log);

/// Like hsa_ven_gangway_program_add_compiled, for SPIR-V alone.
hsa_status_t hsa_ven_gangway_program_add_spirv(hsa_ext_program_t program, const void *module, size_t size,
                                               hsa_ven_gangway_sink_t log);

/// Like hsa_ext_program_finalize with no control directives, but the reason for a failure goes to the log.
hsa_status_t hsa_ven_gangway_program_finalize(hsa_ext_program_t program, const char *options,
                                              hsa_ven_gangway_sink_t log, hsa_code_object_t *code_object);

/// With the option -fdefer-kernels, finalizing OpenCL C or SPIR-V to a code object handle reports the program's errors
/// but compiles no kernel. This call compiles one kernel of a frozen executable, or waits until that is done. Until
/// then its group segment size is an upper bound, its preferred multiple is a guess, and its private segment size and
/// `ignores_workgroups` are not known. A dispatch compiles its kernel too. A kernel that has its code is left as it is.
hsa_status_t hsa_ven_gangway_kernel_compile(hsa_executable_symbol_t kernel, hsa_ven_gangway_sink_t log);

/// Says that such a kernel will probably be needed, and returns at once. It may then be compiled in the background.
hsa_status_t hsa_ven_gangway_kernel_prefetch(hsa_executable_symbol_t kernel);

/// Its strings live as long as the executable.
typedef struct hsa_ven_gangway_kernel_s {
    uint32_t argument_count;
    uint32_t has_global_offset; ///< 1 if the kernarg segment starts with a global offset, and otherwise 0.
    uint32_t required_workgroup_size[3]; ///< Zeros if any size will do.
    uint32_t preferred_workgroup_multiple[3]; ///< Work-groups run fastest at multiples of this size.
    uint32_t ignores_workgroups; ///< 1 if the kernel cannot observe its work-groups, so that their size makes no difference.
    const char *attributes; ///< As OpenCL C spells them, with spaces between.
    uint64_t variables_size; ///< The bytes of all global variables in its code object.
    uint32_t sub_group_size; ///< The flattened local IDs in each sub-group but a work-group's last, which may have fewer.
    uint32_t required_sub_group_size; ///< That size if the kernel asked for it, and otherwise 0.
    uint32_t is_constructor; ///< 1 if it constructs the program's variables, and has to run once, with one work-item, before the other kernels.
    uint64_t reaches_offset; ///< Where a checked kernel takes its table of hsa_ven_gangway_reach_t, from the start of the kernarg segment. 0 if it takes none.
} hsa_ven_gangway_kernel_t;

typedef enum {
    HSA_VEN_GANGWAY_ARGUMENT_VALUE = 0,
    HSA_VEN_GANGWAY_ARGUMENT_GLOBAL = 1, ///< An address.
    HSA_VEN_GANGWAY_ARGUMENT_CONSTANT = 2, ///< An address.
    HSA_VEN_GANGWAY_ARGUMENT_LOCAL = 3, ///< A uint32_t offset in the group segment, past the kernel's own part.
    HSA_VEN_GANGWAY_ARGUMENT_SAMPLER = 4, ///< An hsa_ext_sampler_t.
    HSA_VEN_GANGWAY_ARGUMENT_READ_IMAGE = 5, ///< This and the next two are an hsa_ext_image_t.
    HSA_VEN_GANGWAY_ARGUMENT_WRITE_IMAGE = 6,
    HSA_VEN_GANGWAY_ARGUMENT_READ_WRITE_IMAGE = 7,
} hsa_ven_gangway_argument_kind_t;

typedef enum {
    HSA_VEN_GANGWAY_QUALIFIER_CONST = 1,
    HSA_VEN_GANGWAY_QUALIFIER_RESTRICT = 2,
    HSA_VEN_GANGWAY_QUALIFIER_VOLATILE = 4,
} hsa_ven_gangway_qualifier_t;

/// Its strings live as long as the executable, and are empty where the module does not tell.
typedef struct hsa_ven_gangway_argument_s {
    const char *name;
    const char *type_name;
    hsa_ven_gangway_argument_kind_t kind;
    uint32_t qualifiers; ///< A mask of hsa_ven_gangway_qualifier_t.
    uint32_t offset; ///< In the kernarg segment.
    uint32_t size;
} hsa_ven_gangway_argument_t;

/// These two write the first `size` bytes of their structure, which may grow at its end.
hsa_status_t hsa_ven_gangway_kernel_get_info(hsa_executable_symbol_t kernel, size_t size,
                                             hsa_ven_gangway_kernel_t *info);
hsa_status_t hsa_ven_gangway_kernel_get_argument(hsa_executable_symbol_t kernel, uint32_t index, size_t size,
                                                 hsa_ven_gangway_argument_t *argument);

/// A kernel with a global offset runs faster if it knows which of its buffers overlap. If the uint64_t at
/// HSA_VEN_GANGWAY_OVERLAP_OFFSET in its kernarg segment has HSA_VEN_GANGWAY_OVERLAP_TAG as its upper half, then bit n
/// promises that no other argument points into the memory of its nth global or constant pointer, counted from 0.
typedef enum {
    HSA_VEN_GANGWAY_OVERLAP_OFFSET = 24,
    HSA_VEN_GANGWAY_OVERLAP_TAG = 0x6e1da9c3,
} hsa_ven_gangway_overlap_t;

/// A kernel with a `reaches_offset` finds more faults if it knows which memory belongs to each pointer. For that, the
/// uint64_t at HSA_VEN_GANGWAY_OVERLAP_OFFSET has this tag as its upper half, and the length of the table as its lower.
typedef enum {
    HSA_VEN_GANGWAY_REACH_TAG = 0x4b7e52d1,
} hsa_ven_gangway_reach_tag_t;

/// An argument in the table has one of the first three, for all of its memory, and any number of the others.
typedef enum {
    HSA_VEN_GANGWAY_REACH_READ_WRITE = 0,
    HSA_VEN_GANGWAY_REACH_READ_ONLY = 1,
    HSA_VEN_GANGWAY_REACH_WRITE_ONLY = 2,
    HSA_VEN_GANGWAY_REACH_MAPPED_FOR_READING = 3, ///< The host may be reading it.
    HSA_VEN_GANGWAY_REACH_MAPPED_FOR_WRITING = 4, ///< The host may be writing it.
} hsa_ven_gangway_reach_kind_t;

/// Memory that belongs to a global, constant or local pointer.
typedef struct hsa_ven_gangway_reach_s {
    uint64_t start; ///< An address, or for a local pointer an offset in the group segment.
    uint64_t size;
    uint32_t argument; ///< The pointer's offset in the kernarg segment.
    hsa_ven_gangway_reach_kind_t kind;
} hsa_ven_gangway_reach_t;

typedef enum {
    HSA_VEN_GANGWAY_PACKET_LONG_DISPATCH = 0x47,
} hsa_ven_gangway_packet_format_t;

/// Dispatches a kernel that has a global offset over a grid with 2^32 or more work-items in one dimension, and under
/// 2^64 in all. The agent finalizes the kernel again for that. Fields without a comment are as in
/// hsa_kernel_dispatch_packet_t.
typedef struct hsa_ven_gangway_long_dispatch_packet_s {
    uint16_t header; ///< Of the type HSA_PACKET_TYPE_VENDOR_SPECIFIC, and with a fence or the barrier bit.
    uint16_t setup;
    uint16_t workgroup_size[3];
    uint8_t format; ///< HSA_VEN_GANGWAY_PACKET_LONG_DISPATCH.
    uint8_t long_dimension; ///< 0, 1 or 2.
    uint32_t grid_size[3]; ///< That of the long dimension is ignored.
    uint32_t private_segment_size;
    uint32_t group_segment_size;
    uint64_t kernel_object;
    void *kernarg_address;
    uint64_t long_size; ///< The work-items in the long dimension.
    hsa_signal_t completion_signal;
} hsa_ven_gangway_long_dispatch_packet_t;

#ifdef __cplusplus
}
#endif

#endif
