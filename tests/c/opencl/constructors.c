// C++ for OpenCL's constructors of program-scope objects. With an argument, in a checked run, one of them faults.

#include "common.h"

// A second run of the constructor would change `runs`, and a late one would leave the value 0.
static const char *SOURCE = "int runs = 0;"
                            "struct Counter { int value; Counter() { value = 40 + ++runs; } };"
                            "Counter counter;"
                            "kernel void look(global int *out) { *out = counter.value; }"
                            "kernel void raise(global int *out) { *out = ++counter.value; }";
static const char *FAULTY = "int table[4]; int index = 4;"
                            "struct Stray { Stray() { table[index] = 1; } };"
                            "Stray stray;"
                            "kernel void look() {}";

static int run(cl_program program, const char *name) {
    int seen = 0;
    cl_kernel kernel = MAKE(clCreateKernel, program, name);
    cl_command_queue own = new_queue(0);
    OK(clSetKernelArgSVMPointer(kernel, 0, &seen));
    OK(clEnqueueTask(own, kernel, NO_EVENTS));
    OK(clFinish(own));
    OK(clReleaseCommandQueue(own));
    OK(clReleaseKernel(kernel));
    return seen;
}

static void *look(void *program) {
    CHECK(run(program, "look") == 41);
    return NULL;
}

static void expect_constructed_once(cl_program program) {
    cl_uint count;
    OK(clCreateKernelsInProgram(program, 0, NULL, &count));
    CHECK(count == 2 && INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS) == 2);
    CHECK(strlen(TEXT(clGetProgramInfo, program, CL_PROGRAM_KERNEL_NAMES)) == strlen("look;raise"));
    CHECK(INFO(cl_bool, clGetProgramInfo, program, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT));
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) CHECK(!pthread_create(&threads[i], NULL, look, program));
    for (int i = 0; i < 3; i++) CHECK(!pthread_join(threads[i], NULL));
    CHECK(run(program, "raise") == 42 && run(program, "look") == 42);
}

static cl_program through_its_binary(cl_program program) {
    size_t size = INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    unsigned char *bytes = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, &bytes, NULL));
    cl_program loaded = MAKE(clCreateProgramWithBinary, context, 1, &device, &size, &(const cl_uchar *){bytes}, NULL);
    free(bytes);
    return built(loaded, NULL);
}

static void a_failure_stays(void) {
    cl_kernel kernel = MAKE(clCreateKernel, built(from_source(FAULTY), "-cl-std=CLC++"), "look");
    EXPECT(CL_OUT_OF_RESOURCES, clEnqueueTask(queue, kernel, NO_EVENTS));
    EXPECT(CL_OUT_OF_RESOURCES, clEnqueueTask(queue, kernel, NO_EVENTS));
}

int main(int count, char **arguments) {
    start();
    if (count > 1) {
        a_failure_stays();
        return 0;
    }
    CHECK(has_extension("cl_ext_cxx_for_opencl"));
    cl_version version = INFO(cl_version, clGetDeviceInfo, device, CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT);
    CHECK(version == CL_MAKE_VERSION(1, 0, 0));
    cl_program program = from_source(SOURCE);
    const char *standards[] = {"-cl-std=CLC++", "-cl-std=CLC++1.0", "-cl-std=CLC++2021"};
    for (int i = 0; i < 3; i++) expect_constructed_once(built(program, standards[i]));
    expect_constructed_once(through_its_binary(program));
    OK(clCompileProgram(program, 0, NULL, "-cl-std=CLC++", 0, NULL, NULL, NULL, NULL));
    expect_constructed_once(MAKE(clLinkProgram, context, 0, NULL, NULL, 1, &program, NULL, NULL));
}
