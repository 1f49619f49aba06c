// An ordinary HIP program: y = a * x + y.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

__global__ void saxpy(float *y, const float *x, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a * x[i] + y[i];
}

static void check(hipError_t status) {
    if (status == hipSuccess) return;
    std::fprintf(stderr, "%s\n", hipGetErrorString(status));
    std::exit(1);
}

int main() {
    const int n = 1000000, block = 256;
    const size_t bytes = n * sizeof(float);
    std::vector<float> x(n), y(n, 1);
    for (int i = 0; i < n; i++) x[i] = i;

    float *device_x, *device_y;
    check(hipMalloc(&device_x, bytes));
    check(hipMalloc(&device_y, bytes));
    check(hipMemcpy(device_x, x.data(), bytes, hipMemcpyHostToDevice));
    check(hipMemcpy(device_y, y.data(), bytes, hipMemcpyHostToDevice));
    saxpy<<<(n + block - 1) / block, block>>>(device_y, device_x, 2, n);
    check(hipGetLastError());
    check(hipMemcpy(y.data(), device_y, bytes, hipMemcpyDeviceToHost));

    int right = 0;
    for (int i = 0; i < n; i++) right += y[i] == 2 * x[i] + 1;
    std::printf("%d of %d results are right\n", right, n);
    return right != n;
}
