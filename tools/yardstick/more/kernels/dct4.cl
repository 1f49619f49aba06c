kernel void dct4(global int *out, global const int *in, global const int *basis, int width) {
    local int block[4][4], rows[4][4];
    int lx = get_local_id(0), ly = get_local_id(1), i = (int)get_global_id(1) * width + (int)get_global_id(0), sum = 0;
    block[ly][lx] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 4; k++) sum += block[ly][k] * basis[lx * 4 + k];
    rows[ly][lx] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0;
    for (int k = 0; k < 4; k++) sum += rows[k][lx] * basis[ly * 4 + k];
    out[i] = sum;
}
