kernel void bfs(global uint *parents, global const int *starts, global const int *edges, global const int *levels, int level, int n) {
    int v = get_global_id(0);
    if (v >= n || levels[v] != level) return;
    for (int e = starts[v], end = starts[v + 1]; e < end; e++) {
        int u = edges[e];
        if (levels[u] < 0) atomic_max(&parents[u], (uint)v + 1);
    }
}
