#pragma OPENCL FP_CONTRACT OFF
float poly_log(float x) {
    int e = (as_int(x) - 0x3f3504f3) >> 23;
    float m = as_float(as_int(x) - e * 0x800000), s = (m - 1.0f) / (m + 1.0f), z = s * s;
    return fma((float)e, 0.69314718f, fma(fma(fma(z, 0.28571429f, 0.4f), z, 0.66666667f), z, 2.0f) * s);
}

float poly_exp(float x) {
    float k = rint(x * 1.44269504f), r = fma(k, -0.69314718f, x);
    float p = fma(fma(fma(fma(fma(r, 0.00833333f, 0.04166667f), r, 0.16666667f), r, 0.5f), r, 1.0f), r, 1.0f);
    return p * as_float(((int)k + 127) << 23);
}

float normal_cdf(float d) {
    float k = 1.0f / fma(fabs(d), 0.2316419f, 1.0f);
    float p = fma(fma(fma(fma(k, 1.33027443f, -1.82125598f), k, 1.78147794f), k, -0.35656378f), k, 0.31938153f) * k;
    float tail = poly_exp(d * -0.5f * d) * 0.39894228f * p;
    return d > 0.0f ? 1.0f - tail : tail;
}

kernel void black_scholes(global float2 *out, global const float *prices, global const float *strikes,
                          global const float *years, float rate, float volatility) {
    int i = get_global_id(0);
    float s = prices[i], x = strikes[i], t = years[i], spread = volatility * sqrt(t);
    float d1 = fma(fma(volatility * 0.5f, volatility, rate), t, poly_log(s / x)) / spread;
    float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread), present = x * poly_exp(-rate * t);
    out[i] = (float2)(s * n1 - present * n2, present * (1.0f - n2) - s * (1.0f - n1));
}
