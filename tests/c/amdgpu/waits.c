// Barrier-value packets, pointers to signals' values, and waits for several signals. Any device type has them.

#include "amdgpu.h"

static hsa_amd_barrier_value_packet_t barrier(hsa_signal_t signal, int64_t mask, uint32_t condition, int64_t value) {
    uint16_t header = HSA_PACKET_TYPE_VENDOR_SPECIFIC | 1 << HSA_PACKET_HEADER_BARRIER;
    return (hsa_amd_barrier_value_packet_t){.header = {header, HSA_AMD_PACKET_TYPE_BARRIER_VALUE},
                                            .signal = signal,
                                            .mask = mask,
                                            .cond = condition,
                                            .value = value,
                                            .completion_signal = new_signal(1)};
}

static void barrier_values(hsa_queue_t *queue) {
    hsa_signal_t gate = new_signal(0);
    hsa_amd_barrier_value_packet_t packet = barrier(gate, 0xf0, HSA_SIGNAL_CONDITION_GTE, 0x20);
    submit(queue, &packet);
    hsa_signal_store_screlease(gate, 0x11f);
    SETTLE();
    CHECK(hsa_signal_load_scacquire(packet.completion_signal) == 1);
    hsa_signal_store_screlease(gate, 0x20);
    await(packet.completion_signal, 0);

    packet = barrier((hsa_signal_t){0}, -1, HSA_SIGNAL_CONDITION_EQ, 5);
    submit(queue, &packet);
    await(packet.completion_signal, 0);

    packet = barrier(gate, -1, 4, 0);
    FAILS(INVALID_PACKET_FORMAT, queue_error(&packet));
    // The third byte of this handle is where a long dispatch has its format.
    packet = barrier((hsa_signal_t){0x470000}, -1, HSA_SIGNAL_CONDITION_EQ, 0);
    FAILS(INVALID_SIGNAL, queue_error(&packet));
}

// The queue's thread is asleep before the pointer is taken, and again before the store.
static void value_pointers(hsa_queue_t *queue) {
    hsa_signal_t gate;
    volatile hsa_signal_value_t *value;
    OK(hsa_amd_signal_create(1, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &gate));
    hsa_amd_barrier_value_packet_t packet = barrier(gate, -1, HSA_SIGNAL_CONDITION_EQ, 42);
    submit(queue, &packet);
    SETTLE();
    OK(hsa_amd_signal_value_pointer(gate, &value));
    SETTLE();
    *value = 42;
    await(packet.completion_signal, 0);
    OK(hsa_signal_destroy(gate));
    FAILS(INVALID_SIGNAL, hsa_amd_signal_value_pointer(gate, &value));
}

static void *lower_later(void *signal) {
    SETTLE();
    hsa_signal_store_screlease(*(hsa_signal_t *)signal, -3);
    return NULL;
}

static void waits_for_all(void) {
    hsa_signal_t signals[] = {new_signal(1), new_signal(9)};
    hsa_signal_condition_t conditions[] = {HSA_SIGNAL_CONDITION_LT, HSA_SIGNAL_CONDITION_NE};
    hsa_signal_value_t operands[] = {0, 0};
    hsa_signal_value_t found[2];
    CHECK(hsa_amd_signal_wait_all(2, signals, conditions, operands, 1000, HSA_WAIT_STATE_BLOCKED, NULL) == UINT32_MAX);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, lower_later, &signals[0]) == 0);
    CHECK(hsa_amd_signal_wait_all(2, signals, conditions, operands, UINT64_MAX, HSA_WAIT_STATE_BLOCKED, found) == 0);
    CHECK(found[0] == -3 && found[1] == 9 && pthread_join(thread, NULL) == 0);
}

int main(void) {
    start();
    hsa_queue_t *queue = new_queue(8);
    barrier_values(queue);
    value_pointers(queue);
    waits_for_all();
    OK(hsa_shut_down());
}
