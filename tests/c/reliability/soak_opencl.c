#include "../opencl/common.h"
#include "soak.h"

static const char *source = "kernel void count(global uint *words, int which) { atomic_inc(words + which); }";

void opencl_prepare(void) {
    start();
    OK(clReleaseProgram(built(from_source(source), NULL)));
}

static void CL_CALLBACK note(cl_event event, cl_int status, void *calls) { ++*(atomic_int *)calls; }

void opencl_round(unsigned *words) {
    cl_context own = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    cl_command_queue commands = MAKE(clCreateCommandQueue, own, device, 0);
    cl_program program = built(MAKE(clCreateProgramWithSource, own, 1, &source, NULL), NULL);
    cl_kernel kernel = MAKE(clCreateKernel, program, "count");
    cl_mem buffer = MAKE(clCreateBuffer, own, CL_MEM_COPY_HOST_PTR, PACKETS * sizeof *words, words);
    atomic_int calls = 0;
    SET(kernel, 0, cl_mem, buffer);
    for (int i = 0; i < PACKETS; i++) {
        cl_event event = NULL;
        SET(kernel, 1, int, i);
        OK(clEnqueueNDRangeKernel(commands, kernel, 1, NULL, &(size_t){items_of(i)}, NULL, 0, NULL, i % 1024 ? NULL : &event));
        if (event) OK(clSetEventCallback(event, CL_COMPLETE, note, &calls) | clReleaseEvent(event));
    }
    OK(clEnqueueReadBuffer(commands, buffer, CL_TRUE, 0, PACKETS * sizeof *words, words, NO_EVENTS));
    AWAIT(calls == PACKETS / 1024);
    OK(clReleaseMemObject(buffer) | clReleaseKernel(kernel) | clReleaseProgram(program));
    OK(clReleaseCommandQueue(commands) | clReleaseContext(own));
}
