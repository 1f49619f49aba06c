// Inputs and expected outputs for the kernels in kernels/.
#include "../yardstick.h"
#include <math.h>
#include <stdlib.h>

enum { WIDTH = 1280, HEIGHT = 720 };

static int clamp(int x, int size) { return x < 0 ? 0 : x < size ? x : size - 1; }

static uint8_t *add_image(Launch *launch, uint32_t width, uint32_t height) {
    uint8_t *pixels = add_buffer(launch, width * height * 4);
    launch->args[launch->arg_count - 1].image_width = width;
    return pixels;
}

// Adds the output and a random input, and returns the input.
static const uint8_t *add_images(Launch *launch, void **expected, int width, int height) {
    add_image(launch, width, height);
    *expected = malloc(width * height * 4);
    set_grid(launch, width, height, 16, 8);
    uint8_t *in = add_image(launch, WIDTH, HEIGHT);
    for (int i = 0; i < WIDTH * HEIGHT * 4; i++) in[i] = next_random();
    return in;
}

static double channel_at(const uint8_t *in, int x, int y, int channel) {
    return in[(clamp(y, HEIGHT) * WIDTH + clamp(x, WIDTH)) * 4 + channel];
}

static void resize(Launch *launch, void **expected) {
    const int width = 1920, height = 1080;
    const float step_x = (float)WIDTH / width, step_y = (float)HEIGHT / height;
    const uint8_t *in = add_images(launch, expected, width, height);
    add_f32(launch, step_x);
    add_f32(launch, step_y);
    uint8_t *out = *expected;
    for (int i = 0; i < width * height * 4; i++) {
        double u = (i / 4 % width + 0.5) * step_x - 0.5, v = (i / 4 / width + 0.5) * step_y - 0.5, sum = 0;
        for (int y = floor(v); y < floor(v) + 2; y++)
            for (int x = floor(u); x < floor(u) + 2; x++)
                sum += (1 - fabs(u - x)) * (1 - fabs(v - y)) * channel_at(in, x, y, i % 4);
        out[i] = lrint(sum);
    }
}

static void blur(Launch *launch, void **expected) {
    static const float side[5] = {1, 4, 6, 4, 1};
    const uint8_t *in = add_images(launch, expected, WIDTH, HEIGHT);
    float *weights = add_buffer(launch, 25 * 4);
    for (int k = 0; k < 25; k++) weights[k] = side[k / 5] * side[k % 5] / 256;
    uint8_t *out = *expected;
    for (int i = 0; i < WIDTH * HEIGHT * 4; i++) {
        double sum = 0;
        for (int k = 0; k < 25; k++) sum += weights[k] * channel_at(in, i / 4 % WIDTH + k % 5 - 2, i / 4 / WIDTH + k / 5 - 2, i % 4);
        out[i] = lrint(sum);
    }
}

const Workload workloads[] = {{"resize", resize}, {"blur", blur}, {0}};
