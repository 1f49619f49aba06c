#include <hip/hip_runtime.h>

extern "C" __global__ void edit_distance(int *out, const uint8_t *words, const int *lengths, const uint8_t *query, int m) {
    int row[33];
    int w = blockIdx.x * blockDim.x + threadIdx.x, n = lengths[w];
    for (int j = 0; j <= m; j++) row[j] = j;
    for (int i = 0; i < n; i++) {
        int letter = words[w * 32 + i], diagonal = row[0], left = i + 1;
        row[0] = left;
        for (int j = 0; j < m; j++) {
            int above = row[j + 1];
            left = min(min(above, left) + 1, diagonal + (letter != query[j]));
            row[j + 1] = left;
            diagonal = above;
        }
    }
    out[w] = row[m];
}
