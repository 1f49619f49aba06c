// What the HIP tests share: checks that end the process, and ways to run one source on the device and on the host.

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <hip/hip_runtime.h>
#include <string>
#include <type_traits>
#include <vector>

#define BOTH __host__ __device__
#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__, __LINE__, #condition))
#define OK(call) CHECK((call) == hipSuccess)

[[noreturn]] inline void fail(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: not true: %s\n", file, line, what);
    _Exit(1);
}

// Memory on the device, which starts as a copy of the host's.
template <class T> struct Buffer {
    T *data;
    size_t count;

    explicit Buffer(const std::vector<T> &values) : count(values.size()) {
        OK(hipMalloc(&data, count * sizeof(T)));
        OK(hipMemcpy(data, values.data(), count * sizeof(T), hipMemcpyHostToDevice));
    }
    explicit Buffer(size_t count) : Buffer(std::vector<T>(count)) {}
    Buffer(const Buffer &) = delete;
    ~Buffer() { OK(hipFree(data)); }

    std::vector<T> read() const {
        std::vector<T> values(count);
        OK(hipMemcpy(values.data(), data, count * sizeof(T), hipMemcpyDeviceToHost));
        return values;
    }
};

// Bits that look random, and are the same on both sides.
BOTH inline uint32_t scramble(uint32_t number) {
    number = (number ^ number >> 16) * 0x7feb352d;
    number = (number ^ number >> 15) * 0x846ca68b;
    return number ^ number >> 16;
}

// The number of comparisons that have failed. A program goes on after one, and fails at its end.
inline int failures;

// Floats may differ by `tolerance`, times their size if that is over 1. Everything else has to be equal.
template <class T>
void expect(const char *name, const std::vector<T> &device, const std::vector<T> &host, double tolerance = 0) {
    for (size_t index = 0; index < host.size(); index++) {
        bool agrees = device[index] == host[index];
        if constexpr (std::is_floating_point_v<T>) {
            agrees |= std::abs(device[index] - host[index]) <= tolerance * std::fmax(1, std::abs(host[index]));
            agrees |= std::isnan(device[index]) && std::isnan(host[index]);
        }
        if (!agrees) {
            fprintf(stderr, "%s: element %zu is %.19Lg on the device, and %.19Lg on the host\n", name, index,
                    (long double)device[index], (long double)host[index]);
            failures++;
            return;
        }
    }
}

template <class Function, class T> __global__ void tabulate(T *results, int count) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    if (index < count) results[index] = Function()(index);
}

// Compares a function of an index. The count leaves the last wave partly idle.
template <class Function> void compare(const char *name, double tolerance = 0) {
    constexpr int COUNT = 1003;
    using T = decltype(Function()(0));
    Buffer<T> device(COUNT);
    tabulate<Function><<<(COUNT + 127) / 128, 128>>>(device.data, COUNT);
    OK(hipGetLastError());
    std::vector<T> host;
    for (int index = 0; index < COUNT; index++) host.push_back(Function()(index));
    expect(name, device.read(), host, tolerance);
}
