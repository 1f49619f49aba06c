// Reverses each work-group's part of a buffer, and lacks a barrier.
kernel void reverse(global int *data, local int *copy) {
    size_t own = get_local_id(0);
    copy[own] = data[get_global_id(0)];
    data[get_global_id(0)] = copy[get_local_size(0) - 1 - own];
}
