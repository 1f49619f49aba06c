#pragma OPENCL FP_CONTRACT OFF
kernel void convolve(global float *out, global const float *in, global const float *weights, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int j = 0; j < 5; j++) {
        int row = clamp(y + j - 2, 0, height - 1) * width;
        for (int i = 0; i < 5; i++) sum = fma(in[row + clamp(x + i - 2, 0, width - 1)], weights[j * 5 + i], sum);
    }
    out[y * width + x] = sum;
}
