// What one thread computes: integers, floats of all three sizes, the math library, variables and calls.

#include "check.h"

struct Integers {
    BOTH uint32_t operator()(int index) const {
        uint32_t a = scramble(index);
        uint32_t b = scramble(a) >> index % 31 | 1;
        uint32_t quotients = a / b + a % b + (int)a / (int)(b >> 1 | 1) + (int)a % 1000;
        uint32_t bits = __builtin_popcount(a) + __builtin_clz(b) + __builtin_bitreverse32(a) + __builtin_bswap32(b);
        uint32_t narrow = (int8_t)a * (int16_t)b + (uint8_t)(a >> 8) + (a < b ? a : b);
        return quotients ^ bits * 31 ^ narrow;
    }
};

struct WideIntegers {
    BOTH uint64_t operator()(int index) const {
        uint64_t a = (uint64_t)scramble(index) << 32 | scramble(~index);
        uint64_t b = a * 0x9e3779b97f4a7c15 >> index % 63 | 1;
        uint64_t high = (unsigned __int128)a * b >> 64;
        return a / b + a % b + ((int64_t)a >> index % 64) + (a << index % 64) + high + ((int64_t)a < (int64_t)b);
    }
};

// From -8 to 8.
template <class T> BOTH T sample(int index) {
    return (T)(int)scramble(index) / (1 << 28);
}

// Each of these operations rounds correctly, so the results have the same bits.
template <class T> struct Basic {
    BOTH T operator()(int index) const {
        T x = sample<T>(index);
        T y = sample<T>(~index);
        T rounded = std::floor(x) + std::ceil(y) + std::rint(x * 3) + std::trunc(y * 5) + (T)(int)(x * 100);
        return std::fma(x, y, x / y) + rounded + std::fmin(x, y) + std::ldexp(x, index % 9) + std::copysign(y, x);
    }
};

struct Conversions {
    BOTH double operator()(int index) const {
        double x = sample<double>(index) * 1e12;
        return (float)x + (double)(int64_t)x + (float)(uint64_t)std::fabs(x) + (float)scramble(index);
    }
};

struct Halves {
    BOTH float operator()(int index) const {
        _Float16 x = sample<float>(index);
        _Float16 y = sample<float>(~index);
        _Float16 product = x * y;
        _Float16 sum = product + x;
        _Float16 difference = sum - y;
        return difference < x ? difference : -difference;
    }
};

struct PairsOfHalves {
    typedef _Float16 Pair __attribute__((ext_vector_type(2)));

    BOTH float operator()(int index) const {
        Pair x = {(_Float16)sample<float>(index), (_Float16)sample<float>(~index)};
        Pair product = x * x.yx;
        Pair sum = product + x;
        return (float)sum.x * 100 + (float)sum.y;
    }
};

// Neighbouring lanes call different functions.
template <class T> struct Library {
    BOTH T operator()(int index) const {
        T x = sample<T>(index);
        T size = std::fabs(x) + (T)0.01;
        switch (index % 12) {
        case 0: return std::sqrt(size);
        case 1: return std::exp(x);
        case 2: return std::log(size);
        case 3: return std::sin(x);
        case 4: return std::cos(x * 1000000);
        case 5: return std::pow(size, x / 2);
        case 6: return std::atan2(x, size - 3);
        case 7: return std::tanh(x);
        case 8: return std::erf(x);
        case 9: return std::cbrt(x);
        case 10: return std::fmod(x * 100, size);
        default: return std::asin(x / 8);
        }
    }
};

struct PrivateArray {
    BOTH int operator()(int index) const {
        int counts[37] = {};
        for (int turn = 0; turn < 50 + index % 20; turn++) counts[scramble(index + turn) % 37] += turn;
        return counts[index % 37] * 1000 + counts[index * 7 % 37];
    }
};

BOTH __attribute__((noinline)) int fibonacci(int number) {
    return number < 2 ? number : fibonacci(number - 1) + fibonacci(number - 2);
}

// The callee reaches its caller's frame through a pointer.
BOTH __attribute__((noinline)) void descend(int depth, int *total) {
    int below = depth;
    if (depth > 0) descend(depth - 1, &below);
    *total = *total * 3 + below;
}

struct Recursion {
    BOTH int operator()(int index) const {
        int total = index;
        descend(index % 7, &total);
        return fibonacci(index % 11) + 100 * total;
    }
};

BOTH __attribute__((noinline)) int twice(int number) { return 2 * number; }
BOTH __attribute__((noinline)) int square(int number) { return number * number; }

struct FunctionPointers {
    BOTH int operator()(int index) const {
        int (*volatile chosen)(int) = scramble(index) & 1 ? twice : square;
        return chosen(index);
    }
};

__constant__ int weights[8] = {1, 1, 1, 1, 1, 1, 1, 1};
__device__ int table[4] = {10, 20, 30, 40};
__device__ int *middle = &table[2];
__device__ int last_sum;

__global__ void weigh(int *results) {
    results[threadIdx.x] = weights[threadIdx.x % 8] * weights[3] * table[threadIdx.x % 4] + *middle;
    if (threadIdx.x == 0) last_sum += weights[7];
}

// The second launch has to see what the host has stored since the first.
void variables() {
    for (int round = 0; round < 2; round++) {
        int new_weights[8];
        for (int index = 0; index < 8; index++) new_weights[index] = index + 100 * round;
        OK(hipMemcpyToSymbol(HIP_SYMBOL(weights), new_weights, sizeof new_weights));
        Buffer<int> device(40);
        weigh<<<1, 40>>>(device.data);
        std::vector<int> host;
        for (int index = 0; index < 40; index++) {
            host.push_back(new_weights[index % 8] * new_weights[3] * (10 + index % 4 * 10) + 30);
        }
        expect("variables", device.read(), host);
    }
    int sum;
    OK(hipMemcpyFromSymbol(&sum, HIP_SYMBOL(last_sum), sizeof sum));
    expect<int>("a variable that kernels change", {sum}, {7 + 107});
}

int main() {
    compare<Integers>("integers");
    compare<WideIntegers>("wide integers");
    compare<Basic<float>>("floats");
    compare<Basic<double>>("doubles");
    compare<Conversions>("conversions");
    compare<Halves>("halves");
    compare<PairsOfHalves>("pairs of halves");
    compare<Library<float>>("the library for floats", 2e-6);
    compare<Library<double>>("the library for doubles", 1e-14);
    compare<PrivateArray>("a private array");
    variables();
    compare<Recursion>("recursion");
    compare<FunctionPointers>("function pointers");
    return failures != 0;
}
