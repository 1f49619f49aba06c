// Inputs and exact expected outputs for the kernels in kernels/.
#include "../yardstick.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int min(int a, int b) { return a < b ? a : b; }
static int clamp(int x, int low, int high) { return x < low ? low : min(x, high); }

// Adds the output, and returns the buffer for what is expected in it.
static void *add_output(Launch *launch, void **expected, size_t size) {
    add_buffer(launch, size);
    return *expected = calloc(size, 1);
}

static float *add_floats_between(Launch *launch, size_t count, float low, float high) {
    float *data = add_random_floats(launch, count);
    for (size_t i = 0; i < count; i++) data[i] = low + data[i] * (high - low);
    return data;
}

// The row starts of a CSR matrix. Most rows have under 12 entries, and one in sixteen has up to 100.
static int *add_uneven_rows(Launch *launch, int n) {
    int *starts = add_buffer(launch, (n + 1) * 4);
    for (int row = 0; row < n; row++) {
        int limit = next_random() % 16 ? 12 : 101;
        starts[row + 1] = starts[row] + next_random() % limit;
    }
    return starts;
}

static void convolve(Launch *launch, void **expected) {
    const int width = 800, height = 600;
    float *out = add_output(launch, expected, width * height * 4);
    float *in = add_random_floats(launch, width * height), *weights = add_random_floats(launch, 25);
    add_u32(launch, width);
    add_u32(launch, height);
    set_grid(launch, width, height, 8, 8);
    for (int y = 0; y < height; y++)
        for (int k = 0; k < 25; k++) {
            const float *row = in + clamp(y + k / 5 - 2, 0, height - 1) * width;
            for (int x = 0; x < width; x++)
                out[y * width + x] = fmaf(row[clamp(x + k % 5 - 2, 0, width - 1)], weights[k], out[y * width + x]);
        }
}

static void fft(Launch *launch, void **expected) {
    const int n = 1 << 19;
    float (*out)[2] = add_output(launch, expected, n * 8), (*in)[2] = (void *)add_floats_between(launch, n * 2, -1, 1);
    float (*twiddles)[2] = add_buffer(launch, 256 * 8), last[512][2];
    set_grid(launch, n / 2, 1, 256, 1);
    for (int k = 0; k < 256; k++) twiddles[k][0] = cos(M_PI * k / 256), twiddles[k][1] = -sin(M_PI * k / 256);
    memcpy(out, in, n * 8);
    for (float (*points)[2] = out; points < out + n; points += 512)
        for (int span = 1; span < 512; span *= 2) {
            memcpy(last, points, sizeof last);
            for (int l = 0; l < 256; l++) {
                int k = l % span, j = 2 * l - k;
                const float *a = last[l], *b = last[l + 256], *w = twiddles[k * (256 / span)];
                float t[2] = {b[0] * w[0] - b[1] * w[1], b[0] * w[1] + b[1] * w[0]};
                for (int part = 0; part < 2; part++) points[j][part] = a[part] + t[part], points[j + span][part] = a[part] - t[part];
            }
        }
}

static int compare_words(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void bitonic(Launch *launch, void **expected) {
    const int n = scale << 17;
    uint32_t *out = add_output(launch, expected, n * 4);
    memcpy(out, add_random_words(launch, n), n * 4);
    set_grid(launch, n / 2, 1, 256, 1);
    for (int i = 0; i < n; i += 512) qsort(out + i, 512, 4, compare_words);
}

typedef union { float value; int bits; } Float;

static float poly_log(float x) {
    int bits = (Float){x}.bits, e = (bits - 0x3f3504f3) >> 23;
    float m = (Float){.bits = bits - e * 0x800000}.value, s = (m - 1) / (m + 1), z = s * s;
    return fmaf(e, 0.69314718f, fmaf(fmaf(fmaf(z, 0.28571429f, 0.4f), z, 0.66666667f), z, 2) * s);
}

static float poly_exp(float x) {
    float k = rintf(x * 1.44269504f), r = fmaf(k, -0.69314718f, x);
    float p = fmaf(fmaf(fmaf(fmaf(fmaf(r, 0.00833333f, 0.04166667f), r, 0.16666667f), r, 0.5f), r, 1), r, 1);
    return p * (Float){.bits = ((int)k + 127) << 23}.value;
}

static float normal_cdf(float d) {
    float k = 1 / fmaf(fabsf(d), 0.2316419f, 1);
    float p = fmaf(fmaf(fmaf(fmaf(k, 1.33027443f, -1.82125598f), k, 1.78147794f), k, -0.35656378f), k, 0.31938153f) * k;
    float tail = poly_exp(d * -0.5f * d) * 0.39894228f * p;
    return d > 0 ? 1 - tail : tail;
}

// These ranges keep |d| under 8, and so every value far from the subnormals.
static void black_scholes(Launch *launch, void **expected) {
    const int n = 1 << 20;
    const float rate = 0.02f, volatility = 0.3f;
    float (*out)[2] = add_output(launch, expected, n * 8), *prices = add_floats_between(launch, n, 20, 60);
    float *strikes = add_floats_between(launch, n, 20, 60), *years = add_floats_between(launch, n, 0.25f, 5);
    add_f32(launch, rate);
    add_f32(launch, volatility);
    set_grid(launch, n, 1, 128, 1);
    for (int i = 0; i < n; i++) {
        float s = prices[i], x = strikes[i], t = years[i], spread = volatility * sqrtf(t);
        float d1 = fmaf(fmaf(volatility * 0.5f, volatility, rate), t, poly_log(s / x)) / spread;
        float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread), present = x * poly_exp(-rate * t);
        out[i][0] = s * n1 - present * n2;
        out[i][1] = present * (1 - n2) - s * (1 - n1);
    }
}

// A quarter of the vertices are in the frontier, and half have not been reached.
static void bfs(Launch *launch, void **expected) {
    const int n = 250000, level = 3;
    uint32_t *parents = add_output(launch, expected, n * 4);
    int *starts = add_uneven_rows(launch, n), *edges = add_buffer(launch, starts[n] * 4), *levels = add_buffer(launch, n * 4);
    add_u32(launch, level);
    add_u32(launch, n);
    set_grid(launch, (n + 255) / 256 * 256, 1, 256, 1);
    for (int e = 0; e < starts[n]; e++) edges[e] = next_random() % n;
    for (int v = 0; v < n; v++) levels[v] = (int[]){-1, -1, level - 1, level}[next_random() % 4];
    for (int v = 0; v < n; v++)
        for (int e = starts[v]; levels[v] == level && e < starts[v + 1]; e++)
            if (levels[edges[e]] < 0) parents[edges[e]] = v + 1;
}

static void spmv(Launch *launch, void **expected) {
    const int n = 150000;
    float *out = add_output(launch, expected, n * 4);
    int *starts = add_uneven_rows(launch, n), *columns = add_buffer(launch, starts[n] * 4);
    float *values = add_random_floats(launch, starts[n]), *x = add_random_floats(launch, n);
    add_u32(launch, n);
    set_grid(launch, (n + 127) / 128 * 128, 1, 128, 1);
    for (int row = 0; row < n; row++)
        for (int e = starts[row]; e < starts[row + 1]; e++) {
            columns[e] = (row + next_random() % 4096) % n;
            out[row] = fmaf(values[e], x[columns[e]], out[row]);
        }
}

static void edit_distance(Launch *launch, void **expected) {
    enum { N = 1 << 14, M = 28 };
    int *out = add_output(launch, expected, N * 4), table[33][M + 1];
    uint8_t *words = add_buffer(launch, N * 32);
    int *lengths = add_buffer(launch, N * 4);
    uint8_t *query = add_buffer(launch, M);
    add_u32(launch, M);
    set_grid(launch, N, 1, 64, 1);
    for (int i = 0; i < N * 32; i++) words[i] = "ACGT"[next_random() % 4];
    for (int j = 0; j < M; j++) query[j] = "ACGT"[next_random() % 4];
    for (int w = 0; w < N; w++) {
        lengths[w] = 16 + next_random() % 17;
        for (int i = 0; i <= lengths[w]; i++)
            for (int j = 0; j <= M; j++)
                table[i][j] = !i || !j ? i + j
                    : min(min(table[i - 1][j], table[i][j - 1]) + 1, table[i - 1][j - 1] + (words[w * 32 + i - 1] != query[j - 1]));
        out[w] = table[lengths[w]][M];
    }
}

static void sepia(Launch *launch, void **expected) {
    const int width = 1920, height = 1088, tone[3][3] = {{101, 197, 48}, {89, 176, 43}, {70, 137, 34}};
    uint8_t (*out)[4] = add_output(launch, expected, width * height * 4), (*in)[4] = (void *)add_random_words(launch, width * height);
    add_u32(launch, width);
    set_grid(launch, width, height, 16, 16);
    for (int i = 0; i < width * height; i++) {
        for (int c = 0; c < 3; c++) out[i][c] = min((in[i][0] * tone[c][0] + in[i][1] * tone[c][1] + in[i][2] * tone[c][2]) >> 8, 255);
        out[i][3] = in[i][3];
    }
}

// The taps' magnitudes add up to less than 2, so that some outputs saturate and no sum overflows.
static void fir16(Launch *launch, void **expected) {
    const int n = 1 << 20, count = 24;
    int16_t *out = add_output(launch, expected, n * 2), *in = add_buffer(launch, (n + count) * 2), *taps = add_buffer(launch, count * 2);
    add_u32(launch, count);
    set_grid(launch, n, 1, 256, 1);
    for (int i = 0; i < n + count; i++) in[i] = next_random();
    for (int k = 0; k < count; k++) taps[k] = k == count / 2 ? 30000 : (int)(next_random() % 3001) - 1500;
    for (int i = 0; i < n; i++) {
        int sum = 1 << 14;
        for (int k = 0; k < count; k++) sum += in[i + k] * taps[k];
        out[i] = clamp(sum >> 15, -32768, 32767);
    }
}

static void hash64(Launch *launch, void **expected) {
    const int n = 1 << 19, words = 4;
    uint64_t *out = add_output(launch, expected, n * 8), *keys = add_buffer(launch, n * words * 8);
    add_u32(launch, words);
    set_grid(launch, n, 1, 256, 1);
    for (int i = 0; i < n; i++) {
        uint64_t h = 0x9e3779b97f4a7c15;
        for (uint64_t *key = keys + i * words; key < keys + (i + 1) * words; key++) {
            *key = next_random();
            *key = *key << 32 | next_random();
            h ^= *key * 0xbf58476d1ce4e5b9;
            h = (h << 31 | h >> 33) * 0x94d049bb133111eb;
        }
        h = (h ^ h >> 30) * 0xbf58476d1ce4e5b9;
        h = (h ^ h >> 27) * 0x94d049bb133111eb;
        out[i] = h ^ h >> 31;
    }
}

static void feistel(Launch *launch, void **expected) {
    const int n = scale << 17;
    uint32_t *out = add_output(launch, expected, n * 8), *in = add_random_words(launch, n * 2);
    uint32_t *boxes = add_random_words(launch, 1024), *keys = add_random_words(launch, 16);
    set_grid(launch, n, 1, 256, 1);
    for (int i = 0; i < n * 2; i += 2) {
        uint32_t left = in[i], right = in[i + 1];
        for (int r = 0; r < 16; r++) {
            uint32_t x = left ^ keys[r];
            left = right ^ (((boxes[x >> 24] + boxes[256 + (x >> 16 & 255)]) ^ boxes[512 + (x >> 8 & 255)]) + boxes[768 + (x & 255)]);
            right = x;
        }
        out[i] = right, out[i + 1] = left;
    }
}

static void lorenz(Launch *launch, void **expected) {
    const int n = scale << 15, steps = 250;
    double *out = add_output(launch, expected, n * 8), (*starts)[3] = add_buffer(launch, n * 24);
    add_u32(launch, steps);
    set_grid(launch, n, 1, 64, 1);
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < 3; k++) starts[i][k] = next_random() * 0x1p-28;
        double x = starts[i][0], y = starts[i][1], z = starts[i][2];
        for (int step = 0; step < steps; step++) {
            double dx = (y - x) * 10, dy = x * (28 - z) - y, dz = x * y - z * 2.625;
            x = fma(dx, 0x1p-7, x), y = fma(dy, 0x1p-7, y), z = fma(dz, 0x1p-7, z);
        }
        out[i] = sqrt(fma(x, x, fma(y, y, z * z)));
    }
}

// Entries are even and distinct, so the half of the keys that are odd are missing.
static void binary_search(Launch *launch, void **expected) {
    const int n = 100000, count = 1 << 18;
    int *out = add_output(launch, expected, count * 4);
    uint32_t *table = add_buffer(launch, n * 4), *keys = add_buffer(launch, count * 4);
    add_u32(launch, n);
    set_grid(launch, count, 1, 256, 1);
    for (int i = 1; i < n; i++) table[i] = table[i - 1] + 2 + next_random() % 1000 * 2;
    for (int i = 0; i < count; i++) {
        int at = next_random() % n, missing = next_random() % 2;
        keys[i] = table[at] + missing;
        out[i] = missing ? -1 : at;
    }
}

static void scan(Launch *launch, void **expected) {
    const int n = 1 << 20;
    uint32_t *out = add_output(launch, expected, n * 4), *in = add_random_words(launch, n);
    set_grid(launch, n, 1, 256, 1);
    for (int i = 0; i < n; i++) out[i] = in[i] + (i % 256 ? out[i - 1] : 0);
}

static void transpose(Launch *launch, void **expected) {
    const int width = 1600, height = 1200;
    float *out = add_output(launch, expected, width * height * 4), *in = add_random_floats(launch, width * height);
    add_u32(launch, width);
    add_u32(launch, height);
    set_grid(launch, width, height, 16, 16);
    for (int i = 0; i < width * height; i++) out[i % width * height + i / width] = in[i];
}

static void dct4(Launch *launch, void **expected) {
    const int width = 1280, height = 720, basis[4][4] = {{1, 1, 1, 1}, {2, 1, -1, -2}, {1, -1, -1, 1}, {1, -2, 2, -1}};
    int *out = add_output(launch, expected, width * height * 4), *in = add_buffer(launch, width * height * 4);
    memcpy(add_buffer(launch, sizeof basis), basis, sizeof basis);
    add_u32(launch, width);
    set_grid(launch, width, height, 4, 4);
    for (int i = 0; i < width * height; i++) in[i] = (int)(next_random() % 511) - 255;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int k = 0; k < 16; k++)
                out[y * width + x] += basis[y % 4][k / 4] * in[(y / 4 * 4 + k / 4) * width + x / 4 * 4 + k % 4] * basis[x % 4][k % 4];
}

static void dense(Launch *launch, void **expected) {
    const int samples = 1024, inputs = 48, outputs = 320;
    float *out = add_output(launch, expected, samples * outputs * 4), *in = add_random_floats(launch, samples * inputs);
    float *weights = add_floats_between(launch, inputs * outputs, -1, 1), *biases = add_floats_between(launch, outputs, -1, 1);
    add_u32(launch, inputs);
    add_u32(launch, outputs);
    set_grid(launch, samples, outputs, 1, 64);
    for (int sample = 0; sample < samples; sample++)
        for (int unit = 0; unit < outputs; unit++) {
            float sum = biases[unit];
            for (int k = 0; k < inputs; k++) sum = fmaf(in[sample * inputs + k], weights[k * outputs + unit], sum);
            out[sample * outputs + unit] = fmaxf(sum, 0);
        }
}

static void tile_rank(Launch *launch, void **expected) {
    const int width = 7 * 128, height = 3 * 256;
    int *out = add_output(launch, expected, width * height * 4);
    float *in = add_random_floats(launch, width * height);
    add_u32(launch, width);
    set_grid(launch, width, height, 7, 3);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int k = 0; k < 21; k++) out[y * width + x] += in[(y / 3 * 3 + k / 7) * width + x / 7 * 7 + k % 7] < in[y * width + x];
}

const Workload workloads[] = {
    {"convolve", convolve}, {"fft", fft}, {"bitonic", bitonic}, {"black_scholes", black_scholes}, {"bfs", bfs}, {"spmv", spmv},
    {"edit_distance", edit_distance}, {"sepia", sepia}, {"fir16", fir16}, {"hash64", hash64}, {"feistel", feistel},
    {"lorenz", lorenz}, {"binary_search", binary_search}, {"scan", scan}, {"transpose", transpose}, {"dct4", dct4},
    {"dense", dense}, {"tile_rank", tile_rank}, {0},
};
