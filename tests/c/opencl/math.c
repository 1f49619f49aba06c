// The mathematical functions against the C library's in long double: error bounds, special values and subnormal numbers.
//
//     math float|double OPTIONS [COUNT]
//
// Prints each expression with its largest error in units in the last place, and a hash of its results.
#define _GNU_SOURCE
#include "common.h"
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>

typedef long double real;

static bool is_double;
static bool flushes;

static real narrow(real x) { return is_double ? (real)(double)x : (real)(float)x; }
static real least_normal(void) { return is_double ? DBL_MIN : FLT_MIN; }
static int digits(void) { return is_double ? DBL_MANT_DIG : FLT_MANT_DIG; }

// What OpenCL has and C lacks

// For x >= 0. It is exact where the result is zero, and then positive.
static real half_turns_sine(real x, real offset) {
    real turned = fmodl(x, 2);
    real whole = rintl(turned + offset);
    return (fmodl(whole, 2) ? -1 : 1) * sinl((turned + (offset - whole)) * M_PIl) + 0;
}
static real sin_pi(real x) { return copysignl(1, x) * half_turns_sine(fabsl(x), 0); }
static real cos_pi(real x) { return half_turns_sine(fabsl(x), 0.5L); }
static real pow_r(real x, real y) { return x < 0 || isnan(y * logl(x)) ? NAN : powl(fabsl(x), y); }
static real root_n(real x, int n) {
    if (n == 0 || (x < 0 && n % 2 == 0)) return NAN;
    return copysignl(powl(fabsl(x), 1.0L / n), n % 2 ? x : 1);
}
static real quotient(real x, real y) {
    real whole = rintl((fmodl(x, 128 * y) - remainderl(x, y)) / y);
    return isnan(whole) ? 0 : fmodl(whole, 128) + 0;
}
static real exponent(real x) { return isfinite(x) && x != 0 ? logbl(x) + 1 : 0; }
static real gamma_sign(real x) { return x <= 0 && x == floorl(x) ? 0 : x < 0 && fmodl(floorl(x), 2) ? -1 : 1; }
static real direction(real x, real y) {
    if (isnan(x) || isnan(y)) return NAN;
    if (isinf(x) || isinf(y)) return copysignl(!!isinf(x), x) / sqrtl(!!isinf(x) + !!isinf(y));
    return x == 0 ? x : x / hypotl(x, y);
}

// An expression of `x`, `y` and the integer `n`, its bound, and its value. `t` and `i` take second results.
#define ROWS(ROW) \
    ROW("exp(x)", 3, expl(x)) \
    ROW("exp2(x)", 3, exp2l(x)) \
    ROW("exp10(x)", 3, exp10l(x)) \
    ROW("expm1(x)", 3, expm1l(x)) \
    ROW("log(x)", 3, logl(x)) \
    ROW("log2(x)", 3, log2l(x)) \
    ROW("log10(x)", 3, log10l(x)) \
    ROW("log1p(x)", 2, log1pl(x)) \
    ROW("sin(x)", 4, sinl(x)) \
    ROW("(sincos(x, &t), t)", 4, cosl(x)) \
    ROW("tan(x)", 5, tanl(x)) \
    ROW("sinpi(x)", 4, sin_pi(x)) \
    ROW("cospi(x)", 4, cos_pi(x)) \
    ROW("tanpi(x)", 6, sin_pi(x) / cos_pi(x)) \
    ROW("asin(x)", 4, asinl(x)) \
    ROW("acos(x)", 4, acosl(x)) \
    ROW("asinpi(x)", 5, asinl(x) / M_PIl) \
    ROW("acospi(x)", 5, acosl(x) / M_PIl) \
    ROW("atan(x)", 5, atanl(x)) \
    ROW("atanpi(x)", 5, atanl(x) / M_PIl) \
    ROW("atan2(x, y)", 6, atan2l(x, y)) \
    ROW("atan2pi(x, y)", 6, atan2l(x, y) / M_PIl) \
    ROW("sinh(x)", 4, sinhl(x)) \
    ROW("cosh(x)", 4, coshl(x)) \
    ROW("tanh(x)", 5, tanhl(x)) \
    ROW("asinh(x)", 4, asinhl(x)) \
    ROW("acosh(x)", 4, acoshl(x)) \
    ROW("atanh(x)", 5, atanhl(x)) \
    ROW("erf(x)", 16, erfl(x)) \
    ROW("erfc(x)", 16, erfcl(x)) \
    ROW("tgamma(x)", 16, tgammal(x)) \
    ROW("lgamma(x)", 16, lgammal(x)) \
    ROW("(lgamma_r(x, &i), i)", 0, gamma_sign(x)) \
    ROW("pow(x, y)", 16, powl(x, y)) \
    ROW("powr(x, y)", 16, pow_r(x, y)) \
    ROW("pown(x, n)", 16, powl(x, n)) \
    ROW("rootn(x, n)", 16, root_n(x, n)) \
    ROW("cbrt(x)", 2, cbrtl(x)) \
    ROW("hypot(x, y)", 4, hypotl(x, y)) \
    ROW("normalize((T2)(x, y)).x", 4, direction(x, y)) \
    ROW("fmod(x, y)", 0, fmodl(x, y)) \
    ROW("remainder(x, y)", 0, remainderl(x, y)) \
    ROW("(remquo(x, y, &i), i)", 0, quotient(x, y)) \
    ROW("frexp(x, &i)", 0, frexpl(x, &(int){0})) \
    ROW("(frexp(x, &i), i)", 0, exponent(x)) \
    ROW("logb(x)", 0, logbl(x)) \
    ROW("ilogb(x)", 0, isnan(x) ? INT_MAX : x == 0 ? INT_MIN : ilogbl(x)) \
    /* Constant arguments. A square is one multiplication, so it is rounded correctly. */ \
    ROW("pow(x, (T)2)", 0.5, x * x) \
    ROW("pow(x, (T)0)", 0, 1) \
    ROW("pow(x, (T)15)", 16, powl(x, 15)) \
    ROW("pown(x, -8)", 16, powl(x, -8)) \
    ROW("pow(x, (T)1 / 2)", 0.5, powl(x, 0.5)) \
    ROW("pow(x, (T)3.5f)", 16, powl(x, 3.5)) \
    ROW("pow(x, (T)-2.5f)", 16, powl(x, -2.5)) \
    ROW("pow(x, (T)0.3f)", 16, powl(x, 0.3f)) \
    ROW("powr(x, (T)-3)", 16, pow_r(x, -3)) \
    ROW("pow((T)2, y)", 3, exp2l(y)) \
    ROW("pow((T)-1, y)", 16, powl(-1, y)) \
    ROW("powr((T)0.7f, y)", 16, powl(0.7f, y)) \
    ROW("erfc((T)3)", 16, erfcl(3)) \
    ROW("log((T)0x1p-100f)", 3, logl(0x1p-100)) \
    ROW("sin((T)1e30f)", 4, sinl(1e30f)) \
    /* Exact, where programs count on that. */ \
    ROW("n < 0 || n > 10 ? 0 : log10(pow((T)10, (T)n))", 0, n < 0 || n > 10 ? 0 : n) \
    ROW("n < -120 || n > 120 ? 0 : log2(exp2((T)n))", 0, n < -120 || n > 120 ? 0 : n) \
    ROW("atan2pi((T)1, copysign((T)0, x))", 0, 0.5) \
    /* Rare paths under a mask, and with an argument that the lanes share. */ \
    ROW("n & 1 ? log(x) : cos(x)", 4, n & 1 ? logl(x) : cosl(x)) \
    ROW("n & 1 ? fmod(huge, 7) : 0", 0, n & 1 ? fmodl(1e30f, 7) : 0) \
    /* So many calls of one function that they share their code. */ \
    ROW("(v = pow((T16)(x, y, x + y, x - y, x * y, x / y, -x, -y, 1 / x, 1 / y, x + 1, y + 1, x + 2, y + 2, 3, x * 3), y), " \
        "vstore16(v, id, spare), v.s0)", 16, powl(x, y))

typedef struct {
    const char *text;
    double bound;
} Row;

#define DESCRIBE(text, bound, value) {text, bound},
static const Row rows[] = {ROWS(DESCRIBE)};
enum { ROW_COUNT = sizeof rows / sizeof *rows, ROWS_IN_KERNEL = 6 };

static real reference(int row, real x, real y, int n) {
#define EVALUATE(text, bound, value) \
    if (row-- == 0) return value;
    ROWS(EVALUATE)
    abort();
}

// Inputs

static uint64_t random_bits(void) {
    static uint64_t state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state;
}

static real between(real low, real high) { return low + (high - low) * (random_bits() * 0x1p-64L); }
static int below(int limit) { return random_bits() % limit; }

static real random_number(void) {
    real sign = below(2) ? -1 : 1;
    real range = -logbl(least_normal());
    switch (below(8)) {
    case 0: return sign * exp2l(between(-range - digits(), range + 2));
    case 1: return sign * exp2l(between(-digits() - 3, 45));
    case 2: return 1 + sign * exp2l(between(-digits(), 0));
    case 3: return sign * rintl(exp2l(between(0, digits()))) * M_PI_2l;
    case 4: return sign * between(0, range + digits() + 5);
    case 5: return sign * between(0, 30);
    default: return between(-1, 2);
    }
}

typedef struct {
    double x, y;
    int n;
} Input;

static Input make_input(int index) {
    real tiny = least_normal();
    real epsilon = ldexpl(1, 1 - digits());
    const real edges[] = {0, tiny * epsilon, tiny * 0.75L, tiny, epsilon / 2, 0.5, 1 - epsilon / 2, 1, 1 + epsilon, 1.5, 2, 3,
                          10, 1 / epsilon + 1, 1e20, (4 - 2 * epsilon) / tiny, INFINITY, NAN};
    const int integers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 64, 100, 255, 1 << 24, (1 << 24) + 1, INT_MAX - 1, INT_MAX};
    const int count = sizeof edges / sizeof *edges;
    if (index < 4 * count * count) {
        int x_sign = index & 1 ? -1 : 1;
        int y_sign = index & 2 ? -1 : 1;
        int second = index / 4 / count;
        return (Input){narrow(x_sign * edges[index / 4 % count]), narrow(y_sign * edges[second]), y_sign * integers[second]};
    }
    real x = narrow(random_number());
    // An exponent that takes the power anywhere in the type's range.
    real spanning = between(-1.2L, 1.1L) * -logbl(tiny) / log2l(fabsl(x));
    int n = below(2) && fabsl(spanning) < INT_MAX ? spanning : below(41) - 20;
    return (Input){x, narrow(below(2) ? random_number() : below(2) ? spanning : n), n};
}

// Checks

// In units in the last place. Infinity counts as the next power of two.
static real error_of(real found, real exact) {
    real rounded = narrow(exact);
    if (isnan(found) || isnan(exact)) return isnan(found) && isnan(exact) ? 0 : INFINITY;
    if (signbit(found) != signbit(exact)) return INFINITY;
    if (found == rounded && (isinf(found) || exact == rounded)) return 0;
    if (isinf(exact) || exact == 0) return INFINITY;
    if (isinf(found)) found = copysignl(4 / least_normal(), found);
    return fabsl(found - exact) / ldexpl(1, ilogbl(fmaxl(fabsl(exact), least_normal())) + 1 - digits());
}

static real flushed(real x) { return fabsl(x) < least_normal() ? copysignl(0, x) : x; }

// Where the processor flushes, any subnormal argument or result may count as zero.
static real least_error(int row, Input in, real found) {
    real least = INFINITY;
    for (int choice = 0; choice < (flushes ? 4 : 1); choice++) {
        real exact = reference(row, choice & 1 ? flushed(in.x) : in.x, choice & 2 ? flushed(in.y) : in.y, in.n);
        if (rows[row].bound == 0) exact = narrow(exact);
        if (flushes && found == 0 && flushed(exact * 0.999L) == 0) return 0;
        least = fminl(least, error_of(found, exact));
    }
    return least;
}

static bool check_row(int row, const Input *inputs, const double *results, int count) {
    real worst = 0;
    int worst_at = 0;
    uint64_t hash = 0;
    for (int at = 0; at < count; at++) {
        real error = least_error(row, inputs[at], results[at]);
        if (error > worst) {
            worst = error;
            worst_at = at;
        }
        uint64_t bits = 0;
        if (!isnan(results[at])) memcpy(&bits, &results[at], sizeof bits);
        hash = (hash ^ bits ^ hash >> 29) * 0x9e3779b97f4a7c15;
    }
    printf("%5.2Lf %016lx %s\n", worst, hash, rows[row].text);
    if (worst <= rows[row].bound) return true;
    Input in = inputs[worst_at];
    fprintf(stderr, "%s with x = %a, y = %a and n = %d is %a, which is %Lg units from %a\n", rows[row].text, in.x, in.y, in.n,
            results[worst_at], worst, (double)reference(row, in.x, in.y, in.n));
    return false;
}

// Kernel number k has the rows from k * ROWS_IN_KERNEL on.
static char *make_source(const char *type) {
    char *source;
    size_t size;
    FILE *out = open_memstream(&source, &size);
    fprintf(out, "typedef %s T; typedef %s2 T2; typedef %s16 T16;\n", type, type, type);
    for (int row = 0; row < ROW_COUNT; row++) {
        if (row % ROWS_IN_KERNEL == 0) {
            fprintf(out, "%skernel void k%d(global T *out, global T *xs, global T *ys, global int *ns, global T *spare, float far) {\n"
                         "size_t id = get_global_id(0); T x = xs[id], y = ys[id], huge = far, t; T16 v; int n = ns[id], i;\n",
                    row ? "}\n" : "", row / ROWS_IN_KERNEL);
        }
        fprintf(out, "out[%d * get_global_size(0) + id] = %s;\n", row % ROWS_IN_KERNEL, rows[row].text);
    }
    fputs("}\n", out);
    fclose(out);
    return source;
}

static void put(void *array, int at, double value) {
    if (is_double) ((double *)array)[at] = value;
    else ((float *)array)[at] = value;
}

static double get(const void *array, int at) { return is_double ? ((const double *)array)[at] : ((const float *)array)[at]; }

int main(int argc, char **argv) {
    CHECK(argc >= 3);
    is_double = !strcmp(argv[1], "double");
    flushes = strstr(argv[2], "-cl-denorms-are-zero");
    // No multiple of a gang, so that both bodies of a kernel run.
    const int count = argc > 3 ? atoi(argv[3]) : 10007;
    start();
    CHECK(INFO(cl_device_fp_config, clGetDeviceInfo, device, CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM);
    cl_program program = built(from_source(make_source(argv[1])), argv[2]);

    enum { OUT, XS, YS, NS, SPARE, BUFFERS };
    void *memory[BUFFERS];
    for (int buffer = 0; buffer < BUFFERS; buffer++) memory[buffer] = aligned_alloc(128, count * 128L);
    Input *inputs = calloc(count, sizeof *inputs);
    for (int at = 0; at < count; at++) {
        inputs[at] = make_input(at);
        put(memory[XS], at, inputs[at].x);
        put(memory[YS], at, inputs[at].y);
        ((int *)memory[NS])[at] = inputs[at].n;
    }
    cl_mem buffers[BUFFERS];
    for (int buffer = 0; buffer < BUFFERS; buffer++) buffers[buffer] = wrap(memory[buffer], count * 128L);

    bool passes = true;
    double *results = calloc(count, sizeof *results);
    for (int row = 0; row < ROW_COUNT; row++) {
        if (row % ROWS_IN_KERNEL == 0) {
            char name[16];
            sprintf(name, "k%d", row / ROWS_IN_KERNEL);
            cl_kernel kernel = MAKE(clCreateKernel, program, name);
            for (int buffer = 0; buffer < BUFFERS; buffer++) SET(kernel, buffer, cl_mem, buffers[buffer]);
            SET(kernel, BUFFERS, float, 1e30f);
            OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){count}, NULL, NO_EVENTS));
            OK(clFinish(queue));
        }
        for (int at = 0; at < count; at++) results[at] = get(memory[OUT], row % ROWS_IN_KERNEL * count + at);
        passes &= check_row(row, inputs, results, count);
    }
    return !passes;
}
