// What AMD's kernels find when they run: their variables, the packet, the queue and signals. And how they fail.

#include "amdgpu.h"

static hsa_executable_t executable;
static hsa_queue_t *queue;

// A checked run sees any access past these bytes.
static void *arguments(const void *values, size_t size) {
    return memcpy(allocate(size), values, size);
}

static void variables(void) {
    int *out = allocate(100 * sizeof(int));
    int *counts = (int *)SYMBOL(uint64_t, find(executable, "counts"), VARIABLE_ADDRESS);
    struct { int *out; int factor; } values = {out, 10};
    int primes[] = {2, 3, 5, 7};
    counts[3] = 50;
    run(queue, dispatch(executable, "use_variables.kd", 100, 64, arguments(&values, 12)));
    for (int id = 0; id < 100; id++) CHECK(out[id] == 10 * primes[id % 4] + 50 + outside);
}

static void packet_and_queue(void) {
    struct { hsa_kernel_dispatch_packet_t packets[4]; amd_queue_t queue; } *seen = allocate(sizeof *seen);
    // From version 5 on, the queue's address is among the hidden arguments.
    void *values[33] = {seen, [26] = queue};
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, "look_around.kd", 64, 64, arguments(values, sizeof values));
    run(queue, packet);
    CHECK(memcmp(&seen->packets[3], &packet, offsetof(hsa_kernel_dispatch_packet_t, completion_signal)) == 0);
    CHECK(seen->queue.hsa_queue.id == queue->id && seen->queue.group_segment_aperture_base_hi == 0x10000);
}

// The kernel ends only after the host has woken, and the host falls asleep while the kernel is compiled.
static void signals(void) {
    hsa_signal_t signals[] = {new_signal(0), new_signal(0)};
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, "call_host.kd", 1, 1, arguments(signals, sizeof signals));
    packet.completion_signal = new_signal(1);
    submit(queue, &packet);
    await(signals[0], 1);
    CHECK(hsa_signal_load_scacquire(packet.completion_signal) == 1);
    hsa_signal_store_screlease(signals[1], 1);
    await(packet.completion_signal, 0);
}

static void faults(void) {
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, "give_up.kd", 1, 1, allocate(256));
    FAILS(EXCEPTION, queue_error(&packet));
    packet = dispatch(executable, "sample_an_image.kd", 1, 1, allocate(256));
    FAILS(ILLEGAL_INSTRUCTION, queue_error(&packet));
    OK(hsa_executable_destroy(executable));
    FAILS(INVALID_CODE_OBJECT, queue_error(&packet));
}

int main(int count, char **words) {
    start_amdgpu();
    executable = load_kernels(words[1]);
    queue = new_queue(8);
    variables();
    packet_and_queue();
    signals();
    faults();
    OK(hsa_shut_down());
}
