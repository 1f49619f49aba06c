// usage: program CODE DATA ITEMS GROUP
// Dispatches the kernel `cases` with the address of the file DATA's bytes, and writes those back.

#include "amdgpu.h"

static void give_up(hsa_status_t status, hsa_queue_t *queue, void *data) {
    fprintf(stderr, "the queue has stopped with %#x\n", status);
    _Exit(1);
}

int main(int count, char **words) {
    CHECK(count == 5);
    start_amdgpu();
    hsa_executable_t executable = load_kernels(words[1]);
    file_t data = read_file(words[2]);
    void **argument = allocate(sizeof *argument);
    *argument = memcpy(allocate(data.size), data.bytes, data.size);

    hsa_queue_t *queue;
    OK(hsa_queue_create(agent, 8, HSA_QUEUE_TYPE_SINGLE, give_up, NULL, 0, 0, &queue));
    run(queue, dispatch(executable, "cases.kd", atoi(words[3]), atoi(words[4]), argument));

    FILE *stream = fopen(words[2], "wb");
    CHECK(stream && fwrite(*argument, 1, data.size, stream) == data.size && fclose(stream) == 0);
    OK(hsa_shut_down());
}
