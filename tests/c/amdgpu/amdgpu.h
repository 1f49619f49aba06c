// For the tests of the agent that stands for AMD's GPU. The driver builds their code objects in the folder that they run in.

#include "../amd.h"
#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa_ven_amd_loader.h>
#include <sys/stat.h>

static hsa_agent_t host;

static inline void start_amdgpu(void) {
    setenv("GANGWAY_DEVICE_TYPE", "amdgpu", 1);
    start();
    host = AGENT(hsa_agent_t, agent, HSA_AMD_AGENT_INFO_NEAREST_CPU);
}

static inline hsa_amd_memory_pool_t device_pool(void) {
    return find_pool(agent, HSA_AMD_SEGMENT_GLOBAL, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
}

static inline void *allocate(size_t size) {
    void *address;
    OK(hsa_amd_memory_pool_allocate(device_pool(), size, 0, &address));
    return address;
}

typedef struct {
    char *bytes;
    size_t size;
} file_t;

static inline file_t read_file(const char *path) {
    struct stat status;
    FILE *stream = fopen(path, "rb");
    CHECK(stream && stat(path, &status) == 0);
    file_t file = {malloc(status.st_size), status.st_size};
    CHECK(fread(file.bytes, 1, file.size, stream) == file.size);
    fclose(stream);
    return file;
}

// HIP and OpenMP name the Full profile here, although the agent has the Base one.
static inline hsa_executable_t new_executable(void) {
    hsa_executable_t executable;
    OK(hsa_executable_create_alt(HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, &executable));
    return executable;
}

static inline hsa_status_t load_bytes(hsa_executable_t executable, hsa_agent_t target, file_t file) {
    hsa_code_object_reader_t reader;
    OK(hsa_code_object_reader_create_from_memory(file.bytes, file.size, &reader));
    hsa_status_t status = hsa_executable_load_agent_code_object(executable, target, reader, NULL, NULL);
    OK(hsa_code_object_reader_destroy(reader));
    return status;
}

static inline hsa_status_t load_file(hsa_executable_t executable, const char *path) {
    file_t file = read_file(path);
    hsa_status_t status = load_bytes(executable, agent, file);
    free(file.bytes);
    return status;
}

static int outside = 1000;

// The executable of kernels.cl, frozen.
static inline hsa_executable_t load_kernels(const char *path) {
    hsa_executable_t executable = new_executable();
    OK(hsa_executable_agent_global_variable_define(executable, agent, "outside", &outside));
    OK(load_file(executable, path));
    OK(hsa_executable_freeze(executable, NULL));
    return executable;
}
