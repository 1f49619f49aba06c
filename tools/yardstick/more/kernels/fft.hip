#include <hip/hip_runtime.h>

extern "C" __global__ void fft(float2 *out, const float2 *in, const float2 *twiddles) {
    __shared__ float re[512], im[512];
    int l = threadIdx.x, i = blockIdx.x * 512 + l;
    float2 low = in[i], high = in[i + 256];
    re[l] = low.x, im[l] = low.y, re[l + 256] = high.x, im[l + 256] = high.y;
    __syncthreads();
    for (int stage = 0; stage < 9; stage++) {
        int span = 1 << stage, k = l & (span - 1), j = 2 * l - k;
        float2 w = twiddles[k << (8 - stage)];
        float ar = re[l], ai = im[l], br = re[l + 256], bi = im[l + 256];
        float tr = br * w.x - bi * w.y, ti = br * w.y + bi * w.x;
        float sr = ar + tr, si = ai + ti, dr = ar - tr, di = ai - ti;
        __syncthreads();
        re[j] = sr, im[j] = si, re[j + span] = dr, im[j + span] = di;
        __syncthreads();
    }
    out[i] = make_float2(re[l], im[l]);
    out[i + 256] = make_float2(re[l + 256], im[l + 256]);
}
