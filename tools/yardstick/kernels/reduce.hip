#include <hip/hip_runtime.h>

extern "C" __global__ void reduce(unsigned *out, const unsigned *in) {
    __shared__ unsigned part[256];
    int i = blockIdx.x * blockDim.x + threadIdx.x, l = threadIdx.x;
    part[l] = in[i];
    __syncthreads();
    for (int s = blockDim.x >> 1; s != 0; s >>= 1) {
        if (l < s) part[l] += part[l + s];
        __syncthreads();
    }
    if (l == 0) out[blockIdx.x] = part[0];
}
