#include <hip/hip_runtime.h>

extern "C" __global__ void hash64(uint64_t *out, const uint64_t *keys, int words) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    uint64_t h = 0x9e3779b97f4a7c15ul;
    for (int k = 0; k < words; k++) h = __builtin_rotateleft64(h ^ keys[i * words + k] * 0xbf58476d1ce4e5b9ul, 31) * 0x94d049bb133111ebul;
    h = (h ^ h >> 30) * 0xbf58476d1ce4e5b9ul;
    h = (h ^ h >> 27) * 0x94d049bb133111ebul;
    out[i] = h ^ h >> 31;
}
