// The queries about sub-groups agree with what kernels see. The argument is a binary from before there were any.

#include "common.h"

static const char *SOURCE =
    "#define BODY { out[0] = get_max_sub_group_size(); out[1] = get_num_sub_groups(); }\n"
    "kernel void any_size(global ulong *out) BODY\n"
    "__attribute__((intel_reqd_sub_group_size(32))) kernel void wide(global ulong *out) BODY\n"
    "__attribute__((intel_reqd_sub_group_size(8), reqd_work_group_size(16, 3, 1)))\n"
    "kernel void fixed(global ulong *out) BODY\n";

#define ASK(kernel, name, count, input)                                                                                \
    INFO(size_t, clGetKernelSubGroupInfo, kernel, device, name, (count) * sizeof(size_t), input)

typedef struct {
    size_t sizes[3];
} Group;

static void expect_launch(cl_kernel kernel, cl_uint dimensions, const size_t *group, size_t size, size_t count) {
    cl_ulong seen[2] = {0};
    OK(clSetKernelArgSVMPointer(kernel, 0, seen));
    OK(clEnqueueNDRangeKernel(queue, kernel, dimensions, NULL, group, group, NO_EVENTS));
    OK(clFinish(queue));
    CHECK(seen[0] == size && seen[1] == count);
    CHECK(ASK(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, dimensions, group) == size);
    CHECK(ASK(kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, dimensions, group) == count);
}

static Group group_for(cl_kernel kernel, size_t count) {
    return INFO(Group, clGetKernelSubGroupInfo, kernel, NULL, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 8, &count);
}

static void sub_groups_span_rows(cl_kernel kernel, size_t required) {
    size_t size = ASK(kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 1, &(size_t){64});
    size_t most = ASK(kernel, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, NULL);
    CHECK(required ? size == required : size == 8 || size == 16);
    CHECK(most * size == INFO(size_t, clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_WORK_GROUP_SIZE));
    CHECK(ASK(kernel, CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL, 0, NULL) == required);
    CHECK(ASK(kernel, CL_KERNEL_COMPILE_NUM_SUB_GROUPS, 0, NULL) == 0);
    expect_launch(kernel, 1, (size_t[]){3}, size, 1);
    expect_launch(kernel, 2, (size_t[]){size + 1, 3}, size, 4);
    expect_launch(kernel, 3, (size_t[]){1, size, 2}, size, 2);
    expect_launch(kernel, 3, group_for(kernel, 5).sizes, size, 5);
    expect_launch(kernel, 1, group_for(kernel, most).sizes, size, most);
    CHECK(ASK(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 1, &(size_t){2}) == 2 * size);
    CHECK(!memcmp(group_for(kernel, most + 1).sizes, &(Group){0}, sizeof(Group)));
}

static void a_required_work_group_has_one_count(cl_kernel kernel) {
    expect_launch(kernel, 2, group_for(kernel, 6).sizes, 8, 6);
    CHECK(ASK(kernel, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, NULL) == 6);
    CHECK(group_for(kernel, 2).sizes[0] == 0);
    CHECK(ASK(kernel, CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, 1, &(size_t){6}) == 0);
    CHECK(INFO(cl_ulong, clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_SPILL_MEM_SIZE_INTEL) ==
          INFO(cl_ulong, clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE));
}

static void bad_queries_are_refused(cl_kernel kernel) {
    size_t sizes[4] = {8, 1, 1, 1}, answer;
    cl_uint count = CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE;
    __auto_type ask = FUNCTION(clGetKernelSubGroupInfoKHR);
    OK(ask(kernel, device, count, 24, sizes, 8, &answer, NULL));
    EXPECT(CL_INVALID_VALUE, ask(kernel, device, count, 32, sizes, 8, &answer, NULL));
    EXPECT(CL_INVALID_VALUE, ask(kernel, device, count, 12, sizes, 8, &answer, NULL));
    EXPECT(CL_INVALID_VALUE, ask(kernel, device, count, 8, NULL, 8, &answer, NULL));
    EXPECT(CL_INVALID_VALUE, ask(kernel, device, count, 8, sizes, 4, &answer, NULL));
    EXPECT(CL_INVALID_VALUE, ask(kernel, device, CL_KERNEL_NUM_ARGS, 8, sizes, 8, &answer, NULL));
    EXPECT(CL_INVALID_DEVICE, ask(kernel, (cl_device_id)queue, count, 8, sizes, 8, &answer, NULL));
}

// Its target is the portable one.
static void stored_code_has_the_default_size(const char *path) {
    static unsigned char bytes[1 << 20];
    FILE *file = fopen(path, "rb");
    CHECK(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    cl_program program = MAKE(clCreateProgramWithBinary, context, 1, &device, &size, &(const cl_uchar *){bytes}, NULL);
    cl_kernel kernels[16];
    OK(clCreateKernelsInProgram(built(program, NULL), 16, kernels, NULL));
    CHECK(ASK(kernels[0], CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 1, &(size_t){64}) == 8);
}

int main(int count, char **arguments) {
    start();
    CHECK(has_extension("cl_khr_subgroups") && has_extension("cl_intel_required_subgroup_size"));
    CHECK(INFO(cl_bool, clGetDeviceInfo, device, CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS));
    CHECK(INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_MAX_NUM_SUB_GROUPS) == 512);
    Group offered = INFO(Group, clGetDeviceInfo, device, CL_DEVICE_SUB_GROUP_SIZES_INTEL);
    CHECK(!memcmp(&offered, (size_t[]){8, 16, 32}, sizeof offered));
    cl_program program = built(from_source(SOURCE), "-cl-std=CL3.0");
    sub_groups_span_rows(MAKE(clCreateKernel, program, "any_size"), 0);
    sub_groups_span_rows(MAKE(clCreateKernel, program, "wide"), 32);
    a_required_work_group_has_one_count(MAKE(clCreateKernel, program, "fixed"));
    bad_queries_are_refused(MAKE(clCreateKernel, program, "any_size"));
    stored_code_has_the_default_size(arguments[1]);
}
