// The last hsa_shut_down frees what the program left, and the heap does not grow from one round to the next.

#include "code.h"
#include <malloc.h>

static hsa_status_t allocate(size_t size, hsa_callback_data_t data, void **address) {
    *address = malloc(size);
    return HSA_STATUS_SUCCESS;
}

static void leave_one_of_each(void *bytes, size_t size) {
    start();
    hsa_region_t region = find_region(HSA_REGION_SEGMENT_GLOBAL);
    hsa_signal_t signal = new_signal(0);
    hsa_signal_group_t group;
    hsa_queue_t *soft;
    hsa_code_object_t code;
    hsa_code_object_reader_t reader;
    void *memory;
    OK(hsa_signal_group_create(1, &signal, 1, &agent, &group));
    OK(hsa_soft_queue_create(region, 64, HSA_QUEUE_TYPE_MULTI, HSA_QUEUE_FEATURE_AGENT_DISPATCH, signal, &soft));
    OK(hsa_memory_allocate(region, 4096, &memory));
    OK(hsa_code_object_deserialize(bytes, size, NULL, &code));
    OK(hsa_code_object_reader_create_from_memory(bytes, size, &reader));
    new_program();
    hsa_executable_t executable = load(code);
    OK(hsa_executable_freeze(executable, NULL));
    run(new_queue(8), dispatch(executable, "&count", 1024, 1, &memory));
    OK(hsa_shut_down());
    await_thread_count(1);
}

static size_t heap(void) {
    return mallinfo2().uordblks + mallinfo2().hblkhd;
}

// Without valgrind's own, which are writable and executable at once.
static int count_mappings(void) {
    FILE *maps = fopen("/proc/self/maps", "r");
    int count = 0;
    for (char line[8192]; fgets(line, sizeof line, maps);) count += !strstr(line, " rwxp ");
    fclose(maps);
    return count;
}

int main(void) {
    void *bytes;
    size_t size;
    start();
    OK(hsa_code_object_serialize(finalize("dispatch.brig"), allocate, (hsa_callback_data_t){0}, NULL, &bytes, &size));
    OK(hsa_shut_down());

    // The C library keeps arenas and stacks, and the runtime a few slots for signals and queues, so the first
    // rounds do not count.
    enum { ROUNDS = 200 };
    for (int round = 0; round < 50; round++) leave_one_of_each(bytes, size);
    size_t before = heap();
    int mappings = count_mappings(), descriptors = count_entries("/proc/self/fd");
    for (int round = 0; round < ROUNDS; round++) leave_one_of_each(bytes, size);
    CHECK(heap() < before + ROUNDS * 32); // One block of the smallest size in each round would reach this.
    CHECK(count_mappings() < mappings + ROUNDS / 10 && count_entries("/proc/self/fd") == descriptors);
}
