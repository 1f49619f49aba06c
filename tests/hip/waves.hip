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

// `expected` takes a thread's ID, the first and the end of those in its wave, and the size of the block.
template <class Expected> void check(const char *name, void (*kernel)(int *), Expected expected) {
    for (dim3 block : BLOCKS) {
        int count = block.x * block.y * block.z;
        Buffer<int> device(count);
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
    return failures != 0;
}
