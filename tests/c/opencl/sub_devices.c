// Sub-devices of a device that has five compute units.

#define _GNU_SOURCE
#include "../threads.h"
#include "common.h"

#define PARTITION(...) ((cl_device_partition_property[]){__VA_ARGS__, 0})
#define EQUALLY(count) PARTITION(CL_DEVICE_PARTITION_EQUALLY, count)
#define BY_COUNTS(...) PARTITION(CL_DEVICE_PARTITION_BY_COUNTS, __VA_ARGS__, CL_DEVICE_PARTITION_BY_COUNTS_LIST_END)
#define BY_AFFINITY(domain) PARTITION(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain)
#define UNITS(which) INFO(cl_uint, clGetDeviceInfo, which, CL_DEVICE_MAX_COMPUTE_UNITS)

// Each work-group takes a while, and notes how many run at once.
static const char *SOURCE = "kernel void crowd(global int *counts) {"
                            "    atomic_max(counts + 1, atomic_inc(counts) + 1);"
                            "    local int turns;"
                            "    turns = 0;"
                            "    barrier(CLK_LOCAL_MEM_FENCE);"
                            "    while (turns++ < 20000) atomic_add(counts + 3, 0);"
                            "    atomic_dec(counts);"
                            "    atomic_inc(counts + 2);"
                            "}";

static void expect_type(cl_device_id part, const cl_device_partition_property *expected, size_t count) {
    cl_device_partition_property found[8];
    size_t size;
    OK(clGetDeviceInfo(part, CL_DEVICE_PARTITION_TYPE, sizeof found, found, &size));
    CHECK(size == count * sizeof *found && !memcmp(found, expected, size));
}

static void partitions_nest_and_count_references(void) {
    cl_device_id parts[5], inner[2];
    cl_uint count;
    CHECK(INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_PARTITION_MAX_SUB_DEVICES) == 5);
    CHECK(INFO(cl_device_id, clGetDeviceInfo, device, CL_DEVICE_PARENT_DEVICE) == NULL);
    OK(clCreateSubDevices(device, EQUALLY(2), 5, parts, &count));
    CHECK(count == 2 && UNITS(parts[0]) == 2 && UNITS(parts[1]) == 2);
    expect_type(parts[1], EQUALLY(2), 3);
    OK(clCreateSubDevices(parts[1], BY_COUNTS(1, 1), 2, inner, NULL));
    expect_type(inner[0], BY_COUNTS(1, 1), 5);

    OK(clRetainDevice(parts[0]));
    CHECK(INFO(cl_uint, clGetDeviceInfo, parts[0], CL_DEVICE_REFERENCE_COUNT) == 2);
    OK(clReleaseDevice(parts[0]));
    OK(clReleaseDevice(parts[0]));
    EXPECT(CL_INVALID_DEVICE, clRetainDevice(parts[0]));
    OK(clReleaseDevice(parts[1]));
    CHECK(INFO(cl_device_id, clGetDeviceInfo, inner[1], CL_DEVICE_PARENT_DEVICE) == parts[1] && UNITS(parts[1]) == 2);
    OK(clReleaseDevice(inner[0]));
    OK(clReleaseDevice(inner[1]));
    OK(clReleaseDevice(device));
    CHECK(INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_REFERENCE_COUNT) == 1);
}

static void bad_partitions_are_refused(void) {
    cl_device_id parts[5];
    EXPECT(CL_INVALID_VALUE, clCreateSubDevices(device, NULL, 5, parts, NULL));
    EXPECT(CL_INVALID_VALUE, clCreateSubDevices(device, PARTITION(7, 1), 5, parts, NULL));
    EXPECT(CL_INVALID_VALUE, clCreateSubDevices(device, EQUALLY(0), 5, parts, NULL));
    EXPECT(CL_INVALID_VALUE, clCreateSubDevices(device, EQUALLY(1), 4, parts, NULL));
    EXPECT(CL_INVALID_VALUE, clCreateSubDevices(device, BY_AFFINITY(1 << 9), 5, parts, NULL));
    EXPECT(CL_DEVICE_PARTITION_FAILED, clCreateSubDevices(device, EQUALLY(5), 5, parts, NULL));
    EXPECT(CL_INVALID_DEVICE_PARTITION_COUNT, clCreateSubDevices(device, EQUALLY(6), 5, parts, NULL));
    EXPECT(CL_INVALID_DEVICE_PARTITION_COUNT, clCreateSubDevices(device, BY_COUNTS(3, 3), 5, parts, NULL));
    EXPECT(CL_INVALID_DEVICE_PARTITION_COUNT, clCreateSubDevices(device, BY_COUNTS(-1), 5, parts, NULL));
}

// Which domains there are depends on the machine.
static void just_the_listed_domains_partition_the_device(void) {
    cl_bitfield listed = INFO(cl_bitfield, clGetDeviceInfo, device, CL_DEVICE_PARTITION_AFFINITY_DOMAIN);
    for (cl_bitfield domain = 1; domain <= CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE; domain *= 2) {
        cl_device_id parts[5];
        cl_uint count = 0, units = 0;
        EXPECT(listed & domain ? CL_SUCCESS : CL_INVALID_VALUE,
               clCreateSubDevices(device, BY_AFFINITY(domain), 5, parts, &count));
        for (cl_uint i = 0; i < count; i++) {
            units += UNITS(parts[i]);
            OK(clReleaseDevice(parts[i]));
        }
        CHECK(listed & domain ? count > 1 && units == 5 : count == 0);
    }
}

// Returns the most work-groups that ran at once.
static int run_crowd(cl_command_queue on, cl_program program) {
    int counts[4] = {0};
    cl_kernel kernel = MAKE(clCreateKernel, program, "crowd");
    OK(clSetKernelArgSVMPointer(kernel, 0, counts));
    OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &(size_t){400}, &(size_t){1}, NO_EVENTS));
    OK(clFinish(on));
    OK(clReleaseKernel(kernel));
    CHECK(counts[0] == 0 && counts[2] == 400);
    return counts[1];
}

// Of all the threads that run kernels.
static void expect_threads(int queues, int workers, int most_cores) {
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CHECK(find_threads("gangway-queue", &cores) == queues);
    CHECK(find_threads("gangway-worker", &cores) == workers);
    CHECK(CPU_COUNT(&cores) <= most_cores);
}

static void expect_binaries(cl_program program, const cl_device_id *parts, cl_command_queue on) {
    size_t sizes[2];
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
    unsigned char *binaries[] = {NULL, malloc(sizes[1])};
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binaries, binaries, NULL));
    const unsigned char *second = binaries[1];
    cl_program loaded = built(MAKE(clCreateProgramWithBinary, context, 1, parts + 1, sizes + 1, &second, NULL), NULL);
    CHECK(INFO(cl_device_id, clGetProgramInfo, loaded, CL_PROGRAM_DEVICES) == parts[1]);
    CHECK(run_crowd(on, loaded) <= 2);
    free(binaries[1]);
}

static void kernels_keep_to_their_sub_device(void) {
    cl_device_id parts[2], listed[2];
    OK(clCreateSubDevices(device, BY_COUNTS(1, 2), 2, parts, NULL));
    context = MAKE(clCreateContext, NULL, 3, (cl_device_id[]){parts[0], parts[1], parts[0]}, NULL, NULL);
    CHECK(INFO(cl_uint, clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES) == 2);
    cl_program program = from_source(SOURCE);
    OK(clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof listed, listed, NULL));
    CHECK(!memcmp(listed, parts, sizeof parts));
    EXPECT(CL_INVALID_DEVICE, clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    REFUSED(CL_INVALID_DEVICE, clCreateCommandQueue, context, device, 0);
    REFUSED(CL_INVALID_DEVICE, FUNCTION(clDeviceMemAllocINTEL), context, device, NULL, 4, 0);
    OK(clBuildProgram(program, 2, parts, NULL, NULL, NULL));
    cl_kernel kernel = MAKE(clCreateKernel, program, "crowd");
    EXPECT(CL_INVALID_DEVICE, clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_WORK_GROUP_SIZE, 0, NULL, NULL));

    // Two queues of one sub-device share its core.
    CHECK(run_crowd(MAKE(clCreateCommandQueue, context, parts[0], 0), program) == 1);
    CHECK(run_crowd(MAKE(clCreateCommandQueue, context, parts[0], 0), program) == 1);
    expect_threads(2, 0, 1);

    cl_command_queue wider = MAKE(clCreateCommandQueue, context, parts[1], 0);
    CHECK(INFO(cl_device_id, clGetCommandQueueInfo, wider, CL_QUEUE_DEVICE) == parts[1]);
    CHECK(run_crowd(wider, program) <= 2);
    expect_threads(3, 1, 3);
    expect_binaries(program, parts, wider);
}

int main(void) {
    find_device();
    partitions_nest_and_count_references();
    bad_partitions_are_refused();
    just_the_listed_domains_partition_the_device();
    kernels_keep_to_their_sub_device();
}
