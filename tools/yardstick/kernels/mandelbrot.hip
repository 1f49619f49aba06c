#include <hip/hip_runtime.h>

extern "C" __global__ void mandelbrot(int *out, float step, int limit) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, i = 0;
    float cr = fmaf((float)x, step, -2.0f), ci = fmaf((float)y, step, -1.25f), zr = 0, zi = 0;
    do {
        float rr = zr * zr, ii = zi * zi;
        if (rr + ii > 4.0f) break;
        zi = fmaf(zr + zr, zi, ci);
        zr = rr - ii + cr;
    } while (++i < limit);
    out[y * (int)(gridDim.x * blockDim.x) + x] = i;
}
