// AMD's attributes, memory pools, locks, pointer info and fills.

#include "amd.h"

static hsa_amd_memory_pool_t global, group;
static const hsa_agent_t no_agent = {1};

static void attributes(void) {
    typedef struct { char text[64]; } name_t;
    name_t product = AGENT(name_t, agent, HSA_AMD_AGENT_INFO_PRODUCT_NAME);
    name_t name = AGENT(name_t, agent, HSA_AGENT_INFO_NAME);
    CHECK(strcmp(product.text, name.text) == 0);
    CHECK(AGENT(uint32_t, agent, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT) == atoi(getenv("GANGWAY_THREADS")));
    CHECK(AGENT(uint32_t, agent, HSA_AMD_AGENT_INFO_CACHELINE_SIZE) == sysconf(_SC_LEVEL1_DCACHE_LINESIZE));
    CHECK(AGENT(uint32_t, agent, HSA_AMD_AGENT_INFO_BDFID) == 0);
    CHECK(!AGENT(bool, agent, HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES));
    CHECK(!AGENT(hsa_amd_hdp_flush_t, agent, HSA_AMD_AGENT_INFO_HDP_FLUSH).HDP_REG_FLUSH_CNTL);
    FAILS(INVALID_ARGUMENT, hsa_agent_get_info(agent, 0xA100, &name));
    CHECK(strstr(INFO(const char *, hsa_system_get_info, HSA_AMD_SYSTEM_INFO_BUILD_VERSION), "Gangway"));
    CHECK(!INFO(bool, hsa_system_extension_supported, HSA_EXTENSION_AMD_LOADER, 1, 0));
    hsa_region_t region = {global.handle};
    CHECK(INFO(bool, hsa_region_get_info, region, (hsa_region_info_t)HSA_AMD_REGION_INFO_HOST_ACCESSIBLE));
    CHECK(INFO(hsa_amd_coherency_type_t, hsa_amd_coherency_get_type, agent) == HSA_AMD_COHERENCY_TYPE_COHERENT);
    OK(hsa_amd_coherency_set_type(agent, HSA_AMD_COHERENCY_TYPE_COHERENT));
    EXPECT(HSA_STATUS_ERROR, hsa_amd_coherency_set_type(agent, HSA_AMD_COHERENCY_TYPE_NONCOHERENT));
}

static void pools(void) {
    size_t most = POOL(size_t, global, ALLOC_MAX_SIZE), alignment = POOL(size_t, global, RUNTIME_ALLOC_ALIGNMENT);
    CHECK(most > 0 && most <= POOL(size_t, global, SIZE) && POOL(size_t, group, ALLOC_MAX_SIZE) == 0);
    CHECK(POOL(bool, global, RUNTIME_ALLOC_ALLOWED) && !POOL(bool, group, RUNTIME_ALLOC_ALLOWED));
    CHECK(POOL(bool, global, ACCESSIBLE_BY_ALL) && !INFO(bool, hsa_amd_memory_pool_can_migrate, global, group));
    CHECK(INFO(uint32_t, hsa_amd_agent_memory_pool_get_info, agent, global, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS) ==
          HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT);
    void *address;
    FAILS(INVALID_MEMORY_POOL, hsa_amd_memory_pool_allocate((hsa_amd_memory_pool_t){1}, 8, 0, &address));
    FAILS(INVALID_ALLOCATION, hsa_amd_memory_pool_allocate(group, 8, 0, &address));
    FAILS(INVALID_ALLOCATION, hsa_amd_memory_pool_allocate(global, most + 1, 0, &address));
    FAILS(INVALID_ARGUMENT, hsa_amd_memory_pool_allocate(global, 0, 0, &address));
    FAILS(INVALID_ARGUMENT, hsa_amd_memory_pool_allocate(global, 8, 1, &address));
    OK(hsa_amd_memory_pool_allocate(global, 8, 0, &address));
    CHECK((uintptr_t)address % alignment == 0);
    OK(hsa_amd_agents_allow_access(1, &agent, NULL, address));
    FAILS(INVALID_ARGUMENT, hsa_amd_agents_allow_access(0, &agent, NULL, address));
    FAILS(INVALID_ARGUMENT, hsa_amd_agents_allow_access(1, &agent, &(uint32_t){0}, address));
    FAILS(INVALID_AGENT, hsa_amd_agents_allow_access(1, &no_agent, NULL, address));
    OK(hsa_amd_memory_pool_free(address));
    FAILS(INVALID_ARGUMENT, hsa_amd_memory_pool_free(address));
}

static void pointers_and_fills(void) {
    uint32_t *words, count, outside = 0;
    OK(hsa_amd_memory_pool_allocate(global, 1024, 0, (void **)&words));
    OK(hsa_amd_pointer_info_set_userdata(words, &count));
    FAILS(INVALID_ARGUMENT, hsa_amd_pointer_info_set_userdata(&outside, &count));
    hsa_amd_pointer_info_t info = {.size = 1000};
    hsa_agent_t *agents;
    OK(hsa_amd_pointer_info((char *)words + 1023, &info, malloc, &count, &agents));
    CHECK(info.size == sizeof info && info.type == HSA_EXT_POINTER_TYPE_HSA && info.sizeInBytes == 1024);
    CHECK(info.agentBaseAddress == words && info.hostBaseAddress == words && info.userData == &count);
    CHECK(info.agentOwner.handle == agent.handle && info.global_flags == POOL(uint32_t, global, GLOBAL_FLAGS));
    CHECK(count == 1 && agents[0].handle == agent.handle);
    free(agents);
    CHECK(pointer_info(words + 256).type == HSA_EXT_POINTER_TYPE_UNKNOWN);
    hsa_amd_pointer_info_t old = {.size = offsetof(hsa_amd_pointer_info_t, userData), .userData = &old};
    OK(hsa_amd_pointer_info(words, &old, NULL, NULL, NULL));
    CHECK(old.sizeInBytes == 1024 && old.userData == &old);
    FAILS(INVALID_ARGUMENT, hsa_amd_pointer_info(NULL, &info, NULL, NULL, NULL));

    OK(hsa_amd_memory_fill(words, 7, 256));
    OK(hsa_amd_memory_fill(words + 1, 0x01020304, 254));
    FAILS(INVALID_ALLOCATION, hsa_amd_memory_fill(words + 1, 0, 256));
    FAILS(INVALID_ALLOCATION, hsa_amd_memory_fill(words, 0, SIZE_MAX / 4 + 2));
    FAILS(INVALID_ALLOCATION, hsa_amd_memory_fill(&outside, 1, 1));
    FAILS(INVALID_ARGUMENT, hsa_amd_memory_fill((char *)words + 1, 0, 1));
    for (int i = 0; i < 256; i++) CHECK(words[i] == (i % 255 ? 0x01020304 : 7));
    OK(hsa_memory_free(words));
    CHECK(pointer_info(words).type == HSA_EXT_POINTER_TYPE_UNKNOWN);
}

static void locks(void) {
    static uint32_t words[64];
    void *address;
    FAILS(INVALID_ARGUMENT, hsa_amd_memory_lock(words, 0, NULL, 0, &address));
    FAILS(INVALID_ARGUMENT, hsa_amd_memory_lock(words, 4, &agent, 0, &address));
    FAILS(INVALID_ARGUMENT, hsa_amd_memory_lock(words, 4, NULL, 1, &address));
    FAILS(INVALID_AGENT, hsa_amd_memory_lock(words, 4, (hsa_agent_t *)&no_agent, 1, &address));
    FAILS(INVALID_MEMORY_POOL, hsa_amd_memory_lock_to_pool(words, 4, NULL, 0, group, 0, &address));
    OK(hsa_amd_memory_lock(words, sizeof words, NULL, 0, &address));
    CHECK(address == words);
    OK(hsa_amd_memory_lock_to_pool(words + 8, 32, &agent, 1, global, 0, &address));
    CHECK(pointer_info(words + 9).hostBaseAddress == words + 8 && pointer_info(words + 16).hostBaseAddress == words);
    OK(hsa_amd_memory_fill(words, 5, 64));
    CHECK(words[63] == 5);
    OK(hsa_amd_memory_unlock(words));
    CHECK(pointer_info(words).type == HSA_EXT_POINTER_TYPE_UNKNOWN);
    CHECK(pointer_info(words + 8).type == HSA_EXT_POINTER_TYPE_LOCKED);
    FAILS(INVALID_ARGUMENT, hsa_amd_memory_unlock(words));
}

static void note_address(void *address, void *place) {
    CHECK(pointer_info(address).type == HSA_EXT_POINTER_TYPE_UNKNOWN);
    *(void **)place = address;
}

static void deallocation_callbacks(void) {
    char *bytes;
    void *kept = NULL, *removed = NULL;
    OK(hsa_amd_memory_pool_allocate(global, 64, 0, (void **)&bytes));
    OK(hsa_amd_register_deallocation_callback(bytes + 1, note_address, &kept));
    OK(hsa_amd_register_deallocation_callback(bytes + 2, note_address, &removed));
    OK(hsa_amd_deregister_deallocation_callback(bytes + 2, note_address));
    FAILS(INVALID_ARGUMENT, hsa_amd_deregister_deallocation_callback(bytes + 2, note_address));
    FAILS(INVALID_ALLOCATION, hsa_amd_register_deallocation_callback(&kept, note_address, NULL));
    CHECK(!kept);
    OK(hsa_amd_memory_pool_free(bytes));
    CHECK(kept == bytes + 1 && !removed);
}

int main(void) {
    FAILS(NOT_INITIALIZED, hsa_amd_memory_pool_free(NULL));
    start();
    global = find_pool(agent, HSA_AMD_SEGMENT_GLOBAL, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED);
    group = find_pool(agent, HSA_AMD_SEGMENT_GROUP, 0);
    attributes();
    pools();
    pointers_and_fills();
    locks();
    deallocation_callbacks();
    EXPECT(HSA_STATUS_ERROR, hsa_amd_ipc_memory_detach(NULL));
    EXPECT(HSA_STATUS_ERROR, hsa_amd_image_create(agent, NULL, NULL, NULL, HSA_ACCESS_PERMISSION_RW, NULL));
    OK(hsa_shut_down());
}
