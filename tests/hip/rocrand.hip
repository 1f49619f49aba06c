// The kernels that rocRAND ships, compared with the generators of its headers on the host.

#include "check.h"

// The headers' generators are only for the device, unless this says otherwise.
#define FQUALIFIERS inline BOTH
#include <rocrand/rocrand.h>
#include <rocrand/rocrand_kernel.h>

#define RAND_OK(call) CHECK((call) == ROCRAND_STATUS_SUCCESS)

constexpr int COUNT = 2000;
constexpr unsigned long long SEED = 0x123456789abc;

struct Generator {
    rocrand_generator handle;

    explicit Generator(rocrand_rng_type type) {
        RAND_OK(rocrand_create_generator(&handle, type));
        RAND_OK(rocrand_set_seed(handle, SEED));
    }
    Generator(const Generator &) = delete;
    ~Generator() { RAND_OK(rocrand_destroy_generator(handle)); }

    std::vector<float> uniform() {
        Buffer<float> device(COUNT);
        RAND_OK(rocrand_generate_uniform(handle, device.data, COUNT));
        return device.read();
    }

    // These come in pairs, so twice as many of them use as many threads.
    std::vector<float> normal() {
        Buffer<float> device(2 * COUNT);
        RAND_OK(rocrand_generate_normal(handle, device.data, 2 * COUNT, 0, 1));
        return device.read();
    }
};

// Philox gives one sequence, in order.
void philox() {
    rocrand_state_philox4x32_10 state;
    rocrand_init(SEED, 0, 0, &state);
    std::vector<unsigned> bits;
    std::vector<float> uniform;
    std::vector<double> normal;
    for (int index = 0; index < COUNT; index++) bits.push_back(rocrand(&state));
    for (int index = 0; index < COUNT; index++) uniform.push_back(rocrand_uniform(&state));
    for (int index = 0; index < COUNT; index += 2) {
        double2 pair = rocrand_normal_double2(&state);
        normal.push_back(pair.x);
        normal.push_back(pair.y);
    }

    Generator generator(ROCRAND_RNG_PSEUDO_PHILOX4_32_10);
    Buffer<unsigned> device_bits(COUNT);
    RAND_OK(rocrand_generate(generator.handle, device_bits.data, COUNT));
    expect("Philox, bits", device_bits.read(), bits);
    expect("Philox, uniform", generator.uniform(), uniform, 1e-7);
    Buffer<double> device_normal(COUNT);
    RAND_OK(rocrand_generate_normal_double(generator.handle, device_normal.data, COUNT, 0, 1));
    expect("Philox, normal", device_normal.read(), normal, 1e-12);
}

// The other generators give each thread a subsequence. A second call goes on with the next thread.
template <class State> void subsequences(const std::string &name, rocrand_rng_type type) {
    State state;
    std::vector<float> uniform;
    for (int thread = 0; thread < COUNT; thread++) {
        rocrand_init(SEED, thread, 0, &state);
        uniform.push_back(rocrand_uniform(&state));
    }
    std::vector<float> normal;
    for (int thread = COUNT; thread < 2 * COUNT; thread++) {
        rocrand_init(SEED, thread, 0, &state);
        float2 pair = rocrand_normal2(&state);
        normal.push_back(pair.x);
        normal.push_back(pair.y);
    }

    Generator generator(type);
    expect((name + ", uniform").c_str(), generator.uniform(), uniform, 1e-7);
    expect((name + ", normal").c_str(), generator.normal(), normal, 1e-4);
}

int main() {
    philox();
    subsequences<rocrand_state_xorwow>("XORWOW", ROCRAND_RNG_PSEUDO_XORWOW);
    subsequences<rocrand_state_mrg32k3a>("MRG32k3a", ROCRAND_RNG_PSEUDO_MRG32K3A);
    return failures != 0;
}
