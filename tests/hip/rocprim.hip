// rocPRIM's algorithms over a whole device, compared with the standard library's.

#include "check.h"
#include <algorithm>
#include <functional>
#include <iostream>
#include <numeric>
#include <rocprim/rocprim.hpp>

// Enough for many blocks, of which the last is partly idle.
constexpr int COUNT = 50021;

template <class T> std::vector<T> some_numbers() {
    std::vector<T> numbers;
    for (int index = 0; index < COUNT; index++) numbers.push_back(int(scramble(index)) / 65536);
    return numbers;
}

// A first call asks how much scratch memory an algorithm needs, and a second runs it.
template <class Algorithm> void run(Algorithm algorithm) {
    size_t bytes = 0;
    OK(algorithm(nullptr, bytes));
    Buffer<char> scratch(bytes);
    OK(algorithm(scratch.data, bytes));
    OK(hipDeviceSynchronize());
}

// rocPRIM 5.7 deprecates this configuration, and 5.3 does not have its successor.
#pragma clang diagnostic ignored "-Wdeprecated-declarations"

// By default, rocPRIM sorts up to 1,024 blocks by merging them. With a limit of one, it goes by digits.
using Block = rocprim::kernel_config<256, 4>;
using ByDigits = rocprim::radix_sort_config<4, 4, Block, Block, Block, Block, 1>;

// Many keys are equal, and their values have to stay in order.
template <class Config> void radix_sort(const std::string &name) {
    std::vector<int> keys = some_numbers<int>();
    std::vector<int> places(COUNT);
    std::iota(places.begin(), places.end(), 0);
    Buffer<int> old_keys(keys);
    Buffer<int> old_places(places);
    Buffer<int> new_keys(COUNT);
    Buffer<int> new_places(COUNT);
    run([&](void *scratch, size_t &bytes) {
        return rocprim::radix_sort_pairs<Config>(scratch, bytes, old_keys.data, new_keys.data, old_places.data,
                                                 new_places.data, COUNT);
    });
    std::stable_sort(places.begin(), places.end(), [&](int left, int right) { return keys[left] < keys[right]; });
    std::sort(keys.begin(), keys.end());
    expect((name + ", keys").c_str(), new_keys.read(), keys);
    expect((name + ", values").c_str(), new_places.read(), places);
}

void merge_sort() {
    std::vector<float> host = some_numbers<float>();
    Buffer<float> input(host);
    Buffer<float> output(COUNT);
    run([&](void *scratch, size_t &bytes) {
        return rocprim::merge_sort(scratch, bytes, input.data, output.data, COUNT, rocprim::greater<float>());
    });
    std::sort(host.begin(), host.end(), std::greater<float>());
    expect("merge sort", output.read(), host);
}

// Each block waits for the sums of the blocks before it.
void scan() {
    std::vector<int> host = some_numbers<int>();
    Buffer<int> input(host);
    Buffer<int> output(COUNT);
    run([&](void *scratch, size_t &bytes) {
        return rocprim::inclusive_scan(scratch, bytes, input.data, output.data, COUNT, rocprim::plus<int>());
    });
    std::partial_sum(host.begin(), host.end(), host.begin());
    expect("scan", output.read(), host);
}

// The numbers are whole, so their sum is the same in any order.
void reduce() {
    std::vector<double> host = some_numbers<double>();
    Buffer<double> input(host);
    Buffer<double> sum(1);
    run([&](void *scratch, size_t &bytes) {
        return rocprim::reduce(scratch, bytes, input.data, sum.data, 0.5, COUNT, rocprim::plus<double>());
    });
    expect("reduce", sum.read(), {std::accumulate(host.begin(), host.end(), 0.5)});
}

int main() {
    radix_sort<rocprim::default_config>("radix sort by merging");
    radix_sort<ByDigits>("radix sort by digits");
    merge_sort();
    scan();
    reduce();
    return failures != 0;
}
