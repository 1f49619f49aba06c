// What the HSA Foundation's runtime suite skips on one CPU agent: full queues, the barrier bit, dependencies across
// queues, group memory, and copies between kinds of memory.

#include "code.h"

static hsa_executable_t executable;

static void a_full_queue_runs_once_its_first_packet_is_ready(void) {
    uint32_t size = INFO(uint32_t, hsa_agent_get_info, agent, HSA_AGENT_INFO_QUEUE_MAX_SIZE);
    hsa_queue_t *queue = new_queue(size);
    uint32_t *words = malloc(size * sizeof *words), **arguments = malloc(size * sizeof *arguments);
    hsa_kernel_dispatch_packet_t *ring = queue->base_address, packet = dispatch(executable, "&twice", 1, 1, NULL);
    packet.header = HSA_PACKET_TYPE_INVALID;
    packet.completion_signal = new_signal(size);
    for (uint32_t i = 0; i < size; i++) {
        words[i] = i, arguments[i] = &words[i], packet.kernarg_address = &arguments[i];
        ring[i] = packet;
    }
    hsa_queue_store_write_index_screlease(queue, size);
    for (uint32_t i = size - 1; i > 0; i--)
        __atomic_store_n(&ring[i].header, HSA_PACKET_TYPE_KERNEL_DISPATCH, __ATOMIC_RELEASE);
    hsa_signal_store_screlease(queue->doorbell_signal, size - 1);
    SETTLE();
    CHECK(hsa_signal_load_scacquire(packet.completion_signal) == size);
    __atomic_store_n(&ring[0].header, HSA_PACKET_TYPE_KERNEL_DISPATCH, __ATOMIC_RELEASE);
    hsa_signal_store_screlease(queue->doorbell_signal, size - 1);
    await(packet.completion_signal, 0);
    CHECK(hsa_queue_load_read_index_scacquire(queue) == size);
    for (uint32_t i = 0; i < size; i++) CHECK(words[i] == 2 * i);
    OK(hsa_queue_destroy(queue));
    free(words), free(arguments);
}

static void the_barrier_bit_waits_for_earlier_packets(hsa_fence_scope_t scope) {
    hsa_queue_t *queue = new_queue(8);
    uint32_t word = 0, gate = 0, *arguments[] = {&word, &gate};
    hsa_kernel_dispatch_packet_t add = dispatch(executable, "&add_when_open", 1, 1, arguments);
    hsa_kernel_dispatch_packet_t twice = dispatch(executable, "&twice", 1, 1, arguments);
    add.header &= ~BARRIER_BIT;
    twice.header |= scope << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE;
    twice.header |= HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
    add.header |= scope << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
    twice.completion_signal = new_signal(1);
    submit(queue, &add);
    submit(queue, &twice);
    SETTLE();
    CHECK(hsa_signal_load_scacquire(twice.completion_signal) == 1);
    __atomic_store_n(&gate, 1, __ATOMIC_RELEASE);
    await(twice.completion_signal, 0);
    CHECK(word == 2);
}

// Each queue waits for the one before it, and then doubles the word. Only the value 0 meets a dependency.
static void dependencies_cross_queues(hsa_packet_type_t barrier) {
    enum { QUEUES = 6 };
    uint32_t word = 1, *words = &word;
    hsa_signal_t links[QUEUES + 1];
    for (int i = 0; i <= QUEUES; i++) links[i] = new_signal(1);
    for (int i = QUEUES - 1; i >= 0; i--) {
        hsa_queue_t *queue = new_queue(8);
        hsa_barrier_and_packet_t wait = {.header = barrier};
        hsa_kernel_dispatch_packet_t twice = dispatch(executable, "&twice", 1, 1, &words);
        wait.dep_signal[i % 5] = links[i], twice.completion_signal = links[i + 1];
        submit(queue, &wait);
        submit(queue, &twice);
    }
    hsa_signal_store_screlease(links[0], -1);
    SETTLE();
    for (int i = 1; i <= QUEUES; i++) CHECK(hsa_signal_load_scacquire(links[i]) == 1);
    word = 3;
    hsa_signal_store_screlease(links[0], 0);
    await(links[QUEUES], 0);
    CHECK(word == 3 << QUEUES);
}

static void the_whole_group_region_can_be_used(void) {
    static uint32_t words[64 * 50];
    for (int i = 0; i < 64 * 50; i++) words[i] = i;
    size_t size = INFO(size_t, hsa_region_get_info, find_region(HSA_REGION_SEGMENT_GROUP), HSA_REGION_INFO_SIZE);
    struct { uint32_t *words, offset; } arguments = {words, size - 256};
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, "&mirror", 64 * 50, 64, &arguments);
    CHECK(packet.group_segment_size == 256);
    packet.group_segment_size = size;
    run(new_queue(8), packet);
    for (int i = 0; i < 64 * 50; i++) CHECK(words[i] == ((i ^ 63) << 16 | i));
    packet.group_segment_size = size + 1;
    FAILS(INVALID_ALLOCATION, queue_error(&packet));
}

// The words go from registered memory to allocated, to allocated and back, and a kernel doubles them in each.
static void memory_is_copied_and_assigned(void) {
    enum { COUNT = 1001, SIZE = COUNT * 4 };
    static uint32_t own[COUNT + 1];
    uint32_t *first, *second;
    for (int i = 0; i <= COUNT; i++) own[i] = i;
    OK(hsa_memory_register(own, SIZE));
    OK(hsa_memory_allocate(find_region(HSA_REGION_SEGMENT_GLOBAL), SIZE, (void **)&first));
    OK(hsa_memory_allocate(find_region(HSA_REGION_SEGMENT_GLOBAL), SIZE, (void **)&second));
    uint32_t *route[] = {own, first, second, own};
    for (int step = 1; step < 4; step++) {
        OK(hsa_memory_copy(route[step], route[step - 1], SIZE));
        OK(hsa_memory_assign_agent(route[step], agent, HSA_ACCESS_PERMISSION_RW));
        run(new_queue(8), dispatch(executable, "&twice", COUNT, 64, &route[step]));
    }
    for (int i = 0; i < COUNT; i++) CHECK(first[i] == 2 * i && second[i] == 4 * i && own[i] == 8 * i);
    CHECK(own[COUNT] == COUNT);
    FAILS(INVALID_ARGUMENT, hsa_memory_assign_agent(NULL, agent, HSA_ACCESS_PERMISSION_RW));
    FAILS(INVALID_ARGUMENT, hsa_memory_assign_agent(first, agent, 9));
    FAILS(INVALID_AGENT, hsa_memory_assign_agent(first, (hsa_agent_t){0}, HSA_ACCESS_PERMISSION_RW));
    OK(hsa_memory_deregister(own, SIZE));
}

int main(void) {
    start();
    executable = load(finalize("ordering.brig"));
    OK(hsa_executable_freeze(executable, NULL));
    a_full_queue_runs_once_its_first_packet_is_ready();
    the_barrier_bit_waits_for_earlier_packets(HSA_FENCE_SCOPE_AGENT);
    the_barrier_bit_waits_for_earlier_packets(HSA_FENCE_SCOPE_SYSTEM);
    dependencies_cross_queues(HSA_PACKET_TYPE_BARRIER_AND);
    dependencies_cross_queues(HSA_PACKET_TYPE_BARRIER_OR);
    the_whole_group_region_can_be_used();
    memory_is_copied_and_assigned();
    OK(hsa_shut_down());
}
