#include <hip/hip_runtime.h>

extern "C" __global__ void stencil(float *out, const float *in, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = y * n + x;
    if (x < 1 || x >= n - 1 || y < 1 || y >= n - 1) return;
    out[i] = (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) * 0.2f;
}
