#include <hip/hip_runtime.h>

extern "C" __global__ void scan(unsigned *out, const unsigned *in) {
    __shared__ unsigned sums[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x, l = threadIdx.x, size = blockDim.x;
    sums[l] = in[i];
    __syncthreads();
    for (int offset = 1; offset < size; offset <<= 1) {
        unsigned before = l >= offset ? sums[l - offset] : 0;
        __syncthreads();
        sums[l] += before;
        __syncthreads();
    }
    out[i] = sums[l];
}
