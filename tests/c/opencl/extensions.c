// The small extensions of the API, and the attributes of those of the language. It prints the device's UUID.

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

// Debian 12's header lacks cl_ext_float_atomics.
enum { FIRST_FLOAT_ATOMIC_CAPABILITIES = 0x4231 };

static cl_version version_in(cl_device_info list, const char *name) {
    cl_name_version all[100];
    size_t size;
    OK(clGetDeviceInfo(device, list, sizeof all, all, &size));
    for (size_t i = 0; i < size / sizeof *all; i++) {
        if (!strcmp(all[i].name, name)) return all[i].version;
    }
    return 0;
}

static void attributes_tell_what_kernels_may_use(void) {
    typedef cl_device_integer_dot_product_acceleration_properties_khr Acceleration;
    cl_bitfield half = CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_FMA;
    CHECK(has_extension("cl_khr_fp16") && INFO(cl_bitfield, clGetDeviceInfo, device, CL_DEVICE_HALF_FP_CONFIG) == half);
    CHECK(INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF) == 1);
    CHECK(INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF) == 1);
    for (int type = 0; type < 3; type++) {
        CHECK(INFO(cl_bitfield, clGetDeviceInfo, device, FIRST_FLOAT_ATOMIC_CAPABILITIES + type) == 0x70007);
    }
    CHECK(version_in(CL_DEVICE_EXTENSIONS_WITH_VERSION, "cl_khr_integer_dot_product") == CL_MAKE_VERSION(2, 0, 0));
    CHECK(INFO(cl_bitfield, clGetDeviceInfo, device, CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR) == 3);
    cl_device_info packed = CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR;
    CHECK(!INFO(Acceleration, clGetDeviceInfo, device, packed).signed_accelerated);
    CHECK(version_in(CL_DEVICE_OPENCL_C_FEATURES, "__opencl_c_work_group_collective_functions"));
    CHECK(INFO(cl_bool, clGetDeviceInfo, device, CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT));
    CHECK(strstr(TEXT(clGetDeviceInfo, device, CL_DEVICE_IL_VERSION), "SPIR-V_1.6"));
}

int main(void) {
    start();
    CHECK(!clGetExtensionFunctionAddressForPlatform(platform, "clNoSuchFunction"));
    device_has_a_uuid();
    attributes_tell_what_kernels_may_use();
    queues_take_properties();
    the_suggested_size_is_what_a_launch_gets();
}
