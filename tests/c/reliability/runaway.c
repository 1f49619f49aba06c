// Kernels that never end, and the largest grid.

#include "../code.h"

static hsa_executable_t executable;
static _Alignas(8) volatile uint32_t words[4];
static _Alignas(16) struct { volatile uint32_t *words; hsa_signal_t never; } arguments = {words};

static void reset(void) {
    for (int i = 0; i < 4; i++) words[i] = 0;
}

static void stop(const char *name, uint32_t rows, int inactivates) {
    reset();
    hsa_queue_t *queue = new_queue(8);
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, name, UINT32_MAX, 64, &arguments);
    packet.setup = 2, packet.grid_size_y = rows, packet.workgroup_size_y = 1;
    packet.completion_signal = new_signal(2);
    submit(queue, &packet), submit(queue, &packet);
    while (!words[0]) usleep(100);
    SETTLE();
    OK(inactivates ? hsa_queue_inactivate(queue) : hsa_queue_destroy(queue));
    reset();
    SETTLE();
    CHECK(!words[0] && hsa_signal_load_scacquire(packet.completion_signal) == 2);
    if (inactivates) OK(hsa_queue_destroy(queue));
}

static void stop_before_the_loops_end(const char *name) {
    reset();
    hsa_queue_t *queue = new_queue(8);
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, name, 64, 64, &arguments);
    submit(queue, &packet);
    while (!words[1]) usleep(100);
    OK(hsa_queue_destroy(queue));
    CHECK(!words[2]);
}

static void count_ends(hsa_queue_t *queue, const char *name, uint32_t size, uint16_t group) {
    reset();
    run(queue, dispatch(executable, name, size, group, &arguments));
    // The IDs at the two ends come in pairs that make 2^32 - 2.
    uint64_t sum = words[2] | (uint64_t)words[3] << 32;
    CHECK(size == UINT32_MAX ? words[0] == 2000 && sum == 1000 * (UINT32_MAX - 1ull) : words[0] == 1000 && sum == 499500);
}

// Slots for headers and doorbells are used again after some dozens of others.
static void new_queues_start_empty(void) {
    hsa_signal_t done = new_signal(0), doorbells[100];
    int reused = 0;
    for (int round = 0; round < 100; round++) {
        hsa_queue_t *queue = new_queue(8);
        doorbells[round] = queue->doorbell_signal;
        for (int old = 0; old < round; old++) {
            reused += (uint32_t)doorbells[old].handle == (uint32_t)queue->doorbell_signal.handle;
            hsa_signal_store_screlease(doorbells[old], 7);
        }
        CHECK(hsa_signal_load_scacquire(queue->doorbell_signal) == 0 && !hsa_queue_load_write_index_relaxed(queue));
        hsa_barrier_and_packet_t packet = {.header = HSA_PACKET_TYPE_BARRIER_AND, .completion_signal = done};
        submit(queue, &packet);
        await(done, -1 - round);
        // These stay in the ring, behind one that waits.
        submit(queue, &(hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND, .dep_signal = {arguments.never}});
        for (int i = 0; i < 6; i++) submit(queue, &packet);
        OK(hsa_queue_destroy(queue));
    }
    CHECK(reused > 0 && hsa_signal_load_scacquire(done) == -100);
}

static hsa_status_t allocate(size_t size, hsa_callback_data_t unused, void **address) {
    *address = malloc(size);
    return HSA_STATUS_SUCCESS;
}

// Narrow work-groups ask for a variant, which this compiler never finishes. It removes itself once it runs.
static void a_hung_compiler_is_stopped(const char *compiler) {
    alarm(100);
    // Code gets the settings of the time when it is read.
    void *bytes;
    size_t size;
    hsa_code_object_t code;
    OK(hsa_code_object_serialize(finalize("runaway.brig"), allocate, (hsa_callback_data_t){0}, NULL, &bytes, &size));
    CHECK(!setenv("GANGWAY_CC", compiler, 1));
    OK(hsa_code_object_deserialize(bytes, size, NULL, &code));
    executable = load(code);
    OK(hsa_executable_freeze(executable, NULL));
    hsa_queue_t *queue = new_queue(8);
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, "&ends_by_group", 2, 2, &arguments);
    packet.setup = 2, packet.grid_size_y = 1 << 21, packet.workgroup_size_y = 2;
    submit(queue, &packet);
    while (!access(compiler, F_OK)) usleep(1000);
    OK(hsa_queue_destroy(queue));
}

int main(int count, char **compiler) {
    start();
    if (count > 1) return a_hung_compiler_is_stopped(compiler[1]), 0;
    executable = load(finalize("runaway.brig"));
    OK(hsa_executable_freeze(executable, NULL));
    arguments.never = new_signal(1);
    hsa_queue_t *bystander = new_queue(8);
    const char *names[] = {"&uniform", "&divergent", "&nested", "&barriers", "&spin", "&signal", "&counted", "&brief"};
    for (int i = 0; i < 16; i++) {
        stop(names[i / 2], 1 << 30, i % 2);
        count_ends(bystander, "&ends", 1 << 20, 64);
    }
    const char *loops[] = {"&short_rising", "&short_wrapping", "&short_divergent", "&short_nested"};
    for (int i = 0; i < 4; i++) stop_before_the_loops_end(loops[i]);
    new_queues_start_empty();
    count_ends(bystander, "&ends", UINT32_MAX, 256);
    count_ends(bystander, "&ends_by_group", UINT32_MAX, 1000);
    CHECK(words[1] == (1 << 22) - 1);
    OK(hsa_shut_down());
}
