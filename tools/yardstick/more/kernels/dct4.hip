#include <hip/hip_runtime.h>

extern "C" __global__ void dct4(int *out, const int *in, const int *basis, int width) {
    __shared__ int block[4][4], rows[4][4];
    int lx = threadIdx.x, ly = threadIdx.y, i = (int)(blockIdx.y * blockDim.y + threadIdx.y) * width + (int)(blockIdx.x * blockDim.x + threadIdx.x), sum = 0;
    block[ly][lx] = in[i];
    __syncthreads();
    for (int k = 0; k < 4; k++) sum += block[ly][k] * basis[lx * 4 + k];
    rows[ly][lx] = sum;
    __syncthreads();
    sum = 0;
    for (int k = 0; k < 4; k++) sum += rows[k][lx] * basis[ly * 4 + k];
    out[i] = sum;
}
