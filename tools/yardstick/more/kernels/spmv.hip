#include <hip/hip_runtime.h>

extern "C" __global__ void spmv(float *out, const int *starts, const int *columns, const float *values,
        const float *x, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= n) return;
    float sum = 0;
    for (int e = starts[row], end = starts[row + 1]; e < end; e++) sum = fmaf(values[e], x[columns[e]], sum);
    out[row] = sum;
}
