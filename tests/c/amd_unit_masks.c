// Masks of compute units, on an agent that has 40.

#include "amd.h"
#include "threads.h"

static uint64_t mask_of(hsa_queue_t *queue) {
    uint32_t words[3] = {9, 9, 9};
    OK(hsa_amd_queue_cu_get_mask(queue, 64, words));
    CHECK(words[2] == 9);
    return (uint64_t)words[1] << 32 | words[0];
}

// How many cores the one queue's thread may use, once it has taken another packet.
static int cores_of(hsa_queue_t *queue) {
    hsa_signal_t done = new_signal(1);
    submit(queue, &(hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND, .completion_signal = done});
    await(done, 0);
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CHECK(find_threads("gangway-queue", &cores) == 1);
    return CPU_COUNT(&cores);
}

int main(void) {
    uint64_t all = (1ull << 40) - 1;
    cpu_set_t allowed;
    CHECK(!sched_getaffinity(0, sizeof allowed, &allowed));
    start();
    hsa_queue_t *queue = new_queue(8);
    CHECK(mask_of(queue) == all);

    // The agent has no unit 63.
    uint32_t one[] = {0, 1u << 3 | 1u << 31};
    OK(hsa_amd_queue_cu_set_mask(queue, 64, one));
    CHECK(mask_of(queue) == 1ull << 35 && cores_of(queue) == 1);
    EXPECT(HSA_STATUS_ERROR_INVALID_ARGUMENT, hsa_amd_queue_cu_set_mask(queue, 32, one));
    EXPECT(HSA_STATUS_ERROR_INVALID_ARGUMENT, hsa_amd_queue_cu_set_mask(queue, 40, one));
    EXPECT(HSA_STATUS_ERROR_INVALID_ARGUMENT, hsa_amd_queue_cu_set_mask(queue, 32, NULL));
    EXPECT(HSA_STATUS_ERROR_INVALID_ARGUMENT, hsa_amd_queue_cu_get_mask(queue, 0, one));
    EXPECT(HSA_STATUS_ERROR_INVALID_ARGUMENT, hsa_amd_queue_cu_get_mask(queue, 32, NULL));
    CHECK(mask_of(queue) == 1ull << 35);

    OK(hsa_amd_queue_cu_set_mask(queue, 0, NULL));
    CHECK(mask_of(queue) == all && cores_of(queue) == CPU_COUNT(&allowed));
    OK(hsa_queue_destroy(queue));
    EXPECT(HSA_STATUS_ERROR_INVALID_QUEUE, hsa_amd_queue_cu_set_mask(queue, 64, one));
    OK(hsa_shut_down());
}
