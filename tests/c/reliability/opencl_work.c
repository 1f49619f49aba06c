#include "../opencl/common.h"
#include "work.h"

#define CREATE(object, function, ...) STEP((object = function(__VA_ARGS__, &status), status))

static const char *source = "kernel void third(global float *x) { x[get_global_id(0)] /= -1 / (-1 / 3.0f); }";

void opencl_start(void) { find_device(); }

int opencl_work(void) {
    cl_int status;
    cl_context own = NULL;
    cl_command_queue commands = NULL;
    cl_program program = NULL, copy = NULL;
    cl_kernel kernel = NULL;
    cl_mem buffer = NULL;
    unsigned char *binary;
    size_t size;
    if (!device) opencl_start();
    CREATE(own, clCreateContext, NULL, 1, &device, NULL, NULL);
    CREATE(commands, clCreateCommandQueue, own, device, CL_QUEUE_PROFILING_ENABLE);
    CREATE(program, clCreateProgramWithSource, own, 1, &source, NULL);
    STEP(clBuildProgram(program, 0, NULL, "-cl-fp32-correctly-rounded-divide-sqrt", NULL, NULL));
    CREATE(buffer, clCreateBuffer, own, 0, ITEMS * sizeof(int), NULL);
    CREATE(binary, clEnqueueMapBuffer, commands, buffer, CL_TRUE, CL_MAP_WRITE, 0, ITEMS * sizeof(int), NO_EVENTS);
    STEP(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    STEP(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    CREATE(copy, clCreateProgramWithBinary, own, 1, &device, &size, (void *)&binary, NULL);
    STEP(clEnqueueUnmapMemObject(commands, buffer, binary, NO_EVENTS));
    STEP(clBuildProgram(copy, 0, NULL, NULL, NULL, NULL));
    CREATE(kernel, clCreateKernel, copy, "third");
    STEP(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    STEP(clEnqueueFillBuffer(commands, buffer, &(int){MINUS_ONE}, sizeof(int), 0, ITEMS * sizeof(int), NO_EVENTS));
    STEP(clEnqueueNDRangeKernel(commands, kernel, 1, NULL, &(size_t){ITEMS}, NULL, NO_EVENTS));
    int *words;
    CREATE(words, clEnqueueMapBuffer, commands, buffer, CL_TRUE, CL_MAP_READ, 0, ITEMS * sizeof(int), NO_EVENTS);
    for (int i = 0; i < ITEMS; i++) CHECK(words[i] == MINUS_THIRD);
    STEP(clEnqueueUnmapMemObject(commands, buffer, words, NO_EVENTS));
end:
    if (status == CL_BUILD_PROGRAM_FAILURE) fprintf(stderr, "%s\n", TEXT(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG));
    if (commands) clFinish(commands);
    if (commands) OK(clReleaseCommandQueue(commands));
    if (kernel) OK(clReleaseKernel(kernel));
    if (buffer) OK(clReleaseMemObject(buffer));
    if (copy) OK(clReleaseProgram(copy));
    if (program) OK(clReleaseProgram(program));
    if (own) OK(clReleaseContext(own));
    return status;
}

void opencl_print_sizes(void) {
    start();
    cl_ulong size = INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_SIZE);
    cl_ulong largest = INFO(cl_ulong, clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    REFUSED(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, 0, largest + 1, NULL);
    printf("%lu %lu\n", size >> 20, largest >> 20);
}

void opencl_begin_kernels(void) {
    start();
    cl_kernel kernel = MAKE(clCreateKernel, built(from_source(source), NULL), "third");
    SET(kernel, 0, cl_mem, MAKE(clCreateBuffer, context, 0, ITEMS * sizeof(int), NULL));
    for (int i = 0; i < 1000; i++) OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ITEMS}, NULL, NO_EVENTS));
}

void opencl_leave_inherited(void) {
    EXPECT(CL_OUT_OF_RESOURCES, clFinish(queue));
    OK(clReleaseCommandQueue(queue) | clReleaseContext(context));
}
