// AMD's waits on several signals, asynchronous handlers, asynchronous copies and profiling.

#include "amd.h"

#define EQ HSA_SIGNAL_CONDITION_EQ

static void store_later(void *signal) {
    SETTLE();
    hsa_signal_store_screlease(*(hsa_signal_t *)signal, -5);
}

static void waiting_for_any(void) {
    hsa_signal_t signals[3] = {new_signal(1), new_signal(1)};
    OK(hsa_amd_signal_create(1, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &signals[2]));
    EXPECT(HSA_STATUS_ERROR, hsa_amd_signal_create(1, 0, NULL, HSA_AMD_SIGNAL_IPC, &signals[2]));
    hsa_signal_condition_t conditions[3] = {EQ, HSA_SIGNAL_CONDITION_GTE, HSA_SIGNAL_CONDITION_LT};
    hsa_signal_value_t operands[3] = {0, 2, 0}, found = 99;
#define WAIT_ANY(time, to) hsa_amd_signal_wait_any(3, signals, conditions, operands, time, HSA_WAIT_STATE_BLOCKED, to)
    CHECK(WAIT_ANY(100000, &found) == UINT32_MAX && found == 99);
    OK(hsa_amd_async_function(store_later, &signals[2]));
    CHECK(WAIT_ANY(UINT64_MAX, &found) == 2 && found == -5);
    hsa_signal_store_screlease(signals[1], 2);
    CHECK(WAIT_ANY(0, NULL) == 1);
    OK(hsa_signal_destroy(signals[0]));
    CHECK(WAIT_ANY(UINT64_MAX, NULL) == UINT32_MAX);
}

static hsa_signal_t trigger, total;

// Adds up the values that it sees, and stops after a 3.
static bool add_up(hsa_signal_value_t value, void *data) {
    CHECK(data == &total);
    hsa_signal_store_screlease(trigger, 0);
    hsa_signal_add_screlease(total, value);
    return value != 3;
}

static bool never_called(hsa_signal_value_t value, void *data) {
    fail(__FILE__, __LINE__, "the handler is never called", value);
}

static bool count_down(hsa_signal_value_t value, void *left) {
    hsa_signal_subtract_screlease(*(hsa_signal_t *)left, 1);
    return false;
}

static void handlers(void) {
    trigger = new_signal(0), total = new_signal(0);
    hsa_signal_t doomed = new_signal(1), left = new_signal(200), many[200];
    FAILS(INVALID_ARGUMENT, hsa_amd_signal_async_handler(trigger, EQ, 0, NULL, NULL));
    FAILS(INVALID_ARGUMENT, hsa_amd_async_function(NULL, NULL));
    OK(hsa_amd_signal_async_handler(doomed, EQ, 0, never_called, NULL));
    OK(hsa_amd_signal_async_handler(trigger, HSA_SIGNAL_CONDITION_NE, 0, add_up, &total));
    OK(hsa_signal_destroy(doomed));
    FAILS(INVALID_SIGNAL, hsa_amd_signal_async_handler(doomed, EQ, 0, never_called, NULL));
    for (int value = 1, sum = 1; value <= 3; sum += ++value) {
        SETTLE();
        hsa_signal_store_screlease(trigger, value);
        await(total, sum);
    }
    hsa_signal_store_screlease(trigger, 4);
    for (int i = 0; i < 200; i++) OK(hsa_amd_signal_async_handler(many[i] = new_signal(1), EQ, 0, count_down, &left));
    for (int i = 200; i--;) hsa_signal_store_screlease(many[i], 0);
    await(left, 0);
    CHECK(hsa_signal_load_scacquire(total) == 6);
}

static void copy_and_wait(void *done) {
    int from = 1, to = 0;
    hsa_signal_t copied = new_signal(1);
    OK(hsa_amd_memory_async_copy(&to, agent, &from, agent, sizeof to, 0, NULL, copied));
    await(copied, 0);
    hsa_signal_store_screlease(*(hsa_signal_t *)done, to);
}

static void copies(void) {
    char first[8] = "", second[8] = "";
    hsa_signal_t gates[2] = {new_signal(1), new_signal(1)}, held = new_signal(5), free_to_go = new_signal(1);
    FAILS(INVALID_ARGUMENT, hsa_amd_memory_async_copy(NULL, agent, "", agent, 1, 0, NULL, held));
    FAILS(INVALID_ARGUMENT, hsa_amd_memory_async_copy(first, agent, "", agent, 1, 0, NULL, (hsa_signal_t){0}));
    FAILS(INVALID_SIGNAL, hsa_amd_memory_async_copy(first, agent, "", agent, 1, 0, NULL, (hsa_signal_t){1}));
    FAILS(INVALID_AGENT, hsa_amd_memory_async_copy(first, (hsa_agent_t){1}, "", agent, 1, 0, NULL, held));
    OK(hsa_amd_memory_async_copy(first, agent, "first", agent, 4, 2, gates, held));
    hsa_signal_store_screlease(gates[0], 0);
    OK(hsa_amd_memory_async_copy(second, agent, "second", agent, 6, 0, NULL, free_to_go));
    await(free_to_go, 0);
    CHECK(strcmp(second, "second") == 0 && first[0] == 0 && hsa_signal_load_scacquire(held) == 5);
    hsa_signal_store_screlease(gates[1], 0);
    await(held, 4);
    CHECK(strcmp(first, "firs") == 0);

    hsa_signal_t doomed = new_signal(1), done = new_signal(0);
    OK(hsa_amd_memory_async_copy(first, agent, "x", agent, 1, 1, &doomed, held));
    OK(hsa_signal_destroy(doomed));
    await(held, -1);
    CHECK(first[0] == 'f');
    OK(hsa_amd_async_function(copy_and_wait, &done));
    await(done, 1);
}

static void boxes(void) {
    static unsigned char from[4][5][12], to[3][6][8];
    for (int i = 0; i < sizeof from; i++) ((unsigned char *)from)[i] = i + 1;
    hsa_pitched_ptr_t source = {from, 12, 60}, target = {to, 8, 48};
    hsa_dim3_t from_offset = {8, 1, 2}, to_offset = {4, 2, 1};
    hsa_signal_t done = new_signal(1);
#define COPY(...)                                                                                                      \
    hsa_amd_memory_async_copy_rect(&target, &to_offset, &source, &from_offset, &(hsa_dim3_t){__VA_ARGS__}, agent,      \
                                   hsaHostToDevice, 0, NULL, done)
    FAILS(INVALID_ARGUMENT, COPY(8, 3, 2));
    FAILS(INVALID_ARGUMENT, COPY(4, 5, 2));
    OK(COPY(4, 3, 2));
    await(done, 0);
    for (int z = 0; z < 3; z++)
        for (int y = 0; y < 6; y++)
            for (int x = 0; x < 8; x++)
                CHECK(to[z][y][x] == (z >= 1 && y >= 2 && y < 5 && x >= 4 ? from[z + 1][y - 1][x + 4] : 0));
}

static void profiling(void) {
    hsa_queue_t *queue = new_queue(8);
    for (int round = 0; round < 3; round++) {
        bool enabled = round == 1;
        OK(hsa_amd_profiling_set_profiler_enabled(queue, enabled));
        OK(hsa_amd_profiling_async_copy_enable(enabled));
        hsa_signal_t ran = new_signal(1), copied = new_signal(1);
        uint64_t before = timestamp(), copy;
        submit(queue, &(hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND, .completion_signal = ran});
        OK(hsa_amd_memory_async_copy(&copy, agent, &before, agent, sizeof copy, 1, &ran, copied));
        await(copied, 0);
        hsa_amd_profiling_dispatch_time_t first;
        hsa_amd_profiling_async_copy_time_t second;
        OK(hsa_amd_profiling_get_dispatch_time(agent, ran, &first));
        OK(hsa_amd_profiling_get_async_copy_time(copied, &second));
        uint64_t times[] = {before, first.start, first.end, second.start, second.end, timestamp()};
        for (int i = 1; i < 5; i++) CHECK(enabled ? times[i - 1] <= times[i] && times[i] <= times[5] : times[i] == 0);
        CHECK(INFO(uint64_t, hsa_amd_profiling_convert_tick_to_system_domain, agent, before) == before);
    }
    OK(hsa_queue_destroy(queue));
    FAILS(INVALID_QUEUE, hsa_amd_profiling_set_profiler_enabled(queue, 1));
}

static void shut_down(void *unused) {
    OK(hsa_shut_down());
}

int main(void) {
    start();
    waiting_for_any();
    handlers();
    copies();
    boxes();
    profiling();
    OK(hsa_amd_signal_async_handler(new_signal(1), EQ, 0, never_called, NULL));
    OK(hsa_shut_down());
    await_thread_count(1);

    start();
    OK(hsa_amd_async_function(shut_down, NULL));
    await_thread_count(1);
    FAILS(NOT_INITIALIZED, hsa_shut_down());
}
