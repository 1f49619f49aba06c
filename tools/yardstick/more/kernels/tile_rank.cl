kernel void tile_rank(global int *out, global const float *in, int width) {
    local float tile[21];
    int i = (int)get_global_id(1) * width + (int)get_global_id(0), rank = 0;
    float own = in[i];
    tile[get_local_id(1) * 7 + get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 21; k++) rank += tile[k] < own;
    out[i] = rank;
}
