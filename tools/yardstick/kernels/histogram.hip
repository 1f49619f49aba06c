#include <hip/hip_runtime.h>

extern "C" __global__ void histogram(unsigned *out, const uint8_t *in, int n) {
    __shared__ unsigned bins[256];
    int l = threadIdx.x, stride = gridDim.x * blockDim.x;
    bins[l] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) atomicAdd(&bins[in[i]], 1);
    __syncthreads();
    atomicAdd(&out[l], bins[l]);
}
