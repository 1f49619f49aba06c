kernel void fir16(global short *out, global const short *in, global const short *taps, int count) {
    int i = get_global_id(0), sum = 1 << 14;
    for (int k = 0; k < count; k++) sum += in[i + k] * taps[k];
    out[i] = clamp(sum >> 15, -32768, 32767);
}
