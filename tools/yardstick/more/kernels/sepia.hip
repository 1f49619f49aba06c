#include <hip/hip_runtime.h>

extern "C" __global__ void sepia(uchar4 *out, const uchar4 *in, int width) {
    int i = (int)(blockIdx.y * blockDim.y + threadIdx.y) * width + (int)(blockIdx.x * blockDim.x + threadIdx.x);
    uchar4 p = in[i];
    unsigned r = (p.x * 101 + p.y * 197 + p.z * 48) >> 8;
    unsigned g = (p.x * 89 + p.y * 176 + p.z * 43) >> 8;
    unsigned b = (p.x * 70 + p.y * 137 + p.z * 34) >> 8;
    out[i] = make_uchar4(min(r, 255u), min(g, 255u), min(b, 255u), p.w);
}
