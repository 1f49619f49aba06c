// Loading AMD's code objects, and the loader extension. No kernel runs, so the driver takes the compiler away.

#include "amdgpu.h"
#include <fcntl.h>

static hsa_ven_amd_loader_1_03_pfn_t loader;

#define LOADED(type, loaded, name)                                                                                     \
    INFO(type, loader.hsa_ven_amd_loader_loaded_code_object_get_info, loaded,                                          \
         HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_##name)

static void *address_of(hsa_executable_t executable, const char *name) {
    return (void *)SYMBOL(uint64_t, find(executable, name), VARIABLE_ADDRESS);
}

static void symbols(const char *path) {
    hsa_executable_t executable = load_kernels(path);
    hsa_executable_symbol_t symbol;
    FAILS(INVALID_SYMBOL_NAME, hsa_executable_get_symbol_by_name(executable, "use_variables", &agent, &symbol));
    symbol = find(executable, "use_variables.kd");
    CHECK(SYMBOL(uint32_t, symbol, TYPE) == HSA_SYMBOL_KIND_KERNEL);
    CHECK(SYMBOL(uint32_t, symbol, NAME_LENGTH) == strlen("use_variables.kd"));
    // The size is the third word of the descriptor.
    uint32_t *descriptor = (uint32_t *)SYMBOL(uint64_t, symbol, KERNEL_OBJECT);
    CHECK(descriptor[2] == 12 && SYMBOL(uint32_t, symbol, KERNEL_KERNARG_SEGMENT_SIZE) == 12);

    int *counts = address_of(executable, "counts");
    CHECK(counts[1] == 2 && *(int **)address_of(executable, "last_count") == &counts[3]);
    CHECK(((long *)address_of(executable, "zeros"))[999] == 0);
    CHECK(SYMBOL(uint32_t, find(executable, "zeros"), VARIABLE_SIZE) == 8000);
    CHECK(SYMBOL(bool, find(executable, "primes"), VARIABLE_IS_CONST));
    CHECK(!SYMBOL(bool, find(executable, "counts"), VARIABLE_IS_CONST));
    OK(hsa_executable_destroy(executable));
}

static void linking(void) {
    hsa_executable_t executable = new_executable();
    OK(load_file(executable, "kernels-5.hsaco"));
    FAILS(INCOMPATIBLE_ARGUMENTS, load_file(executable, "kernels-4.hsaco"));
    FAILS(VARIABLE_UNDEFINED, hsa_executable_freeze(executable, NULL));
    // This one defines the variable.
    OK(load_file(executable, "library.hsaco"));
    OK(hsa_executable_freeze(executable, NULL));
    for (int number = 1000; number < 3000; number++) {
        char name[32];
        sprintf(name, "store_%d.kd", number);
        CHECK(SYMBOL(uint64_t, find(executable, name), KERNEL_OBJECT) % 64 == 0);
    }
    OK(hsa_executable_destroy(executable));
}

static hsa_status_t allocate_copy(size_t size, hsa_callback_data_t data, void **address) {
    *address = malloc(size);
    return HSA_STATUS_SUCCESS;
}

// OpenMP's runtime loads by these older calls.
static void code_objects(void) {
    file_t file = read_file("kernels-5.hsaco");
    file_t copy;
    hsa_code_object_t code;
    hsa_code_symbol_t symbol;
    OK(hsa_code_object_deserialize(file.bytes, file.size, NULL, &code));
    OK(hsa_code_object_get_symbol(code, "give_up.kd", &symbol));
    CHECK(INFO(hsa_isa_t, hsa_code_object_get_info, code, HSA_CODE_OBJECT_INFO_ISA).handle ==
          AGENT(hsa_isa_t, agent, HSA_AGENT_INFO_ISA).handle);
    OK(hsa_code_object_serialize(code, allocate_copy, (hsa_callback_data_t){0}, NULL, (void **)&copy.bytes, &copy.size));
    CHECK(copy.size == file.size && memcmp(copy.bytes, file.bytes, file.size) == 0);
    OK(hsa_executable_destroy(load(code)));
    OK(hsa_code_object_destroy(code));
}

static void refusals(void) {
    hsa_executable_t executable = new_executable();
    file_t file = read_file("kernels-5.hsaco");
    FAILS(INCOMPATIBLE_ARGUMENTS, load_bytes(executable, host, file));
    FAILS(INCOMPATIBLE_ARGUMENTS, load_file(executable, "gfx900.hsaco"));
    FAILS(INVALID_CODE_OBJECT, load_bytes(executable, agent, (file_t){file.bytes, file.size / 2}));
    file.bytes[8] = 1; // The version of the ABI
    FAILS(INVALID_CODE_OBJECT, load_bytes(executable, agent, file));
    OK(hsa_executable_destroy(executable));
}

COLLECTOR(add_executable, hsa_executable_t)

static hsa_status_t take_loaded(hsa_executable_t executable, hsa_loaded_code_object_t loaded, void *result) {
    *(hsa_loaded_code_object_t *)result = loaded;
    return HSA_STATUS_SUCCESS;
}

static void the_extension(void) {
    OK(hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1, sizeof loader, &loader));
    hsa_executable_t executable = load_kernels("kernels-5.hsaco");
    char *counts = address_of(executable, "counts");
    const void *address;
    CHECK(INFO(const void *, loader.hsa_ven_amd_loader_query_host_address, counts) == counts);
    CHECK(INFO(hsa_executable_t, loader.hsa_ven_amd_loader_query_executable, counts).handle == executable.handle);
    FAILS(INVALID_ARGUMENT, loader.hsa_ven_amd_loader_query_host_address(&outside, &address));
    list_t all = {0};
    OK(loader.hsa_ven_amd_loader_iterate_executables(add_executable, &all));
    CHECK(all.count == 1 && all.handles[0] == executable.handle);

    hsa_loaded_code_object_t loaded;
    file_t file = read_file("kernels-5.hsaco");
    OK(loader.hsa_ven_amd_loader_executable_iterate_loaded_code_objects(executable, take_loaded, &loaded));
    char *image = LOADED(char *, loaded, LOAD_BASE);
    CHECK(memcmp(image, "\177ELF", 4) == 0 && counts > image && counts < image + LOADED(uint64_t, loaded, LOAD_SIZE));
    CHECK(LOADED(hsa_agent_t, loaded, AGENT).handle == agent.handle && LOADED(uint32_t, loaded, URI_LENGTH) > 20);
    CHECK(LOADED(uint64_t, loaded, CODE_OBJECT_STORAGE_MEMORY_SIZE) == file.size);
    CHECK(memcmp(LOADED(char *, loaded, CODE_OBJECT_STORAGE_MEMORY_BASE), file.bytes, file.size) == 0);

    hsa_ven_amd_loader_segment_descriptor_t segments[8];
    size_t count = 0;
    OK(loader.hsa_ven_amd_loader_query_segment_descriptors(NULL, &count));
    CHECK(count >= 3 && count < 8);
    FAILS(INCOMPATIBLE_ARGUMENTS, loader.hsa_ven_amd_loader_query_segment_descriptors(segments, &(size_t){8}));
    OK(loader.hsa_ven_amd_loader_query_segment_descriptors(segments, &count));
    CHECK(segments[0].segment_base == image && segments[1].executable.handle == executable.handle);
    CHECK(memcmp(segments[1].segment_base, file.bytes + segments[1].code_object_storage_offset, 64) == 0);
    OK(hsa_executable_destroy(executable));
    FAILS(INVALID_ARGUMENT, loader.hsa_ven_amd_loader_query_host_address(counts, &address));

    hsa_code_object_reader_t reader;
    int padded = open("padded", O_CREAT | O_RDWR, 0600);
    CHECK(pwrite(padded, file.bytes, file.size, 100) == file.size);
    __auto_type read_part = loader.hsa_ven_amd_loader_code_object_reader_create_from_file_with_offset_size;
    FAILS(INVALID_CODE_OBJECT, read_part(padded, 101, file.size, &reader));
    OK(read_part(padded, 100, file.size, &reader));
    OK(hsa_executable_load_agent_code_object(new_executable(), agent, reader, NULL, NULL));
}

int main(void) {
    start_amdgpu();
    symbols("kernels-4.hsaco");
    symbols("kernels-5.hsaco");
    symbols("kernels-6.hsaco");
    linking();
    code_objects();
    refusals();
    the_extension();
    OK(hsa_shut_down());

    setenv("GANGWAY_DEVICE_TYPE", "gpu", 1);
    start();
    FAILS(INCOMPATIBLE_ARGUMENTS, load_file(new_executable(), "kernels-5.hsaco"));
    OK(hsa_shut_down());
}
