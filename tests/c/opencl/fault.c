// Under GANGWAY_CHECK, a kernel writes past its buffer.

#include "common.h"

static _Atomic int reports;

static void report(const char *text, const void *detail, size_t size, void *data) { reports += !!strstr(text, "poke"); }

int main(void) {
    find_device();
    context = MAKE(clCreateContext, NULL, 1, &device, report, NULL);
    queue = new_queue(0);
    cl_program program = built(from_source("kernel void poke(global int *x, int i) { x[i] = i; }"), NULL);
    cl_kernel kernel = MAKE(clCreateKernel, program, "poke");
    cl_mem buffer = MAKE(clCreateBuffer, context, 0, 40, NULL);
    cl_event gate = MAKE(clCreateUserEvent, context), events[4] = {gate};
    SET(kernel, 0, cl_mem, buffer);
    for (int i = 1; i < 4; i++) {
        SET(kernel, 1, int, i == 2 ? 10 : i);
        OK(clEnqueueTask(queue, kernel, 1, &events[i - 1], &events[i]));
    }
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT(CL_OUT_OF_RESOURCES, clFinish(queue));
    CHECK(STATUS(events[1]) == CL_COMPLETE && STATUS(events[2]) == CL_OUT_OF_RESOURCES && STATUS(events[3]) < 0);
    AWAIT(reports == 1);

    // The queue goes on.
    int word = 0;
    SET(kernel, 1, int, 9);
    OK(clEnqueueTask(queue, kernel, NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 36, 4, &word, NO_EVENTS));
    CHECK(word == 9);
}
