// A client that works as GCC's libgomp HSA plugin does. It is not linked with the library, defines a variable for a
// program of two modules, and has a second queue on which kernels start kernels and wait for them.

#define _GNU_SOURCE
#include "check.h"
#include <dlfcn.h>
#include <hsa/hsa_ext_finalize.h>
#include <stdlib.h>
#include <string.h>

enum { ITEMS = 1000, ROUNDS = 20, FIRST_FACTOR = 3 };

static void *library;
static hsa_agent_t agent;
static hsa_region_t kernarg_region;
static uint32_t factor = FIRST_FACTOR, sums[ITEMS];

static void *look_up(const char *name) {
    void *function = dlsym(library, name);
    if (!function) fail(__FILE__, __LINE__, name, 0);
    return function;
}

#define CALL(name, ...) ((__typeof__(&name))look_up(#name))(__VA_ARGS__)

static void open_library(void) {
    CHECK(!dlsym(RTLD_DEFAULT, "hsa_init"));
    CHECK((library = dlopen("libhsa-runtime64.so", RTLD_LAZY)));
    Dl_info info;
    CHECK(dladdr(look_up("hsa_init"), &info) && strlen(info.dli_fname) == strlen(LIBRARY) - strlen(".1"));
    CHECK(strncmp(info.dli_fname, LIBRARY, strlen(info.dli_fname)) == 0);
}

static hsa_status_t take_gpu(hsa_agent_t found, void *unused) {
    uint32_t device, features, queue_type;
    OK(CALL(hsa_agent_get_info, found, HSA_AGENT_INFO_DEVICE, &device));
    OK(CALL(hsa_agent_get_info, found, HSA_AGENT_INFO_FEATURE, &features));
    OK(CALL(hsa_agent_get_info, found, HSA_AGENT_INFO_QUEUE_TYPE, &queue_type));
    if (device != HSA_DEVICE_TYPE_GPU || !(features & HSA_AGENT_FEATURE_KERNEL_DISPATCH) ||
        queue_type != HSA_QUEUE_TYPE_MULTI)
        return HSA_STATUS_SUCCESS;
    agent = found;
    return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t take_kernarg_region(hsa_region_t region, void *unused) {
    uint32_t segment, flags;
    OK(CALL(hsa_region_get_info, region, HSA_REGION_INFO_SEGMENT, &segment));
    OK(CALL(hsa_region_get_info, region, HSA_REGION_INFO_GLOBAL_FLAGS, &flags));
    if (segment != HSA_REGION_SEGMENT_GLOBAL || !(flags & HSA_REGION_GLOBAL_FLAG_KERNARG)) return HSA_STATUS_SUCCESS;
    kernarg_region = region;
    return HSA_STATUS_INFO_BREAK;
}

static void on_error(hsa_status_t status, hsa_queue_t *queue, void *unused) {
    fail(__FILE__, __LINE__, "no queue fails", status);
}

static hsa_queue_t *largest_queue(void) {
    uint32_t size;
    hsa_queue_t *queue;
    OK(CALL(hsa_agent_get_info, agent, HSA_AGENT_INFO_QUEUE_MAX_SIZE, &size));
    OK(CALL(hsa_queue_create, agent, size, HSA_QUEUE_TYPE_MULTI, on_error, NULL, UINT32_MAX, UINT32_MAX, &queue));
    return queue;
}

static hsa_executable_t build(void) {
    static const char *paths[2] = {"plugin_kernels.brig", "plugin_functions.brig"};
    static uint64_t modules[2][1 << 12];
    hsa_ext_program_t program;
    OK(CALL(hsa_ext_program_create, HSA_MACHINE_MODEL_LARGE, HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
            NULL, &program));
    for (int i = 0; i < 2; i++) {
        FILE *file = fopen(paths[i], "rb");
        CHECK(file && fread(modules[i], 1, sizeof modules[i], file) > 0 && feof(file) && fclose(file) == 0);
        OK(CALL(hsa_ext_program_add_module, program, (hsa_ext_module_t)modules[i]));
    }
    hsa_isa_t isa;
    hsa_code_object_t code;
    OK(CALL(hsa_agent_get_info, agent, HSA_AGENT_INFO_ISA, &isa));
    OK(CALL(hsa_ext_program_finalize, program, isa, HSA_EXT_FINALIZER_CALL_CONVENTION_AUTO,
            (hsa_ext_control_directives_t){0}, "", HSA_CODE_OBJECT_TYPE_PROGRAM, &code));

    // The definition comes before the code that declares the variable.
    hsa_executable_t executable;
    OK(CALL(hsa_executable_create, HSA_PROFILE_FULL, HSA_EXECUTABLE_STATE_UNFROZEN, "", &executable));
    OK(CALL(hsa_executable_global_variable_define, executable, "&factor", &factor));
    OK(CALL(hsa_executable_load_code_object, executable, agent, code, ""));
    OK(CALL(hsa_executable_freeze, executable, ""));
    OK(CALL(hsa_ext_program_destroy, program));
    return executable;
}

// The packet has a completion signal, and a copy of the arguments.
static hsa_kernel_dispatch_packet_t prepare(hsa_executable_t executable, const char *name, uint32_t items,
                                            const void *arguments, size_t length) {
    hsa_kernel_dispatch_packet_t packet = {
        .header = HSA_PACKET_TYPE_KERNEL_DISPATCH | HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_ACQUIRE_FENCE_SCOPE |
                  HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_RELEASE_FENCE_SCOPE,
        .setup = 1,
        .workgroup_size_x = 64,
        .grid_size_x = items,
    };
    hsa_executable_symbol_t kernel;
    uint32_t size;
    OK(CALL(hsa_executable_get_symbol, executable, NULL, name, agent, 0, &kernel));
#define ASK(what, to) OK(CALL(hsa_executable_symbol_get_info, kernel, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_##what, to))
    ASK(OBJECT, &packet.kernel_object);
    ASK(GROUP_SEGMENT_SIZE, &packet.group_segment_size);
    ASK(PRIVATE_SEGMENT_SIZE, &packet.private_segment_size);
    ASK(KERNARG_SEGMENT_SIZE, &size);
    CHECK(length <= size);
    OK(CALL(hsa_memory_allocate, kernarg_region, size, &packet.kernarg_address));
    memcpy(packet.kernarg_address, arguments, length);
    OK(CALL(hsa_signal_create, 1, 0, NULL, &packet.completion_signal));
    return packet;
}

static void run(hsa_queue_t *queue, hsa_kernel_dispatch_packet_t packet) {
    uint64_t index = CALL(hsa_queue_add_write_index_release, queue, 1);
    hsa_kernel_dispatch_packet_t *slot = (hsa_kernel_dispatch_packet_t *)queue->base_address + index % queue->size;
    memcpy((char *)slot + 2, (char *)&packet + 2, sizeof packet - 2);
    __atomic_store_n(&slot->header, packet.header, __ATOMIC_RELEASE);
    CALL(hsa_signal_store_release, queue->doorbell_signal, index);
    CHECK(CALL(hsa_signal_wait_acquire, packet.completion_signal, HSA_SIGNAL_CONDITION_LT, 1, UINT64_MAX,
               HSA_WAIT_STATE_BLOCKED) == 0);
}

int main(void) {
    alarm(300); // A hang becomes a failure.
    open_library();
    OK(CALL(hsa_init));
    EXPECT(HSA_STATUS_INFO_BREAK, CALL(hsa_iterate_agents, take_gpu, NULL));
    EXPECT(HSA_STATUS_INFO_BREAK, CALL(hsa_agent_iterate_regions, agent, take_kernarg_region, NULL));
    hsa_queue_t *for_host = largest_queue(), *for_kernels = largest_queue();
    hsa_executable_t executable = build();

    hsa_kernel_dispatch_packet_t child = prepare(executable, "&child", ITEMS, &(void *){sums}, sizeof(void *));
    uint64_t arguments[] = {(uintptr_t)for_kernels, (uintptr_t)&child, ROUNDS};
    run(for_host, prepare(executable, "&parent", 1, arguments, sizeof arguments));

    CHECK(factor == FIRST_FACTOR + ROUNDS && CALL(hsa_queue_load_read_index_acquire, for_kernels) == ROUNDS);
    for (int i = 0; i < ITEMS; i++) CHECK(sums[i] == i * (ROUNDS * FIRST_FACTOR + ROUNDS * (ROUNDS - 1) / 2));
    OK(CALL(hsa_executable_destroy, executable));
    OK(CALL(hsa_queue_destroy, for_host));
    OK(CALL(hsa_queue_destroy, for_kernels));
    OK(CALL(hsa_shut_down));
    CHECK(dlclose(library) == 0);
}
