kernel void binary_search(global int *out, global const uint *table, global const uint *keys, int n) {
    int i = get_global_id(0), low = 0, high = n - 1, found = -1;
    uint key = keys[i];
    while (low <= high) {
        int middle = (low + high) >> 1;
        uint entry = table[middle];
        if (entry == key) {
            found = middle;
            break;
        }
        if (entry < key) low = middle + 1;
        else high = middle - 1;
    }
    out[i] = found;
}
