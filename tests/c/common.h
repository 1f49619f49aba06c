// What the C tests share. The driver passes the path of the library that they must get, as LIBRARY.

#define _GNU_SOURCE
#include "check.h"
#include <dirent.h>
#include <dlfcn.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_finalize.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Reads an attribute, and checks that exactly the bytes of its type were written.
#define INFO(type, function, ...)                                                                                      \
    ({                                                                                                                 \
        struct { type value; unsigned char after; } low, high;                                                         \
        memset(&low, 0, sizeof low), memset(&high, 0xff, sizeof high);                                                 \
        OK(function(__VA_ARGS__, &low.value));                                                                         \
        OK(function(__VA_ARGS__, &high.value));                                                                        \
        CHECK(memcmp(&low.value, &high.value, sizeof(type)) == 0 && low.after == 0 && high.after == 0xff);             \
        low.value;                                                                                                     \
    })

// Long enough for an idle agent to have gone to sleep, and for a packet that should not run to have run.
#define SETTLE() usleep(20000)

static hsa_agent_t agent;

__attribute__((constructor)) static void check_library(void) {
    Dl_info info;
    CHECK(dladdr(dlsym(RTLD_DEFAULT, "hsa_init"), &info) && strcmp(info.dli_fname, LIBRARY) == 0);
    alarm(300); // A hang becomes a failure.
}

static inline hsa_status_t take_agent(hsa_agent_t found, void *data) {
    *(hsa_agent_t *)data = found;
    return HSA_STATUS_INFO_BREAK;
}

static inline void start(void) {
    OK(hsa_init());
    EXPECT(HSA_STATUS_INFO_BREAK, hsa_iterate_agents(take_agent, &agent));
}

static inline hsa_status_t note_region(hsa_region_t region, void *by_segment) {
    hsa_region_segment_t segment = INFO(hsa_region_segment_t, hsa_region_get_info, region, HSA_REGION_INFO_SEGMENT);
    ((hsa_region_t *)by_segment)[segment] = region;
    return HSA_STATUS_SUCCESS;
}

static inline hsa_region_t find_region(hsa_region_segment_t segment) {
    hsa_region_t regions[5] = {0};
    OK(hsa_agent_iterate_regions(agent, note_region, regions));
    return regions[segment];
}

static inline hsa_signal_t new_signal(hsa_signal_value_t value) {
    hsa_signal_t signal;
    OK(hsa_signal_create(value, 0, NULL, &signal));
    return signal;
}

static inline void await(hsa_signal_t signal, hsa_signal_value_t value) {
    hsa_signal_condition_t equal = HSA_SIGNAL_CONDITION_EQ;
    CHECK(hsa_signal_wait_scacquire(signal, equal, value, UINT64_MAX, HSA_WAIT_STATE_BLOCKED) == value);
}

static inline hsa_queue_t *new_queue(uint32_t size) {
    hsa_queue_t *queue;
    OK(hsa_queue_create(agent, size, HSA_QUEUE_TYPE_MULTI, NULL, NULL, UINT32_MAX, UINT32_MAX, &queue));
    return queue;
}

// Takes a packet of any type, and returns its index.
static inline uint64_t submit(hsa_queue_t *queue, const void *packet) {
    uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
    while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size) sched_yield();
    char *slot = (char *)queue->base_address + index % queue->size * 64;
    uint32_t first_word;
    memcpy(&first_word, packet, 4);
    memcpy(slot + 4, (const char *)packet + 4, 60);
    __atomic_store_n((uint32_t *)slot, first_word, __ATOMIC_RELEASE);
    hsa_signal_store_screlease(queue->doorbell_signal, index);
    return index;
}

static inline void destroy_and_report(hsa_status_t status, hsa_queue_t *queue, void *signal) {
    OK(hsa_queue_destroy(queue));
    hsa_signal_store_screlease(*(hsa_signal_t *)signal, status);
}

// The status with which a packet stops a new queue.
static inline hsa_status_t queue_error(const void *packet) {
    hsa_signal_t status = new_signal(0), never = new_signal(0);
    hsa_queue_t *queue;
    OK(hsa_queue_create(agent, 8, HSA_QUEUE_TYPE_SINGLE, destroy_and_report, &status, 0, 0, &queue));
    hsa_signal_t doorbell = queue->doorbell_signal;
    memcpy(queue->base_address, packet, 64);
    ((hsa_barrier_and_packet_t *)queue->base_address)[1] =
        (hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND, .completion_signal = never};
    hsa_queue_store_write_index_screlease(queue, 2);
    hsa_signal_store_screlease(doorbell, 1);
    hsa_status_t result =
        hsa_signal_wait_scacquire(status, HSA_SIGNAL_CONDITION_NE, 0, UINT64_MAX, HSA_WAIT_STATE_BLOCKED);
    CHECK(hsa_signal_load_scacquire(never) == 0);
    return result;
}

static inline int count_entries(const char *path) {
    DIR *folder = opendir(path);
    CHECK(folder);
    int count = 0;
    for (struct dirent *entry; (entry = readdir(folder));) count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

// The system lists a thread for a moment after it has been joined.
static inline void await_thread_count(int count) {
    while (count_entries("/proc/self/task") != count) usleep(1000);
}
