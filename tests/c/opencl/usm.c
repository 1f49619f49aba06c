// Unified shared memory: allocations, queries, commands, kernels, and what a blocking free waits for.

#include "common.h"
#include <stdint.h>

// The extension's functions, under their names without "cl" and "INTEL".
#define FUNCTIONS(EACH)                                                                                                \
    EACH(HostMemAlloc) EACH(DeviceMemAlloc) EACH(SharedMemAlloc) EACH(MemFree) EACH(MemBlockingFree)                   \
    EACH(GetMemAllocInfo) EACH(SetKernelArgMemPointer) EACH(EnqueueMemFill) EACH(EnqueueMemset) EACH(EnqueueMemcpy)    \
    EACH(EnqueueMigrateMem) EACH(EnqueueMemAdvise)
#define DECLARE(name) static __typeof__(cl##name##INTEL) *name;
#define LOOK_UP(name) name = FUNCTION(cl##name##INTEL);
FUNCTIONS(DECLARE)

static const char *SOURCE =
    "kernel void twice(global int *to, global int *from) {"
    "    size_t i = get_global_id(0);"
    "    to[i] = from[i] + 1;"
    "    to[i] += from[i];"
    "}"
    "kernel void follow(global ulong *link) { *(global int *)*link += 1; }";
static cl_program program;

static void expect_allocation(const char *inside, cl_uint type, void *base, size_t size, cl_device_id owner) {
    CHECK(INFO(cl_uint, GetMemAllocInfo, context, inside, CL_MEM_ALLOC_TYPE_INTEL) == type);
    CHECK(INFO(void *, GetMemAllocInfo, context, inside, CL_MEM_ALLOC_BASE_PTR_INTEL) == base);
    CHECK(INFO(size_t, GetMemAllocInfo, context, inside, CL_MEM_ALLOC_SIZE_INTEL) == size);
    CHECK(INFO(cl_device_id, GetMemAllocInfo, context, inside, CL_MEM_ALLOC_DEVICE_INTEL) == owner);
}

static void allocations_tell_what_they_are(void) {
    CHECK(has_extension("cl_intel_unified_shared_memory"));
    for (cl_uint name = CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL; name <= CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL;) {
        CHECK(INFO(cl_bitfield, clGetDeviceInfo, device, name++) == 15);
    }
    cl_mem_properties_intel placed[] = {CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL, 0};
    char *host = MAKE(HostMemAlloc, context, NULL, 100, 0);
    char *own = MAKE(DeviceMemAlloc, context, device, (cl_mem_properties_intel[]){0}, 5 << 20, 128);
    char *shared = MAKE(SharedMemAlloc, context, device, placed, 1, 1);
    char *unowned = MAKE(SharedMemAlloc, context, NULL, NULL, 7, 4096);
    char *svm = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    CHECK(((uintptr_t)host | (uintptr_t)own | (uintptr_t)shared | (uintptr_t)unowned) % 128 == 0);
    CHECK((uintptr_t)unowned % 4096 == 0);
    expect_allocation(host + 99, CL_MEM_TYPE_HOST_INTEL, host, 100, NULL);
    expect_allocation(own + 12345, CL_MEM_TYPE_DEVICE_INTEL, own, 5 << 20, device);
    expect_allocation(shared, CL_MEM_TYPE_SHARED_INTEL, shared, 1, device);
    expect_allocation(unowned, CL_MEM_TYPE_SHARED_INTEL, unowned, 7, NULL);
    expect_allocation(host + 100, CL_MEM_TYPE_UNKNOWN_INTEL, NULL, 0, NULL);
    expect_allocation(svm, CL_MEM_TYPE_UNKNOWN_INTEL, NULL, 0, NULL);
    expect_allocation(NULL, CL_MEM_TYPE_UNKNOWN_INTEL, NULL, 0, NULL);
    CHECK(INFO(cl_bitfield, GetMemAllocInfo, context, shared, CL_MEM_ALLOC_FLAGS_INTEL) == placed[1]);
    CHECK(INFO(cl_bitfield, GetMemAllocInfo, context, host, CL_MEM_ALLOC_FLAGS_INTEL) == 0);
    EXPECT(CL_INVALID_VALUE, GetMemAllocInfo(context, host, CL_MEM_SIZE, 0, NULL, NULL));

    cl_context other = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    EXPECT(CL_INVALID_VALUE, MemFree(other, host));
    EXPECT(CL_INVALID_VALUE, MemFree(context, host + 1));
    EXPECT(CL_INVALID_VALUE, MemBlockingFree(context, svm));
    OK(MemFree(context, NULL));
    OK(MemBlockingFree(context, NULL));
    OK(MemFree(context, host));
    EXPECT(CL_INVALID_VALUE, MemFree(context, host));
    expect_allocation(host, CL_MEM_TYPE_UNKNOWN_INTEL, NULL, 0, NULL);
    OK(MemBlockingFree(context, own));
    OK(MemFree(context, shared));
    OK(MemFree(context, unowned));
    clSVMFree(context, svm);
    OK(clReleaseContext(other));
}

static void bad_allocations_are_refused(void) {
    cl_bitfield on_host = CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
    cl_bitfield on_device = CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL;
    cl_mem_properties_intel placed[] = {CL_MEM_ALLOC_FLAGS_INTEL, on_host, 0};
    cl_mem_properties_intel both[] = {CL_MEM_ALLOC_FLAGS_INTEL, on_host | on_device, 0};
    cl_mem_properties_intel repeated[] = {CL_MEM_ALLOC_FLAGS_INTEL, 0, CL_MEM_ALLOC_FLAGS_INTEL, 0, 0};
    cl_mem_properties_intel unknown_flag[] = {CL_MEM_ALLOC_FLAGS_INTEL, 1 << 20, 0};
    cl_mem_properties_intel unknown_name[] = {CL_MEM_SIZE, 1, 0};
    size_t most = INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    REFUSED(CL_INVALID_CONTEXT, HostMemAlloc, (cl_context)queue, NULL, 4, 0);
    REFUSED(CL_INVALID_DEVICE, DeviceMemAlloc, context, NULL, NULL, 4, 0);
    REFUSED(CL_INVALID_DEVICE, SharedMemAlloc, context, (cl_device_id)queue, NULL, 4, 0);
    REFUSED(CL_INVALID_BUFFER_SIZE, HostMemAlloc, context, NULL, 0, 0);
    REFUSED(CL_INVALID_BUFFER_SIZE, HostMemAlloc, context, NULL, most + 1, 0);
    REFUSED(CL_INVALID_VALUE, HostMemAlloc, context, NULL, 4, 24);
    REFUSED(CL_INVALID_PROPERTY, HostMemAlloc, context, placed, 4, 0);
    REFUSED(CL_INVALID_PROPERTY, DeviceMemAlloc, context, device, placed, 4, 0);
    REFUSED(CL_INVALID_PROPERTY, SharedMemAlloc, context, device, both, 4, 0);
    REFUSED(CL_INVALID_PROPERTY, SharedMemAlloc, context, device, repeated, 4, 0);
    REFUSED(CL_INVALID_PROPERTY, SharedMemAlloc, context, device, unknown_flag, 4, 0);
    REFUSED(CL_INVALID_PROPERTY, SharedMemAlloc, context, device, unknown_name, 4, 0);
}

static void commands_fill_and_copy(void) {
    int *words = MAKE(DeviceMemAlloc, context, device, NULL, 32, 0);
    int seen[8];
    cl_event events[5];
    OK(EnqueueMemset(queue, words, 0x101, 32, 0, NULL, &events[0]));
    OK(EnqueueMemFill(queue, words + 2, (int[]){5, 6}, 8, 16, 0, NULL, &events[1]));
    OK(EnqueueMigrateMem(queue, words, 32, CL_MIGRATE_MEM_OBJECT_HOST, 0, NULL, &events[2]));
    OK(EnqueueMemAdvise(queue, words, 32, 0, 0, NULL, &events[3]));
    OK(EnqueueMemcpy(queue, CL_TRUE, seen, words, 32, 0, NULL, &events[4]));
    CHECK(!memcmp(seen, (int[]){0x01010101, 0x01010101, 5, 6, 5, 6, 0x01010101, 0x01010101}, 32));
    cl_command_type types[] = {CL_COMMAND_MEMFILL_INTEL, CL_COMMAND_MEMFILL_INTEL, CL_COMMAND_MIGRATEMEM_INTEL,
                               CL_COMMAND_MEMADVISE_INTEL, CL_COMMAND_MEMCPY_INTEL};
    for (int i = 0; i < 5; i++) {
        CHECK(INFO(cl_command_type, clGetEventInfo, events[i], CL_EVENT_COMMAND_TYPE) == types[i]);
        OK(clReleaseEvent(events[i]));
    }
    OK(EnqueueMigrateMem(queue, words, 32, 0, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, EnqueueMemFill(queue, words + 1, seen, 8, 8, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, EnqueueMemFill(queue, words, seen, 8, 12, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, EnqueueMemFill(queue, words, seen, 3, 12, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, EnqueueMemFill(queue, NULL, seen, 4, 4, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, EnqueueMemcpy(queue, CL_TRUE, words, NULL, 4, NO_EVENTS));
    EXPECT(CL_MEM_COPY_OVERLAP, EnqueueMemcpy(queue, CL_TRUE, words, words + 1, 8, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, EnqueueMigrateMem(queue, words, 32, 1 << 9, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, EnqueueMemAdvise(queue, words, 32, 77, NO_EVENTS));
    OK(MemBlockingFree(context, words));
}

// The kernel reads `from` again after its store, so a wrong word on overlap changes its result.
static void expect_twice(cl_kernel kernel, int *to, int *from, int expected) {
    for (int i = 0; i < 1024; i++) from[i] = 10;
    OK(SetKernelArgMemPointer(kernel, 0, to));
    OK(SetKernelArgMemPointer(kernel, 1, from));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1024}, NULL, NO_EVENTS));
    OK(clFinish(queue));
    for (int i = 0; i < 1024; i++) CHECK(to[i] == expected);
}

static void kernels_take_any_pointer(void) {
    static int variable[1024];
    cl_kernel kernel = MAKE(clCreateKernel, program, "twice");
    int *one = MAKE(SharedMemAlloc, context, device, NULL, 8192, 0);
    int *other = MAKE(HostMemAlloc, context, NULL, 8192, 0);
    expect_twice(kernel, one, other + 3, 21);
    expect_twice(kernel, one + 5, one + 5, 22);
    expect_twice(kernel, one, one + 1024, 21);
    expect_twice(kernel, variable, other, 21);
    expect_twice(kernel, variable, variable, 22);
    EXPECT(CL_INVALID_ARG_INDEX, SetKernelArgMemPointer(kernel, 2, one));
    EXPECT(CL_INVALID_VALUE, clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, 4, &one));
    EXPECT(CL_INVALID_VALUE, clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL, 1, &one));
    OK(MemFree(context, one));
    OK(MemFree(context, other));
    OK(clReleaseKernel(kernel));
}

static void *open_later(void *gate) {
    usleep(20000);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    return NULL;
}

enum Use { ARGUMENT, LISTED, OF_ITS_KIND, COPIED };

static void blocking_free_waits_only_for_users(enum Use use) {
    cl_kernel kernel = MAKE(clCreateKernel, program, "follow");
    int *target = MAKE(DeviceMemAlloc, context, device, NULL, 4, 0);
    int **link = MAKE(HostMemAlloc, context, NULL, 8, 0);
    void *unrelated = MAKE(SharedMemAlloc, context, device, NULL, 4, 0);
    cl_event gate = MAKE(clCreateUserEvent, context);
    cl_event done;
    *target = 0;
    *link = target;
    OK(SetKernelArgMemPointer(kernel, 0, link));
    if (use == LISTED) OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, sizeof target, &target));
    if (use == OF_ITS_KIND) {
        OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, 4, &(cl_bool){CL_TRUE}));
    }
    if (use == COPIED) OK(EnqueueMemcpy(queue, CL_FALSE, link, target, 4, 1, &gate, &done));
    else OK(clEnqueueTask(queue, kernel, 1, &gate, &done));
    OK(MemBlockingFree(context, unrelated));

    pthread_t opener;
    CHECK(!pthread_create(&opener, NULL, open_later, gate));
    OK(MemBlockingFree(context, use == ARGUMENT ? (void *)link : target));
    CHECK(STATUS(done) == CL_COMPLETE);
    CHECK(!pthread_join(opener, NULL));
    OK(MemFree(context, use == ARGUMENT ? (void *)target : link));
    OK(clReleaseEvent(done));
    OK(clReleaseEvent(gate));
    OK(clReleaseKernel(kernel));
}

int main(void) {
    start();
    FUNCTIONS(LOOK_UP)
    program = built(from_source(SOURCE), NULL);
    allocations_tell_what_they_are();
    bad_allocations_are_refused();
    commands_fill_and_copy();
    kernels_take_any_pointer();
    for (enum Use use = ARGUMENT; use <= COPIED; use++) blocking_free_waits_only_for_users(use);
}
