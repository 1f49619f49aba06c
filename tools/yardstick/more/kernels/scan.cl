kernel void scan(global uint *out, global const uint *in) {
    local uint sums[256];
    int i = get_global_id(0), l = get_local_id(0), size = get_local_size(0);
    sums[l] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int offset = 1; offset < size; offset <<= 1) {
        uint before = l >= offset ? sums[l - offset] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[l] += before;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[i] = sums[l];
}
