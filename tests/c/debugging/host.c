// Runs `host MODULE KERNEL INDEX [MEMORY]` on 64 work-items in groups of 32, with a buffer of 65 words
// and INDEX as arguments, and then a barrier packet. Prints the queue's status, and leaves without shutting down.
// MEMORY is freed, malloc or null for another buffer, or short-kernarg or freed-kernarg for a bad kernarg segment.

#include "../code.h"

static void report(hsa_status_t status, hsa_queue_t *queue, void *data) {
    printf("status %#x\n", status);
    exit(0);
}

int main(int count, char **words) {
    start();
    hsa_executable_t executable = load(finalize(words[1]));
    OK(hsa_executable_freeze(executable, NULL));
    struct { void *buffer; int64_t index; } arguments = {NULL, atoll(words[3])};
    const char *memory = count > 4 ? words[4] : "";
    OK(hsa_memory_allocate(find_region(HSA_REGION_SEGMENT_GLOBAL), 260, &arguments.buffer));
    memset(arguments.buffer, 0, 260);
    if (strcmp(memory, "freed") == 0) OK(hsa_memory_free(arguments.buffer));
    if (strcmp(memory, "malloc") == 0) arguments.buffer = malloc(260);
    if (strcmp(memory, "null") == 0) arguments.buffer = NULL;
    void *kernarg;
    size_t size = strcmp(memory, "short-kernarg") == 0 ? sizeof arguments.buffer : sizeof arguments;
    OK(hsa_memory_allocate(find_region(HSA_REGION_SEGMENT_GLOBAL), size, &kernarg));
    memcpy(kernarg, &arguments, size);
    if (strcmp(memory, "freed-kernarg") == 0) OK(hsa_memory_free(kernarg));

    hsa_queue_t *queue;
    OK(hsa_queue_create(agent, 8, HSA_QUEUE_TYPE_SINGLE, report, NULL, 0, 0, &queue));
    run(queue, dispatch(executable, words[2], 64, 32, kernarg));
    hsa_barrier_and_packet_t barrier = {.header = HSA_PACKET_TYPE_BARRIER_AND, .completion_signal = new_signal(1)};
    submit(queue, &barrier);
    await(barrier.completion_signal, 0);
    printf("status 0\n");
    fflush(stdout);
    _exit(0);
}
