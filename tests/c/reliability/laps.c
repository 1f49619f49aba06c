// Loops that are long enough to run in several laps give what they give in C. The argument is the grid's size.

#include "../opencl/common.h"
#include <limits.h>

typedef unsigned uint;

// Each goes from `a` to `b`, or the other way, and has a turn for each `step` between those.
#define LOOPS(X)                                                                                                       \
    X(rising, 1, for (int i = a; i < b; i++) TURN)                                                                     \
    X(by_sevens, 7, for (long i = a; i < b; i += 7) TURN)                                                              \
    X(inclusive, 2, for (long i = a; i <= b; i += 2) TURN)                                                             \
    X(falling, 1, for (int i = b; i > a; i--) TURN)                                                                    \
    X(falling_inclusive, 3, for (long i = b; i >= a; i -= 3) TURN)                                                     \
    X(wrapping, 1, if (a <= b) for (uint i = a; i != (uint)b; i++) TURN)                                               \
    X(without_sign, 8, for (uint i = (uint)a / 2; i < (uint)b / 2 && a < b; i += 4) TURN)                              \
    X(tested_last, 1, long i = a; do TURN while (++i < b);)                                                            \
    X(leaving_early, 1, for (int i = a; i < b; i++) { TURN if (i - a == 1100000) break; })                             \
    X(nested, 1, for (int j = 0; j < (b & 1) + 1; j++) for (int i = a; i < b; i++) TURN)

#define TURN hash = (hash ^ hash >> 3) + (uint)i;

#define IN_C(name, step, loop) static uint name(uint hash, int a, int b) { loop return hash; }
LOOPS(IN_C)

#define TEXT_OF(...) #__VA_ARGS__
#define IN_OPENCL(name, step, loop)                                                                                    \
    TEXT_OF(kernel void name(global uint *out, int a, int b) {                                                         \
        uint hash = get_global_id(0);                                                                                  \
        loop out[get_global_id(0)] = hash;                                                                             \
    })

enum { LAP = 1 << 20, MAX_ITEMS = 100 };

static size_t items;

static void compare(cl_program program, const char *name, int step, uint (*expected)(uint, int, int)) {
    static uint out[MAX_ITEMS];
    cl_mem buffer = wrap(out, sizeof out);
    cl_kernel kernel = MAKE(clCreateKernel, program, name);
    SET(kernel, 0, cl_mem, buffer);
    const int lengths[] = {-5, 0, 1, 9, step * (LAP - 1), step * (LAP - 1) + 1, step * LAP + 1, step * 2 * LAP + 3};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        const int starts[] = {-LAP, INT_MIN + 5, INT_MAX - abs(lengths[i])};
        for (int j = 0; j < 3; j++) {
            int a = starts[j];
            int b = a + lengths[i];
            SET(kernel, 1, int, a);
            SET(kernel, 2, int, b);
            OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, NO_EVENTS));
            OK(clFinish(queue));
            if (out[0] != expected(0, a, b)) fail(name, a, "the first item is right", b);
            if (out[items - 1] != expected(items - 1, a, b)) fail(name, a, "the last item is right", b);
        }
    }
}

int main(int count, char **words) {
    items = atoi(words[1]);
    CHECK(items <= MAX_ITEMS);
    start();
    cl_program program = built(from_source(LOOPS(IN_OPENCL)), NULL);
#define COMPARE(name, step, loop) compare(program, #name, step, name);
    LOOPS(COMPARE)
}
