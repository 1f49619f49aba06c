#include <hip/hip_runtime.h>

extern "C" __global__ void binary_search(int *out, const unsigned *table, const unsigned *keys, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, low = 0, high = n - 1, found = -1;
    unsigned key = keys[i];
    while (low <= high) {
        int middle = (low + high) >> 1;
        unsigned entry = table[middle];
        if (entry == key) {
            found = middle;
            break;
        }
        if (entry < key) low = middle + 1;
        else high = middle - 1;
    }
    out[i] = found;
}
