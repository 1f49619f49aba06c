// Queues, with barrier packets alone: indexes, the ring's protocol, dependencies, errors and inactivation.

#include "common.h"

#define AND(...) &(hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND, __VA_ARGS__}
#define OR(...) &(hsa_barrier_or_packet_t){.header = HSA_PACKET_TYPE_BARRIER_OR, __VA_ARGS__}

static void all_rings_together_have_a_limit(void) {
    uint32_t largest = INFO(uint32_t, hsa_agent_get_info, agent, HSA_AGENT_INFO_QUEUE_MAX_SIZE);
    hsa_queue_t *queues[128], *extra;
    for (int i = 0; i < 128; i++) queues[i] = new_queue(largest);
    FAILS(OUT_OF_RESOURCES, hsa_queue_create(agent, 8, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &extra));
    for (int i = 0; i < 128; i++) OK(hsa_queue_destroy(queues[i]));
}

static void creation(void) {
    hsa_queue_t *queue = new_queue(1);
    CHECK(queue->size == 8 && queue->features == HSA_QUEUE_FEATURE_KERNEL_DISPATCH && queue->id != new_queue(8)->id);
    hsa_kernel_dispatch_packet_t empty = {.header = HSA_PACKET_TYPE_INVALID};
    for (int i = 0; i < 8; i++) CHECK(memcmp((char *)queue->base_address + 64 * i, &empty, 64) == 0);
    FAILS(INVALID_SIGNAL, hsa_signal_destroy(queue->doorbell_signal));
    OK(hsa_queue_destroy(queue));
    FAILS(INVALID_QUEUE, hsa_queue_destroy(queue));
    FAILS(INVALID_QUEUE, hsa_queue_inactivate((hsa_queue_t *)&empty));
    CHECK(hsa_queue_add_write_index_relaxed((hsa_queue_t *)16, 1) == 0);
    FAILS(INVALID_ARGUMENT, hsa_queue_destroy(NULL));
    FAILS(INVALID_ARGUMENT, hsa_queue_create(agent, 12, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
    FAILS(INVALID_ARGUMENT, hsa_queue_create(agent, 8, 9, NULL, NULL, 0, 0, &queue));
    FAILS(INVALID_QUEUE_CREATION, hsa_queue_create(agent, 8, HSA_QUEUE_TYPE_COOPERATIVE, NULL, NULL, 0, 0, &queue));
    FAILS(INVALID_AGENT, hsa_queue_create((hsa_agent_t){0}, 8, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
}

#define UPDATES(order)                                                                                                 \
    hsa_queue_store_write_index_relaxed(queue, 1);                                                                     \
    CHECK(hsa_queue_add_write_index_##order(queue, 2) == 1 && hsa_queue_cas_write_index_##order(queue, 0, 9) == 3);    \
    CHECK(hsa_queue_cas_write_index_##order(queue, 3, 5) == 3 && hsa_queue_load_write_index_acquire(queue) == 5)

static void indexes(void) {
    hsa_queue_t *queue = new_queue(8);
    UPDATES(relaxed);
    UPDATES(scacquire);
    UPDATES(screlease);
    UPDATES(scacq_screl);
    UPDATES(acquire);
    UPDATES(release);
    UPDATES(acq_rel);
    CHECK(hsa_queue_load_read_index_relaxed(queue) == 0);
}

static void a_packet_needs_its_header_and_the_write_index(void) {
    hsa_queue_t *queue = new_queue(8);
    hsa_signal_t done = new_signal(2);
    hsa_kernel_dispatch_packet_t *ring = queue->base_address;
    ring[0].setup = 3;
    __atomic_store_n(&ring[0].header, HSA_PACKET_TYPE_BARRIER_AND | 1 << HSA_PACKET_HEADER_BARRIER, __ATOMIC_RELEASE);
    hsa_signal_store_screlease(queue->doorbell_signal, 0);
    SETTLE();
    ring[0].completion_signal = ring[1].completion_signal = done;
    ring[1].header = 0;
    hsa_queue_store_write_index_release(queue, 2);
    hsa_signal_store_screlease(queue->doorbell_signal, 0);
    await(done, 1);
    CHECK(hsa_queue_load_read_index_acquire(queue) == 1);
    CHECK(ring[0].header == HSA_PACKET_TYPE_INVALID && ring[0].setup == 0);
    CHECK(ring[0].completion_signal.handle == done.handle);
    SETTLE();
    __atomic_store_n(&ring[1].header, HSA_PACKET_TYPE_BARRIER_AND, __ATOMIC_RELEASE);
    hsa_signal_store_screlease(queue->doorbell_signal, 0);
    await(done, 0);
}

static void barriers(void) {
    hsa_queue_t *first = new_queue(8), *second = new_queue(8);
    hsa_signal_t a = new_signal(1), b = new_signal(1), either = new_signal(1), both = new_signal(2);
    submit(first, OR(.dep_signal = {a, {0}, b}, .completion_signal = either));
    submit(second, AND(.dep_signal = {{0}, either, {0}, {0}, a}, .completion_signal = both));
    submit(second, AND(.completion_signal = both));
    SETTLE();
    CHECK(hsa_signal_load_scacquire(either) == 1);
    hsa_signal_store_screlease(b, 0);
    await(either, 0);
    SETTLE();
    CHECK(hsa_signal_load_scacquire(both) == 2);
    hsa_signal_store_screlease(a, 0);
    await(both, 0);
}

enum { PRODUCERS = 4, PACKETS = 5000 };

static void *produce(void *queue) {
    hsa_signal_t left = new_signal(PACKETS);
    for (int i = 0; i < PACKETS; i++) submit(queue, AND(.completion_signal = left));
    await(left, 0);
    return NULL;
}

static void many_producers(void) {
    hsa_queue_t *queue = new_queue(16);
    pthread_t threads[PRODUCERS];
    for (int i = 0; i < PRODUCERS; i++) CHECK(pthread_create(&threads[i], NULL, produce, queue) == 0);
    for (int i = 0; i < PRODUCERS; i++) pthread_join(threads[i], NULL);
    CHECK(hsa_queue_load_read_index_scacquire(queue) == PRODUCERS * PACKETS);
}

static void errors(void) {
    FAILS(INVALID_PACKET_FORMAT, queue_error(&(hsa_barrier_and_packet_t){.header = 0x7f}));
    FAILS(INVALID_PACKET_FORMAT, queue_error(&(hsa_agent_dispatch_packet_t){.header = HSA_PACKET_TYPE_AGENT_DISPATCH}));
    FAILS(INVALID_SIGNAL, queue_error(AND(.dep_signal = {{12345}})));
    FAILS(INVALID_SIGNAL, queue_error(AND(.completion_signal = {12345})));
    FAILS(INVALID_CODE_OBJECT,
          queue_error(&(hsa_kernel_dispatch_packet_t){.header = HSA_PACKET_TYPE_KERNEL_DISPATCH, .setup = 1}));
}

static void a_dependency_that_is_destroyed_stops_the_queue(void) {
    hsa_signal_t status = new_signal(0), gate = new_signal(1), done = new_signal(1);
    hsa_queue_t *queue;
    OK(hsa_queue_create(agent, 8, HSA_QUEUE_TYPE_SINGLE, destroy_and_report, &status, 0, 0, &queue));
    submit(queue, AND(.dep_signal = {gate}, .completion_signal = done));
    SETTLE();
    OK(hsa_signal_destroy(gate));
    await(status, HSA_STATUS_ERROR_INVALID_SIGNAL);
    CHECK(hsa_signal_load_scacquire(done) == 1);
}

static void inactivation(void) {
    hsa_queue_t *queue = new_queue(8);
    hsa_signal_t gate = new_signal(1), done = new_signal(2);
    submit(queue, AND(.dep_signal = {gate}, .completion_signal = done));
    SETTLE();
    OK(hsa_queue_inactivate(queue));
    OK(hsa_queue_inactivate(queue));
    hsa_signal_store_screlease(gate, 0);
    submit(queue, AND(.completion_signal = done));
    SETTLE();
    CHECK(hsa_signal_load_scacquire(done) == 2);
    OK(hsa_queue_destroy(queue));
}

int main(void) {
    start();
    all_rings_together_have_a_limit();
    creation();
    indexes();
    a_packet_needs_its_header_and_the_write_index();
    barriers();
    many_producers();
    errors();
    a_dependency_that_is_destroyed_stops_the_queue();
    inactivation();
    OK(hsa_shut_down());
    await_thread_count(1);
}
