#include <hip/hip_runtime.h>

extern "C" __global__ void bfs(unsigned *parents, const int *starts, const int *edges, const int *levels, int level, int n) {
    int v = blockIdx.x * blockDim.x + threadIdx.x;
    if (v >= n || levels[v] != level) return;
    for (int e = starts[v], end = starts[v + 1]; e < end; e++) {
        int u = edges[e];
        if (levels[u] < 0) atomicMax(&parents[u], (unsigned)v + 1);
    }
}
