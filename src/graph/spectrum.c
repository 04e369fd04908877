#include "graph/spectrum.h"

#include "base/integers.h"
#include "graph/fft.h"

#include <math.h>

static const int64_t grains[VOLUME_AXES] = {1, 2 * (int64_t)BLOCK_GRAIN, BLOCK_GRAIN};

static bool has_small_factors(int64_t length) {
    for (int64_t factor = 2; factor <= 5; factor++) {
        while (length % factor == 0) {
            length /= factor;
        }
    }
    return length == 1;
}

static int64_t next_length(int axis, int64_t least) {
    int64_t length = round_up(least, grains[axis]);
    while (!has_small_factors(length)) {
        length += grains[axis];
    }
    return length;
}

/* Blocks that are `quarters` / 4 times as long as the kernel, or as long as fits the cache. */
static Blocking stretch(const int64_t *taps, const int64_t *sizes, int64_t quarters) {
    static const int64_t cached_plane[VOLUME_AXES] = {1, 256, 256};
    static const int64_t cached_volume[VOLUME_AXES] = {32, 64, 64};
    const int64_t *cached = taps[DEPTH] > 1 ? cached_volume : cached_plane;
    Blocking blocking;
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        int64_t stretched = taps[axis] > 1 ? divide_up(taps[axis] * quarters, 4) : 1;
        int64_t useful = sizes[axis] + taps[axis] - 1;
        blocking.taps[axis] = taps[axis];
        blocking.lengths[axis] =
            next_length(axis, min_i64(max_i64(stretched, cached[axis]), useful));
    }
    return blocking;
}

/* Longer blocks waste less on their overlap, until they take too much memory. */
Blocking lc_largest_blocking(const int64_t *taps, const int64_t *sizes) {
    enum { MOST_QUARTERS = 16, LEAST_QUARTERS = 5, AMPLE_VOLUME = 1 << 24 };
    static const int64_t endless[VOLUME_AXES] = {INT32_MAX, INT32_MAX, INT32_MAX};
    int64_t quarters = MOST_QUARTERS;
    while (quarters > LEAST_QUARTERS) {
        Blocking trial = stretch(taps, endless, quarters);
        if (volume_of(trial.lengths) <= AMPLE_VOLUME) {
            break;
        }
        quarters--;
    }
    return stretch(taps, sizes, quarters);
}

static double cost_along(int64_t size, int64_t taps, int64_t length) {
    /* The other axes, and memory, take as long as this many of a transform's levels. */
    const double other_levels = 16;
    int64_t blocks = divide_up(size, length - taps + 1);
    return (double)blocks * (double)length * (other_levels + log2((double)length));
}

Blocking lc_choose_blocking(const int64_t *taps, const int64_t *sizes) {
    Blocking blocking = lc_largest_blocking(taps, sizes);
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        int64_t longest = blocking.lengths[axis];
        double least_cost = INFINITY;
        for (int64_t length = next_length(axis, taps[axis]); length <= longest;
             length = next_length(axis, length + 1)) {
            double cost = cost_along(sizes[axis], taps[axis], length);
            if (cost < least_cost) {
                least_cost = cost;
                blocking.lengths[axis] = length;
            }
        }
    }
    return blocking;
}

int64_t lc_threaded_blocking_bytes(const Blocking *blocking, int threads) {
    const int64_t *lengths = blocking->lengths;
    int64_t spectrum = volume_of(lengths) * (int64_t)sizeof(float);
    int64_t padded_block = spectrum + spectrum / 8;
    int64_t line = max_i64(lengths[DEPTH], lengths[WIDTH]) * (int64_t)sizeof(float[2][BLOCK_GRAIN]);
    return spectrum + padded_block +
           threads * (line + min_i64(padded_block, LARGEST_PRIVATE_BYTES));
}

int64_t lc_batched_blocking_bytes(const Blocking *blocking) {
    int64_t block = volume_of(blocking->lengths);
    return (block + max_i64(block, LEAST_BATCH_FLOATS)) * (int64_t)sizeof(float);
}

static void fill_roots(Root *roots, int64_t count, double step) {
    for (int64_t i = 0; i < count; i++) {
        float sine = (float)sin(step * (double)i);
        roots[i] = (Root){(float)cos(step * (double)i), sine, -sine};
    }
}

Tensor *lc_block_roots(Graph *graph, const Blocking *blocking) {
    int64_t first_turn = first_root(blocking, VOLUME_AXES);
    int64_t rows = transform_length(blocking, HEIGHT);
    Root *roots = ALLOCATE(graph->attempt, Root, (size_t)(first_turn + rows));
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        int64_t length = transform_length(blocking, axis);
        fill_roots(roots + first_root(blocking, axis), length, -FULL_TURN / (double)length);
    }
    fill_roots(roots + first_turn, rows, FULL_TURN / 4 / (double)rows);
    return lc_constant(graph, LICHEN_F32, SHAPE(first_turn + rows, sizeof(Root) / sizeof(float)),
                       roots);
}
