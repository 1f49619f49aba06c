// Kernels of an out-of-order queue run beside each other, and still after those that they wait for. The device has at
// least two compute units. With an argument, the run is checked and one of them faults.

#include "common.h"

static const char *source =
    "kernel void await(volatile global int *gate) { while (!atomic_add(gate, 0)); }"
    "kernel void poke(global int *word, int index) { word[index] = 1; }"
    "kernel void follow(volatile global int *depths, int own, int first, int second, int turns) {"
    "    int depth = 1 + max(depths[first], depths[second]);"
    "    for (int i = 0; i < turns; i++) depths[own] = 0;"
    "    depths[own] = depth;"
    "}";

static cl_program program;
static cl_command_queue any_order;

static cl_event await(atomic_int *gate) {
    cl_kernel kernel = MAKE(clCreateKernel, program, "await");
    cl_event event;
    SET(kernel, 0, cl_mem, wrap(gate, sizeof *gate));
    OK(clEnqueueTask(any_order, kernel, 0, NULL, &event));
    return event;
}

static cl_event poke(int *word, int index, cl_event *after) {
    cl_kernel kernel = MAKE(clCreateKernel, program, "poke");
    cl_event event;
    SET(kernel, 0, cl_mem, wrap(word, sizeof *word));
    SET(kernel, 1, int, index);
    OK(clEnqueueTask(any_order, kernel, !!after, after, &event));
    return event;
}

static void CL_CALLBACK open_gate(cl_event event, cl_int status, void *gate) { *(atomic_int *)gate = 1; }

static void a_later_kernel_ends_first(void) {
    static atomic_int gate;
    static int words[3];
    cl_event blocked = await(&gate), unrelated = poke(&words[0], 0, NULL);
    OK(clWaitForEvents(1, &unrelated));
    cl_event opener = poke(&words[1], 0, &unrelated), dependent = poke(&words[2], 0, &blocked);
    AWAIT(STATUS(opener) == CL_COMPLETE);
    usleep(20000);
    CHECK(words[0] && words[1] && !words[2] && STATUS(blocked) > CL_COMPLETE && STATUS(dependent) > CL_COMPLETE);
    OK(clSetEventCallback(opener, CL_COMPLETE, open_gate, &gate));
    OK(clWaitForEvents(1, &dependent));
    CHECK(words[2] && STATUS(blocked) == CL_COMPLETE);
}

static void more_kernels_than_a_ring_holds_come_behind_a_blocked_one(void) {
    static atomic_int gate;
    static int words[600];
    await(&gate);
    for (int i = 0; i < 600; i++) {
        cl_event event = poke(&words[i], 0, NULL);
        if (i < 200) OK(clWaitForEvents(1, &event));
    }
    gate = 1;
    OK(clFinish(any_order));
    for (int i = 0; i < 600; i++) CHECK(words[i] == 1);
}

// Each node finds its depth from those of two earlier ones, or of node 0, which is no command.
static void a_random_graph_runs_in_its_order(void) {
    enum { NODES = 3000 };
    static int depths[NODES], expected[NODES];
    static cl_event events[NODES];
    cl_kernel kernel = MAKE(clCreateKernel, program, "follow");
    SET(kernel, 0, cl_mem, wrap(depths, sizeof depths));
    srand(1);
    for (int node = 1; node < NODES; node++) {
        cl_event list[2];
        int count = 0, parents[2] = {0, 0};
        for (int i = 0; i < 2; i++) {
            if (node > 8 && rand() % 5 == 0) parents[i] = node - 1 - rand() % 8;
            if (parents[i]) list[count++] = events[parents[i]];
            SET(kernel, 2 + i, int, parents[i]);
        }
        int deeper = expected[parents[0]] > expected[parents[1]] ? parents[0] : parents[1];
        expected[node] = 1 + expected[deeper];
        SET(kernel, 1, int, node);
        SET(kernel, 4, int, rand() % 3 ? 10000 : 0);
        OK(clEnqueueTask(any_order, kernel, count, count ? list : NULL, &events[node]));
        if (rand() % 100 == 0) {
            OK(clWaitForEvents(1, &events[node]));
            for (int i = 0; i < count; i++) CHECK(STATUS(list[i]) == CL_COMPLETE);
        }
    }
    OK(clFinish(any_order));
    CHECK(!memcmp(depths, expected, sizeof depths));
}

static void a_fault_is_laid_to_its_own_kernel(void) {
    static atomic_int gate;
    static int word;
    cl_event blocked = await(&gate), done = poke(&word, 0, NULL);
    OK(clWaitForEvents(1, &done));
    cl_event faulty = poke(&word, 1, NULL);
    EXPECT(CL_OUT_OF_RESOURCES, clFinish(any_order));
    EXPECT(CL_OUT_OF_RESOURCES, STATUS(faulty));
    EXPECT(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, STATUS(blocked));
}

int main(int count, char **words) {
    start();
    program = built(from_source(source), NULL);
    any_order = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    if (count > 1) a_fault_is_laid_to_its_own_kernel();
    a_later_kernel_ends_first();
    if (count > 1) return 0;
    more_kernels_than_a_ring_holds_come_behind_a_blocked_one();
    a_random_graph_runs_in_its_order();
}
