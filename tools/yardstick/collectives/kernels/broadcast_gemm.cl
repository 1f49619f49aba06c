// A sub-group makes a tile of 8 by 8 of a matrix product. Each lane has a column, and broadcasts its elements of the left matrix.
__attribute__((intel_reqd_sub_group_size(8)))
kernel void broadcast_gemm(global float *c, global const float *a, global const float *b, uint n) {
    uint column = get_global_id(0), top = 8 * get_global_id(1), lane = get_sub_group_local_id();
    float sums[8] = {0};
    for (uint first = 0; first < n; first += 8) {
        float left[8];
        #pragma unroll
        for (int row = 0; row < 8; row++) left[row] = a[(top + row) * n + first + lane];
        #pragma unroll
        for (int k = 0; k < 8; k++) {
            float right = b[(first + k) * n + column];
            #pragma unroll
            for (int row = 0; row < 8; row++) sums[row] = fma(sub_group_broadcast(left[row], k), right, sums[row]);
        }
    }
    #pragma unroll
    for (int row = 0; row < 8; row++) c[(top + row) * n + column] = sums[row];
}
