#include <hip/hip_runtime.h>

extern "C" __global__ void lorenz(double *out, const double *starts, int steps) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double x = starts[3 * i], y = starts[3 * i + 1], z = starts[3 * i + 2];
    for (int step = 0; step < steps; step++) {
        double dx = (y - x) * 10.0, dy = x * (28.0 - z) - y, dz = x * y - z * 2.625;
        x = fma(dx, 0.0078125, x), y = fma(dy, 0.0078125, y), z = fma(dz, 0.0078125, z);
    }
    out[i] = sqrt(fma(x, x, fma(y, y, z * z)));
}
