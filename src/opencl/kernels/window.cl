/* Depthwise convolution if IS_WEIGHTED, and else pooling. A place ends in the image, the position
 * and the channel. */

enum { POOL_MAX, POOL_SUM, POOL_AVERAGE, POOL_AVERAGE_WITH_PADDING };

int count_padded_taps(Window window, int4 corner) {
    int4 room = window.input_size + window.pad_after - corner;
    int4 taps = min(DIVIDE_UP(room, window.dilation), window.size);
    return taps.x * taps.y * taps.z;
}

IN_GROUPS_OF(GROUP)
__kernel void run_0(int first_group, int8 sizes, WINDOW_ARGUMENTS, int op,
                    __global const float *input, int input_offset, __global const float *weights,
                    int weights_offset, int4 weights_pitch, EMITTED) {
    Run run = run_of(ITEM_INDEX, sizes);
    if (run.count == 0) {
        return;
    }
    Window window = make_window(window_shape, window_place);
    int4 corner = corner_of(window, run.place.s5);
    input += input_offset + run.place.s4 * window.input_pitch.w + run.place.s6;
    float sums[SPAN];
    const int count = SPAN == 1 ? 1 : run.count;
    for (int i = 0; i < count; i++) {
        sums[i] = !IS_WEIGHTED && op == POOL_MAX ? -INFINITY : 0.0f;
    }
    int taps = 0;
    for (int4 tap = (int4)(0); tap.z < window.size.z; tap = next_tap(window, tap)) {
        int4 pixel = corner + tap * window.dilation;
        if (!is_on_input(window, pixel)) {
            continue;
        }
        __global const float *channels = input + offset_of(window.input_pitch, pixel);
        int weight =
            weights_offset + offset_of(weights_pitch, tap) + run.place.s6 * weights_pitch.w;
        for (int i = 0; i < count; i++) {
            if (IS_WEIGHTED) {
                sums[i] += channels[i] * weights[weight + i * weights_pitch.w];
            } else if (op == POOL_MAX) {
                sums[i] = channels[i] > sums[i] ? channels[i] : sums[i];
            } else {
                sums[i] += channels[i];
            }
        }
        taps++;
    }
    taps = op == POOL_AVERAGE_WITH_PADDING ? count_padded_taps(window, corner) : max(taps, 1);
    for (int i = 0; i < count; i++) {
        emit(PASSED, run.place, i, !IS_WEIGHTED && op >= POOL_AVERAGE ? sums[i] / taps : sums[i]);
    }
}
