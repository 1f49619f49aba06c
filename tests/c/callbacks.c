// Queues that stop with an error: callbacks that wait for each other, and a checked run with no callback.

#include "code.h"

enum { MOST = 3 };

static hsa_queue_t *queues[MOST];
static pthread_barrier_t all_called;
static hsa_signal_t running;

static void destroy_other(hsa_status_t status, hsa_queue_t *queue, void *other) {
    pthread_barrier_wait(&all_called);
    OK(hsa_queue_destroy(*(hsa_queue_t **)other));
    hsa_signal_subtract_screlease(running, 1);
}

static void callbacks_destroy_each_others_queues(int count) {
    running = new_signal(count);
    CHECK(!pthread_barrier_init(&all_called, NULL, count));
    for (int i = 0; i < count; i++) {
        hsa_queue_t **next = &queues[(i + 1) % count];
        OK(hsa_queue_create(agent, 8, HSA_QUEUE_TYPE_SINGLE, destroy_other, next, 0, 0, &queues[i]));
    }
    hsa_barrier_and_packet_t unknown = {.header = 127};
    for (int i = 0; i < count; i++) submit(queues[i], &unknown);
    await(running, 0);
}

// There are more packets than the ring holds.
static void without_a_callback_packets_complete_unrun(void) {
    hsa_executable_t executable = load(finalize("overlap.brig"));
    OK(hsa_executable_freeze(executable, NULL));
    hsa_queue_t *queue = new_queue(8);
    uint32_t word = 0, count = 3 * queue->size;
    struct { _Alignas(16) uint32_t *word; uint32_t goal; } wild = {NULL, 0}, good = {&word, 0};
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, "&meet", 1, 1, &wild);
    packet.completion_signal = new_signal(1 + count);
    submit(queue, &packet);
    await(packet.completion_signal, count);
    packet.kernarg_address = &good;
    for (uint32_t i = 0; i < count; i++) submit(queue, &packet);
    await(packet.completion_signal, 0);
    CHECK(word == 0);
    OK(hsa_queue_destroy(queue));
}

int main(void) {
    start();
    if (getenv("GANGWAY_CHECK")) without_a_callback_packets_complete_unrun();
    else for (int round = 0; round < 20; round++) callbacks_destroy_each_others_queues(2 + round % 2);
    OK(hsa_shut_down());
}
