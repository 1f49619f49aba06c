kernel void feistel(global uint2 *out, global const uint2 *in, global const uint *boxes, global const uint *keys) {
    int i = get_global_id(0);
    uint2 block = in[i];
    uint left = block.x, right = block.y;
    for (int r = 0; r < 16; r++) {
        uint x = left ^ keys[r];
        left = right ^ (((boxes[x >> 24] + boxes[256 + (x >> 16 & 255)]) ^ boxes[512 + (x >> 8 & 255)]) + boxes[768 + (x & 255)]);
        right = x;
    }
    out[i] = (uint2)(right, left);
}
