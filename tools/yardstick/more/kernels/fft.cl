#pragma OPENCL FP_CONTRACT OFF
kernel void fft(global float2 *out, global const float2 *in, global const float2 *twiddles) {
    local float re[512], im[512];
    int l = get_local_id(0), i = get_group_id(0) * 512 + l;
    float2 low = in[i], high = in[i + 256];
    re[l] = low.x, im[l] = low.y, re[l + 256] = high.x, im[l + 256] = high.y;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stage = 0; stage < 9; stage++) {
        int span = 1 << stage, k = l & (span - 1), j = 2 * l - k;
        float2 w = twiddles[k << (8 - stage)];
        float ar = re[l], ai = im[l], br = re[l + 256], bi = im[l + 256];
        float tr = br * w.x - bi * w.y, ti = br * w.y + bi * w.x;
        // PoCL 7.1 gets these wrong if they come after the barrier.
        float sr = ar + tr, si = ai + ti, dr = ar - tr, di = ai - ti;
        barrier(CLK_LOCAL_MEM_FENCE);
        re[j] = sr, im[j] = si, re[j + span] = dr, im[j + span] = di;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[i] = (float2)(re[l], im[l]);
    out[i + 256] = (float2)(re[l + 256], im[l + 256]);
}
