// Kernels that use signals and queues.

#include "code.h"

static hsa_executable_t executable;
static hsa_queue_t *queue;

static uint64_t timestamp(void) {
    uint64_t now;
    OK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &now));
    return now;
}

static void every_operation_gives_the_old_value(void) {
    const int64_t high = 1ll << 32, expected[] = {5, high + 5, high + 3, high + 15, 6, 5, 5, 9, -7, 40, 40, 40};
    int64_t found[13];
    struct { hsa_signal_t signal; int64_t *found; } arguments = {new_signal(5), found};
    uint64_t before = timestamp();
    run(queue, dispatch(executable, "&operate", 1, 1, &arguments));
    CHECK(memcmp(found, expected, sizeof expected) == 0);
    // The clock is the system's, and the wait that could not succeed took its whole timeout.
    CHECK(before + 100000 <= found[12] && found[12] <= timestamp());
}

static void many_work_items_change_one_signal(void) {
    hsa_signal_t sum = new_signal(0);
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, "&add_odd_ids", 10001, 100, &sum);
    submit(queue, &packet);
    await(sum, 5000 * 5000);
    run(queue, packet);
    CHECK(hsa_signal_load_relaxed(sum) == 2 * 5000 * 5000);
}

static void work_items_wait_for_the_host_and_for_each_other(void) {
    hsa_signal_t turn = new_signal(1000);
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, "&count_down", 70, 70, &turn);
    packet.completion_signal = new_signal(1);
    submit(queue, &packet);
    SETTLE();
    CHECK(hsa_signal_load_relaxed(turn) == 1000 && hsa_signal_load_relaxed(packet.completion_signal) == 1);
    hsa_signal_store_screlease(turn, 69);
    await(packet.completion_signal, 0);
    CHECK(hsa_signal_load_relaxed(turn) == -1);
}

// There are more waiting kernels than this test lets the agent have threads.
static void a_waiting_kernel_holds_up_no_other_queue_and_can_be_stopped(void) {
    hsa_signal_t turn = new_signal(1000), never = new_signal(1000);
    hsa_queue_t *stuck[3], *waiting = new_queue(8);
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, "&count_down", 8, 2, &never);
    for (int i = 0; i < 3; i++) submit(stuck[i] = new_queue(8), &packet);
    packet = dispatch(executable, "&count_down", 1, 1, &turn);
    submit(waiting, &packet);
    SETTLE();
    hsa_signal_store_screlease(turn, -1);
    run(queue, dispatch(executable, "&add_odd_ids", 2, 2, &turn));
    await(turn, -1);
    for (int i = 0; i < 3; i++) OK(hsa_queue_destroy(stuck[i]));
    CHECK(hsa_signal_load_relaxed(never) == 1000);
}

static void a_kernel_enqueues_kernels(void) {
    hsa_signal_t sum = new_signal(0);
    hsa_kernel_dispatch_packet_t inner = dispatch(executable, "&add_odd_ids", 4, 4, &sum);
    inner.completion_signal = new_signal(50);
    void *arguments[] = {new_queue(64), &inner};
    run(queue, dispatch(executable, "&enqueue", 50, 16, arguments));
    await(inner.completion_signal, 0);
    CHECK(hsa_signal_load_relaxed(sum) == 50 * (1 + 3));
}

static hsa_status_t take_region(hsa_region_t region, void *data) {
    *(hsa_region_t *)data = region;
    return HSA_STATUS_INFO_BREAK;
}

static void a_kernel_moves_the_indexes_of_a_soft_queue(void) {
    hsa_region_t region;
    hsa_queue_t *soft;
    EXPECT(HSA_STATUS_INFO_BREAK, hsa_agent_iterate_regions(agent, take_region, &region));
    OK(hsa_soft_queue_create(region, 8, HSA_QUEUE_TYPE_MULTI, HSA_QUEUE_FEATURE_AGENT_DISPATCH, new_signal(0), &soft));
    uint64_t found[4];
    run(queue, dispatch(executable, "&move_indexes", 1, 1, (void *[]){soft, found}));
    CHECK(found[0] == 3 && found[1] == 3 && found[2] == 5 && found[3] == 4);
    CHECK(hsa_queue_load_write_index_relaxed(soft) == 5 && hsa_queue_load_read_index_relaxed(soft) == 4);
}

int main(void) {
    setenv("GANGWAY_THREADS", "2", 1);
    start();
    executable = load(finalize("kernel_signals.brig"));
    OK(hsa_executable_freeze(executable, NULL));
    queue = new_queue(8);
    every_operation_gives_the_old_value();
    many_work_items_change_one_signal();
    work_items_wait_for_the_host_and_for_each_other();
    a_waiting_kernel_holds_up_no_other_queue_and_can_be_stopped();
    a_kernel_enqueues_kernels();
    a_kernel_moves_the_indexes_of_a_soft_queue();
    OK(hsa_shut_down());
}
