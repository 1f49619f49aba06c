kernel void erf_double(global double *out, global const double *xs, global const double *ys, uint steps) {
    size_t i = get_global_id(0);
    double x = xs[i];
    double sum = 0;
    for (uint step = 0; step < steps; step++) {
        sum += erf(x);
        x += 0.0625f;
    }
    out[i] = sum;
}
