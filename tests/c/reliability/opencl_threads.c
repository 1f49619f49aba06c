// Work for each kind of the driver's threads, with all that might lead one of them to the dynamic loader.

#include "../opencl/common.h"
#include "work.h"

static const char *source = "kernel void places(global int *out) {\n"
                            "    out[get_global_id(1) * 2 + get_global_id(0)] = get_local_id(1);\n"
                            "}\n"
                            "kernel void say(int n) { printf(\"printed %d\\n\", n); }\n";

// A queue's thread loads a variant for work-groups as narrow as these.
static void run_narrow_groups(cl_program program) {
    int out[64][2];
    cl_mem buffer = wrap(out, sizeof out);
    cl_kernel kernel = MAKE(clCreateKernel, program, "places");
    SET(kernel, 0, cl_mem, buffer);
    OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, (size_t[]){2, 64}, (size_t[]){2, 16}, NO_EVENTS));
    OK(clFinish(queue));
    for (int y = 0; y < 64; y++) CHECK(out[y][0] == y % 16 && out[y][1] == y % 16);
    OK(clReleaseKernel(kernel) | clReleaseMemObject(buffer));
}

// The copiers share these.
static void fill_and_copy(void) {
    enum { WORDS = 1 << 20 };
    static int from[WORDS], to[WORDS];
    cl_mem buffer = wrap(from, sizeof from);
    OK(clEnqueueFillBuffer(queue, buffer, &(int){5}, sizeof(int), 0, sizeof from, NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof from, to, NO_EVENTS));
    for (int i = 0; i < WORDS; i++) CHECK(to[i] == 5);
    OK(clReleaseMemObject(buffer));
}

static pthread_t waiter;
static _Atomic(cl_program) built_elsewhere;

// It also unloads code that the waiting thread has loaded.
static void build_elsewhere(void *old) {
    CHECK(!pthread_equal(pthread_self(), waiter));
    OK(clReleaseProgram(*(cl_program *)old));
    built_elsewhere = built(from_source(source), NULL);
}

static atomic_int is_called;

static void note_call(cl_event event, cl_int status, void *data) { is_called = status == CL_COMPLETE; }

// The kernel is the last user of its program, and only the driver's threads see it end.
static void print_and_call_back(cl_program program) {
    cl_kernel kernel = MAKE(clCreateKernel, program, "say");
    cl_event gate = MAKE(clCreateUserEvent, context);
    cl_event done;
    SET(kernel, 0, int, 7);
    OK(clEnqueueTask(queue, kernel, 1, &gate, &done));
    OK(clSetEventCallback(done, CL_COMPLETE, note_call, NULL));
    OK(clReleaseKernel(kernel) | clReleaseProgram(program));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    AWAIT(is_called);
    OK(clReleaseEvent(gate) | clReleaseEvent(done));
}

void opencl_use_every_thread(void) {
    start();
    cl_program program = built(from_source(source), NULL);
    run_narrow_groups(program);
    fill_and_copy();

    waiter = pthread_self();
    OK(clEnqueueNativeKernel(queue, build_elsewhere, &program, sizeof program, 0, NULL, NULL, NO_EVENTS));
    AWAIT(built_elsewhere);
    print_and_call_back(built_elsewhere);
    OK(clReleaseCommandQueue(queue) | clReleaseContext(context));
}
