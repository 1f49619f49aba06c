// OpenMP's offloading: loops, reductions and maps. Each test runs on the device, and again with `if (false)` on the host.

#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 10007, SIDE = 37 };

// Each test gives a number that depends on all its results. They are exact, so the order of sums does not matter.
typedef double test_t(bool offloads);

static double checksum(const double *values, int count) {
    double sum = 0;
    for (int index = 0; index < count; index++) sum += values[index] * (index % 13 + 1);
    return sum;
}

static double *sequence(int count) {
    double *values = malloc(count * sizeof *values);
    for (int index = 0; index < count; index++) values[index] = index * 7919 % 1000 / 4.0;
    return values;
}

static double maps(bool offloads) {
    double *x = sequence(COUNT);
    double *y = sequence(COUNT);
    double factor = 2.5;
#pragma omp target teams distribute parallel for if (target : offloads) map(to : x[0 : COUNT]) map(tofrom : y[1 : COUNT - 2])
    for (int index = 1; index < COUNT - 1; index++) y[index] += factor * x[index - 1] - x[index + 1];
    double result = checksum(y, COUNT);
    free(x);
    free(y);
    return result;
}

static double reductions(bool offloads) {
    double *x = sequence(COUNT);
    double sum = 0;
    int largest = 0;
#pragma omp target teams distribute parallel for if (target : offloads) map(to : x[0 : COUNT]) \
    reduction(+ : sum) reduction(max : largest)
    for (int index = 0; index < COUNT; index++) {
        sum += x[index];
        if (x[index] * index > largest) largest = x[index] * index;
    }
    free(x);
    return sum + largest / 1024.0;
}

// The matrices stay on the device between the regions.
static double data_regions(bool offloads) {
    double *a = sequence(SIDE * SIDE);
    double *b = sequence(SIDE * SIDE);
#pragma omp target data if (offloads) map(to : a[0 : SIDE * SIDE]) map(from : b[0 : SIDE * SIDE])
    for (int round = 0; round < 2; round++) {
        a[round] = 100;
#pragma omp target update if (offloads) to(a[round : 1])
#pragma omp target teams distribute parallel for collapse(2) if (target : offloads)
        for (int row = 0; row < SIDE; row++) {
            for (int column = 0; column < SIDE; column++) {
                double sum = round == 0 ? 0 : b[row * SIDE + column];
                for (int k = 0; k < SIDE; k++) sum += a[row * SIDE + k] * a[k * SIDE + column];
                b[row * SIDE + column] = sum;
            }
        }
    }
    double result = checksum(b, SIDE * SIDE);
    free(a);
    free(b);
    return result;
}

// Each team has a part that one thread runs, while the others wait for its parallel regions.
static double nested_regions(bool offloads) {
    double sums[SIDE];
#pragma omp target teams distribute if (offloads) map(from : sums) num_teams(3) thread_limit(64)
    for (int row = 0; row < SIDE; row++) {
        double sum = row;
#pragma omp parallel for reduction(+ : sum)
        for (int column = 0; column < 100; column++) sum += row * column % 7;
        sums[row] = sum;
    }
    return checksum(sums, SIDE);
}

#pragma omp declare target
int bin_count = 5;
static int bin_of(int index) { return index * index % bin_count; }
#pragma omp end declare target

static double atomics_and_variables(bool offloads) {
    double bins[11] = {0};
    bin_count = 11;
#pragma omp target update if (offloads) to(bin_count)
#pragma omp target teams distribute parallel for if (target : offloads) map(tofrom : bins) nowait
    for (int index = 0; index < COUNT; index++) {
#pragma omp atomic
        bins[bin_of(index)] += index;
    }
#pragma omp taskwait
    return checksum(bins, 11);
}

// The device's runtime allocates memory for this schedule.
static double dynamic_schedule(bool offloads) {
    int sum = 0;
#pragma omp target parallel for if (target : offloads) schedule(dynamic, 3) num_threads(50) reduction(+ : sum) map(tofrom : sum)
    for (int index = 0; index < 1000; index++) sum += index;
    return sum;
}

static bool agrees(const char *name, test_t *test) {
    double device = test(true);
    double host = test(false);
    if (device != host) fprintf(stderr, "%s: %.17g on the device, and %.17g on the host\n", name, device, host);
    return device == host;
}

int main(void) {
    bool is_on_host = true;
#pragma omp target map(from : is_on_host)
    is_on_host = omp_is_initial_device();
    if (is_on_host) {
        fputs("the region ran on the host\n", stderr);
        return 1;
    }
    bool is_right = agrees("maps", maps);
    is_right &= agrees("reductions", reductions);
    is_right &= agrees("data regions", data_regions);
    is_right &= agrees("nested regions", nested_regions);
    is_right &= agrees("atomics and variables", atomics_and_variables);
    is_right &= agrees("a dynamic schedule", dynamic_schedule);
    return !is_right;
}
