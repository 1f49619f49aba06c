// Packets without the barrier bit run beside each other. The agent has at least three threads.

#include "code.h"
#include <hsa/hsa_ext_amd.h>

typedef struct { _Alignas(16) uint32_t *word; uint32_t goal; } Meeting;

static hsa_executable_t executable;

static hsa_kernel_dispatch_packet_t unordered(const char *kernel, void *arguments) {
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, kernel, 1, 1, arguments);
    packet.header &= ~BARRIER_BIT;
    return packet;
}

static hsa_signal_t meet(hsa_queue_t *queue, Meeting *meeting, int bit) {
    hsa_kernel_dispatch_packet_t packet = unordered("&meet", meeting);
    packet.header |= bit;
    packet.completion_signal = new_signal(1);
    submit(queue, &packet);
    return packet.completion_signal;
}

static void await_word(uint32_t *word, uint32_t value) {
    while (__atomic_load_n(word, __ATOMIC_ACQUIRE) != value) sched_yield();
}

// The second round comes after short runs of the kernel, and its packets come late.
static void as_many_run_as_there_are_threads(uint32_t threads) {
    hsa_queue_t *queue = new_queue(256);
    for (int round = 0; round < 2; round++) {
        uint32_t word = 0;
        Meeting all = {&word, threads}, alone = {&word, 0};
        hsa_signal_t done[threads];
        for (uint32_t i = 0; i < threads; i++) {
            done[i] = meet(queue, &all, 0);
            if (round == 1 && i < 2) SETTLE();
        }
        for (uint32_t i = 0; i < threads; i++) await(done[i], 0);
        for (int i = 0; i < 100; i++) await(meet(queue, &alone, 0), 0);
    }
    OK(hsa_queue_destroy(queue));
}

static void the_read_index_and_the_barrier_bit_wait_for_the_oldest(void) {
    hsa_queue_t *queue = new_queue(8);
    _Alignas(16) hsa_signal_t gate = new_signal(1);
    hsa_kernel_dispatch_packet_t blocked = unordered("&wait_for_zero", &gate);
    blocked.completion_signal = new_signal(1);
    submit(queue, &blocked);
    uint32_t word = 0;
    Meeting alone = {&word, 0};
    await(meet(queue, &alone, 0), 0);
    hsa_signal_t ordered = meet(queue, &alone, BARRIER_BIT), behind = meet(queue, &alone, 0);
    SETTLE();
    CHECK(word == 1 && hsa_queue_load_read_index_scacquire(queue) == 0);
    hsa_signal_store_screlease(gate, 0);
    await(ordered, 0);
    CHECK(hsa_signal_load_scacquire(blocked.completion_signal) == 0);
    await(behind, 0);
    CHECK(word == 3 && hsa_queue_load_read_index_scacquire(queue) == 4);
    OK(hsa_queue_destroy(queue));
}

// Its work-groups wait for each other, so it ends only if the queue's own thread joins in once its first kernel is over.
static void a_wide_dispatch_behind_a_narrow_one_gets_all_threads(uint32_t threads) {
    hsa_executable_t fresh = load(finalize("overlap.brig"));
    OK(hsa_executable_freeze(fresh, NULL));
    hsa_queue_t *queue = new_queue(8);
    uint32_t gate = 0, word = 0;
    Meeting pair = {&gate, 2}, all = {&word, threads};
    meet(queue, &pair, 0);
    // The first run of a kernel with a loop counts as long.
    hsa_kernel_dispatch_packet_t wide = dispatch(fresh, "&meet", threads, 1, &all);
    wide.header &= ~BARRIER_BIT;
    wide.completion_signal = new_signal(1);
    submit(queue, &wide);
    await_word(&word, threads - 1);
    __atomic_store_n(&gate, 2, __ATOMIC_RELEASE);
    await(wide.completion_signal, 0);
    OK(hsa_queue_destroy(queue));
}

static void a_new_mask_holds_for_the_next_packets(void) {
    for (int round = 0; round < 10; round++) {
        hsa_queue_t *queue = new_queue(8);
        uint32_t first = 0, second = 0;
        Meeting before = {&first, 3}, after = {&second, 3};
        meet(queue, &before, 0), meet(queue, &before, 0);
        await_word(&first, 2);
        OK(hsa_amd_queue_cu_set_mask(queue, 32, &(uint32_t){3}));
        for (int i = 0; i < 3; i++) meet(queue, &after, 0);
        __atomic_store_n(&first, 3, __ATOMIC_RELEASE);
        while (__atomic_load_n(&second, __ATOMIC_ACQUIRE) < 2) sched_yield();
        SETTLE();
        CHECK(second == 2);
        OK(hsa_queue_destroy(queue));
    }
}

static void report(hsa_status_t status, hsa_queue_t *queue, void *signal) {
    hsa_signal_store_screlease(*(hsa_signal_t *)signal, status);
}

// A bad packet lets earlier ones end, and a fault cancels them. Either leaves the read index at itself.
static void an_error_beside_a_running_kernel(int is_fault) {
    hsa_signal_t status = new_signal(0);
    hsa_queue_t *queue;
    OK(hsa_queue_create(agent, 8, HSA_QUEUE_TYPE_SINGLE, report, &status, 0, 0, &queue));
    uint32_t word = 0;
    Meeting pair = {&word, 2};
    hsa_signal_t earlier = meet(queue, &pair, 0);
    await_word(&word, 1);
    hsa_kernel_dispatch_packet_t bad = unordered("&trap", NULL);
    if (!is_fault) bad.kernel_object = 1;
    submit(queue, &bad);
    if (!is_fault) {
        SETTLE();
        CHECK(hsa_signal_load_scacquire(status) == 0);
        __atomic_store_n(&word, 2, __ATOMIC_RELEASE);
    }
    await(status, is_fault ? HSA_STATUS_ERROR_EXCEPTION : HSA_STATUS_ERROR_INVALID_CODE_OBJECT);
    CHECK(hsa_signal_load_scacquire(earlier) == is_fault && hsa_queue_load_read_index_scacquire(queue) == 1);
    OK(hsa_queue_destroy(queue));
}

static void inactivation_stops_them_all(void) {
    hsa_queue_t *queue = new_queue(8);
    uint32_t word = 0;
    Meeting never = {&word, 100};
    hsa_signal_t done[] = {meet(queue, &never, 0), meet(queue, &never, 0), meet(queue, &never, 0)};
    await_word(&word, 3);
    OK(hsa_queue_inactivate(queue));
    __atomic_store_n(&word, 100, __ATOMIC_RELEASE);
    SETTLE();
    for (int i = 0; i < 3; i++) CHECK(hsa_signal_load_scacquire(done[i]) == 1);
    OK(hsa_queue_destroy(queue));
}

int main(void) {
    start();
    executable = load(finalize("overlap.brig"));
    OK(hsa_executable_freeze(executable, NULL));
    as_many_run_as_there_are_threads(atoi(getenv("GANGWAY_THREADS")));
    a_wide_dispatch_behind_a_narrow_one_gets_all_threads(atoi(getenv("GANGWAY_THREADS")));
    a_new_mask_holds_for_the_next_packets();
    the_read_index_and_the_barrier_bit_wait_for_the_oldest();
    an_error_beside_a_running_kernel(0);
    an_error_beside_a_running_kernel(1);
    inactivation_stops_them_all();
    OK(hsa_shut_down());
}
