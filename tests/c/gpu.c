// Posing as a GPU, and a program that works as those for GPUs do: copy in, run, copy out.

#include "amd.h"

static hsa_agent_t host;

static void the_agents(void) {
    list_t agents = {0}, isas = {0}, regions = {0};
    OK(hsa_iterate_agents(add_agent, &agents));
    CHECK(agents.count == 2 && agents.handles[0] == agent.handle);
    host.handle = agents.handles[1];
    CHECK(AGENT(uint32_t, agent, HSA_AGENT_INFO_DEVICE) == HSA_DEVICE_TYPE_GPU);
    CHECK(AGENT(uint32_t, agent, HSA_AGENT_INFO_FEATURE) == HSA_AGENT_FEATURE_KERNEL_DISPATCH);
    CHECK(AGENT(uint32_t, host, HSA_AGENT_INFO_DEVICE) == HSA_DEVICE_TYPE_CPU);
    CHECK(AGENT(uint32_t, host, HSA_AGENT_INFO_FEATURE) == 0);
    CHECK(AGENT(hsa_isa_t, host, HSA_AGENT_INFO_ISA).handle == 0);
    OK(hsa_agent_iterate_isas(host, add_isa, &isas));
    OK(hsa_agent_iterate_regions(host, add_region, &regions));
    CHECK(isas.count == 0 && regions.count == 1);
    hsa_queue_t *queue;
    FAILS(INVALID_QUEUE_CREATION, hsa_queue_create(host, 8, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
    hsa_amd_memory_pool_t group = find_pool(agent, HSA_AMD_SEGMENT_GROUP, 0);
    CHECK(INFO(uint32_t, hsa_amd_agent_memory_pool_get_info, host, group, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS) ==
          HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED);
}

static void copy_in_run_and_copy_out(void) {
    enum { COUNT = 5000 };
    static uint32_t in[COUNT], out[COUNT];
    for (int i = 0; i < COUNT; i++) in[i] = 3 * i;
    uint32_t coarse = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
    uint32_t kernarg = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
    void *words, *arguments;
    OK(hsa_amd_memory_pool_allocate(find_pool(agent, HSA_AMD_SEGMENT_GLOBAL, coarse), sizeof in, 0, &words));
    OK(hsa_amd_memory_pool_allocate(find_pool(host, HSA_AMD_SEGMENT_GLOBAL, kernarg), 16, 0, &arguments));
    OK(hsa_amd_agents_allow_access(1, &agent, NULL, arguments));
    CHECK(pointer_info(words).agentOwner.handle == agent.handle && pointer_info(words).global_flags == coarse);
    CHECK(pointer_info(arguments).agentOwner.handle == host.handle);
    *(void **)arguments = words;

    hsa_code_object_t code = finalize("dispatch.brig");
    hsa_executable_t executable = load(code);
    FAILS(INCOMPATIBLE_ARGUMENTS, hsa_executable_load_code_object(executable, host, code, NULL));
    OK(hsa_executable_freeze(executable, NULL));

    // Submitted last step first, so that only the signals order them.
    hsa_signal_t copied_in = new_signal(1), ran = new_signal(1), copied_out = new_signal(1);
    OK(hsa_amd_memory_async_copy(out, host, words, agent, sizeof out, 1, &ran, copied_out));
    hsa_queue_t *queue = new_queue(8);
    OK(hsa_amd_profiling_set_profiler_enabled(queue, 1));
    hsa_kernel_dispatch_packet_t packet = dispatch(executable, "&count", COUNT, 64, arguments);
    packet.completion_signal = ran;
    submit(queue, &(hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND, .dep_signal = {copied_in}});
    submit(queue, &packet);
    uint64_t before = timestamp();
    OK(hsa_amd_memory_async_copy(words, agent, in, host, sizeof in, 0, NULL, copied_in));
    await(copied_out, 0);
    for (int i = 0; i < COUNT; i++) CHECK(out[i] == 3 * i + 1);

    hsa_amd_profiling_dispatch_time_t time;
    OK(hsa_amd_profiling_get_dispatch_time(agent, ran, &time));
    CHECK(before <= time.start && time.start <= time.end && time.end <= timestamp());
}

int main(void) {
    setenv("GANGWAY_DEVICE_TYPE", "abacus", 1);
    EXPECT(HSA_STATUS_ERROR, hsa_init());
    setenv("GANGWAY_DEVICE_TYPE", "gpu", 1);
    start();
    the_agents();
    copy_in_run_and_copy_out();
    OK(hsa_shut_down());
}
