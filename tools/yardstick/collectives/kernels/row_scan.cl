// A work-group makes the running sums of a row, a tile at a time.
kernel void row_scan(global uint *out, global const uint *in, uint length) {
    size_t start = get_group_id(0) * length;
    uint carry = 0;
    for (uint i = get_local_id(0); i < length; i += get_local_size(0)) {
        uint sum = carry + work_group_scan_inclusive_add(in[start + i]);
        out[start + i] = sum;
        carry = work_group_broadcast(sum, get_local_size(0) - 1);
    }
}
