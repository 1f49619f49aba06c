#include <hip/hip_runtime.h>

__device__ float poly_log(float x) {
    int e = (__float_as_int(x) - 0x3f3504f3) >> 23;
    float m = __int_as_float(__float_as_int(x) - e * 0x800000), s = (m - 1.0f) / (m + 1.0f), z = s * s;
    return fmaf((float)e, 0.69314718f, fmaf(fmaf(fmaf(z, 0.28571429f, 0.4f), z, 0.66666667f), z, 2.0f) * s);
}

__device__ float poly_exp(float x) {
    float k = rintf(x * 1.44269504f), r = fmaf(k, -0.69314718f, x);
    float p = fmaf(fmaf(fmaf(fmaf(fmaf(r, 0.00833333f, 0.04166667f), r, 0.16666667f), r, 0.5f), r, 1.0f), r, 1.0f);
    return p * __int_as_float(((int)k + 127) << 23);
}

__device__ float normal_cdf(float d) {
    float k = 1.0f / fmaf(fabsf(d), 0.2316419f, 1.0f);
    float p = fmaf(fmaf(fmaf(fmaf(k, 1.33027443f, -1.82125598f), k, 1.78147794f), k, -0.35656378f), k, 0.31938153f) * k;
    float tail = poly_exp(d * -0.5f * d) * 0.39894228f * p;
    return d > 0.0f ? 1.0f - tail : tail;
}

extern "C" __global__ void black_scholes(float2 *out, const float *prices, const float *strikes,
        const float *years, float rate, float volatility) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float s = prices[i], x = strikes[i], t = years[i], spread = volatility * sqrtf(t);
    float d1 = fmaf(fmaf(volatility * 0.5f, volatility, rate), t, poly_log(s / x)) / spread;
    float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread), present = x * poly_exp(-rate * t);
    out[i] = make_float2(s * n1 - present * n2, present * (1.0f - n2) - s * (1.0f - n1));
}
