// Adds two vectors with the kernel in vector_add.hsail. docs/cli.md shows how to build and run it.

#include <hsa/hsa.h>
#include <hsa/hsa_ext_finalize.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT 1000000
#define CHECK(call) check(call, #call)

static void check(hsa_status_t status, const char *call) {
    if (status == HSA_STATUS_SUCCESS || status == HSA_STATUS_INFO_BREAK) return;
    const char *text = "an unknown status";
    hsa_status_string(status, &text);
    fprintf(stderr, "%s\n    failed with %s\n", call, text);
    exit(1);
}

static void *read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    void *bytes = size > 0 ? malloc(size) : NULL;
    if (!bytes || fseek(file, 0, SEEK_SET) != 0 || fread(bytes, size, 1, file) != 1) {
        fprintf(stderr, "cannot read %s\n", path);
        exit(1);
    }
    fclose(file);
    return bytes;
}

static hsa_status_t take_first(hsa_agent_t agent, void *found) {
    *(hsa_agent_t *)found = agent;
    return HSA_STATUS_INFO_BREAK;
}

// Compiles a BRIG module for the agent, loads it, and finds a kernel.
static hsa_executable_symbol_t load_kernel(hsa_agent_t agent, hsa_ext_module_t module, const char *name) {
    hsa_isa_t isa;
    hsa_ext_program_t program;
    hsa_code_object_t code;
    CHECK(hsa_agent_get_info(agent, HSA_AGENT_INFO_ISA, &isa));
    CHECK(hsa_ext_program_create(HSA_MACHINE_MODEL_LARGE, HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT,
                                 NULL, &program));
    CHECK(hsa_ext_program_add_module(program, module));
    CHECK(hsa_ext_program_finalize(program, isa, 0, (hsa_ext_control_directives_t){0}, NULL,
                                   HSA_CODE_OBJECT_TYPE_PROGRAM, &code));

    hsa_executable_t executable;
    hsa_executable_symbol_t kernel;
    CHECK(hsa_executable_create(HSA_PROFILE_FULL, HSA_EXECUTABLE_STATE_UNFROZEN, NULL, &executable));
    CHECK(hsa_executable_load_code_object(executable, agent, code, NULL));
    CHECK(hsa_executable_freeze(executable, NULL));
    CHECK(hsa_executable_get_symbol_by_name(executable, name, &agent, &kernel));
    return kernel;
}

// Runs a kernel with no group or private memory over `count` work-items, and waits for it.
static void run(hsa_agent_t agent, hsa_executable_symbol_t kernel, uint32_t count, void *arguments) {
    hsa_queue_t *queue;
    hsa_signal_t done;
    CHECK(hsa_queue_create(agent, 64, HSA_QUEUE_TYPE_SINGLE, NULL, NULL, UINT32_MAX, UINT32_MAX, &queue));
    CHECK(hsa_signal_create(1, 0, NULL, &done));

    uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
    hsa_kernel_dispatch_packet_t *packet = (hsa_kernel_dispatch_packet_t *)queue->base_address + index % queue->size;
    packet->setup = 1 << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS;
    packet->workgroup_size_x = 256;
    packet->grid_size_x = count;
    packet->workgroup_size_y = packet->workgroup_size_z = packet->grid_size_y = packet->grid_size_z = 1;
    packet->kernarg_address = arguments;
    packet->completion_signal = done;
    CHECK(hsa_executable_symbol_get_info(kernel, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &packet->kernel_object));

    // The header hands the packet to the agent, so it comes last.
    uint16_t header = HSA_PACKET_TYPE_KERNEL_DISPATCH |
                      HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
                      HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
    __atomic_store_n(&packet->header, header, __ATOMIC_RELEASE);
    hsa_signal_store_screlease(queue->doorbell_signal, index);
    while (hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX, HSA_WAIT_STATE_BLOCKED) != 0) {}
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fprintf(stderr, "usage: %s vector_add.brig\n", argv[0]);
        return 2;
    }
    // The agent has the full profile, so kernels can use any of the program's memory.
    static float a[COUNT], b[COUNT], sum[COUNT];
    _Alignas(16) float *arguments[] = {sum, a, b};
    for (int i = 0; i < COUNT; i++) a[i] = i, b[i] = 2 * i + 1;

    hsa_agent_t agent;
    void *module = read_file(argv[1]);
    CHECK(hsa_init());
    CHECK(hsa_iterate_agents(take_first, &agent));
    run(agent, load_kernel(agent, module, "&vector_add"), COUNT, arguments);
    CHECK(hsa_shut_down()); // This frees all that was made above.
    free(module);

    int right = 0;
    for (int i = 0; i < COUNT; i++) right += sum[i] == a[i] + b[i];
    printf("%d of %d sums are right\n", right, COUNT);
    return right != COUNT;
}
