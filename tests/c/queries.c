// The system, the agent, its instruction set, its regions and their memory, and the extensions.

#include "common.h"

#define AGENT(type, name) INFO(type, hsa_agent_get_info, agent, HSA_AGENT_INFO_##name)
#define REGION(type, region, name) INFO(type, hsa_region_get_info, region, HSA_REGION_INFO_##name)

typedef struct { char text[64]; } Name;
typedef struct { uint8_t bits[128]; } Extensions;
typedef struct { uint16_t size[3]; } GroupSize;

static void system_and_statuses(void) {
    CHECK(INFO(uint16_t, hsa_system_get_info, HSA_SYSTEM_INFO_VERSION_MAJOR) == 1);
    CHECK(INFO(hsa_machine_model_t, hsa_system_get_info, HSA_SYSTEM_INFO_MACHINE_MODEL) == HSA_MACHINE_MODEL_LARGE);
    CHECK(INFO(Extensions, hsa_system_get_info, HSA_SYSTEM_INFO_EXTENSIONS).bits[0] ==
          (1 << HSA_EXTENSION_FINALIZER | 1 << HSA_EXTENSION_IMAGES));
    uint64_t frequency = INFO(uint64_t, hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY), before, after;
    CHECK(frequency >= 1000000 && frequency <= 400000000);
    OK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &before));
    usleep(1000);
    OK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &after));
    CHECK(after - before >= frequency / 1000 - 1);
    FAILS(INVALID_ARGUMENT, hsa_system_get_info(99, &after));
    FAILS(INVALID_ARGUMENT, hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, NULL));

    const char *text;
    OK(hsa_status_string(HSA_STATUS_ERROR_INVALID_QUEUE, &text));
    CHECK(strstr(text, "HSA_STATUS_ERROR_INVALID_QUEUE:") == text);
    OK(hsa_status_string((hsa_status_t)HSA_EXT_STATUS_ERROR_INVALID_MODULE, &text));
    // ROCr's headers have a status for each number in these ranges: AMD's own, and the image extension's.
    for (int status = 40; status <= 44; status++) OK(hsa_status_string(status, &text));
    for (int status = 0x3000; status <= 0x3003; status++) OK(hsa_status_string(status, &text));
    FAILS(INVALID_ARGUMENT, hsa_status_string(-1, &text));
}

static void the_agent(void) {
    CHECK(strlen(AGENT(Name, NAME).text) > 0 && strlen(AGENT(Name, VENDOR_NAME).text) > 0);
    CHECK(AGENT(hsa_device_type_t, DEVICE) == HSA_DEVICE_TYPE_CPU);
    CHECK(AGENT(hsa_agent_feature_t, FEATURE) == HSA_AGENT_FEATURE_KERNEL_DISPATCH);
    CHECK(AGENT(hsa_profile_t, PROFILE) == HSA_PROFILE_FULL);
    CHECK(AGENT(hsa_queue_type32_t, QUEUE_TYPE) == HSA_QUEUE_TYPE_MULTI);
    CHECK(AGENT(uint32_t, WAVEFRONT_SIZE) == 1 && AGENT(uint32_t, QUEUE_MAX_SIZE) >= 1024);
    CHECK(AGENT(uint32_t, WORKGROUP_MAX_SIZE) == 4096 && AGENT(GroupSize, WORKGROUP_MAX_DIM).size[2] == 4096);
    CHECK(AGENT(hsa_dim3_t, GRID_MAX_DIM).z == UINT32_MAX && !AGENT(bool, FAST_F16_OPERATION));
    char value[128];
    for (int attribute = 0; attribute <= HSA_AGENT_INFO_FAST_F16_OPERATION; attribute++)
        OK(hsa_agent_get_info(agent, attribute, value));
    FAILS(INVALID_ARGUMENT, hsa_agent_get_info(agent, 99, value));
    FAILS(INVALID_AGENT, hsa_agent_get_info((hsa_agent_t){agent.handle + 1}, HSA_AGENT_INFO_NAME, value));
    FAILS(INVALID_ARGUMENT, hsa_iterate_agents(NULL, NULL));
}

static void its_instruction_set(void) {
    hsa_isa_t isa = AGENT(hsa_isa_t, ISA), named;
    char name[64];
    bool compatible = false;
    OK(hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name));
    CHECK(INFO(uint32_t, hsa_isa_get_info, isa, HSA_ISA_INFO_NAME_LENGTH, 0) == strlen(name) + 1);
    OK(hsa_isa_from_name(name, &named));
    OK(hsa_isa_compatible(named, isa, &compatible));
    CHECK(named.handle == isa.handle && compatible);
    FAILS(INVALID_ISA_NAME, hsa_isa_from_name("other", &named));
    FAILS(INVALID_INDEX, hsa_isa_get_info(isa, HSA_ISA_INFO_CALL_CONVENTION_INFO_WAVEFRONT_SIZE, 1, name));
    FAILS(INVALID_ISA, hsa_isa_get_info_alt((hsa_isa_t){agent.handle}, HSA_ISA_INFO_NAME, name));
}

static hsa_status_t check_wavefront(hsa_wavefront_t wavefront, void *count) {
    CHECK(INFO(uint32_t, hsa_wavefront_get_info, wavefront, HSA_WAVEFRONT_INFO_SIZE) == 1);
    FAILS(INVALID_ARGUMENT, hsa_wavefront_get_info(wavefront, 9, count));
    ++*(int *)count;
    return HSA_STATUS_SUCCESS;
}

static void wavefronts_and_rounding(void) {
    hsa_isa_t isa = AGENT(hsa_isa_t, ISA);
    hsa_round_method_t method;
    OK(hsa_isa_get_round_method(isa, HSA_FP_TYPE_32, HSA_FLUSH_MODE_FTZ, &method));
    CHECK(method == HSA_ROUND_METHOD_SINGLE);
    for (hsa_profile_t profile = HSA_PROFILE_BASE; profile <= HSA_PROFILE_FULL; profile++) {
        uint16_t of_isa, of_agent;
        OK(hsa_isa_get_exception_policies(isa, profile, &of_isa));
        OK(hsa_agent_get_exception_policies(agent, profile, &of_agent));
        CHECK(of_isa == (profile == HSA_PROFILE_FULL ? HSA_EXCEPTION_POLICY_BREAK | HSA_EXCEPTION_POLICY_DETECT : 0));
        CHECK(of_agent == of_isa);
    }
    FAILS(INVALID_ARGUMENT, hsa_isa_get_round_method(isa, 3, HSA_FLUSH_MODE_FTZ, &method));
    FAILS(INVALID_ARGUMENT, hsa_isa_get_round_method(isa, HSA_FP_TYPE_64, 0, &method));

    int count = 0;
    OK(hsa_isa_iterate_wavefronts(isa, check_wavefront, &count));
    CHECK(count == 1);
    FAILS(INVALID_ISA, hsa_isa_iterate_wavefronts((hsa_isa_t){0}, check_wavefront, &count));
    FAILS(INVALID_WAVEFRONT, hsa_wavefront_get_info((hsa_wavefront_t){isa.handle}, HSA_WAVEFRONT_INFO_SIZE, &count));
}

typedef struct { uint32_t of_level[4]; } CacheSizes;

static hsa_status_t note_cache(hsa_cache_t cache, void *data) {
    CacheSizes *sizes = data;
    char name[64];
    uint8_t level = INFO(uint8_t, hsa_cache_get_info, cache, HSA_CACHE_INFO_LEVEL);
    CHECK(level >= 1 && level <= 4);
    for (int later = level - 1; later < 4; later++) CHECK(sizes->of_level[later] == 0);
    sizes->of_level[level - 1] = INFO(uint32_t, hsa_cache_get_info, cache, HSA_CACHE_INFO_SIZE);
    OK(hsa_cache_get_info(cache, HSA_CACHE_INFO_NAME, name));
    CHECK(strlen(name) == INFO(uint32_t, hsa_cache_get_info, cache, HSA_CACHE_INFO_NAME_LENGTH));
    FAILS(INVALID_ARGUMENT, hsa_cache_get_info(cache, 9, name));
    return HSA_STATUS_SUCCESS;
}

static void caches(void) {
    CacheSizes sizes = {0}, of_agent = AGENT(CacheSizes, CACHE_SIZE);
    OK(hsa_agent_iterate_caches(agent, note_cache, &sizes));
    CHECK(memcmp(&sizes, &of_agent, sizeof sizes) == 0 && sizes.of_level[0] == sysconf(_SC_LEVEL1_DCACHE_SIZE));
    FAILS(INVALID_ARGUMENT, hsa_agent_iterate_caches(agent, NULL, NULL));
    FAILS(INVALID_CACHE, hsa_cache_get_info((hsa_cache_t){agent.handle}, HSA_CACHE_INFO_SIZE, &sizes));
}

static void regions_and_memory(void) {
    hsa_region_t global = find_region(HSA_REGION_SEGMENT_GLOBAL), group = find_region(HSA_REGION_SEGMENT_GROUP);
    CHECK(REGION(uint32_t, global, GLOBAL_FLAGS) ==
          (HSA_REGION_GLOBAL_FLAG_KERNARG | HSA_REGION_GLOBAL_FLAG_FINE_GRAINED));
    CHECK(REGION(bool, global, RUNTIME_ALLOC_ALLOWED) && REGION(size_t, global, RUNTIME_ALLOC_ALIGNMENT) == 128);
    CHECK(!REGION(bool, group, RUNTIME_ALLOC_ALLOWED) && REGION(size_t, group, ALLOC_MAX_SIZE) == 0);
    CHECK(REGION(size_t, group, SIZE) >= 32768);

    void *memory;
    char own[] = "copied";
    OK(hsa_memory_allocate(global, sizeof own, &memory));
    OK(hsa_memory_register(own, sizeof own));
    OK(hsa_memory_assign_agent(memory, agent, HSA_ACCESS_PERMISSION_RW));
    OK(hsa_memory_copy(memory, own, sizeof own));
    OK(hsa_memory_deregister(own, sizeof own));
    CHECK((uintptr_t)memory % 128 == 0 && strcmp(memory, own) == 0);
    OK(hsa_memory_free(memory));
    OK(hsa_memory_free(NULL));

    FAILS(INVALID_ARGUMENT, hsa_memory_free(memory));
    FAILS(INVALID_ARGUMENT, hsa_memory_free(own));
    FAILS(INVALID_ARGUMENT, hsa_memory_copy(own, NULL, 1));
    FAILS(INVALID_ARGUMENT, hsa_memory_register(own, 0));
    FAILS(INVALID_ARGUMENT, hsa_memory_allocate(global, 0, &memory));
    FAILS(INVALID_ALLOCATION, hsa_memory_allocate(global, REGION(size_t, global, ALLOC_MAX_SIZE) + 1, &memory));
    FAILS(INVALID_ALLOCATION, hsa_memory_allocate(group, 1, &memory));
    FAILS(INVALID_REGION, hsa_memory_allocate((hsa_region_t){0}, 1, &memory));
}

static void extensions(void) {
    bool supported;
    OK(hsa_agent_extension_supported(HSA_EXTENSION_FINALIZER, agent, 1, 0, &supported));
    CHECK(supported);
    OK(hsa_system_extension_supported(HSA_EXTENSION_FINALIZER, 2, 0, &supported));
    CHECK(!supported);
    FAILS(INVALID_ARGUMENT, hsa_system_extension_supported(999, 1, 0, &supported));

    hsa_ext_finalizer_1_00_pfn_t table = {0};
    OK(hsa_system_get_major_extension_table(HSA_EXTENSION_FINALIZER, 1, sizeof(void *), &table));
    CHECK(table.hsa_ext_program_create && !table.hsa_ext_program_destroy);
    OK(hsa_system_get_extension_table(HSA_EXTENSION_FINALIZER, 1, 0, &table));
    hsa_ext_program_t program;
    OK(table.hsa_ext_program_create(HSA_MACHINE_MODEL_LARGE, HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_ZERO, "",
                                    &program));
    CHECK(INFO(hsa_profile_t, table.hsa_ext_program_get_info, program, HSA_EXT_PROGRAM_INFO_PROFILE) ==
          HSA_PROFILE_BASE);
    OK(table.hsa_ext_program_destroy(program));
}

int main(void) {
    start();
    system_and_statuses();
    the_agent();
    its_instruction_set();
    wavefronts_and_rounding();
    caches();
    regions_and_memory();
    extensions();
    OK(hsa_shut_down());
}
