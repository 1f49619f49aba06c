// Each work-group adds up its part of `values`, in local memory. Its size has to be a power of two.
kernel void reduce(global float *sums, global const float *values, local float *scratch) {
    size_t own = get_local_id(0);
    scratch[own] = values[get_global_id(0)];
    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < step) scratch[own] += scratch[own + step];
    }
    if (own == 0) sums[get_group_id(0)] = scratch[0];
}
