// Multiplies two matrices tile by tile, on the OpenCL devices of several MPI ranks.
//
// Every rank submits the same tasks. StarPU runs each on the rank that owns the tile which it writes, and sends that
// rank the tiles which it reads.
#define CL_TARGET_OPENCL_VERSION 120
#include <starpu.h>
#include <starpu_mpi.h>

#include <stdio.h>
#include <stdlib.h>

// A matrix has TILES x TILES tiles, and a tile SIDE x SIDE elements.
enum { TILES = 4, SIDE = 128, ORDER = TILES * SIDE };

static const char SOURCE[] = "kernel void multiply_add(global const float *a, global const float *b, global float *c) {\n"
                             "    int column = get_global_id(0), row = get_global_id(1), side = get_global_size(0);\n"
                             "    float sum = c[row * side + column];\n"
                             "    for (int k = 0; k < side; k++) sum += a[row * side + k] * b[k * side + column];\n"
                             "    c[row * side + column] = sum;\n"
                             "}\n";

struct matrix {
    starpu_data_handle_t tiles[TILES][TILES];
    // Null for the tiles that other ranks own.
    float *memory[TILES][TILES];
};

// What a rank's device has done.
struct tally {
    int products;
    char platform[64];
};

static struct starpu_opencl_program program;
static struct tally tally;
static int rank, ranks;

static void check(int status, const char *step) {
    if (status == 0) return;
    fprintf(stderr, "%s failed with %d\n", step, status);
    exit(1);
}

// Counts a product, and notes the platform of the queue that ran it.
static void count_product(cl_command_queue queue) {
    cl_device_id device;
    cl_platform_id platform;
    check(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof device, &device, NULL), "finding the device");
    check(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL), "finding the platform");
    check(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof tally.platform, tally.platform, NULL), "naming it");
    tally.products++;
}

// The task: c += a * b, for three tiles that StarPU has brought to the device.
static void multiply_add(void *tiles[], void *unused) {
    int device = starpu_worker_get_devid(starpu_worker_get_id());
    cl_kernel kernel;
    cl_command_queue queue;
    check(starpu_opencl_load_kernel(&kernel, &queue, &program, "multiply_add", device), "loading the kernel");
    for (int i = 0; i < 3; i++) {
        cl_mem buffer = (cl_mem)STARPU_MATRIX_GET_DEV_HANDLE(tiles[i]);
        check(clSetKernelArg(kernel, i, sizeof buffer, &buffer), "setting an argument");
    }
    size_t range[] = {SIDE, SIDE};
    check(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, range, NULL, 0, NULL, NULL), "starting the kernel");
    check(clFinish(queue), "running the kernel");
    starpu_opencl_release_kernel(kernel);
    count_product(queue);
}

// With no function for CPUs, the task can run only through OpenCL.
static struct starpu_codelet codelet = {
    .opencl_funcs = {multiply_add},
    .nbuffers = 3,
    .modes = {STARPU_R, STARPU_R, STARPU_RW},
};

// The elements are small integers, so that every sum is exact.
static float element_of_a(int row, int column) { return (3 * row + 5 * column) % 17 - 8; }
static float element_of_b(int row, int column) { return (7 * row + 2 * column) % 13 - 6; }
static float zero(int row, int column) { return 0; }

static float *make_tile(int y, int x, float element(int row, int column)) {
    float *tile = malloc(SIDE * SIDE * sizeof *tile);
    check(tile == NULL, "allocating a tile");
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            tile[row * SIDE + column] = element(y * SIDE + row, x * SIDE + column);
        }
    }
    return tile;
}

// Deals the tiles out like the squares of a chessboard. Only its owner has memory for a tile.
static void distribute(struct matrix *matrix, float element(int row, int column)) {
    static int next_tag;
    for (int y = 0; y < TILES; y++) {
        for (int x = 0; x < TILES; x++) {
            int owner = (y + x) % ranks;
            float *memory = owner == rank ? make_tile(y, x, element) : NULL;
            int home = memory ? STARPU_MAIN_RAM : -1;
            starpu_matrix_data_register(&matrix->tiles[y][x], home, (uintptr_t)memory, SIDE, SIDE, SIDE, sizeof(float));
            starpu_mpi_data_register(matrix->tiles[y][x], next_tag++, owner);
            matrix->memory[y][x] = memory;
        }
    }
}

static void release(struct matrix *matrix) {
    for (int y = 0; y < TILES; y++) {
        for (int x = 0; x < TILES; x++) {
            starpu_data_unregister(matrix->tiles[y][x]);
            free(matrix->memory[y][x]);
        }
    }
}

static void multiply(struct matrix *a, struct matrix *b, struct matrix *c) {
    for (int y = 0; y < TILES; y++) {
        for (int x = 0; x < TILES; x++) {
            for (int k = 0; k < TILES; k++) {
                int status = starpu_mpi_task_insert(MPI_COMM_WORLD, &codelet, STARPU_R, a->tiles[y][k], STARPU_R,
                                                    b->tiles[k][x], STARPU_RW, c->tiles[y][x], 0);
                check(status, "submitting a task");
            }
        }
    }
    check(starpu_mpi_wait_for_all(MPI_COMM_WORLD), "waiting for the tasks");
}

static float element_of_product(int row, int column) {
    float sum = 0;
    for (int k = 0; k < ORDER; k++) sum += element_of_a(row, k) * element_of_b(k, column);
    return sum;
}

// Compares this rank's tiles of the product with what a plain loop gives.
static int count_right(struct matrix *product) {
    int right = 0;
    for (int y = 0; y < TILES; y++) {
        for (int x = 0; x < TILES; x++) {
            float *found = product->memory[y][x];
            if (!found) continue;
            float *expected = make_tile(y, x, element_of_product);
            check(starpu_data_acquire(product->tiles[y][x], STARPU_R), "reading a tile");
            for (int i = 0; i < SIDE * SIDE; i++) right += found[i] == expected[i];
            starpu_data_release(product->tiles[y][x]);
            free(expected);
        }
    }
    return right;
}

// Rank 0 prints what all have done. Returns whether the whole product is right.
static int report(int right_here) {
    struct tally tallies[ranks];
    int right;
    MPI_Gather(&tally, sizeof tally, MPI_BYTE, tallies, sizeof tally, MPI_BYTE, 0, MPI_COMM_WORLD);
    MPI_Allreduce(&right_here, &right, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) {
        for (int i = 0; i < ranks; i++) {
            printf("Rank %d multiplied %d pairs of tiles on %s\n", i, tallies[i].products, tallies[i].platform);
        }
        printf("%d of %d elements are right\n", right, ORDER * ORDER);
    }
    return right == ORDER * ORDER;
}

static void start_starpu(void) {
    struct starpu_conf workers;
    starpu_conf_init(&workers);
    // The device has threads of its own for all of the rank's cores.
    workers.ncpus = 0;
    workers.nopencl = 1;
    check(starpu_mpi_init_conf(NULL, NULL, 0, MPI_COMM_WORLD, &workers), "starting StarPU with an OpenCL device");
    check(starpu_opencl_load_opencl_from_string(SOURCE, &program, NULL), "building the kernel");
}

int main(int argc, char **argv) {
    int threading;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    start_starpu();

    struct matrix a, b, c;
    distribute(&a, element_of_a);
    distribute(&b, element_of_b);
    distribute(&c, zero);
    multiply(&a, &b, &c);
    int right_here = count_right(&c);

    release(&a);
    release(&b);
    release(&c);
    starpu_opencl_unload_opencl(&program);
    starpu_mpi_shutdown();

    int is_right = report(right_here);
    MPI_Finalize();
    return !is_right;
}
