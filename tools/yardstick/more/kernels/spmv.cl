#pragma OPENCL FP_CONTRACT OFF
kernel void spmv(global float *out, global const int *starts, global const int *columns, global const float *values,
                 global const float *x, int n) {
    int row = get_global_id(0);
    if (row >= n) return;
    float sum = 0;
    for (int e = starts[row], end = starts[row + 1]; e < end; e++) sum = fma(values[e], x[columns[e]], sum);
    out[row] = sum;
}
