// Opens the accelerator on first use, and launches kernels on the caller's memory.

#include "device.h"
#include <pthread.h>

#define MAX_ARGUMENTS 16

__asm__(".pushsection .rodata\n"
        "binary: .incbin \"kernels.bin\"\n"
        "binary_end:\n"
        ".popsection");
extern const unsigned char binary[] __attribute__((visibility("hidden")));
extern const unsigned char binary_end[] __attribute__((visibility("hidden")));

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static _Atomic cl_ulong nanoseconds;

static void report(void) {
    int calls = 0;
    OFFLOAD("count_calls", NULL, OUTPUT(&calls, 1));
    fprintf(stderr, "cblas_offload: %d calls took %.3f ms on the device\n", calls, nanoseconds / 1e6);
}

static void start(void) {
    cl_device_id device;
    cl_int status;
    size_t size = binary_end - binary;
    context = open_accelerator(&device);
    queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
    check(status, "clCreateCommandQueue");
    program = clCreateProgramWithBinary(context, 1, &device, &size, &(const unsigned char *){binary}, NULL, &status);
    check(status, "clCreateProgramWithBinary");
    TRY(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    if (getenv("CBLAS_OFFLOAD_REPORT")) atexit(report);
}

// The accelerator shares the host's memory, so nothing is mapped or read back.
void offload(const char *name, const size_t *grid, const Argument *arguments) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    check(status, "clCreateKernel");
    cl_mem buffers[MAX_ARGUMENTS] = {0};
    for (int i = 0; arguments[i].address || arguments[i].access; i++) {
        Argument it = arguments[i];
        if (it.access && it.size) {
            buffers[i] = clCreateBuffer(context, it.access | CL_MEM_USE_HOST_PTR, it.size, (void *)it.address, &status);
            check(status, "clCreateBuffer");
        }
        TRY(it.access ? clSetKernelArg(kernel, i, sizeof *buffers, &buffers[i])
                      : clSetKernelArg(kernel, i, it.size, it.address));
    }
    cl_event done;
    cl_ulong began, ended;
    TRY(grid ? clEnqueueNDRangeKernel(queue, kernel, 2, NULL, grid, NULL, 0, NULL, &done)
             : clEnqueueTask(queue, kernel, 0, NULL, &done));
    TRY(clWaitForEvents(1, &done));
    TRY(clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_START, sizeof began, &began, NULL));
    TRY(clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof ended, &ended, NULL));
    nanoseconds += ended - began;
    TRY(clReleaseEvent(done));
    TRY(clReleaseKernel(kernel));
    for (int i = 0; i < MAX_ARGUMENTS; i++) {
        if (buffers[i]) TRY(clReleaseMemObject(buffers[i]));
    }
}
