// Kernel dispatch: sharing between threads, cancelling, and bad packets.

#include "code.h"
#include <fenv.h>

static hsa_executable_t executable;

typedef struct {
    uint32_t *counter;
    uint32_t goal;
} Meeting;

static void every_work_item_runs_once(hsa_queue_t *queue) {
    static const struct { uint32_t grid[3]; uint16_t group[3]; } cases[] = {
        {{1, 1, 1}, {1, 1, 1}},       {{1000003, 1, 1}, {256, 1, 1}}, {{1001, 333, 1}, {16, 16, 1}},
        {{1, 5000, 1}, {1, 1024, 1}}, {{37, 41, 43}, {7, 3, 5}},      {{0, 4, 4}, {1, 1, 1}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        size_t count = cases[i].grid[0] * cases[i].grid[1] * cases[i].grid[2];
        uint32_t *words = calloc(count + 1, 4);
        hsa_kernel_dispatch_packet_t packet = dispatch(executable, "&count", 0, 0, &words);
        packet.setup = 3 | 0xf0;
        memcpy((char *)&packet + offsetof(typeof(packet), grid_size_x), cases[i].grid, 12);
        memcpy((char *)&packet + offsetof(typeof(packet), workgroup_size_x), cases[i].group, 6);
        for (int round = 0; round < 19; round++) submit(queue, &packet);
        run(queue, packet);
        for (size_t at = 0; at < count; at++) CHECK(words[at] == 20);
        CHECK(words[count] == 0);
        free(words);
    }
}

static void *feed_a_queue(void *unused) {
    every_work_item_runs_once(new_queue(8));
    return NULL;
}

static void queues_share_the_pool(void) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) CHECK(pthread_create(&threads[i], NULL, feed_a_queue, NULL) == 0);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
}

// Three groups that wait for one another end only if three threads run them.
static void a_kernel_that_turns_slow_gets_help(void) {
    hsa_queue_t *queue = new_queue(8);
    uint32_t counter = 0;
    for (int round = 0; round < 6; round++) {
        for (int quick = 0; quick < 100; quick++)
            run(queue, dispatch(executable, "&meet", 3, 1, &(Meeting){&counter, 0}));
        if (round % 2) SETTLE();
        counter = 0;
        run(queue, dispatch(executable, "&meet", 3, 1, &(Meeting){&counter, 3}));
        CHECK(counter == 3);
    }
}

static void a_blocked_kernel_holds_up_no_other_queue_and_can_be_stopped(hsa_status_t (*stop)(hsa_queue_t *)) {
    hsa_queue_t *blocked = new_queue(8);
    uint32_t counter = 0;
    Meeting endless = {&counter, UINT32_MAX};
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, "&meet", 1000000, 1, &endless);
    packet.completion_signal = new_signal(1);
    submit(blocked, &packet);
    while (__atomic_load_n(&counter, __ATOMIC_ACQUIRE) < 3) sched_yield();
    every_work_item_runs_once(new_queue(8));
    OK(stop(blocked));
    uint32_t stopped_at = __atomic_load_n(&counter, __ATOMIC_ACQUIRE);
    SETTLE();
    CHECK(counter == stopped_at && counter < 1000000 && hsa_signal_load_scacquire(packet.completion_signal) == 1);
}

static void kernels_do_not_inherit_the_rounding_mode(void) {
    float value = 1, *words = &value;
    fesetround(FE_TOWARDZERO);
    run(new_queue(8), dispatch(executable, "&third", 1, 1, &words));
    CHECK(fegetround() == FE_TOWARDZERO && value == 0x1.555556p-2f);
    fesetround(FE_TONEAREST);
}

static void bad_packets(void) {
    uint32_t word = 0, *words = &word;
    hsa_kernel_dispatch_packet_t good = dispatch(executable, "&count", 1, 1, &words), bad;
    bad = good, bad.setup = 0;
    FAILS(INCOMPATIBLE_ARGUMENTS, queue_error(&bad));
    bad = good, bad.workgroup_size_x = 4097;
    FAILS(INCOMPATIBLE_ARGUMENTS, queue_error(&bad));
    bad = good, bad.group_segment_size = UINT32_MAX;
    FAILS(INVALID_ALLOCATION, queue_error(&bad));
    bad = good, bad.kernarg_address = NULL;
    FAILS(INVALID_PACKET_FORMAT, queue_error(&bad));

    hsa_ext_control_directives_t directives;
    memset(&directives, 0xff, sizeof directives);
    directives.control_directives_mask = 1 << 8; // requiredworkgroupsize
    directives.required_workgroup_size = (hsa_dim3_t){4, 1, 1};
    hsa_executable_t strict = load(finalize_with("dispatch.brig", directives));
    OK(hsa_executable_freeze(strict, NULL));
    bad = dispatch(strict, "&count", 1, 8, &words);
    FAILS(INCOMPATIBLE_ARGUMENTS, queue_error(&bad));
    bad.workgroup_size_x = 4;
    run(new_queue(8), bad);
    OK(hsa_executable_destroy(strict));
    FAILS(INVALID_CODE_OBJECT, queue_error(&bad));
    CHECK(word == 1);
}

int main(void) {
    setenv("GANGWAY_THREADS", "3", 1);
    start();
    executable = load(finalize("dispatch.brig"));
    OK(hsa_executable_freeze(executable, NULL));
    every_work_item_runs_once(new_queue(8));
    queues_share_the_pool();
    a_kernel_that_turns_slow_gets_help();
    a_blocked_kernel_holds_up_no_other_queue_and_can_be_stopped(hsa_queue_inactivate);
    a_blocked_kernel_holds_up_no_other_queue_and_can_be_stopped(hsa_queue_destroy);
    kernels_do_not_inherit_the_rounding_mode();
    bad_packets();
    OK(hsa_shut_down());
    await_thread_count(1);
}
