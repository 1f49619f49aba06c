// How the routines reach the accelerator. BLAS has no way to report an error, so one ends the program.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define TRY(call) check(call, #call)

static inline void check(cl_int status, const char *what) {
    if (status == CL_SUCCESS) return;
    fprintf(stderr, "cblas_offload: %s failed with %d\n", what, status);
    _Exit(1);
}

static inline cl_context open_accelerator(cl_device_id *device) {
    cl_platform_id platforms[16];
    cl_uint count;
    cl_int status = CL_DEVICE_NOT_FOUND;
    TRY(clGetPlatformIDs(16, platforms, &count));
    for (cl_uint i = 0; i < count && i < 16 && status; i++) {
        status = clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ACCELERATOR, 1, device, NULL);
    }
    check(status, "finding an accelerator");
    cl_context context = clCreateContext(NULL, 1, device, NULL, NULL, &status);
    check(status, "clCreateContext");
    return context;
}

// A kernel's argument: a value, or the caller's own memory.
typedef struct {
    const void *address;
    size_t size;
    cl_mem_flags access;
} Argument;

#define VALUE(x) {&(__typeof__(x)){x}, sizeof(x), 0}
#define INPUT(address, count) {address, (count) * sizeof *(address), CL_MEM_READ_ONLY}
#define OUTPUT(address, count) {address, (count) * sizeof *(address), CL_MEM_READ_WRITE}

// Runs a kernel and waits. `grid` has two sizes, or is null for a task.
#define OFFLOAD(name, grid, ...) offload(name, grid, (Argument[]){__VA_ARGS__, {0}})

__attribute__((visibility("hidden"))) void offload(const char *name, const size_t *grid, const Argument *arguments);
