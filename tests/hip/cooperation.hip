// What threads do together: shared memory, barriers, shuffles, ballots and atomics.
//
// Each kernel is a template over its kind of thread. On the host, a block is as many threads of the system's.

#include "check.h"
#include <mutex>
#include <pthread.h>
#include <thread>

constexpr int WAVE = 32;
constexpr int WIDTH = 16;
constexpr int HEIGHT = 6;
constexpr int BLOCK = WIDTH * HEIGHT;
constexpr int BLOCKS = 5;

struct DeviceThread {
    int x = threadIdx.x;
    int y = threadIdx.y;
    int id = y * WIDTH + x;
    int block = blockIdx.x;

    __device__ int *fixed_memory() {
        __shared__ int memory[BLOCK];
        return memory;
    }
    __device__ int *dynamic_memory() {
        extern __shared__ int memory[];
        return memory;
    }
    __device__ void barrier() { __syncthreads(); }
    __device__ int count(bool condition) { return __syncthreads_count(condition); }
    template <class T> __device__ T from(T value, int lane) { return __shfl(value, lane); }
    template <class T> __device__ T from_below(T value, int distance) { return __shfl_up(value, distance); }
    template <class T> __device__ T from_above(T value, int distance) { return __shfl_down(value, distance); }
    template <class T> __device__ T from_partner(T value, int mask) { return __shfl_xor(value, mask); }
    __device__ uint32_t ballot(bool condition) { return __ballot(condition); }
    __device__ bool any(bool condition) { return __any(condition); }
    __device__ bool all(bool condition) { return __all(condition); }
    template <class T> __device__ T add(T *place, T value) { return atomicAdd(place, value); }
    template <class T> __device__ T raise(T *place, T value) { return atomicMax(place, value); }
    template <class T> __device__ T flip(T *place, T bits) { return atomicXor(place, bits); }
    template <class T> __device__ T replace(T *place, T old, T value) { return atomicCAS(place, old, value); }
};

struct HostBlock {
    int fixed[BLOCK];
    int dynamic[2 * BLOCK];
    double offers[BLOCK];
    pthread_barrier_t barrier;
    std::mutex atomics;
};

// All threads of a block have to take part in each operation across lanes.
struct HostThread {
    int x, y, id, block;
    HostBlock &shared;

    int *fixed_memory() { return shared.fixed; }
    int *dynamic_memory() { return shared.dynamic; }
    void barrier() { pthread_barrier_wait(&shared.barrier); }

    std::vector<double> gather(double value) {
        shared.offers[id] = value;
        barrier();
        std::vector<double> all(shared.offers, shared.offers + BLOCK);
        barrier();
        return all;
    }
    int count(bool condition) {
        int total = 0;
        for (double vote : gather(condition)) total += vote;
        return total;
    }
    template <class T> T from(T value, int lane) { return gather(value)[id - id % WAVE + lane % WAVE]; }
    template <class T> T from_below(T value, int by) { return from(value, id % WAVE < by ? id : id - by); }
    template <class T> T from_above(T value, int by) { return from(value, id % WAVE + by < WAVE ? id + by : id); }
    template <class T> T from_partner(T value, int mask) { return from(value, id ^ mask); }
    uint32_t ballot(bool condition) {
        std::vector<double> votes = gather(condition);
        uint32_t bits = 0;
        for (int lane = 0; lane < WAVE; lane++) bits |= (uint32_t)votes[id - id % WAVE + lane] << lane;
        return bits;
    }
    bool any(bool condition) { return ballot(condition) != 0; }
    bool all(bool condition) { return ballot(!condition) == 0; }

    template <class T, class Change> T update(T *place, Change change) {
        std::lock_guard<std::mutex> lock(shared.atomics);
        T before = *place;
        *place = change(before);
        return before;
    }
    template <class T> T add(T *place, T value) { return update(place, [=](T it) { return it + value; }); }
    template <class T> T raise(T *place, T value) { return update(place, [=](T it) { return std::max(it, value); }); }
    template <class T> T flip(T *place, T bits) { return update(place, [=](T it) { return it ^ bits; }); }
    template <class T> T replace(T *place, T old, T value) {
        return update(place, [=](T it) { return it == old ? value : it; });
    }
};

template <class Kernel, class T> __global__ void run_on_device(T *results) {
    DeviceThread thread;
    Kernel::run(thread, results);
}

template <class Kernel, class T> void run_on_host(int block, T *results) {
    HostBlock shared;
    pthread_barrier_init(&shared.barrier, nullptr, BLOCK);
    std::vector<std::thread> threads;
    for (int id = 0; id < BLOCK; id++) {
        threads.emplace_back([&, id] {
            HostThread thread{id % WIDTH, id / WIDTH, id, block, shared};
            Kernel::run(thread, results);
        });
    }
    for (std::thread &thread : threads) thread.join();
    pthread_barrier_destroy(&shared.barrier);
}

// There is a result for each thread, and all start as 0.
template <class Kernel, class T> void compare_blocks(const char *name) {
    Buffer<T> device(BLOCKS * BLOCK);
    run_on_device<Kernel><<<BLOCKS, dim3(WIDTH, HEIGHT), sizeof(HostBlock::dynamic)>>>(device.data);
    OK(hipGetLastError());
    std::vector<T> host(BLOCKS * BLOCK);
    for (int block = 0; block < BLOCKS; block++) run_on_host<Kernel>(block, host.data());
    expect(name, device.read(), host);
}

#define KERNEL(name, T)                                                                                                \
    struct name {                                                                                                      \
        template <class Thread> BOTH static void run(Thread &thread, T *results);                                      \
    };                                                                                                                 \
    template <class Thread> BOTH void name::run(Thread &thread, T *results)

template <class Thread> BOTH int global_id(Thread &thread) { return thread.block * BLOCK + thread.id; }
template <class Thread> BOTH int input(Thread &thread) { return scramble(global_id(thread)) % 1000; }

KERNEL(Transpose, int) {
    int *tile = thread.fixed_memory();
    tile[thread.x * HEIGHT + thread.y] = input(thread);
    thread.barrier();
    results[global_id(thread)] = tile[thread.id];
}

// The two kinds of shared memory must not overlap.
KERNEL(Scan, int) {
    int *from = thread.dynamic_memory();
    int *to = from + BLOCK;
    thread.fixed_memory()[thread.id] = thread.id;
    from[thread.id] = input(thread);
    for (int step = 1; step < BLOCK; step *= 2) {
        thread.barrier();
        to[thread.id] = from[thread.id] + (thread.id >= step ? from[thread.id - step] : 0);
        int *done = to;
        to = from;
        from = done;
    }
    results[global_id(thread)] = from[thread.id] * 100 + thread.fixed_memory()[BLOCK - 1 - thread.id];
}

// One pointer leads to shared, global or private memory, as the lane has it.
KERNEL(FlatPointers, int) {
    int own = 0;
    int *result = &results[global_id(thread)];
    int *shared = &thread.fixed_memory()[thread.id];
    *shared = 0;
    int *volatile chosen = thread.id % 3 == 0 ? shared : thread.id % 3 == 1 ? result : &own;
    *chosen = input(thread);
    *result += 2 * *shared + 3 * own;
}

KERNEL(Shuffles, double) {
    int sum = input(thread);
    for (int distance = WAVE / 2; distance > 0; distance /= 2) sum += thread.from_above(sum, distance);
    float scanned = input(thread);
    for (int distance = 1; distance < WAVE; distance *= 2) {
        float before = thread.from_below(scanned, distance);
        if (thread.id % WAVE >= distance) scanned += before;
    }
    double exchanged = thread.from_partner(input(thread) / 8.0, 5);
    int fetched = thread.from(thread.id, input(thread) % WAVE);
    results[global_id(thread)] = thread.from(sum, 0) * 1e9 + scanned * 1e3 + exchanged + fetched / 1024.0;
}

KERNEL(Ballots, uint32_t) {
    uint32_t votes = thread.ballot(input(thread) < 400);
    uint32_t rank = __builtin_popcount(votes & ((1u << thread.id % WAVE) - 1));
    uint32_t some = thread.any(input(thread) < 20);
    uint32_t every = thread.all(input(thread) > 20);
    results[global_id(thread)] = votes + 7 * rank + 1000 * some + 10000 * every + thread.count(input(thread) & 1);
}

KERNEL(Histogram, unsigned) {
    int *bins = thread.fixed_memory();
    bins[thread.id] = 0;
    thread.barrier();
    thread.add(&bins[input(thread) % 10], 1);
    thread.raise(&bins[10], input(thread));
    thread.barrier();
    thread.add(&results[thread.id], (unsigned)bins[thread.id]);
    thread.raise(&results[BLOCK], (unsigned)input(thread));
    thread.flip(&results[BLOCK + 1], scramble(global_id(thread)));
    // Each ticket is drawn once, whatever the order.
    unsigned ticket = thread.add(&results[BLOCK + 2], 1u);
    thread.add(&results[BLOCK + 3], ticket * ticket);
}

KERNEL(WideAtomics, unsigned long long) {
    thread.add(&results[thread.id % 3], (unsigned long long)input(thread) << 30);
    // A product, which has no instruction of its own.
    unsigned long long seen = 0, before;
    do {
        before = seen;
        seen = thread.replace(&results[3], before, (before | 1) * (2 * input(thread) + 1));
    } while (seen != before);
}

// The sums are exact, so their order does not matter.
KERNEL(FloatAtomics, float) { thread.add(&results[thread.id % 5], input(thread) / 4.0f); }
KERNEL(DoubleAtomics, double) { thread.add(&results[thread.id % 5], input(thread) / 4.0); }

__global__ void count_present(int *counts) { counts[threadIdx.x] = __popcll(__ballot(true)); }

// The lanes past a block's end take no part.
void partial_waves() {
    Buffer<int> device(50);
    count_present<<<1, 50>>>(device.data);
    std::vector<int> host(WAVE, WAVE);
    host.resize(50, 50 - WAVE);
    expect("partial waves", device.read(), host);
}

int main() {
    compare_blocks<Transpose, int>("shared memory");
    compare_blocks<Scan, int>("dynamic shared memory");
    compare_blocks<FlatPointers, int>("flat pointers");
    compare_blocks<Shuffles, double>("shuffles");
    compare_blocks<Ballots, uint32_t>("ballots");
    compare_blocks<Histogram, unsigned>("atomics");
    compare_blocks<WideAtomics, unsigned long long>("wide atomics");
    compare_blocks<FloatAtomics, float>("atomics on floats");
    compare_blocks<DoubleAtomics, double>("atomics on doubles");
    partial_waves();
    return failures != 0;
}
