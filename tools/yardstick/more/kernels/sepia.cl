kernel void sepia(global uchar4 *out, global const uchar4 *in, int width) {
    int i = (int)get_global_id(1) * width + (int)get_global_id(0);
    uchar4 p = in[i];
    uint r = (p.x * 101 + p.y * 197 + p.z * 48) >> 8;
    uint g = (p.x * 89 + p.y * 176 + p.z * 43) >> 8;
    uint b = (p.x * 70 + p.y * 137 + p.z * 34) >> 8;
    out[i] = (uchar4)((uchar)min(r, 255u), (uchar)min(g, 255u), (uchar)min(b, 255u), p.w);
}
