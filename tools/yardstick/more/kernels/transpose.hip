#include <hip/hip_runtime.h>

extern "C" __global__ void transpose(float *out, const float *in, int width, int height) {
    __shared__ float tile[16][17];
    int lx = threadIdx.x, ly = threadIdx.y, x = blockIdx.x * 16, y = blockIdx.y * 16;
    tile[ly][lx] = in[(y + ly) * width + x + lx];
    __syncthreads();
    out[(x + ly) * height + y + lx] = tile[lx][ly];
}
