kernel void resize(write_only image2d_t out, read_only image2d_t in, float step_x, float step_y) {
    const sampler_t smooth = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
    int x = get_global_id(0), y = get_global_id(1);
    write_imagef(out, (int2)(x, y), read_imagef(in, smooth, (float2)((x + 0.5f) * step_x, (y + 0.5f) * step_y)));
}
