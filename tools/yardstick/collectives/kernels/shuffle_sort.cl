// A bitonic sort of each work-group's 256 keys. Partners in one sub-group shuffle, and others meet in local memory.
kernel void shuffle_sort(global uint *out, global const uint *in) {
    local uint keys[256];
    uint own = get_local_id(0), key = in[get_global_id(0)];
    for (uint run = 2; run <= 256; run *= 2) {
        uint distance = run / 2;
        for (; distance >= get_max_sub_group_size(); distance /= 2) {
            keys[own] = key;
            barrier(CLK_LOCAL_MEM_FENCE);
            uint other = keys[own ^ distance];
            key = !(own & distance) == !(own & run) ? min(key, other) : max(key, other);
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        for (; distance > 0; distance /= 2) {
            uint other = sub_group_shuffle_xor(key, distance);
            key = !(own & distance) == !(own & run) ? min(key, other) : max(key, other);
        }
    }
    out[get_global_id(0)] = key;
}
