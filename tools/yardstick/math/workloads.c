// Inputs and expected outputs for the kernels in kernels/. Each work-item sums one function at a few points, so that
// the function and not memory takes the time.
#include "../yardstick.h"
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { ITEMS = 1 << 19, STEPS = 16 };

// The most that OpenCL allows any of these functions, and then the rounding of the sum.
enum { ULPS = 16 + STEPS };

typedef struct { double sum, tolerance; } Expected;

static double element(const Arg *buffer, int i) {
    return buffer->size == ITEMS * sizeof(float) ? ((const float *)buffer->data)[i] : ((const double *)buffer->data)[i];
}

// Random multiples of 2^-12, to which the kernels' steps add without rounding.
static const Arg *add_numbers(Launch *launch, size_t size, double low, double high) {
    void *data = add_buffer(launch, ITEMS * size);
    for (int i = 0; i < ITEMS; i++) {
        double number = rint((low + (high - low) * next_random() * 0x1p-32) * 0x1p12) * 0x1p-12;
        if (size == sizeof(float)) ((float *)data)[i] = number;
        else ((double *)data)[i] = number;
    }
    return &launch->args[launch->arg_count - 1];
}

static void check(const Launch *launch, const void *expected) {
    const Expected *sums = expected;
    for (int i = 0; i < ITEMS; i++)
        if (!(fabs(element(&launch->args[0], i) - sums[i].sum) <= sums[i].tolerance)) fail("wrong output at element", i);
}

static void prepare(Launch *launch, void **expected, size_t size, double (*function)(double, double), double low, double high) {
    add_buffer(launch, ITEMS * size);
    const Arg *xs = add_numbers(launch, size, low, high);
    const Arg *ys = add_numbers(launch, size, -8, 8);
    add_u32(launch, STEPS);
    set_grid(launch, ITEMS, 1, 256, 1);
    launch->check = check;
    Expected *sums = *expected = calloc(ITEMS, sizeof *sums);
    for (int i = 0; i < ITEMS; i++)
        for (int step = 0; step < STEPS; step++) {
            double value = function(element(xs, i) + step * 0.0625, element(ys, i));
            sums[i].sum += value;
            sums[i].tolerance += fabs(value) * ULPS * (size == sizeof(float) ? FLT_EPSILON : DBL_EPSILON);
        }
}

// Each function, its value, and the range of x.
#define FUNCTIONS(EACH) \
    EACH(exp, exp(x), -40, 40) \
    EACH(log, log(x), 0.01, 1000) \
    EACH(sin, sin(x), -100, 100) \
    EACH(cos, cos(x), -100, 100) \
    EACH(pow, pow(x, y), 0.01, 100) \
    EACH(tanh, tanh(x), -6, 6) \
    EACH(erf, erf(x), -4, 4)

#define DEFINE(name, value, low, high) \
    static double name##_value(double x, double y) { return value; } \
    static void name##_float(Launch *launch, void **expected) { prepare(launch, expected, 4, name##_value, low, high); } \
    static void name##_double(Launch *launch, void **expected) { prepare(launch, expected, 8, name##_value, low, high); }
FUNCTIONS(DEFINE)

#define LIST(name, ...) {#name "_float", name##_float}, {#name "_double", name##_double},
const Workload workloads[] = {FUNCTIONS(LIST){0}};
