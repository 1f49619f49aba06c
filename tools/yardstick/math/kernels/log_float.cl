kernel void log_float(global float *out, global const float *xs, global const float *ys, uint steps) {
    size_t i = get_global_id(0);
    float x = xs[i];
    float sum = 0;
    for (uint step = 0; step < steps; step++) {
        sum += log(x);
        x += 0.0625f;
    }
    out[i] = sum;
}
