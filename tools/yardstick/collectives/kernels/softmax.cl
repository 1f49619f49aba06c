// A sub-group makes a distribution of each row.
kernel void softmax(global float *out, global const float *in, uint length, uint rows_per_group) {
    uint end = (get_group_id(0) + 1) * rows_per_group, lane = get_sub_group_local_id(), lanes = get_sub_group_size();
    for (uint row = end - rows_per_group + get_sub_group_id(); row < end; row += get_num_sub_groups()) {
        global const float *x = in + row * length;
        global float *y = out + row * length;
        float top = -INFINITY, sum = 0;
        for (uint i = lane; i < length; i += lanes) top = fmax(top, x[i]);
        top = sub_group_reduce_max(top);
        for (uint i = lane; i < length; i += lanes) sum += y[i] = exp(x[i] - top);
        float factor = 1 / sub_group_reduce_add(sum);
        for (uint i = lane; i < length; i += lanes) y[i] *= factor;
    }
}
