// Runs the kernels of a stored code object.

#include "../code.h"
#include <fcntl.h>

static uint32_t words[128];
static _Alignas(16) uint32_t *address = words;

int main(int count, char **paths) {
    start();
    hsa_code_object_reader_t reader;
    hsa_executable_t executable;
    OK(hsa_code_object_reader_create_from_file(open(paths[1], O_RDONLY), &reader));
    OK(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, NULL, &executable));
    OK(hsa_executable_load_agent_code_object(executable, agent, reader, NULL, NULL));
    OK(hsa_executable_freeze(executable, NULL));
    hsa_queue_t *queue = new_queue(8);
    run(queue, dispatch(executable, "&swap", 128, 64, &address));
    for (uint32_t i = 0; i < 128; i++) CHECK(words[i] == 5 * (i ^ 1));
    CHECK(*SYMBOL(uint64_t *, find(executable, "&calls"), VARIABLE_ADDRESS) == 128);
    run(queue, dispatch(executable, "&triangle", 128, 32, &address));
    for (uint32_t i = 0; i < 128; i++) CHECK(words[i] == i * (i + 1) / 2);
    OK(hsa_shut_down());
}
