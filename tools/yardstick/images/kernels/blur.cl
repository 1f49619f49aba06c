kernel void blur(write_only image2d_t out, read_only image2d_t in, global const float *weights) {
    const sampler_t edge = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    int x = get_global_id(0), y = get_global_id(1);
    float4 sum = 0;
    for (int j = 0; j < 5; j++)
        for (int i = 0; i < 5; i++)
            sum = fma(read_imagef(in, edge, (int2)(x + i - 2, y + j - 2)), weights[j * 5 + i], sum);
    write_imagef(out, (int2)(x, y), sum);
}
