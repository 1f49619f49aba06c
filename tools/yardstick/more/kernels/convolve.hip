#include <hip/hip_runtime.h>

extern "C" __global__ void convolve(float *out, const float *in, const float *weights, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int j = 0; j < 5; j++) {
        int row = min(max(y + j - 2, 0), height - 1) * width;
        for (int i = 0; i < 5; i++) sum = fmaf(in[row + min(max(x + i - 2, 0), width - 1)], weights[j * 5 + i], sum);
    }
    out[y * width + x] = sum;
}
