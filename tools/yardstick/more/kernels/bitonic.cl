kernel void bitonic(global uint *out, global const uint *in) {
    local uint keys[512];
    int l = get_local_id(0), i = get_group_id(0) * 512 + l;
    keys[l] = in[i];
    keys[l + 256] = in[i + 256];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int size = 2; size <= 512; size <<= 1)
        for (int stride = size >> 1; stride > 0; stride >>= 1) {
            int at = 2 * l - (l & (stride - 1));
            uint a = keys[at], b = keys[at + stride];
            if ((a > b) == ((at & size) == 0)) keys[at] = b, keys[at + stride] = a;
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    out[i] = keys[l];
    out[i + 256] = keys[l + 256];
}
