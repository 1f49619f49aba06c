// Inputs and expected outputs for the kernels in kernels/, which use sub-groups and collective functions.
#include "../yardstick.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Adds the output, and returns the buffer for what is expected in it.
static void *add_output(Launch *launch, void **expected, size_t size) {
    launch->options = "-cl-std=CL3.0";
    add_buffer(launch, size);
    return *expected = calloc(size, 1);
}

// The order in which a reduction adds is each implementation's own.
static void check_closely(const Launch *launch, const void *expected) {
    const float *found = launch->args[0].data, *wanted = expected;
    for (size_t i = 0; i < launch->args[0].size / 4; i++)
        if (!(fabsf(found[i] - wanted[i]) <= 1e-4f * fabsf(wanted[i]) + 1e-5f)) fail("wrong output at element", i);
}

static void group_sum(Launch *launch, void **expected) {
    const int groups = 2048, group = 256, per_item = 4;
    uint32_t *sums = add_output(launch, expected, groups * 4), *in = add_random_words(launch, groups * group * per_item);
    add_u32(launch, per_item);
    set_grid(launch, groups * group, 1, group, 1);
    for (int i = 0; i < groups * group * per_item; i++) sums[i / (group * per_item)] += in[i];
}

static void row_scan(Launch *launch, void **expected) {
    const int rows = 512, length = 2048;
    uint32_t *out = add_output(launch, expected, rows * length * 4), *in = add_random_words(launch, rows * length);
    add_u32(launch, length);
    set_grid(launch, rows * 256, 1, 256, 1);
    for (int i = 0; i < rows * length; i++) out[i] = in[i] + (i % length ? out[i - 1] : 0);
}

static void compact(Launch *launch, void **expected) {
    const int rows = 4096, length = 256, rows_per_group = 16;
    uint32_t *out = add_output(launch, expected, rows * length * 4), *in = add_random_words(launch, rows * length);
    add_u32(launch, length);
    add_u32(launch, rows_per_group);
    set_grid(launch, rows / rows_per_group * 128, 1, 128, 1);
    for (int row = 0; row < rows; row++)
        for (int i = 0, kept = 0; i < length; i++)
            if (in[row * length + i] & 1) out[row * length + kept++] = in[row * length + i];
}

static int compare_words(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void shuffle_sort(Launch *launch, void **expected) {
    const int n = 1 << 18;
    uint32_t *out = add_output(launch, expected, n * 4);
    memcpy(out, add_random_words(launch, n), n * 4);
    set_grid(launch, n, 1, 256, 1);
    for (int i = 0; i < n; i += 256) qsort(out + i, 256, 4, compare_words);
}

// Rows have from 8 to 71 entries.
static void vector_spmv(Launch *launch, void **expected) {
    const int n = 1 << 15, rows_per_group = 16;
    float *out = add_output(launch, expected, n * 4);
    int *starts = add_buffer(launch, (n + 1) * 4);
    for (int row = 0; row < n; row++) starts[row + 1] = starts[row] + 8 + next_random() % 64;
    int *columns = add_buffer(launch, starts[n] * 4);
    float *values = add_random_floats(launch, starts[n]), *x = add_random_floats(launch, n);
    add_u32(launch, rows_per_group);
    set_grid(launch, n / rows_per_group * 128, 1, 128, 1);
    launch->check = check_closely;
    for (int row = 0; row < n; row++)
        for (int e = starts[row]; e < starts[row + 1]; e++) {
            columns[e] = (row + next_random() % 4096) % n;
            out[row] += values[e] * x[columns[e]];
        }
}

static void broadcast_gemm(Launch *launch, void **expected) {
    const int n = 384;
    float *c = add_output(launch, expected, n * n * 4), *a = add_random_floats(launch, n * n), *b = add_random_floats(launch, n * n);
    add_u32(launch, n);
    set_grid(launch, n, n / 8, 32, 4);
    for (int row = 0; row < n; row++)
        for (int k = 0; k < n; k++)
            for (int column = 0; column < n; column++) c[row * n + column] = fmaf(a[row * n + k], b[k * n + column], c[row * n + column]);
}

static void softmax(Launch *launch, void **expected) {
    const int rows = 4096, length = 200, rows_per_group = 16;
    float *out = add_output(launch, expected, rows * length * 4), *in = add_random_floats(launch, rows * length);
    add_u32(launch, length);
    add_u32(launch, rows_per_group);
    set_grid(launch, rows / rows_per_group * 128, 1, 128, 1);
    launch->check = check_closely;
    for (int start = 0; start < rows * length; start += length) {
        double sum = 0;
        for (int i = start; i < start + length; i++) sum += exp(in[i] *= 8);
        for (int i = start; i < start + length; i++) out[i] = exp(in[i]) / sum;
    }
}

static void layer_norm(Launch *launch, void **expected) {
    const int rows = 4096, length = 256;
    float *out = add_output(launch, expected, rows * length * 4), *in = add_random_floats(launch, rows * length);
    set_grid(launch, rows * length, 1, length, 1);
    launch->check = check_closely;
    for (int start = 0; start < rows * length; start += length) {
        double mean = 0, variance = 0;
        for (int i = start; i < start + length; i++) mean += (double)in[i] / length;
        for (int i = start; i < start + length; i++) variance += (in[i] - mean) * (in[i] - mean) / length;
        for (int i = start; i < start + length; i++) out[i] = (in[i] - mean) / sqrt(variance + 1e-5);
    }
}

const Workload workloads[] = {
    {"group_sum", group_sum},     {"row_scan", row_scan},             {"compact", compact}, {"shuffle_sort", shuffle_sort},
    {"vector_spmv", vector_spmv}, {"broadcast_gemm", broadcast_gemm}, {"softmax", softmax}, {"layer_norm", layer_norm},
    {0},
};
