// Many producers, many signals and many queues. The argument picks one.

#include "code.h"

enum { PRODUCERS = 16, PACKETS = 1500 };

static hsa_queue_t *queue;
static hsa_kernel_dispatch_packet_t count;
static uint32_t runs[PRODUCERS][PACKETS];
static uint32_t *arguments[PRODUCERS][PACKETS];

// Each packet adds 1 to a word of its own.
static void *produce(void *number) {
    uintptr_t producer = (uintptr_t)number;
    hsa_kernel_dispatch_packet_t packet = count;
    packet.completion_signal = new_signal(PACKETS);
    for (int i = 0; i < PACKETS; i++) {
        arguments[producer][i] = &runs[producer][i];
        packet.kernarg_address = &arguments[producer][i];
        submit(queue, &packet);
        // Now and then the producers sleep, and so may the agent.
        if (i % 500 == 499) await(packet.completion_signal, PACKETS - 1 - i), SETTLE();
    }
    await(packet.completion_signal, 0);
    return NULL;
}

static void producers(void) {
    hsa_executable_t executable = load(finalize("dispatch.brig"));
    OK(hsa_executable_freeze(executable, NULL));
    count = dispatch(executable, "&count", 1, 1, NULL);
    queue = new_queue(8);
    CHECK(queue->size == 8);
    pthread_t threads[PRODUCERS];
    for (uintptr_t i = 0; i < PRODUCERS; i++) CHECK(pthread_create(&threads[i], NULL, produce, (void *)i) == 0);
    for (int i = 0; i < PRODUCERS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(hsa_queue_load_read_index_scacquire(queue) == PRODUCERS * PACKETS);
    OK(hsa_queue_destroy(queue));
    for (int i = 0; i < PRODUCERS * PACKETS; i++) CHECK(runs[i / PACKETS][i % PACKETS] == 1);
}

static void signals(void) {
    enum { COUNT = 100000 };
    static hsa_signal_t old[COUNT], new[COUNT];
    int descriptors = count_entries("/proc/self/fd");
    for (int i = 0; i < COUNT; i++) old[i] = new_signal(i);
    for (int i = 0; i < COUNT; i++) hsa_signal_add_screlease(old[i], 7);
    for (int i = 0; i < COUNT; i++) await(old[i], i + 7);
    CHECK(count_entries("/proc/self/fd") == descriptors);
    for (int i = 0; i < COUNT; i++) OK(hsa_signal_destroy(old[i]));
    // The new signals reuse the storage, and the old handles must not reach them.
    for (int i = 0; i < COUNT; i++) new[i] = new_signal(-i);
    for (int i = 0; i < COUNT; i++) {
        hsa_signal_store_screlease(old[i], 1);
        FAILS(INVALID_SIGNAL, hsa_signal_destroy(old[i]));
    }
    for (int i = 0; i < COUNT; i++) CHECK(hsa_signal_load_scacquire(new[i]) == -i);
}

// Destroys queues that are unused, that have worked, and that are blocked.
static void *churn(void *unused) {
    enum { QUEUES = 900 };
    hsa_signal_t done = new_signal(0), never = new_signal(1);
    for (int i = 0; i < QUEUES; i++) {
        hsa_queue_t *own = new_queue(8 << i % 4);
        CHECK(hsa_queue_load_write_index_relaxed(own) == 0 && hsa_queue_load_read_index_relaxed(own) == 0);
        hsa_barrier_and_packet_t packet = {.header = HSA_PACKET_TYPE_BARRIER_AND, .completion_signal = done};
        if (i % 3 == 2) packet.dep_signal[0] = never;
        if (i % 3 != 0) submit(own, &packet);
        if (i % 3 == 1) await(done, -(i / 3 + 1));
        OK(hsa_queue_destroy(own));
    }
    CHECK(hsa_signal_load_scacquire(done) == -QUEUES / 3);
    return NULL;
}

static void queues(void) {
    int descriptors = count_entries("/proc/self/fd");
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) CHECK(pthread_create(&threads[i], NULL, churn, NULL) == 0);
    for (int i = 0; i < 4; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    await_thread_count(1);
    CHECK(count_entries("/proc/self/fd") == descriptors);
}

enum { RACERS = 8 };

static pthread_barrier_t starting_line;

// Returns a queue, or null if there was none left.
static void *race(void *unused) {
    hsa_queue_t *own;
    pthread_barrier_wait(&starting_line);
    hsa_status_t status = hsa_queue_create(agent, 1 << 14, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &own);
    CHECK(status == HSA_STATUS_SUCCESS || status == HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    return status == HSA_STATUS_SUCCESS ? own : NULL;
}

static void limit(void) {
    uint32_t most = INFO(uint32_t, hsa_agent_get_info, agent, HSA_AGENT_INFO_QUEUES_MAX);
    for (uint32_t i = 1; i < most; i++) new_queue(8);
    CHECK(pthread_barrier_init(&starting_line, NULL, RACERS) == 0);
    for (int round = 0; round < 100; round++) {
        pthread_t threads[RACERS];
        void *won = NULL, *result;
        for (int i = 0; i < RACERS; i++) CHECK(pthread_create(&threads[i], NULL, race, NULL) == 0);
        for (int i = 0; i < RACERS; i++) {
            CHECK(pthread_join(threads[i], &result) == 0 && !(won && result));
            if (result) won = result;
        }
        OK(hsa_queue_destroy(won));
    }
}

int main(int argc, char **argv) {
    CHECK(argc == 2);
    start();
    if (strcmp(argv[1], "producers") == 0) producers();
    else if (strcmp(argv[1], "signals") == 0) signals();
    else if (strcmp(argv[1], "limit") == 0) limit();
    else CHECK(strcmp(argv[1], "queues") == 0), queues();
    OK(hsa_shut_down());
}
