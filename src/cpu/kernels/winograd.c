/* The transforms of Winograd's 3x3 convolution, with the channels along the vectors.
 *
 * F(2,3) interpolates at 0, 1, -1 and infinity. F(4,3) takes 0, +-A, +-B and infinity, which have a
 * quarter of the rounding error of the usual +-1 and +-2. */
#include "base/integers.h"
#include "cpu/kernels/finish.h"

#include <math.h>

#define A 0.625F
#define B 1.5F

ALWAYS_INLINE Vec scale_add(float scale, Vec a, Vec b) {
    return vec_multiply_add(vec_splat(scale), a, b);
}

/* Each of these transforms one line, `in[0]` to `in[n]`, into `out[0]`, `out[step]` and so on. */

ALWAYS_INLINE void transform_data(const int tile, const Vec *in, Vec *out, const ptrdiff_t step) {
    if (tile == 2) {
        out[0] = vec_subtract(in[0], in[2]);
        out[step] = vec_add(in[1], in[2]);
        out[2 * step] = vec_subtract(in[2], in[1]);
        out[3 * step] = vec_subtract(in[3], in[1]);
        return;
    }
    Vec even_a = scale_add(-B * B, in[2], in[4]);
    Vec odd_a = scale_add(-B * B, in[1], in[3]);
    Vec even_b = scale_add(-A * A, in[2], in[4]);
    Vec odd_b = scale_add(-A * A, in[1], in[3]);
    out[0] = scale_add(A * A * B * B, in[0], scale_add(-A * A - B * B, in[2], in[4]));
    out[step] = scale_add(A, odd_a, even_a);
    out[2 * step] = scale_add(-A, odd_a, even_a);
    out[3 * step] = scale_add(B, odd_b, even_b);
    out[4 * step] = scale_add(-B, odd_b, even_b);
    out[5 * step] = scale_add(A * A * B * B, in[1], scale_add(-A * A - B * B, in[3], in[5]));
}

ALWAYS_INLINE void transform_products(const int tile, const Vec *in, Vec *out,
                                      const ptrdiff_t step) {
    Vec sum_a = vec_add(in[1], in[2]);
    Vec difference_a = vec_subtract(in[1], in[2]);
    if (tile == 2) {
        out[0] = vec_add(in[0], sum_a);
        out[step] = vec_add(difference_a, in[3]);
        return;
    }
    Vec sum_b = vec_add(in[3], in[4]);
    Vec difference_b = vec_subtract(in[3], in[4]);
    out[0] = vec_add(in[0], vec_add(sum_a, sum_b));
    out[step] = scale_add(A, difference_a, vec_multiply(vec_splat(B), difference_b));
    out[2 * step] = scale_add(A * A, sum_a, vec_multiply(vec_splat(B * B), sum_b));
    out[3 * step] = scale_add(A * A * A, difference_a, scale_add(B * B * B, difference_b, in[5]));
}

/* The taps as a polynomial at `point`, over that point's Lagrange denominator. */
ALWAYS_INLINE Vec evaluate_taps(const Vec *taps, float point, float denominator) {
    Vec value = scale_add(point, scale_add(point, taps[2], taps[1]), taps[0]);
    return vec_multiply(value, vec_splat(1 / denominator));
}

ALWAYS_INLINE void transform_taps(const int tile, const Vec *in, Vec *out, const ptrdiff_t step) {
    const float near = tile == 2 ? 1 : A;
    const float near_denominator = tile == 2 ? 2 : 2 * A * A * (A * A - B * B);
    out[0] = evaluate_taps(in, 0, tile == 2 ? 1 : A * A * B * B);
    out[step] = evaluate_taps(in, near, near_denominator);
    out[2 * step] = evaluate_taps(in, -near, near_denominator);
    if (tile == 4) {
        out[3 * step] = evaluate_taps(in, B, 2 * B * B * (B * B - A * A));
        out[4 * step] = evaluate_taps(in, -B, 2 * B * B * (B * B - A * A));
    }
    out[(tile + 1) * step] = in[2];
}

/* Written out, since a compiler that keeps such a loop also keeps its vectors in memory. */
#define EACH_PLACE(count, statement)                                                               \
    AT_PLACE(0, count, statement)                                                                  \
    AT_PLACE(1, count, statement)                                                                  \
    AT_PLACE(2, count, statement)                                                                  \
    AT_PLACE(3, count, statement)                                                                  \
    AT_PLACE(4, count, statement)                                                                  \
    AT_PLACE(5, count, statement)

#define AT_PLACE(number, count, statement)                                                         \
    if ((number) < (count)) {                                                                      \
        const int64_t place = number;                                                              \
        statement;                                                                                 \
    }

/* Whether a vector is the first of a cache line's worth. */
ALWAYS_INLINE bool begins_line(int64_t channel) {
    return channel % MOST_LANES == 0;
}

/* Rows are transformed first and kept as columns, so that both passes read lines. */

ALWAYS_INLINE void spread_vector(const int tile, const WinogradPatch *patch, int64_t channel,
                                 int64_t count) {
    const int side = tile + 2;
    const uintptr_t corner = step_address(patch->corner, channel);
    const int64_t *offsets = patch->offsets;
    Vec columns[WINOGRAD_SIDE * WINOGRAD_SIDE];
    Vec line[WINOGRAD_SIDE];
    for (int row = 0; row < side; row++, offsets += side) {
        EACH_PLACE(side, line[place] =
                             vec_load_up_to(floats_at(corner + (uintptr_t)offsets[place]), count))
        if (begins_line(channel)) {
            uintptr_t ahead = corner + patch->prefetch_distance;
            EACH_PLACE(tile, prefetch(ahead + (uintptr_t)offsets[2 + place]))
        }
        transform_data(tile, line, columns + row, WINOGRAD_SIDE);
    }
    float *planes = patch->planes + channel;
    for (int64_t column = 0; column < side; column++, planes += side * patch->pitch) {
        transform_data(tile, columns + column * WINOGRAD_SIDE, line, 1);
        EACH_PLACE(side, vec_store(planes + place * patch->pitch, line[place]))
    }
}

ALWAYS_INLINE void spread_tile(const int tile, const WinogradPatch *shared) {
    const WinogradPatch patch = *shared;
    int64_t channel = 0;
    for (; channel + LANES <= patch.channels; channel += LANES) {
        spread_vector(tile, &patch, channel, LANES);
    }
    if (channel < patch.channels) {
        spread_vector(tile, &patch, channel, patch.channels - channel);
    }
}

void KERNEL(lc_winograd_spread)(int tile, const WinogradPatch *patch) {
    if (tile == 2) {
        spread_tile(2, patch);
    } else {
        spread_tile(4, patch);
    }
}

/* A plain tile is whole across, and is at most rectified. */
ALWAYS_INLINE void gather_vector(const int tile, const WinogradTile *target, int64_t channel,
                                 int64_t count, const bool is_plain) {
    const int side = tile + 2;
    const Finish *finish = &target->finish;
    const Vec low = vec_splat(finish->low);
    const float *planes = target->planes + channel;
    const float *bias = target->finish.bias;
    const Vec biases = bias != NULL ? vec_load_up_to(bias + channel, count) : vec_splat(0);
    Vec rows[WINOGRAD_SIDE * WINOGRAD_SIDE];
    Vec line[WINOGRAD_SIDE];
    for (int64_t column = 0; column < side; column++, planes += side * target->pitch) {
        EACH_PLACE(side, line[place] = vec_load_up_to(planes + place * target->pitch, count))
        transform_products(tile, line, rows + column, WINOGRAD_SIDE);
    }
    for (int64_t row = 0; row < target->height; row++) {
        transform_products(tile, rows + row * WINOGRAD_SIDE, line, 1);
        EACH_PLACE(tile, line[place] = vec_add(line[place], biases))
        float *output = finish->output + row * target->image_width * finish->output_pitch + channel;
        if (begins_line(channel)) {
            uintptr_t ahead =
                step_address((uintptr_t)output, finish->output_pitch * tile * WINOGRAD_TILES_AHEAD);
            EACH_PLACE(tile,
                       prefetch(ahead + (uintptr_t)(place * finish->output_pitch) * sizeof(float)))
        }
        if (is_plain) {
            EACH_PLACE(tile,
                       vec_store(output + place * finish->output_pitch, vec_max(low, line[place])))
            continue;
        }
        EACH_PLACE(tile, if (place < target->width)
                             finish_vector(finish, line[place], row * target->image_width + place,
                                           channel, count))
    }
}

ALWAYS_INLINE void gather_tile(const int tile, const WinogradTile *shared) {
    const WinogradTile target = *shared;
    int64_t channel = 0;
    const Finish *finish = &target.finish;
    bool is_plain = target.width == tile && finish->scales == NULL && finish->addend == NULL &&
                    finish->slopes == NULL && finish->high == INFINITY;
    for (; is_plain && channel + LANES <= target.channels; channel += LANES) {
        gather_vector(tile, &target, channel, LANES, true);
    }
    for (; channel + LANES <= target.channels; channel += LANES) {
        gather_vector(tile, &target, channel, LANES, false);
    }
    if (channel < target.channels) {
        gather_vector(tile, &target, channel, target.channels - channel, false);
    }
}

void KERNEL(lc_winograd_gather)(int tile, const WinogradTile *target) {
    if (tile == 2) {
        gather_tile(2, target);
    } else {
        gather_tile(4, target);
    }
}

ALWAYS_INLINE void transform_weights(const int tile, const float *taps, int64_t count,
                                     float *planes, int64_t pitch) {
    const int side = tile + 2;
    for (int64_t i = 0; i < count; i += LANES) {
        Vec columns[WINOGRAD_SIDE * 3];
        Vec line[WINOGRAD_SIDE];
        for (int64_t row = 0; row < 3; row++) {
            EACH_PLACE(3, line[place] = vec_load(taps + (3 * row + place) * count + i))
            transform_taps(tile, line, columns + row, 3);
        }
        for (int64_t column = 0; column < side; column++) {
            transform_taps(tile, columns + column * 3, line, 1);
            EACH_PLACE(side, vec_store(planes + (column * side + place) * pitch + i, line[place]))
        }
    }
}

void KERNEL(lc_winograd_weights)(int tile, const float *taps, int64_t count, float *planes,
                                 int64_t pitch) {
    if (tile == 2) {
        transform_weights(2, taps, count, planes, pitch);
    } else {
        transform_weights(4, taps, count, planes, pitch);
    }
}
