// Children that use OpenCL, forked while their parent's threads launch, build and query. The argument is their number.

#include "../opencl/common.h"
#include "work.h"
#include <sys/wait.h>

void (*before_step)(void);

enum { SMALL = 64, LARGE = 1 << 20 };

static const char *source = "kernel void add(global int *x, int n) { x[get_global_id(0)] += n; }";

// The parent's threads and the children all use these.
static cl_program program;
static cl_kernel kernel;
static cl_mem buffer;
// A command that waits for this gate may use the allocation.
static cl_event gate;
static void *allocation;

static atomic_bool is_over;

// The copiers share the fill.
static void fill_and_add(cl_command_queue commands, int start) {
    int last;
    SET(kernel, 0, cl_mem, buffer);
    SET(kernel, 1, int, 5);
    OK(clEnqueueFillBuffer(commands, buffer, &start, sizeof start, 0, LARGE * sizeof(int), NO_EVENTS));
    OK(clEnqueueNDRangeKernel(commands, kernel, 1, NULL, &(size_t){SMALL}, NULL, NO_EVENTS));
    OK(clEnqueueReadBuffer(commands, buffer, CL_TRUE, (SMALL - 1) * sizeof last, sizeof last, &last, NO_EVENTS));
    CHECK(last == start + 5);
}

static void *keep_launching(void *unused) {
    for (int round = 0; !is_over; round++) fill_and_add(queue, round);
    return NULL;
}

static void *keep_building(void *unused) {
    for (int round = 0; !is_over; round++) {
        char text[100];
        sprintf(text, "kernel void set(global int *x) { *x = %d; }", round);
        cl_program own = built(from_source(text), NULL);
        CHECK(INFO(size_t, clGetProgramInfo, own, CL_PROGRAM_BINARY_SIZES) != 0);
        OK(clReleaseProgram(own));
    }
    return NULL;
}

// Takes the locks of each kind of object that a child may use.
static void query(void) {
    CHECK(INFO(cl_uint, clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS) != 0);
    CHECK(INFO(cl_uint, clGetMemObjectInfo, buffer, CL_MEM_MAP_COUNT) == 0);
    CHECK(INFO(cl_int, clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_STATUS) == CL_BUILD_SUCCESS);
    OK(clReleaseKernel(MAKE(clCloneKernel, kernel)));
    OK(clReleaseKernel(MAKE(clCreateKernel, program, "add")));
    clSVMFree(context, clSVMAlloc(context, 0, 64, 0));
}

static void *keep_querying(void *unused) {
    while (!is_over) query();
    return NULL;
}

static void in_a_child(void (*body)(void)) {
    int status;
    pid_t child = fork();
    if (!child) {
        alarm(60);
        body();
        exit(0);
    }
    CHECK(waitpid(child, &status, 0) == child);
    OK(status);
}

static void use_inherited_objects(void) {
    query();
    cl_command_queue own = new_queue(0);
    fill_and_add(own, -100);
    OK(clReleaseCommandQueue(own));
}

static atomic_bool is_freed;

static void note_end(cl_mem unused, void *data) { is_freed = 1; }

// Only the sweeper can notice the end of this kernel.
static void launch_and_forget(void) {
    cl_mem own = MAKE(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, SMALL * sizeof(int), (int[SMALL]){0});
    OK(clSetMemObjectDestructorCallback(own, note_end, NULL));
    SET(kernel, 0, cl_mem, own);
    OK(clEnqueueNDRangeKernel(new_queue(0), kernel, 1, NULL, &(size_t){SMALL}, NULL, NO_EVENTS));
    OK(clReleaseMemObject(own));
    AWAIT(is_freed);
}

static cl_event completed;

static void do_everything(void) {
    OK(clWaitForEvents(1, &completed));
    OK(clEnqueueMarkerWithWaitList(new_queue(0), 1, &completed, NULL));
    EXPECT(CL_OUT_OF_RESOURCES, clFinish(queue));
    EXPECT(CL_OUT_OF_RESOURCES, clWaitForEvents(1, &gate));
    EXPECT(CL_INVALID_EVENT_WAIT_LIST, clEnqueueMarkerWithWaitList(new_queue(0), 1, &gate, NULL));
    OK(clReleaseEvent(gate));
    OK(clReleaseCommandQueue(queue));
    OK(FUNCTION(clMemBlockingFreeINTEL)(context, allocation));
    OK(opencl_work());
    use_inherited_objects();
    in_a_child(use_inherited_objects);
    launch_and_forget();
    OK(clReleaseKernel(kernel));
    OK(clReleaseProgram(program));
    OK(clReleaseMemObject(buffer));
    OK(clReleaseContext(context));
}

int main(int count, char **words) {
    start();
    program = built(from_source(source), NULL);
    kernel = MAKE(clCreateKernel, program, "add");
    buffer = MAKE(clCreateBuffer, context, 0, LARGE * sizeof(int), NULL);
    fill_and_add(queue, 0);
    OK(clEnqueueMarkerWithWaitList(queue, 0, NULL, &completed));
    OK(clWaitForEvents(1, &completed));
    gate = MAKE(clCreateUserEvent, context);
    allocation = MAKE(FUNCTION(clHostMemAllocINTEL), context, NULL, sizeof(int), 0);
    cl_command_queue held = new_queue(0);
    OK(FUNCTION(clEnqueueMemFillINTEL)(held, allocation, &(int){7}, sizeof(int), sizeof(int), 1, &gate, NULL));

    void *(*habits[])(void *) = {keep_launching, keep_building, keep_querying};
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) CHECK(!pthread_create(&threads[i], NULL, habits[i], NULL));
    for (int i = 0; i < atoi(words[1]); i++) in_a_child(use_inherited_objects);
    in_a_child(do_everything);
    is_over = 1;
    for (int i = 0; i < 3; i++) CHECK(!pthread_join(threads[i], NULL));

    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(held));
    CHECK(*(int *)allocation == 7);
    fill_and_add(queue, 1);
}
