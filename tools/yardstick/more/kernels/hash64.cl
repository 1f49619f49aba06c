kernel void hash64(global ulong *out, global const ulong *keys, int words) {
    int i = get_global_id(0);
    ulong h = 0x9e3779b97f4a7c15ul;
    for (int k = 0; k < words; k++) h = rotate(h ^ keys[i * words + k] * 0xbf58476d1ce4e5b9ul, 31ul) * 0x94d049bb133111ebul;
    h = (h ^ h >> 30) * 0xbf58476d1ce4e5b9ul;
    h = (h ^ h >> 27) * 0x94d049bb133111ebul;
    out[i] = h ^ h >> 31;
}
