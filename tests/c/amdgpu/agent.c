// What the agent says of itself, its memory, and the layouts of its signals and queues. The driver asks for 3 threads.

#include "amdgpu.h"

typedef struct { char text[64]; } name_t;

static void attributes(void) {
    CHECK(strcmp(AGENT(name_t, agent, HSA_AGENT_INFO_NAME).text, "gfx1030") == 0);
    CHECK(strstr(AGENT(name_t, agent, HSA_AMD_AGENT_INFO_PRODUCT_NAME).text, "Gangway"));
    CHECK(AGENT(uint32_t, agent, HSA_AGENT_INFO_DEVICE) == HSA_DEVICE_TYPE_GPU);
    CHECK(AGENT(uint32_t, agent, HSA_AGENT_INFO_PROFILE) == HSA_PROFILE_BASE);
    CHECK(AGENT(uint32_t, agent, HSA_AGENT_INFO_WAVEFRONT_SIZE) == 32);
    CHECK(AGENT(uint32_t, agent, HSA_AGENT_INFO_WORKGROUP_MAX_SIZE) == 1024);
    CHECK(AGENT(uint32_t, agent, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT) == 6);
    CHECK(AGENT(uint32_t, agent, HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT) == 6);
    CHECK(AGENT(uint32_t, agent, HSA_AMD_AGENT_INFO_NUM_SDMA_ENG) == 1);
    CHECK(AGENT(uint64_t, agent, HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES) == 0);
    CHECK(AGENT(uint64_t, agent, HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY) ==
          INFO(uint64_t, hsa_system_get_info, HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY));
    CHECK(AGENT(uint32_t, host, HSA_AGENT_INFO_DEVICE) == HSA_DEVICE_TYPE_CPU);
    CHECK(AGENT(uint32_t, host, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT) == 3);
    CHECK(AGENT(hsa_agent_t, host, HSA_AMD_AGENT_INFO_NEAREST_CPU).handle == 0);
    CHECK(!INFO(bool, hsa_system_get_info, HSA_AMD_SYSTEM_INFO_XNACK_ENABLED));
    CHECK(INFO(uint16_t, hsa_system_get_info, HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR) == HSA_AMD_INTERFACE_VERSION_MINOR);

    list_t isas = {0};
    OK(hsa_agent_iterate_isas(agent, add_isa, &isas));
    CHECK(isas.count == 1 && INFO(hsa_isa_t, hsa_isa_from_name, "amdgcn-amd-amdhsa--gfx1030").handle == isas.handles[0]);
    CHECK(INFO(bool, hsa_agent_extension_supported, HSA_EXTENSION_AMD_LOADER, agent, 1, 3));
    CHECK(!INFO(bool, hsa_agent_extension_supported, HSA_EXTENSION_IMAGES, agent, 1, 0));
}

static void memory(void) {
    list_t regions = {0};
    OK(hsa_agent_iterate_regions(agent, add_region, &regions));
    CHECK(regions.count == 3 && regions.handles[0] == device_pool().handle);
    CHECK(POOL(size_t, find_pool(agent, HSA_AMD_SEGMENT_GROUP, 0), SIZE) == 65536);
    CHECK(POOL(uint32_t, device_pool(), LOCATION) == HSA_AMD_MEMORY_POOL_LOCATION_GPU);
    CHECK(POOL(size_t, device_pool(), RUNTIME_ALLOC_GRANULE) == 4096);

    uint64_t available = AGENT(uint64_t, agent, HSA_AMD_AGENT_INFO_MEMORY_AVAIL);
    char *slab = allocate(2 << 20);
    CHECK((uintptr_t)slab % (2 << 20) == 0 && pointer_info(slab).agentOwner.handle == agent.handle);
    CHECK(AGENT(uint64_t, agent, HSA_AMD_AGENT_INFO_MEMORY_AVAIL) == available - (2 << 20));
    for (int round = 0; round < 3; round++) {
        char *small = allocate(100);
        CHECK((uintptr_t)small % 4096 == 0 && small[99] == 0);
        small[99] = 1;
        OK(hsa_amd_memory_pool_free(small));
    }

    hsa_signal_t done = new_signal(1);
    CHECK(INFO(uint32_t, hsa_amd_memory_copy_engine_status, agent, host) == HSA_AMD_SDMA_ENGINE_0);
    FAILS(INVALID_ARGUMENT, hsa_amd_memory_async_copy_on_engine(slab, agent, "text", host, 5, 0, NULL, done, 2, false));
    OK(hsa_amd_memory_async_copy_on_engine(slab, agent, "text", host, 5, 0, NULL, done, HSA_AMD_SDMA_ENGINE_0, false));
    await(done, 0);
    CHECK(strcmp(slab, "text") == 0);
}

static void signals(void) {
    hsa_signal_t signal = new_signal(7);
    amd_signal_t *fields = (amd_signal_t *)signal.handle;
    CHECK(signal.handle % 64 == 0 && fields->kind == AMD_SIGNAL_KIND_USER && fields->value == 7);
    fields->value = 8;
    CHECK(hsa_signal_exchange_relaxed(signal, 9) == 8 && fields->value == 9 && fields->event_mailbox_ptr);
    FAILS(INVALID_SIGNAL, hsa_signal_destroy((hsa_signal_t){signal.handle + 64}));
    CHECK(hsa_signal_load_relaxed((hsa_signal_t){signal.handle + 8}) == 0);
    CHECK(hsa_signal_load_relaxed((hsa_signal_t){(uintptr_t)&signal}) == 0);
    OK(hsa_signal_destroy(signal));
    for (int round = 0; round < 4000; round++) {
        hsa_signal_t other = new_signal(5);
        CHECK(hsa_signal_load_relaxed(signal) == 0 && fields->kind == AMD_SIGNAL_KIND_INVALID);
        FAILS(INVALID_SIGNAL, hsa_signal_destroy(signal));
        OK(hsa_signal_destroy(other));
    }
}

static hsa_status_t ignore_event(const hsa_amd_event_t *event, void *data) {
    return HSA_STATUS_SUCCESS;
}

static void queues(void) {
    hsa_queue_t *queue = new_queue(64);
    amd_queue_t *fields = (amd_queue_t *)queue;
    hsa_signal_t done = new_signal(1);
    OK(hsa_amd_profiling_set_profiler_enabled(queue, 1));
    submit(queue, &(hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND, .completion_signal = done});
    await(done, 0);
    hsa_queue_add_write_index_relaxed(queue, 1);
    CHECK(fields->write_dispatch_id == 2 && fields->read_dispatch_id == 1);
    CHECK(fields->read_dispatch_id_field_base_byte_offset == offsetof(amd_queue_t, read_dispatch_id));
    CHECK(fields->queue_properties == AMD_QUEUE_PROPERTIES_IS_PTR64);
    CHECK(fields->group_segment_aperture_base_hi == 0x10000 && fields->private_segment_aperture_base_hi == 0x20000);
    CHECK(((amd_signal_t *)done.handle)->end_ts ==
          INFO(hsa_amd_profiling_dispatch_time_t, hsa_amd_profiling_get_dispatch_time, agent, done).end);

    CHECK(INFO(hsa_agent_t, hsa_amd_queue_get_info, queue, HSA_AMD_QUEUE_INFO_AGENT).handle == agent.handle);
    CHECK(INFO(uint64_t, hsa_amd_queue_get_info, queue, HSA_AMD_QUEUE_INFO_DOORBELL_ID) == queue->doorbell_signal.handle);
    OK(hsa_amd_queue_set_priority(queue, HSA_AMD_QUEUE_PRIORITY_HIGH));
    FAILS(INVALID_ARGUMENT, hsa_amd_queue_set_priority(queue, 3));
    // A thread stands for two compute units.
    CHECK(INFO(uint32_t, hsa_amd_queue_cu_get_mask, queue, 32) == 0x3f);
    OK(hsa_amd_queue_cu_set_mask(queue, 32, &(uint32_t){0x21}));
    CHECK(INFO(uint32_t, hsa_amd_queue_cu_get_mask, queue, 32) == 0x33);
    OK(hsa_queue_destroy(queue));
    FAILS(INVALID_QUEUE, hsa_amd_queue_set_priority(queue, HSA_AMD_QUEUE_PRIORITY_LOW));

    OK(hsa_amd_register_system_event_handler(ignore_event, NULL));
    FAILS(INVALID_ARGUMENT, hsa_amd_register_system_event_handler(NULL, NULL));
    OK(hsa_amd_enable_logging((uint8_t[8]){1}, stderr));
}

static void samplers(void) {
    hsa_ext_sampler_descriptor_v2_t modes = {0};
    hsa_ext_sampler_t sampler;
    OK(hsa_ext_sampler_create_v2(host, &modes, &sampler));
    OK(hsa_ext_sampler_destroy(host, sampler));
    modes.address_modes[2] = HSA_EXT_SAMPLER_ADDRESSING_MODE_CLAMP_TO_EDGE;
    EXPECT(HSA_EXT_STATUS_ERROR_SAMPLER_DESCRIPTOR_UNSUPPORTED, hsa_ext_sampler_create_v2(host, &modes, &sampler));
}

int main(void) {
    start_amdgpu();
    attributes();
    memory();
    signals();
    queues();
    samplers();
    EXPECT(HSA_STATUS_ERROR, hsa_amd_spm_acquire(agent));
    OK(hsa_shut_down());
}
