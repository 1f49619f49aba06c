#include <hip/hip_runtime.h>

extern "C" __global__ void dense(float *out, const float *in, const float *weights, const float *biases,
        int inputs, int outputs) {
    int sample = blockIdx.x, unit = blockIdx.y * 64 + threadIdx.y;
    float sum = biases[unit];
    for (int k = 0; k < inputs; k++) sum = fmaf(in[sample * inputs + k], weights[k * outputs + unit], sum);
    out[sample * outputs + unit] = fmaxf(sum, 0.0f);
}
