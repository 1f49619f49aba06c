#include <hip/hip_runtime.h>

extern "C" __global__ void bitonic(unsigned *out, const unsigned *in) {
    __shared__ unsigned keys[512];
    int l = threadIdx.x, i = blockIdx.x * 512 + l;
    keys[l] = in[i];
    keys[l + 256] = in[i + 256];
    __syncthreads();
    for (int size = 2; size <= 512; size <<= 1)
        for (int stride = size >> 1; stride > 0; stride >>= 1) {
            int at = 2 * l - (l & (stride - 1));
            unsigned a = keys[at], b = keys[at + stride];
            if ((a > b) == ((at & size) == 0)) keys[at] = b, keys[at + stride] = a;
            __syncthreads();
        }
    out[i] = keys[l];
    out[i + 256] = keys[l + 256];
}
