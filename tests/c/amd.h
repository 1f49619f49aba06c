// For the tests of AMD's extension.

#include "code.h"
#include <hsa/hsa_ext_amd.h>

#define AGENT(type, which, name) INFO(type, hsa_agent_get_info, which, (hsa_agent_info_t)name)
#define POOL(type, pool, name) INFO(type, hsa_amd_memory_pool_get_info, pool, HSA_AMD_MEMORY_POOL_INFO_##name)

// The handles that an iteration visits.
typedef struct {
    int count;
    uint64_t handles[8];
} list_t;

#define COLLECTOR(name, type)                                                                                          \
    static inline hsa_status_t name(type item, void *data) {                                                           \
        list_t *list = data;                                                                                           \
        CHECK(list->count < 8);                                                                                        \
        list->handles[list->count++] = item.handle;                                                                    \
        return HSA_STATUS_SUCCESS;                                                                                     \
    }
COLLECTOR(add_agent, hsa_agent_t)
COLLECTOR(add_isa, hsa_isa_t)
COLLECTOR(add_region, hsa_region_t)
COLLECTOR(add_pool, hsa_amd_memory_pool_t)

// The agent's one pool of this segment that has these flags.
static inline hsa_amd_memory_pool_t find_pool(hsa_agent_t owner, hsa_amd_segment_t segment, uint32_t flags) {
    list_t pools = {0};
    hsa_amd_memory_pool_t found = {0};
    OK(hsa_amd_agent_iterate_memory_pools(owner, add_pool, &pools));
    for (int i = 0; i < pools.count; i++) {
        hsa_amd_memory_pool_t pool = {pools.handles[i]};
        if (POOL(uint32_t, pool, SEGMENT) != segment || (POOL(uint32_t, pool, GLOBAL_FLAGS) & flags) != flags) continue;
        CHECK(!found.handle);
        found = pool;
    }
    CHECK(found.handle);
    return found;
}

static inline hsa_amd_pointer_info_t pointer_info(const void *address) {
    hsa_amd_pointer_info_t info = {.size = sizeof info};
    OK(hsa_amd_pointer_info(address, &info, NULL, NULL, NULL));
    return info;
}

static inline uint64_t timestamp(void) {
    uint64_t time;
    OK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &time));
    return time;
}
