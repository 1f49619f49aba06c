// Kernels that each rely on one thing about waves, at several sizes of block. A kernel with nothing across lanes is
// translated as single work-items, so each has to be recognized by itself.

#include "check.h"

constexpr int WAVE = 32;
constexpr int MAX_BLOCK = 256;
// More sizes than get code of their own at once, with whole rows of waves, narrow rows, and a partial last wave.
const dim3 BLOCKS[] = {{16, 16}, {7, 3}, {64}, {50}, {8, 4, 2}, {24, 4}};

BOTH inline bool is_chosen(int id) { return id / WAVE % 2 == 1 || (id % WAVE == 5 && id > WAVE); }

__device__ inline int own_id() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

__global__ void vote_all(int *results) { results[own_id()] = __all(is_chosen(own_id())); }
__global__ void vote_any(int *results) { results[own_id()] = __any(is_chosen(own_id())); }
__global__ void first_lane(int *results) { results[own_id()] = __builtin_amdgcn_readfirstlane(own_id()); }

// Each lane adds its neighbour's latest sum, with no barrier.
__global__ void sum_in_lockstep(int *results) {
    __shared__ int memory[MAX_BLOCK];
    volatile int *sums = memory;
    int id = own_id();
    sums[id] = id;
    for (int distance = 1; distance < WAVE; distance *= 2)
        if (id % WAVE >= distance) sums[id] += sums[id - distance];
    results[id] = sums[id];
}

// The same through global memory. A fence for one wave is no instruction.
__global__ void reverse_in_lockstep(int *results) {
    int id = own_id();
    results[id] = id;
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
    __builtin_amdgcn_wave_barrier();
    int count = blockDim.x * blockDim.y * blockDim.z;
    int other = results[id / WAVE * WAVE + min(WAVE, count - id / WAVE * WAVE) - 1 - id % WAVE];
    __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
    __builtin_amdgcn_wave_barrier();
    results[id] = other;
}

// Each wave waits for the one after it.
__global__ void wait_for_next_wave(int *results) {
    __shared__ int memory;
    volatile int *turn = &memory;
    int id = own_id();
    int last = (blockDim.x * blockDim.y * blockDim.z - 1) / WAVE;
    if (id == 0) *turn = last;
    __syncthreads();
    while (*turn != id / WAVE) {}
    results[id] = last - *turn;
    *turn = id / WAVE - 1;
}

// The same with loads that the machine code does not mark: signed ones, of a row of flags.
__global__ void wait_for_flags(int *results) {
    __shared__ signed char memory[MAX_BLOCK / WAVE];
    auto flags = (volatile __attribute__((address_space(3))) signed char *)memory;
    int id = own_id();
    int last = (blockDim.x * blockDim.y * blockDim.z - 1) / WAVE;
    flags[id / WAVE] = 0;
    __syncthreads();
    int done;
    do {
        done = 0;
        for (int wave = id / WAVE + 1; wave <= last; wave++) done -= flags[wave];
    } while (done < last - id / WAVE);
    results[id] = done;
    flags[id / WAVE] = -1;
}

// All lanes have added before any reads the sum.
__global__ void count_in_lockstep(int *results) {
    int id = own_id();
    int *counter = results + id / WAVE * WAVE;
    atomicAdd(counter, 1);
    __builtin_amdgcn_wave_barrier();
    int count = atomicAdd(counter, blockIdx.x);
    if (id % WAVE != 0) atomicAdd(results + id, count);
}

// A barrier across the grid, for as many blocks as HIP says that the device holds.
__global__ void meet_all_blocks(int *arrived, int *results) {
    if (threadIdx.x == 0) {
        atomicAdd(arrived, 1);
        while (*(volatile int *)arrived < (int)gridDim.x) {}
    }
    __syncthreads();
    results[blockIdx.x] = *(volatile int *)arrived;
}

void check_resident_blocks() {
    int per_unit = 0;
    int units = 0;
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&per_unit, meet_all_blocks, MAX_BLOCK, 0));
    OK(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
    int blocks = per_unit * units;
    Buffer<int> arrived(1);
    Buffer<int> results(blocks);
    OK(hipMemset(arrived.data, 0, sizeof(int)));
    hipLaunchKernelGGL(meet_all_blocks, blocks, MAX_BLOCK, 0, 0, arrived.data, results.data);
    OK(hipGetLastError());
    expect("resident blocks", results.read(), std::vector<int>(blocks, blocks));
}

// `expected` takes a thread's ID, the first and the end of those in its wave, and the size of the block.
template <class Expected> void check(const char *name, void (*kernel)(int *), Expected expected) {
    for (dim3 block : BLOCKS) {
        int count = block.x * block.y * block.z;
        Buffer<int> device(count);
        OK(hipMemset(device.data, 0, count * sizeof(int)));
        hipLaunchKernelGGL(kernel, 1, block, 0, 0, device.data);
        OK(hipGetLastError());
        std::vector<int> host;
        for (int id = 0; id < count; id++) {
            int first = id / WAVE * WAVE;
            host.push_back(expected(id, first, std::min(first + WAVE, count), count));
        }
        expect(name, device.read(), host);
    }
}

int count_chosen(int first, int end) {
    int count = 0;
    for (int id = first; id < end; id++) count += is_chosen(id);
    return count;
}

int main() {
    check("all", vote_all, [](int, int first, int end, int) { return count_chosen(first, end) == end - first; });
    check("any", vote_any, [](int, int first, int end, int) { return count_chosen(first, end) > 0; });
    check("the first lane", first_lane, [](int, int first, int, int) { return first; });
    check("lockstep", sum_in_lockstep, [](int id, int first, int, int) { return (first + id) * (id - first + 1) / 2; });
    check("global memory", reverse_in_lockstep, [](int id, int first, int end, int) { return first + end - 1 - id; });
    check("waiting", wait_for_next_wave, [](int id, int, int, int count) { return (count - 1) / WAVE - id / WAVE; });
    check("flags", wait_for_flags, [](int id, int, int, int count) { return (count - 1) / WAVE - id / WAVE; });
    check("atomics", count_in_lockstep, [](int, int first, int end, int) { return end - first; });
    check_resident_blocks();
    return failures != 0;
}
