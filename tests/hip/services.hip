// What kernels ask of the host while they run, and their faults. The argument says which.

#include "check.h"
#include <cassert>

__global__ void greet() {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index % 3 == 0) printf("%s %d has %.2f\n", "thread", index, index / 4.0);
}

__global__ void insist(int limit) {
    assert(threadIdx.x < limit);
}

// The last thread's block is too large for the slabs that small ones share.
BOTH int length_for(int index) { return index == 39 ? 5000 : 1 + index % 9; }

__global__ void allocate(int **blocks) {
    int *block = (int *)malloc(length_for(threadIdx.x) * sizeof(int));
    for (int index = 0; index < length_for(threadIdx.x); index++) block[index] = threadIdx.x + index;
    blocks[threadIdx.x] = block;
}

__global__ void sum_and_free(int **blocks, int *sums) {
    for (int index = 0; index < length_for(threadIdx.x); index++) sums[threadIdx.x] += blocks[threadIdx.x][index];
    free(blocks[threadIdx.x]);
}

void heap() {
    Buffer<int *> blocks(40);
    Buffer<int> sums(40);
    allocate<<<1, 40>>>(blocks.data);
    sum_and_free<<<1, 40>>>(blocks.data, sums.data);
    std::vector<int> host(40);
    for (int thread = 0; thread < 40; thread++) {
        for (int index = 0; index < length_for(thread); index++) host[thread] += thread + index;
    }
    expect("the heap", sums.read(), host);
}

__global__ void number(int *values) {
    values[threadIdx.x] = threadIdx.x; // The test looks for this line.
}

int main(int, char **arguments) {
    std::string which = arguments[1];
    if (which == "printf") {
        greet<<<2, 40>>>();
    } else if (which == "assert") {
        insist<<<1, 8>>>(8);
        OK(hipDeviceSynchronize());
        fputs("the first launch has passed\n", stderr);
        insist<<<1, 8>>>(7);
    } else if (which == "malloc") {
        heap();
    } else {
        CHECK(which == "fit" || which == "overrun");
        Buffer<int> values(which == "fit" ? 11 : 10);
        number<<<1, 11>>>(values.data);
    }
    OK(hipDeviceSynchronize());
    return failures != 0;
}
