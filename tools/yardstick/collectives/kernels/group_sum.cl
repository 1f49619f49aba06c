// Sums each work-group's share of an array: in registers, then across each sub-group, and last across those.
kernel void group_sum(global uint *sums, global const uint *in, uint per_item) {
    local uint partials[64];
    global const uint *share = in + get_group_id(0) * get_local_size(0) * per_item;
    uint sum = 0;
    for (uint i = 0; i < per_item; i++) sum += share[i * get_local_size(0) + get_local_id(0)];
    sum = sub_group_reduce_add(sum);
    if (get_sub_group_local_id() == 0) partials[get_sub_group_id()] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_sub_group_id() != 0) return;
    sum = 0;
    for (uint i = get_sub_group_local_id(); i < get_num_sub_groups(); i += get_sub_group_size()) sum += partials[i];
    sum = sub_group_reduce_add(sum);
    if (get_sub_group_local_id() == 0) sums[get_group_id(0)] = sum;
}
