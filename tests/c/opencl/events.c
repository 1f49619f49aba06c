// The order of commands, failures, callbacks and profiling.

#include "common.h"

static const char SOURCE[] = "kernel void step(global uint *x, uint n) { *x = *x * 31 + n; }";
static cl_program program;

// A word whose value tells which steps have run, and in what order.
typedef struct {
    _Atomic cl_uint value;
    cl_uint expected;
    cl_mem buffer;
    cl_kernel kernel;
} Tally;

static Tally *new_tally(void) {
    Tally *tally = calloc(1, sizeof *tally);
    tally->buffer = wrap(tally, 4), tally->kernel = MAKE(clCreateKernel, program, "step");
    SET(tally->kernel, 0, cl_mem, tally->buffer);
    return tally;
}

static void kernel_step(Tally *tally, cl_command_queue on, cl_uint n, cl_event after, cl_event *event) {
    SET(tally->kernel, 1, cl_uint, n);
    OK(clEnqueueTask(on, tally->kernel, !!after, after ? &after : NULL, event));
    tally->expected = tally->expected * 31 + n;
}

typedef struct {
    cl_uint *word;
    cl_uint n;
} HostStep;

static void run_host_step(void *arguments) {
    HostStep *step = arguments;
    *step->word = *step->word * 31 + step->n;
}

static void host_step(Tally *tally, cl_command_queue on, cl_uint n, cl_event after, cl_event *event) {
    HostStep step = {NULL, n};
    const void *place = &step.word;
    OK(clEnqueueNativeKernel(on, run_host_step, &step, sizeof step, 1, &tally->buffer, &place, !!after,
                             after ? &after : NULL, event));
    tally->expected = tally->expected * 31 + n;
}

// Far more kernels than an AQL queue holds, let go at once, which have to end with no further call.
static void a_long_chain_runs_by_itself(void) {
    Tally *tally = new_tally();
    cl_event gate = MAKE(clCreateUserEvent, context), first;
    kernel_step(tally, queue, 1, gate, &first);
    for (int i = 0; i < 50000; i++) kernel_step(tally, queue, i, NULL, NULL);
    OK(clFlush(queue));
    CHECK(tally->value == 0 && STATUS(first) == CL_QUEUED);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT(CL_INVALID_OPERATION, clSetUserEventStatus(gate, CL_COMPLETE));
    AWAIT(tally->value == tally->expected);
    OK(clFinish(queue));
}

static cl_command_queue shared_queues[3];

// One chain of every kind of command, through queues that other threads use too.
static void *wander(void *seed_pointer) {
    unsigned seed = (size_t)seed_pointer;
    Tally *tally = new_tally();
    cl_event last = NULL, next;
    for (int i = 0; i < 3000; i++) {
        cl_command_queue on = shared_queues[rand_r(&seed) % 3];
        int choice = rand_r(&seed) % 16;
        cl_uint seen;
        if (choice < 9 || !last) {
            kernel_step(tally, on, i, last, &next);
        } else if (choice < 11) {
            host_step(tally, on, i, last, &next);
        } else if (choice < 14) {
            OK((choice < 13 ? clEnqueueMarkerWithWaitList : clEnqueueBarrierWithWaitList)(on, 1, &last, &next));
        } else {
            OK(clEnqueueReadBuffer(on, tally->buffer, choice == 14, 0, 4, &seen, 1, &last, &next));
            if (choice == 15 && i % 2) OK(clFinish(on));
            while (STATUS(next) != CL_COMPLETE) sched_yield();
            CHECK(seen == tally->expected);
        }
        if (last) OK(clReleaseEvent(last));
        last = next;
    }
    OK(clWaitForEvents(1, &last));
    CHECK(tally->value == tally->expected);
    return NULL;
}

static void chains_cross_queues_and_threads(void) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) shared_queues[i] = new_queue(i);
    for (size_t i = 0; i < 3; i++) CHECK(!pthread_create(&threads[i], NULL, wander, (void *)i));
    for (int i = 0; i < 3; i++) CHECK(!pthread_join(threads[i], NULL));
}

static void out_of_order_commands_pass_each_other_but_no_barrier(void) {
    cl_command_queue any_order = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    Tally *held = new_tally(), *free = new_tally();
    cl_event gate = MAKE(clCreateUserEvent, context), passing, marker, behind;
    kernel_step(held, any_order, 5, gate, NULL);
    OK(clEnqueueMarker(any_order, &marker));
    kernel_step(free, any_order, 6, NULL, &passing);
    OK(clWaitForEvents(1, &passing));
    OK(clEnqueueBarrier(any_order));
    host_step(held, any_order, 7, NULL, &behind);
    CHECK(free->value == 6 && held->value == 0 && STATUS(marker) == CL_QUEUED && STATUS(behind) == CL_QUEUED);
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(any_order));
    CHECK(held->value == held->expected && STATUS(marker) == CL_COMPLETE);
}

static void note_status(cl_event event, cl_int status, void *place) { *(_Atomic int *)place = status; }

static void a_failure_follows_wait_lists(void) {
    Tally *tally = new_tally(), *never = new_tally();
    cl_event gate = MAKE(clCreateUserEvent, context), failed[3];
    _Atomic int heard = 9;
    kernel_step(tally, queue, 1, NULL, NULL);
    kernel_step(never, queue, 2, gate, &failed[0]);
    kernel_step(never, queue, 3, failed[0], &failed[1]);
    host_step(never, new_queue(0), 4, failed[1], &failed[2]);
    host_step(tally, queue, 5, NULL, NULL);
    OK(clSetEventCallback(failed[2], CL_COMPLETE, note_status, &heard));
    OK(clSetUserEventStatus(gate, -77));
    EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, clWaitForEvents(3, failed));
    CHECK(STATUS(gate) == -77 && STATUS(failed[0]) < 0 && STATUS(failed[1]) < 0 && STATUS(failed[2]) < 0);
    AWAIT(heard < 0);
    cl_uint seen = 0;
    EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
           clEnqueueReadBuffer(queue, tally->buffer, CL_TRUE, 0, 4, &seen, 1, &gate, NULL));
    OK(clFinish(queue));
    CHECK(seen == 0 && never->value == 0 && tally->value == tally->expected);
}

static _Atomic int relays;

static void relay(cl_event event, cl_int status, void *tally) {
    CHECK(status == CL_COMPLETE && STATUS(event) == CL_COMPLETE);
    if (++relays == 100) return;
    cl_event gate = MAKE(clCreateUserEvent, context), next;
    kernel_step(tally, queue, relays, gate, &next);
    OK(clSetEventCallback(next, CL_COMPLETE, relay, tally));
    OK(clReleaseEvent(next) | clSetUserEventStatus(gate, CL_COMPLETE) | clReleaseEvent(gate));
}

static void callbacks_can_enqueue(void) {
    Tally *tally = new_tally();
    _Atomic int heard[] = {9, 9, 9};
    cl_event first;
    kernel_step(tally, queue, 1, NULL, &first);
    for (int status = 0; status < 3; status++) OK(clSetEventCallback(first, status, note_status, &heard[status]));
    OK(clSetEventCallback(first, CL_COMPLETE, relay, tally));
    AWAIT(relays == 100 && heard[0] == CL_COMPLETE && heard[1] == CL_RUNNING && heard[2] == CL_SUBMITTED);
    CHECK(tally->value == tally->expected);
}

static void mark_again(cl_event event, cl_int status, void *left) {
    if (--*(_Atomic int *)left == 0) return;
    OK(clEnqueueMarker(queue, &event));
    OK(clSetEventCallback(event, CL_COMPLETE, mark_again, left) | clReleaseEvent(event));
}

static void callbacks_that_are_due_at_once_do_not_fill_the_stack(void) {
    static _Atomic int left = 100000;
    mark_again(NULL, CL_COMPLETE, &left);
    AWAIT(left == 0);
}

static void note_end(cl_mem buffer, void *place) { *(_Atomic int *)place = 1; }

static void a_kernel_that_nobody_waits_for_lets_its_buffer_go(void) {
    Tally *tally = new_tally();
    _Atomic int ended = 0;
    OK(clSetMemObjectDestructorCallback(tally->buffer, note_end, &ended));
    kernel_step(tally, queue, 8, NULL, NULL);
    OK(clReleaseMemObject(tally->buffer));
    AWAIT(ended);
    CHECK(tally->value == 8);
}

static void times_are_in_order(void) {
    cl_command_queue profiled = new_queue(CL_QUEUE_PROFILING_ENABLE);
    Tally *tally = new_tally();
    cl_event events[600];
    cl_ulong before, after;
    OK(clGetHostTimer(device, &before));
    for (int i = 0; i < 600; i++) (i % 300 == 1 ? host_step : kernel_step)(tally, profiled, i, NULL, &events[i]);
    OK(clFinish(profiled) | clGetHostTimer(device, &after));
    for (cl_ulong i = 0, last_end = before; i < 600; i++) {
        cl_ulong times[4];
        for (int k = 0; k < 4; k++) {
            times[k] = INFO(cl_ulong, clGetEventProfilingInfo, events[i], CL_PROFILING_COMMAND_QUEUED + k);
        }
        CHECK(before <= times[0] && times[0] <= times[1] && times[1] <= times[2] && times[2] <= times[3]);
        CHECK(last_end <= times[2] && (last_end = times[3]) <= after);
    }
    kernel_step(tally, queue, 0, NULL, events);
    OK(clFinish(queue));
    EXPECT(CL_PROFILING_INFO_NOT_AVAILABLE, clGetEventProfilingInfo(*events, CL_PROFILING_COMMAND_END, 0, NULL, NULL));
}

int main(void) {
    start();
    program = built(from_source(SOURCE), NULL);
    a_long_chain_runs_by_itself();
    chains_cross_queues_and_threads();
    out_of_order_commands_pass_each_other_but_no_barrier();
    a_failure_follows_wait_lists();
    callbacks_can_enqueue();
    callbacks_that_are_due_at_once_do_not_fill_the_stack();
    a_kernel_that_nobody_waits_for_lets_its_buffer_go();
    times_are_in_order();
}
