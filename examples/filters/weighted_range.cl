/* Grey-level dilation less erosion, by a square of heights that reaches as far as the halo. */
__kernel void weighted_range(__global const float *input, __global float *output, int width,
                             int height, int halo, __global const float *heights, float gain) {
    int x = get_global_id(0);
    int y = get_global_id(1);
    float lowest = INFINITY;
    float highest = -INFINITY;
    for (int dy = -halo; dy <= halo; dy++) {
        for (int dx = -halo; dx <= halo; dx++) {
            float value = input[lichen_at(x + dx, y + dy)];
            float lift = heights[(dy + halo) * (2 * halo + 1) + dx + halo];
            lowest = fmin(lowest, value - lift);
            highest = fmax(highest, value + lift);
        }
    }
    output[y * width + x] = gain * (highest - lowest);
}
