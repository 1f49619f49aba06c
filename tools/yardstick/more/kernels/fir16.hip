#include <hip/hip_runtime.h>

extern "C" __global__ void fir16(short *out, const short *in, const short *taps, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 1 << 14;
    for (int k = 0; k < count; k++) sum += in[i + k] * taps[k];
    out[i] = min(max(sum >> 15, -32768), 32767);
}
