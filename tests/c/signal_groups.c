// Signal groups: waits with a condition for each signal, and bad arguments.

#include "common.h"

enum { COUNT = 4 };

static hsa_signal_t signals[COUNT];
static const hsa_signal_condition_t conditions[COUNT] = {HSA_SIGNAL_CONDITION_EQ, HSA_SIGNAL_CONDITION_NE,
                                                         HSA_SIGNAL_CONDITION_LT, HSA_SIGNAL_CONDITION_GTE};
static const hsa_signal_value_t operands[COUNT] = {7, 0, -5, 100};
// From 0, each signal takes a value that does not meet its condition, and then one that does.
static const hsa_signal_value_t misses[COUNT] = {8, 0, -5, 99}, hits[COUNT] = {7, 3, -6, 100};

static void *change(void *index) {
    SETTLE();
    for (int i = 0; i < COUNT; i++) hsa_signal_store_screlease(signals[i], misses[i]);
    SETTLE();
    hsa_signal_store_screlease(signals[*(int *)index], hits[*(int *)index]);
    return NULL;
}

static void each_signal_wakes_the_waiter(hsa_signal_group_t group) {
    for (int i = 0; i < COUNT; i++) {
        pthread_t thread;
        hsa_signal_t found = {0};
        hsa_signal_value_t value = 0;
        CHECK(pthread_create(&thread, NULL, change, &i) == 0);
        OK(hsa_signal_group_wait_any_scacquire(group, conditions, operands, HSA_WAIT_STATE_BLOCKED, &found, &value));
        CHECK(found.handle == signals[i].handle && value == hits[i]);
        pthread_join(thread, NULL);
        found.handle = value = 0;
        OK(hsa_signal_group_wait_any_relaxed(group, conditions, operands, HSA_WAIT_STATE_ACTIVE, &found, &value));
        CHECK(found.handle == signals[i].handle && value == hits[i]);
        hsa_signal_store_relaxed(signals[i], 0);
    }
}

static void bad_groups(void) {
    hsa_signal_group_t group;
    FAILS(INVALID_ARGUMENT, hsa_signal_group_create(0, signals, 1, &agent, &group));
    FAILS(INVALID_ARGUMENT, hsa_signal_group_create(1, NULL, 1, &agent, &group));
    FAILS(INVALID_ARGUMENT, hsa_signal_group_create(1, signals, 0, &agent, &group));
    FAILS(INVALID_ARGUMENT, hsa_signal_group_create(1, signals, 1, NULL, &group));
    FAILS(INVALID_ARGUMENT, hsa_signal_group_create(1, signals, 1, &agent, NULL));
    FAILS(INVALID_ARGUMENT, hsa_signal_group_create(2, (hsa_signal_t[]){signals[0], signals[0]}, 1, &agent, &group));
    FAILS(INVALID_SIGNAL, hsa_signal_group_create(1, &(hsa_signal_t){12345}, 1, &agent, &group));
    FAILS(INVALID_AGENT, hsa_signal_group_create(1, signals, 1, &(hsa_agent_t){12345}, &group));
}

static void *destroy(void *signal) {
    SETTLE();
    OK(hsa_signal_destroy(*(hsa_signal_t *)signal));
    return NULL;
}

static void bad_waits(hsa_signal_group_t group) {
    hsa_signal_t found;
    hsa_signal_value_t value;
    hsa_signal_condition_t unknown[COUNT] = {[3] = 9};
    FAILS(INVALID_ARGUMENT, hsa_signal_group_wait_any_relaxed(group, NULL, operands, 0, &found, &value));
    FAILS(INVALID_ARGUMENT, hsa_signal_group_wait_any_relaxed(group, unknown, operands, 0, &found, &value));
    FAILS(INVALID_ARGUMENT, hsa_signal_group_wait_any_relaxed(group, conditions, NULL, 0, &found, &value));
    FAILS(INVALID_ARGUMENT, hsa_signal_group_wait_any_relaxed(group, conditions, operands, 0, NULL, &value));
    FAILS(INVALID_ARGUMENT, hsa_signal_group_wait_any_relaxed(group, conditions, operands, 0, &found, NULL));

    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, destroy, &signals[2]) == 0);
    FAILS(INVALID_SIGNAL, hsa_signal_group_wait_any_relaxed(group, conditions, operands, 0, &found, &value));
    pthread_join(thread, NULL);

    OK(hsa_signal_group_destroy(group));
    FAILS(INVALID_SIGNAL_GROUP, hsa_signal_group_destroy(group));
    FAILS(INVALID_SIGNAL_GROUP, hsa_signal_group_wait_any_relaxed(group, conditions, operands, 0, &found, &value));
    OK(hsa_signal_destroy(signals[0]));
}

int main(void) {
    hsa_signal_group_t group;
    FAILS(NOT_INITIALIZED, hsa_signal_group_create(COUNT, signals, 1, &agent, &group));
    start();
    for (int i = 0; i < COUNT; i++) signals[i] = new_signal(0);
    OK(hsa_signal_group_create(COUNT, signals, 1, &agent, &group));
    each_signal_wakes_the_waiter(group);
    bad_groups();
    bad_waits(group);
    OK(hsa_shut_down());
}
