// Signals: every operation in every spelling, waits, and bad handles.

#include "common.h"
#include <signal.h>
#include <time.h>

#define UPDATES(order)                                                                                                 \
    hsa_signal_store_relaxed(signal, 12);                                                                              \
    hsa_signal_add_##order(signal, 1LL << 40);                                                                         \
    hsa_signal_subtract_##order(signal, 2);                                                                            \
    CHECK(hsa_signal_exchange_##order(signal, 12) == (1LL << 40) + 10);                                                \
    hsa_signal_and_##order(signal, 10);                                                                                \
    hsa_signal_or_##order(signal, 9);                                                                                  \
    hsa_signal_xor_##order(signal, 3);                                                                                 \
    CHECK(hsa_signal_cas_##order(signal, 0, 5) == 10 && hsa_signal_cas_##order(signal, 10, -1) == 10);                 \
    CHECK(hsa_signal_load_relaxed(signal) == -1)

static void operations(void) {
    hsa_signal_t signal = new_signal(INT64_MIN);
    CHECK(hsa_signal_load_acquire(signal) == INT64_MIN);
    UPDATES(relaxed);
    UPDATES(scacquire);
    UPDATES(screlease);
    UPDATES(scacq_screl);
    UPDATES(acquire);
    UPDATES(release);
    UPDATES(acq_rel);
    hsa_signal_store_release(signal, 3);
    CHECK(hsa_signal_load_scacquire(signal) == 3);
    hsa_signal_silent_store_screlease(signal, 4);
    CHECK(hsa_signal_load_relaxed(signal) == 4);
}

static void *count_down(void *signal) {
    for (int i = 0; i < 2; i++) SETTLE(), hsa_signal_subtract_screlease(*(hsa_signal_t *)signal, 1);
    return NULL;
}

static void *count_up(void *signal) {
    for (int i = 0; i < 2; i++) SETTLE(), hsa_signal_add_screlease(*(hsa_signal_t *)signal, 1);
    return NULL;
}

// The value goes from 0 in two steps.
static hsa_signal_value_t wait_while(void *(*change)(void *), hsa_signal_condition_t condition, int operand,
                                     hsa_wait_state_t hint) {
    hsa_signal_t signal = new_signal(0);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, change, &signal) == 0);
    hsa_signal_value_t value = hsa_signal_wait_acquire(signal, condition, operand, UINT64_MAX - 1, hint);
    pthread_join(thread, NULL);
    return value;
}

static void conditions(void) {
    for (hsa_wait_state_t hint = HSA_WAIT_STATE_BLOCKED; hint <= HSA_WAIT_STATE_ACTIVE; hint++) {
        CHECK(wait_while(count_up, HSA_SIGNAL_CONDITION_EQ, 2, hint) == 2);
        CHECK(wait_while(count_up, HSA_SIGNAL_CONDITION_NE, 0, hint) > 0);
        CHECK(wait_while(count_up, HSA_SIGNAL_CONDITION_GTE, 2, hint) == 2);
        CHECK(wait_while(count_down, HSA_SIGNAL_CONDITION_LT, -1, hint) == -2);
    }
}

static void ignore(int number) {}

static void interruptions_do_not_shorten_a_timeout(void) {
    hsa_signal_t signal = new_signal(7);
    CHECK(hsa_signal_wait_relaxed(signal, HSA_SIGNAL_CONDITION_EQ, 0, 0, HSA_WAIT_STATE_BLOCKED) == 7);
    uint64_t timeout = INFO(uint64_t, hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY) / 20, before, after;
    timer_t timer;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = ignore}, NULL);
    CHECK(timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGUSR1}, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){{0, 1000000}, {0, 1000000}}, NULL) == 0);
    OK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &before));
    CHECK(hsa_signal_wait_relaxed(signal, HSA_SIGNAL_CONDITION_EQ, 0, timeout, HSA_WAIT_STATE_BLOCKED) == 7);
    OK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &after));
    timer_delete(timer);
    CHECK(after - before >= timeout);
}

static void *await_zero(void *signal) {
    await(*(hsa_signal_t *)signal, 0);
    return NULL;
}

static void one_store_wakes_every_waiter(void) {
    hsa_signal_t signal = new_signal(1);
    pthread_t threads[8];
    for (int i = 0; i < 8; i++) CHECK(pthread_create(&threads[i], NULL, await_zero, &signal) == 0);
    SETTLE();
    hsa_signal_store_screlease(signal, 0);
    for (int i = 0; i < 8; i++) pthread_join(threads[i], NULL);
}

static void handles_are_checked(void) {
    hsa_signal_t stale = new_signal(1), made_up = {0xdeadbeef12345678};
    OK(hsa_signal_destroy(stale));
    static hsa_signal_t many[10000];
    for (int i = 0; i < 10000; i++) many[i] = new_signal(i);
    hsa_signal_store_relaxed(stale, -1);
    hsa_signal_store_relaxed(made_up, -1);
    FAILS(INVALID_SIGNAL, hsa_signal_destroy(stale));
    FAILS(INVALID_SIGNAL, hsa_signal_destroy(made_up));
    FAILS(INVALID_ARGUMENT, hsa_signal_destroy((hsa_signal_t){0}));
    for (int i = 0; i < 10000; i++) CHECK(hsa_signal_load_relaxed(many[i]) == i);

    OK(hsa_signal_create(0, 1, &agent, &stale));
    FAILS(INVALID_ARGUMENT, hsa_signal_create(0, 2, (hsa_agent_t[]){agent, agent}, &stale));
    FAILS(INVALID_ARGUMENT, hsa_signal_create(0, 1, NULL, &stale));
    FAILS(INVALID_ARGUMENT, hsa_signal_create(0, 0, NULL, NULL));
}

int main(void) {
    start();
    operations();
    conditions();
    interruptions_do_not_shorten_a_timeout();
    one_store_wakes_every_waiter();
    handles_are_checked();
    OK(hsa_shut_down());
}
