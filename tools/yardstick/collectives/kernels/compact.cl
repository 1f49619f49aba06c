// A sub-group moves the odd numbers of a row to its start.
kernel void compact(global uint *out, global const uint *in, uint length, uint rows_per_group) {
    uint end = (get_group_id(0) + 1) * rows_per_group;
    for (uint row = end - rows_per_group + get_sub_group_id(); row < end; row += get_num_sub_groups()) {
        uint kept = 0;
        for (uint i = get_sub_group_local_id(); i < length; i += get_sub_group_size()) {
            uint x = in[row * length + i], is_odd = x & 1;
            uint place = kept + sub_group_scan_exclusive_add(is_odd);
            if (is_odd) out[row * length + place] = x;
            kept += sub_group_reduce_add(is_odd);
        }
    }
}
