#include <hip/hip_runtime.h>

extern "C" __global__ void sgemm_tiled(float *c, const float *a, const float *b, int n) {
    __shared__ float ta[16][16], tb[16][16];
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, lx = threadIdx.x, ly = threadIdx.y;
    float sum = 0;
    int t = 0;
    do {
        ta[ly][lx] = a[y * n + t + lx];
        tb[ly][lx] = b[(t + ly) * n + x];
        __syncthreads();
        for (int k = 0; k < 16; k++) sum = fmaf(ta[ly][k], tb[k][lx], sum);
        __syncthreads();
        t += 16;
    } while (t < n);
    c[y * n + x] = sum;
}
