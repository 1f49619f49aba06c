// Soft queues: a thread of the program's own serves agent dispatch packets.

#include "common.h"

enum { SIZE = 2, CALLS = 500, MULTIPLY = 0x8000 };

static void *serve(void *data) {
    hsa_queue_t *queue = data;
    for (int64_t index = 0; index < CALLS; index++) {
        hsa_signal_wait_scacquire(queue->doorbell_signal, HSA_SIGNAL_CONDITION_GTE, index, UINT64_MAX,
                                  HSA_WAIT_STATE_BLOCKED);
        hsa_agent_dispatch_packet_t *slot = (hsa_agent_dispatch_packet_t *)queue->base_address + index % queue->size;
        hsa_agent_dispatch_packet_t packet = *slot;
        CHECK(packet.header == HSA_PACKET_TYPE_AGENT_DISPATCH && packet.type == MULTIPLY);
        *(uint64_t *)packet.return_address = packet.arg[0] * packet.arg[3];
        slot->header = HSA_PACKET_TYPE_INVALID;
        hsa_queue_store_read_index_screlease(queue, index + 1);
        hsa_signal_subtract_screlease(packet.completion_signal, 1);
    }
    return NULL;
}

static void calls_are_served(hsa_region_t region) {
    hsa_signal_t doorbell = new_signal(-1), left = new_signal(CALLS), all_done = new_signal(1);
    hsa_queue_t *queue;
    OK(hsa_soft_queue_create(region, SIZE, HSA_QUEUE_TYPE_SINGLE, HSA_QUEUE_FEATURE_AGENT_DISPATCH, doorbell, &queue));
    CHECK(queue->size == SIZE && queue->type == HSA_QUEUE_TYPE_SINGLE);
    CHECK(queue->features == HSA_QUEUE_FEATURE_AGENT_DISPATCH && queue->doorbell_signal.handle == doorbell.handle);
    CHECK(((hsa_agent_dispatch_packet_t *)queue->base_address)[1].header == HSA_PACKET_TYPE_INVALID);
    CHECK(count_entries("/proc/self/task") == 1);

    submit(new_queue(8), &(hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND, .dep_signal = {left},
                                                     .completion_signal = all_done});
    pthread_t server;
    static uint64_t products[CALLS];
    CHECK(pthread_create(&server, NULL, serve, queue) == 0);
    for (int i = 0; i < CALLS; i++)
        submit(queue, &(hsa_agent_dispatch_packet_t){.header = HSA_PACKET_TYPE_AGENT_DISPATCH, .type = MULTIPLY,
                                                     .return_address = &products[i], .arg = {i, 0, 0, 3},
                                                     .completion_signal = left});
    await(all_done, 0);
    for (int i = 0; i < CALLS; i++) CHECK(products[i] == 3 * i);
    pthread_join(server, NULL);
    CHECK(hsa_queue_load_read_index_scacquire(queue) == CALLS);

    OK(hsa_queue_inactivate(queue));
    OK(hsa_queue_destroy(queue));
    FAILS(INVALID_QUEUE, hsa_queue_destroy(queue));
    OK(hsa_signal_destroy(doorbell));
}

static void bad_arguments(hsa_region_t global) {
    hsa_region_t group = find_region(HSA_REGION_SEGMENT_GROUP);
    hsa_signal_t bell = new_signal(0);
    hsa_queue_t *queue;
    FAILS(INVALID_ARGUMENT, hsa_soft_queue_create(global, 0, HSA_QUEUE_TYPE_MULTI, 0, bell, &queue));
    FAILS(INVALID_ARGUMENT, hsa_soft_queue_create(global, 3, HSA_QUEUE_TYPE_MULTI, 0, bell, &queue));
    FAILS(INVALID_ARGUMENT, hsa_soft_queue_create(global, 4, 9, 0, bell, &queue));
    FAILS(INVALID_ARGUMENT, hsa_soft_queue_create(global, 4, HSA_QUEUE_TYPE_MULTI, 0, (hsa_signal_t){0}, &queue));
    FAILS(INVALID_ARGUMENT, hsa_soft_queue_create(global, 4, HSA_QUEUE_TYPE_MULTI, 0, bell, NULL));
    FAILS(INVALID_SIGNAL, hsa_soft_queue_create(global, 4, HSA_QUEUE_TYPE_MULTI, 0, (hsa_signal_t){12345}, &queue));
    FAILS(INVALID_REGION, hsa_soft_queue_create((hsa_region_t){0}, 4, HSA_QUEUE_TYPE_MULTI, 0, bell, &queue));
    FAILS(OUT_OF_RESOURCES, hsa_soft_queue_create(group, 4, HSA_QUEUE_TYPE_MULTI, 0, bell, &queue));
}

int main(void) {
    start();
    calls_are_served(find_region(HSA_REGION_SEGMENT_GLOBAL));
    bad_arguments(find_region(HSA_REGION_SEGMENT_GLOBAL));
    OK(hsa_shut_down());
}
