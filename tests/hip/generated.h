// What generated kernels are written with, and how they run on the device and on the host.
//
// On the host each thread of a block is a coroutine. An operation across lanes names the lanes that take part, so its
// result does not depend on where the compiler lets others join them.

#include "check.h"
#include <algorithm>
#include <ucontext.h>
#include <utility>

using u32 = uint32_t;
using u64 = uint64_t;

constexpr u32 WAVE = 32;
constexpr u32 MAX_BLOCK = 96;
constexpr u32 BLOCKS = 3;
constexpr u32 RESULTS = 24;
// Sums that all threads add to. They follow the results.
constexpr u32 TALLIES = 8;

// These are defined for all operands.
template <class T> BOTH T quotient(T a, T b) { return b == 0 || b == T(-1) ? a : a / b; }
template <class T> BOTH T rest(T a, T b) { return b == 0 || b == T(-1) ? a : a % b; }
template <class T> BOTH T least(T a, T b) { return a < b ? a : b; }
template <class T> BOTH T greatest(T a, T b) { return a > b ? a : b; }
template <class Integer, class Real> BOTH Integer whole(Real value, Real limit) {
    return value > -limit && value < limit ? Integer(value) : 7;
}

// All NaNs count as one.
BOTH inline u64 bits_of(double value) { return value == value ? __builtin_bit_cast(u64, value) : 1; }

namespace host {
struct Coroutine {
    ucontext_t context;
    bool has_ended;
    u32 barriers;
    // The lanes that it waits for, what it offers them, and what all have offered.
    u32 partners;
    u32 offered;
    u32 received[WAVE];
    char stack[1 << 16];
};
inline Coroutine threads[MAX_BLOCK];
inline ucontext_t scheduler;

inline void yield(u32 local) { swapcontext(&threads[local].context, &scheduler); }

inline void barrier(u32 local, u32 size) {
    u32 count = ++threads[local].barriers;
    for (u32 other = 0; other < size; other++) {
        while (threads[other].barriers < count) yield(local);
    }
}

// The last lane to arrive hands the values round.
inline const u32 *exchange(u32 local, u32 lanes, u32 value) {
    Coroutine *wave = threads + local / WAVE * WAVE;
    threads[local].partners = lanes;
    threads[local].offered = value;
    bool is_last = true;
    for (u32 lane = 0; lane < WAVE; lane++) is_last &= !(lanes >> lane & 1) || wave[lane].partners == lanes;
    for (u32 lane = 0; is_last && lane < WAVE; lane++) {
        if (!(lanes >> lane & 1)) continue;
        for (u32 other = 0; other < WAVE; other++) wave[lane].received[other] = wave[other].offered;
        wave[lane].partners = 0;
    }
    while (threads[local].partners) yield(local);
    return threads[local].received;
}
} // namespace host

struct Thread {
    u32 local, block, size, argument;
    const u32 *input;
    u32 *output;
    u32 *shared;

    BOTH u32 id() const { return block * size + local; }
    BOTH u32 read(u32 index) const { return input[index % 1024]; }
    BOTH void write(u32 index, u32 value) const { output[index % RESULTS * BLOCKS * size + id()] = value; }
    BOTH u32 *tallies() const { return output + RESULTS * BLOCKS * size; }

    BOTH void write_wide(u32 index, u64 value) const {
        write(index, value);
        write(index + 1, value >> 32);
    }

    // The lanes of its wave that have a thread.
    BOTH u32 wave() const { return ~0u >> (WAVE - least(WAVE, size - local / WAVE * WAVE)); }

    // A lane that is not among them stands for this one.
    BOTH u32 shuffle(u32 lanes, u32 value, u32 source) const {
        return pull(lanes, value, lanes >> source % WAVE & 1 ? source % WAVE : local % WAVE);
    }

#ifdef __HIP_DEVICE_COMPILE__
    BOTH void tally(u32 index, u32 value) const { atomicAdd(tallies() + index % TALLIES, value); }
    BOTH void barrier() const { __syncthreads(); }
    BOTH u32 pull(u32, u32 value, u32 source) const { return __shfl(value, source); }
    BOTH u32 ballot(u32 lanes, bool holds) const { return __ballot(holds) & lanes; }
#else
    BOTH void tally(u32 index, u32 value) const { tallies()[index % TALLIES] += value; }
    BOTH void barrier() const { host::barrier(local, size); }
    BOTH u32 pull(u32 lanes, u32 value, u32 source) const { return host::exchange(local, lanes, value)[source]; }

    BOTH u32 ballot(u32 lanes, bool holds) const {
        const u32 *votes = host::exchange(local, lanes, holds);
        u32 mask = 0;
        for (u32 lane = 0; lane < WAVE; lane++) mask |= (votes[lane] & 1) << lane;
        return mask & lanes;
    }
#endif
};

template <class Body> __global__ void on_device(const u32 *input, u32 *output, u32 argument) {
    __shared__ u32 shared[MAX_BLOCK];
    Body::run(Thread{threadIdx.x, blockIdx.x, blockDim.x, argument, input, output, shared});
}

// Runs the block of this thread.
inline void on_host(void (*body)(Thread), Thread first) {
    static void (*current_body)(Thread);
    static Thread current;
    current_body = body;
    current = first;
    void (*start)() = [] {
        Thread own = current;
        current_body(own);
        host::threads[own.local].has_ended = true;
    };
    for (u32 local = 0; local < first.size; local++) {
        host::Coroutine &thread = host::threads[local];
        thread.has_ended = false;
        thread.barriers = 0;
        getcontext(&thread.context);
        thread.context.uc_stack = {.ss_sp = thread.stack, .ss_size = sizeof thread.stack};
        thread.context.uc_link = &host::scheduler;
        makecontext(&thread.context, start, 0);
    }
    for (bool any_ran = true; std::exchange(any_ran, false);) {
        for (current.local = 0; current.local < first.size; current.local++) {
            if (host::threads[current.local].has_ended) continue;
            swapcontext(&host::scheduler, &host::threads[current.local].context);
            any_ran = true;
        }
    }
}

// Names the first thread that differs in each result.
inline void report(const char *name, u32 size, const std::vector<u32> &device, const std::vector<u32> &host) {
    for (u32 result = 0; result <= RESULTS; result++) {
        u32 first = result * BLOCKS * size;
        u32 end = least<u32>(first + BLOCKS * size, host.size());
        u32 index = std::mismatch(&device[first], device.data() + end, &host[first]).first - device.data();
        if (index == end) continue;
        fprintf(stderr, "%s in blocks of %u: result %u of thread %u is %#x, and %#x on the host\n", name, size, result,
                index - first, device[index], host[index]);
        failures++;
    }
}

template <class Body> void compare_kernel(const char *name, u32 size) {
    std::vector<u32> input;
    for (u32 index = 0; index < 1024; index++) input.push_back(scramble(index) >> (index % 3 ? 0 : index % 32));
    Buffer<u32> device_input(input);
    u32 argument = scramble(size);
    u32 shared[MAX_BLOCK];
    std::vector<u32> output(TALLIES + RESULTS * BLOCKS * size);
    Buffer<u32> device_output(output);
    on_device<Body><<<BLOCKS, size>>>(device_input.data, device_output.data, argument);
    OK(hipGetLastError());
    for (u32 block = 0; block < BLOCKS; block++) {
        on_host(Body::run, Thread{0, block, size, argument, input.data(), output.data(), shared});
    }
    report(name, size, device_output.read(), output);
}
