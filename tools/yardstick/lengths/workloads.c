// Inputs and exact expected outputs for the kernels that growth.py generates. Each has `scale` steps.
#include "../yardstick.h"
#include <stdlib.h>
#include <string.h>

enum { GRID = 1024, GROUP = 64 };

static uint32_t mix(uint32_t x, int step) { return (x ^ x >> 15) * 2654435761u + step; }

// Returns the expected output, as a copy of the input for the steps to change.
static uint32_t *start(Launch *launch, void **expected) {
    add_buffer(launch, GRID * 4);
    set_grid(launch, GRID, 1, GROUP, 1);
    return *expected = memcpy(malloc(GRID * 4), add_random_words(launch, GRID), GRID * 4);
}

static void straight(Launch *launch, void **expected) {
    uint32_t *x = start(launch, expected);
    for (int step = 0; step < scale; step++)
        for (int i = 0; i < GRID; i++) x[i] = mix(x[i], step);
}

static void branches(Launch *launch, void **expected) {
    uint32_t *x = start(launch, expected);
    for (int step = 0; step < scale; step++)
        for (int i = 0; i < GRID; i++) x[i] = x[i] >> step % 32 & 1 ? mix(x[i], step) : x[i] + step;
}

static void loops(Launch *launch, void **expected) {
    uint32_t *x = start(launch, expected);
    for (int step = 0; step < scale; step++)
        for (int i = 0; i < GRID; i++)
            for (int left = x[i] & 3; left >= 0; left--) x[i] = mix(x[i], step);
}

static void barriers(Launch *launch, void **expected) {
    uint32_t *x = start(launch, expected), last[GRID];
    for (int step = 0; step < scale; step++) {
        memcpy(last, x, sizeof last);
        for (int i = 0; i < GRID; i++) x[i] = mix(last[i] + last[i / GROUP * GROUP + (i + 1) % GROUP], step);
    }
}

const Workload workloads[] = {{"straight", straight}, {"branches", branches}, {"loops", loops}, {"barriers", barriers}, {0}};
