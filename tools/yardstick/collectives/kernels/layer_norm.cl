// A work-group gives its row, an element for each work-item, the mean 0 and the variance 1.
kernel void layer_norm(global float *out, global const float *in) {
    float x = in[get_global_id(0)], count = get_local_size(0);
    float deviation = x - work_group_reduce_add(x) / count;
    float variance = work_group_reduce_add(deviation * deviation) / count;
    out[get_global_id(0)] = deviation * rsqrt(variance + 1e-5f);
}
