#include <hip/hip_runtime.h>

extern "C" __global__ void nbody(float4 *out, const float4 *bodies, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, j = 0;
    float4 me = bodies[i];
    float ax = 0, ay = 0, az = 0;
    do {
        float4 other = bodies[j];
        float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
        float r2 = fmaf(dz, dz, fmaf(dy, dy, fmaf(dx, dx, 0.0625f)));
        float pull = other.w / (r2 * sqrtf(r2));
        ax = fmaf(dx, pull, ax);
        ay = fmaf(dy, pull, ay);
        az = fmaf(dz, pull, az);
    } while (++j != n);
    out[i] = make_float4(ax, ay, az, 0);
}
