// Virtual memory that a program maps itself, and hints for its own memory.

#include "amdgpu.h"

enum { PAGE = 4096 };

static hsa_status_t allow(char *start, size_t size, hsa_access_permission_t permission) {
    return hsa_amd_vmem_set_access(start, size, &(hsa_amd_memory_access_desc_t){permission, agent}, 1);
}

static hsa_access_permission_t access_at(char *address) {
    hsa_access_permission_t permission;
    OK(hsa_amd_vmem_get_access(address, &permission, agent));
    return permission;
}

static void virtual_memory(void) {
    char *start;
    hsa_amd_vmem_alloc_handle_t memory, again;
    FAILS(INVALID_ARGUMENT, hsa_amd_vmem_address_reserve((void **)&start, PAGE + 1, 0, 0));
    OK(hsa_amd_vmem_address_reserve_align((void **)&start, 4 * PAGE, 0, 1 << 24, 0));
    CHECK((uintptr_t)start % (1 << 24) == 0);
    FAILS(INVALID_ARGUMENT, hsa_amd_vmem_handle_create(device_pool(), 100, MEMORY_TYPE_PINNED, 0, &memory));
    OK(hsa_amd_vmem_handle_create(device_pool(), 2 * PAGE, MEMORY_TYPE_PINNED, 0, &memory));
    hsa_amd_memory_pool_t pool;
    hsa_amd_memory_type_t type;
    OK(hsa_amd_vmem_get_alloc_properties_from_handle(memory, &pool, &type));
    CHECK(pool.handle == device_pool().handle && type == MEMORY_TYPE_PINNED);

    // The second page shows twice, once through a file descriptor.
    int descriptor;
    OK(hsa_amd_vmem_export_shareable_handle(&descriptor, memory, 0));
    OK(hsa_amd_vmem_import_shareable_handle(descriptor, &again));
    CHECK(close(descriptor) == 0);
    OK(hsa_amd_vmem_map(start, 2 * PAGE, 0, memory, 0));
    FAILS(INVALID_ARGUMENT, hsa_amd_vmem_map(start + PAGE, PAGE, 0, again, 0));
    FAILS(INVALID_ARGUMENT, hsa_amd_vmem_map(start + 3 * PAGE, 2 * PAGE, 0, again, 0));
    FAILS(INVALID_ARGUMENT, hsa_amd_vmem_map(start + 2 * PAGE, 2 * PAGE, PAGE, again, 0));
    OK(hsa_amd_vmem_map(start + 2 * PAGE, PAGE, PAGE, again, 0));
    OK(hsa_amd_vmem_handle_release(again));
    FAILS(INVALID_ALLOCATION, hsa_amd_vmem_handle_release(again));
    CHECK(access_at(start + 5) == HSA_ACCESS_PERMISSION_NONE);
    FAILS(INVALID_ARGUMENT, allow(start, PAGE, HSA_ACCESS_PERMISSION_RW));
    FAILS(INVALID_ALLOCATION, allow(start, 4 * PAGE, HSA_ACCESS_PERMISSION_RW));
    OK(allow(start, 3 * PAGE, HSA_ACCESS_PERMISSION_RO));
    OK(allow(start, 2 * PAGE, HSA_ACCESS_PERMISSION_RW));
    start[PAGE] = 7;
    CHECK(((volatile char *)start)[2 * PAGE] == 7 && access_at(start + 2 * PAGE) == HSA_ACCESS_PERMISSION_RO);

    OK(hsa_amd_vmem_retain_alloc_handle(&again, start + PAGE));
    CHECK(again.handle == memory.handle);
    OK(hsa_amd_vmem_handle_release(memory));
    OK(hsa_amd_vmem_handle_release(memory));
    FAILS(RESOURCE_FREE, hsa_amd_vmem_address_free(start, 4 * PAGE));
    OK(hsa_amd_vmem_unmap(start, 3 * PAGE));
    FAILS(INVALID_ALLOCATION, hsa_amd_vmem_unmap(start, 2 * PAGE));
    FAILS(INVALID_ARGUMENT, hsa_amd_vmem_address_free(start, PAGE));
    OK(hsa_amd_vmem_address_free(start, 4 * PAGE));
    FAILS(INVALID_ALLOCATION, hsa_amd_vmem_address_free(start, 4 * PAGE));
}

static hsa_status_t hint(char *start, size_t size, uint64_t attribute, uint64_t value) {
    return hsa_amd_svm_attributes_set(start, size, &(hsa_amd_svm_attribute_pair_t){attribute, value}, 1);
}

static hsa_amd_svm_attribute_pair_t ask(char *start, size_t size, uint64_t attribute, uint64_t value) {
    hsa_amd_svm_attribute_pair_t pair = {attribute, value};
    OK(hsa_amd_svm_attributes_get(start, size, &pair, 1));
    return pair;
}

static void hints(void) {
    static _Alignas(PAGE) char own[3 * PAGE];
    OK(hint(own + 1, PAGE, HSA_AMD_SVM_ATTRIB_READ_MOSTLY, 1));
    CHECK(ask(own, 2 * PAGE, HSA_AMD_SVM_ATTRIB_READ_MOSTLY, 0).value == 1);
    CHECK(ask(own, 3 * PAGE, HSA_AMD_SVM_ATTRIB_READ_MOSTLY, 0).value == 0);
    OK(hint(own, PAGE, HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG, HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED));
    CHECK(ask(own, 2 * PAGE, HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG, 0).value == HSA_AMD_SVM_GLOBAL_FLAG_INDETERMINATE);
    OK(hint(own, PAGE, HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE, agent.handle));
    CHECK(ask(own, 1, HSA_AMD_SVM_ATTRIB_ACCESS_QUERY, agent.handle).attribute ==
          HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE);
    CHECK(ask(own, 1, HSA_AMD_SVM_ATTRIB_ACCESS_QUERY, host.handle).attribute == HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE);
    FAILS(INVALID_AGENT, hint(own, PAGE, HSA_AMD_SVM_ATTRIB_PREFERRED_LOCATION, 1));
    FAILS(INVALID_ARGUMENT, hint(own, PAGE, HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION, agent.handle));

    hsa_signal_t gate = new_signal(1);
    hsa_signal_t done = new_signal(1);
    OK(hsa_amd_svm_prefetch_async(own, sizeof own, agent, 1, &gate, done));
    SETTLE();
    CHECK(hsa_signal_load_scacquire(done) == 1);
    hsa_signal_store_screlease(gate, 0);
    await(done, 0);
    CHECK(ask(own, sizeof own, HSA_AMD_SVM_ATTRIB_PREFETCH_LOCATION, 0).value == agent.handle);
}

int main(void) {
    start_amdgpu();
    virtual_memory();
    hints();
    OK(hsa_shut_down());
}
