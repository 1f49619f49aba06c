#include <hip/hip_runtime.h>

extern "C" __global__ void tile_rank(int *out, const float *in, int width) {
    __shared__ float tile[21];
    int i = (int)(blockIdx.y * blockDim.y + threadIdx.y) * width + (int)(blockIdx.x * blockDim.x + threadIdx.x), rank = 0;
    float own = in[i];
    tile[threadIdx.y * 7 + threadIdx.x] = own;
    __syncthreads();
    for (int k = 0; k < 21; k++) rank += tile[k] < own;
    out[i] = rank;
}
