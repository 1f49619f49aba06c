// Arguments and ranges.

#include "common.h"

static const char SOURCE[] =
    "typedef struct { char c; long l; short s[3]; } Mixed;\n"
    "kernel void values(global long *out, char c, Mixed m, double4 v, constant int *k, global int *none) {\n"
    "    *out = c + m.c + m.l + m.s[2] + (long)v.w + *k + (none == 0);\n"
    "}\n"
    "__attribute__((reqd_work_group_size(8, 1, 1)))\n"
    "kernel void reverse(global int *restrict x, local char *a, local int *b) {\n"
    "    local int own[8];\n"
    "    int i = get_local_id(0);\n"
    "    a[i] = i, b[i] = x[get_global_id(0)], own[i] = 1000;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    x[get_global_id(0)] = b[a[7 - i]] + own[7 - i];\n"
    "}\n"
    "kernel void places(global ulong *out) {\n"
    "    global ulong *own = out + 6 * get_global_linear_id();\n"
    "    for (int d = 0; d < 3; d++) own[d] = get_global_id(d), own[3 + d] = get_local_size(d);\n"
    "}\n";

static cl_program program;

static void arguments_are_captured(void) {
    struct { cl_char c; cl_long l; cl_short s[3]; } mixed = {2, 1l << 40, {0, 0, 30}};
    cl_long results[2] = {0};
    cl_kernel kernel = MAKE(clCreateKernel, program, "values");
    cl_event gate = MAKE(clCreateUserEvent, context);
    cl_mem constant = MAKE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 4, &(int){5000});
    EXPECT(CL_INVALID_KERNEL_ARGS, clEnqueueTask(queue, kernel, NO_EVENTS));
    EXPECT(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 1, 4, &mixed));
    EXPECT(CL_INVALID_ARG_INDEX, clSetKernelArg(kernel, 6, 4, &mixed));
    EXPECT(CL_INVALID_MEM_OBJECT, clSetKernelArg(kernel, 0, sizeof gate, &gate));
    OK(clSetKernelArgSVMPointer(kernel, 0, &results[0]));
    SET(kernel, 1, cl_char, -1);
    OK(clSetKernelArg(kernel, 2, sizeof mixed, &mixed));
    SET(kernel, 3, cl_double4, .w = 400);
    SET(kernel, 4, cl_mem, constant);
    SET(kernel, 5, cl_mem, NULL);
    OK(clEnqueueTask(queue, kernel, 1, &gate, NULL));
    cl_kernel clone = MAKE(clCloneKernel, kernel);
    OK(clReleaseKernel(kernel));
    OK(clSetKernelArgSVMPointer(clone, 0, &results[1]));
    SET(clone, 1, cl_char, 9);
    OK(clEnqueueTask(queue, clone, NO_EVENTS));
    OK(clReleaseMemObject(constant) | clSetUserEventStatus(gate, CL_COMPLETE) | clFinish(queue));
    CHECK(results[0] == (1l << 40) + 5432 && results[1] == results[0] + 10);
}

static void local_memory_and_a_required_size(void) {
    int x[16];
    size_t all = 16, wrong = 4;
    for (int i = 0; i < 16; i++) x[i] = i;
    cl_kernel kernel = MAKE(clCreateKernel, program, "reverse");
    SET(kernel, 0, cl_mem, wrap(x, sizeof x));
    OK(clSetKernelArg(kernel, 1, 9, NULL) | clSetKernelArg(kernel, 2, 32, NULL));
    CHECK(INFO(cl_ulong, clGetKernelWorkGroupInfo, kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE) >= 32 + 9 + 32);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &all, NULL, NO_EVENTS) | clFinish(queue));
    for (int i = 0; i < 16; i++) CHECK(x[i] == 1000 + (i ^ 7));
    EXPECT(CL_INVALID_WORK_GROUP_SIZE, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &all, &wrong, NO_EVENTS));
    OK(clSetKernelArg(kernel, 1, (size_t)-1, NULL));
    EXPECT(CL_OUT_OF_RESOURCES, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &all, NULL, NO_EVENTS));

    CHECK(!strcmp(TEXT(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES), "reqd_work_group_size(8,1,1)"));
    CHECK(!strcmp(TEXT(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_NAME), "a"));
    CHECK(!strcmp(TEXT(clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_TYPE_NAME), "char*"));
    CHECK(INFO(cl_uint, clGetKernelArgInfo, kernel, 1, CL_KERNEL_ARG_ADDRESS_QUALIFIER) == CL_KERNEL_ARG_ADDRESS_LOCAL);
    cl_bitfield qualifiers = INFO(cl_bitfield, clGetKernelArgInfo, kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER);
    CHECK(qualifiers == CL_KERNEL_ARG_TYPE_RESTRICT);
}

// Returns the size of the first work-group.
static size_t check_range(cl_kernel kernel, const size_t *global, const size_t *local) {
    size_t offset[] = {1l << 40, 7, 1}, items = global[0] * global[1] * global[2];
    cl_ulong *out = calloc(items, 6 * sizeof *out);
    OK(clSetKernelArgSVMPointer(kernel, 0, out));
    OK(clEnqueueNDRangeKernel(queue, kernel, 3, offset, global, local, NO_EVENTS) | clFinish(queue));
    for (size_t i = 0; i < items; i++) {
        for (size_t d = 0, rest = i; d < 3; rest /= global[d++]) {
            size_t id = rest % global[d], full = local ? local[d] : out[3 + d];
            CHECK(out[6 * i + d] == offset[d] + id);
            CHECK(out[6 * i + 3 + d] == (local && id / full == global[d] / full ? global[d] % full : full));
        }
    }
    size_t first = out[3] * out[4] * out[5];
    free(out);
    return first;
}

static void ranges(void) {
    cl_kernel kernel = MAKE(clCreateKernel, program, "places");
    size_t sizes[] = {1, 6, 17, 64};
    for (int i = 0; i < 64; i++) check_range(kernel, (size_t[]){sizes[i % 4], sizes[i / 4 % 4], sizes[i / 16]}, NULL);
    check_range(kernel, (size_t[]){1031, 1, 1}, NULL);
    CHECK(check_range(kernel, (size_t[]){1 << 16, 1, 1}, NULL) >= 4);
    CHECK(check_range(kernel, (size_t[]){10, 7, 3}, (size_t[]){4, 5, 2}) == 40);

    size_t huge[] = {1l << 32, 1l << 32}, zero = 0, wide[] = {64, 128};
    cl_event empty;
    EXPECT(CL_INVALID_GLOBAL_WORK_SIZE, clEnqueueNDRangeKernel(queue, kernel, 2, NULL, huge, NULL, NO_EVENTS));
    EXPECT(CL_INVALID_WORK_GROUP_SIZE, clEnqueueNDRangeKernel(queue, kernel, 2, NULL, wide, wide, NO_EVENTS));
    EXPECT(CL_INVALID_WORK_DIMENSION, clEnqueueNDRangeKernel(queue, kernel, 4, NULL, wide, NULL, NO_EVENTS));
    OK(clSetKernelArgSVMPointer(kernel, 0, NULL));
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &zero, NULL, 0, NULL, &empty));
    OK(clWaitForEvents(1, &empty));
}

static void opencl_c_1_prints_and_has_uniform_groups(void) {
    cl_program old = built(from_source("kernel void say(int n) { printf(\"said %lld%d\\n\", n / 10LL, n % 10); }"), NULL);
    cl_kernel kernel = MAKE(clCreateKernel, old, "say");
    size_t three = 3, two = 2;
    SET(kernel, 0, int, 42);
    EXPECT(CL_INVALID_WORK_GROUP_SIZE, clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &three, &two, NO_EVENTS));
    OK(clEnqueueTask(queue, kernel, NO_EVENTS) | clFinish(queue));
    puts("finished");
}

static void a_build_tells_what_it_was_asked_for(void) {
    cl_program counting = built(from_source("global long counts[3]; kernel void k(int i) { counts[i]++; }"), "-cl-std=CL3.0");
    CHECK(INFO(size_t, clGetProgramBuildInfo, counting, device, CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE) == 24);
    cl_kernel kernel = MAKE(clCreateKernel, counting, "k");
    EXPECT(CL_KERNEL_ARG_INFO_NOT_AVAILABLE, clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, NULL, NULL));
}

static void subnormal_numbers_are_flushed_on_request(void) {
    // Valgrind's arithmetic never flushes.
    int can_flush = __builtin_cpu_supports("avx2") && !getenv("GANGWAY_TEST_VALGRIND");
    for (int flushes = 0; flushes < 2; flushes++) {
        float value = 0x1p-126f;
        cl_program halving = from_source("kernel void k(global float *x) { *x *= 0.5f; }");
        cl_kernel kernel = MAKE(clCreateKernel, built(halving, flushes ? "-cl-denorms-are-zero" : ""), "k");
        SET(kernel, 0, cl_mem, wrap(&value, sizeof value));
        OK(clEnqueueTask(queue, kernel, NO_EVENTS) | clFinish(queue));
        CHECK(value == (flushes && can_flush ? 0 : 0x1p-127f));
    }
    double value = 0x1.fffffc0000001p-127;
    cl_program rounding = from_source("kernel void k(global double *x) { *x = convert_float_rtp(*x); }");
    cl_kernel kernel = MAKE(clCreateKernel, built(rounding, "-cl-denorms-are-zero"), "k");
    SET(kernel, 0, cl_mem, wrap(&value, sizeof value));
    OK(clEnqueueTask(queue, kernel, NO_EVENTS) | clFinish(queue));
    CHECK(value == 0x1p-126);
}

static void a_vector_of_three_may_come_without_its_padding(void) {
    cl_int sum = 0;
    cl_program adding = from_source("kernel void k(global int *sum, int3 v, int4 w) { *sum = v.x + v.y + v.z + w.w; }");
    cl_kernel kernel = MAKE(clCreateKernel, built(adding, ""), "k");
    cl_int numbers[] = {1, 20, 300, 4000};
    SET(kernel, 0, cl_mem, wrap(&sum, sizeof sum));
    EXPECT(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 1, 8, numbers));
    EXPECT(CL_INVALID_ARG_SIZE, clSetKernelArg(kernel, 2, 12, numbers));
    OK(clSetKernelArg(kernel, 1, 12, numbers) | clSetKernelArg(kernel, 2, 16, numbers));
    OK(clEnqueueTask(queue, kernel, NO_EVENTS) | clFinish(queue));
    CHECK(sum == 4321);
}

int main(void) {
    start();
    program = built(from_source(SOURCE), "-cl-std=CL3.0 -cl-kernel-arg-info");
    arguments_are_captured();
    a_vector_of_three_may_come_without_its_padding();
    local_memory_and_a_required_size();
    ranges();
    subnormal_numbers_are_flushed_on_request();
    a_build_tells_what_it_was_asked_for();
    opencl_c_1_prints_and_has_uniform_groups();
}
