// The small extensions of the API. It prints the device's UUID.

#include "common.h"

typedef struct {
    cl_uchar bytes[CL_UUID_SIZE_KHR];
} Uuid;

static void device_has_a_uuid(void) {
    CHECK(has_extension("cl_khr_device_uuid"));
    Uuid own = INFO(Uuid, clGetDeviceInfo, device, CL_DEVICE_UUID_KHR);
    Uuid driver = INFO(Uuid, clGetDeviceInfo, device, CL_DRIVER_UUID_KHR);
    CHECK(memcmp(&own, &driver, sizeof own));
    CHECK(!INFO(cl_bool, clGetDeviceInfo, device, CL_DEVICE_LUID_VALID_KHR));
    CHECK(!INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_LUID_KHR));
    CHECK(!INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_NODE_MASK_KHR));
    for (int i = 0; i < CL_UUID_SIZE_KHR; i++) printf("%02x", own.bytes[i]);
}

static void queues_take_properties(void) {
    CHECK(has_extension("cl_khr_create_command_queue"));
    cl_queue_properties_khr profiled[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_queue_properties_khr unknown[] = {CL_QUEUE_CONTEXT, 0, 0};
    cl_command_queue own = MAKE(FUNCTION(clCreateCommandQueueWithPropertiesKHR), context, device, profiled);
    CHECK(INFO(cl_bitfield, clGetCommandQueueInfo, own, CL_QUEUE_PROPERTIES) == CL_QUEUE_PROFILING_ENABLE);
    REFUSED(CL_INVALID_VALUE, FUNCTION(clCreateCommandQueueWithPropertiesKHR), context, device, unknown);
    OK(clReleaseCommandQueue(own));
}

static void the_suggested_size_is_what_a_launch_gets(void) {
    CHECK(has_extension("cl_khr_suggested_local_work_size"));
    const char *source = "kernel void sizes(global ulong *out) {"
                         "    for (int axis = 0; axis < 3; axis++) out[axis] = get_local_size(axis);"
                         "}";
    __auto_type suggest = FUNCTION(clGetKernelSuggestedLocalWorkSizeKHR);
    cl_kernel kernel = MAKE(clCreateKernel, built(from_source(source), NULL), "sizes");
    size_t grids[][3] = {{1, 1, 1}, {4096, 6, 2}, {1009, 3, 5}, {96, 96, 7}};
    size_t seen[3];
    EXPECT(CL_INVALID_KERNEL_ARGS, suggest(queue, kernel, 1, NULL, grids[1], seen));
    OK(clSetKernelArgSVMPointer(kernel, 0, seen));
    for (int grid = 0; grid < 4; grid++) {
        for (cl_uint dimensions = 1; dimensions <= 3; dimensions++) {
            size_t suggested[3] = {1, 1, 1};
            OK(suggest(queue, kernel, dimensions, NULL, grids[grid], suggested));
            OK(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, grids[grid], NULL, NO_EVENTS));
            OK(clFinish(queue));
            CHECK(!memcmp(seen, suggested, sizeof seen));
        }
    }
    EXPECT(CL_INVALID_WORK_DIMENSION, suggest(queue, kernel, 4, NULL, grids[1], seen));
    EXPECT(CL_INVALID_GLOBAL_WORK_SIZE, suggest(queue, kernel, 1, NULL, NULL, seen));
    EXPECT(CL_INVALID_GLOBAL_WORK_SIZE, suggest(queue, kernel, 1, NULL, &(size_t){0}, seen));
    EXPECT(CL_INVALID_GLOBAL_OFFSET, suggest(queue, kernel, 1, &(size_t){-1}, grids[1], seen));
    EXPECT(CL_INVALID_VALUE, suggest(queue, kernel, 1, NULL, grids[1], NULL));
}

int main(void) {
    start();
    CHECK(!clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchFunction"));
    device_has_a_uuid();
    queues_take_properties();
    the_suggested_size_is_what_a_launch_gets();
}
