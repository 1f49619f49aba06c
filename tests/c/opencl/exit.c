// Exits with work pending, some of which can never run, and enqueues more from a handler.

#include "common.h"
#include <sys/wait.h>

static cl_kernel kernel;
static int counter;
static pid_t parent;

static void say(void *text) {
    usleep(20000);
    dprintf(STDOUT_FILENO, "%s %d\n", (char *)text, counter);
}

static void count_and_say(cl_command_queue on, char *text) {
    OK(clEnqueueTask(on, kernel, NO_EVENTS));
    OK(clEnqueueNativeKernel(on, say, text, strlen(text) + 1, 0, NULL, NULL, NO_EVENTS));
}

static void late(void) {
    if (getpid() != parent) return;
    count_and_say(queue, "handler");
    OK(clReleaseKernel(kernel));
}

int main(void) {
    parent = getpid();
    atexit(late);
    start();
    cl_program program = built(from_source("kernel void count(global int *x) { ++*x; }"), NULL);
    kernel = MAKE(clCreateKernel, program, "count");
    OK(clSetKernelArgSVMPointer(kernel, 0, &counter) | clReleaseProgram(program));
    cl_command_queue stuck = new_queue(0);
    cl_event never = MAKE(clCreateUserEvent, context);
    OK(clEnqueueWaitForEvents(stuck, 1, &never));
    count_and_say(stuck, "never");
    count_and_say(queue, "main");
    int status;
    pid_t child = fork();
    if (!child) alarm(300), exit(0);
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}
