#include <hip/hip_runtime.h>

extern "C" __global__ void feistel(uint2 *out, const uint2 *in, const unsigned *boxes, const unsigned *keys) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    uint2 block = in[i];
    unsigned left = block.x, right = block.y;
    for (int r = 0; r < 16; r++) {
        unsigned x = left ^ keys[r];
        left = right ^ (((boxes[x >> 24] + boxes[256 + (x >> 16 & 255)]) ^ boxes[512 + (x >> 8 & 255)]) + boxes[768 + (x & 255)]);
        right = x;
    }
    out[i] = make_uint2(right, left);
}
