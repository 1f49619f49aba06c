// For the tests that finalize. The driver assembles each .hsail here into the folder that a test runs in.

#include "common.h"

static inline hsa_ext_module_t read_module(const char *path) {
    FILE *file = fopen(path, "rb");
    void *bytes = malloc(1 << 16);
    CHECK(file && bytes && fread(bytes, 1, 1 << 16, file) > 0 && feof(file));
    fclose(file);
    return bytes;
}

static inline hsa_ext_program_t new_program(void) {
    hsa_ext_program_t program;
    OK(hsa_ext_program_create(HSA_MACHINE_MODEL_LARGE, HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
                              &program));
    return program;
}

static inline hsa_code_object_t finalize_with(const char *path, hsa_ext_control_directives_t directives) {
    hsa_ext_module_t module = read_module(path);
    hsa_ext_program_t program = new_program();
    hsa_isa_t isa = INFO(hsa_isa_t, hsa_agent_get_info, agent, HSA_AGENT_INFO_ISA);
    hsa_code_object_t code;
    OK(hsa_ext_program_add_module(program, module));
    OK(hsa_ext_program_finalize(program, isa, 0, directives, NULL, HSA_CODE_OBJECT_TYPE_PROGRAM, &code));
    OK(hsa_ext_program_destroy(program));
    free(module);
    return code;
}

static inline hsa_code_object_t finalize(const char *path) {
    return finalize_with(path, (hsa_ext_control_directives_t){0});
}

// An executable that is not frozen yet.
static inline hsa_executable_t load(hsa_code_object_t code) {
    hsa_executable_t executable;
    OK(hsa_executable_create(HSA_PROFILE_FULL, HSA_EXECUTABLE_STATE_UNFROZEN, NULL, &executable));
    OK(hsa_executable_load_code_object(executable, agent, code, NULL));
    return executable;
}

static inline hsa_executable_symbol_t find(hsa_executable_t executable, const char *name) {
    hsa_executable_symbol_t symbol;
    OK(hsa_executable_get_symbol_by_name(executable, name, &agent, &symbol));
    return symbol;
}

#define SYMBOL(type, symbol, name) INFO(type, hsa_executable_symbol_get_info, symbol, HSA_EXECUTABLE_SYMBOL_INFO_##name)

enum { BARRIER_BIT = 1 << HSA_PACKET_HEADER_BARRIER };

// A dispatch in one dimension, which leaves the others at 0. It waits for all earlier packets.
static inline hsa_kernel_dispatch_packet_t dispatch(hsa_executable_t executable, const char *name, uint32_t size,
                                                    uint16_t group, void *arguments) {
    hsa_executable_symbol_t kernel = find(executable, name);
    return (hsa_kernel_dispatch_packet_t){
        .header = HSA_PACKET_TYPE_KERNEL_DISPATCH | BARRIER_BIT,
        .setup = 1,
        .workgroup_size_x = group,
        .grid_size_x = size,
        .private_segment_size = SYMBOL(uint32_t, kernel, KERNEL_PRIVATE_SEGMENT_SIZE),
        .group_segment_size = SYMBOL(uint32_t, kernel, KERNEL_GROUP_SEGMENT_SIZE),
        .kernel_object = SYMBOL(uint64_t, kernel, KERNEL_OBJECT),
        .kernarg_address = arguments,
    };
}

static inline void run(hsa_queue_t *queue, hsa_kernel_dispatch_packet_t packet) {
    packet.completion_signal = new_signal(1);
    submit(queue, &packet);
    await(packet.completion_signal, 0);
    OK(hsa_signal_destroy(packet.completion_signal));
}
