#pragma OPENCL FP_CONTRACT OFF
kernel void dense(global float *out, global const float *in, global const float *weights, global const float *biases,
                  int inputs, int outputs) {
    int sample = get_group_id(0), unit = get_group_id(1) * 64 + get_local_id(1);
    float sum = biases[unit];
    for (int k = 0; k < inputs; k++) sum = fma(in[sample * inputs + k], weights[k * outputs + unit], sum);
    out[sample * outputs + unit] = fmax(sum, 0.0f);
}
