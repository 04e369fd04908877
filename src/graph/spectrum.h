/* How the devices convolve by FFT: block by block, keeping the part of each that did not wrap
 * round.
 *
 * A block is real, and is folded in two: row y + height / 2 becomes the imaginary part of row y,
 * which is then turned by y / (2 height) of a circle. A complex transform of half the size then
 * convolves it, with no pass to untangle a real spectrum. What wraps round changes its sign, but
 * that part is dropped anyway.
 *
 * Transforms work in place, and leave the bins in the order in which their inverses take them. */
#ifndef LICHEN_GRAPH_SPECTRUM_H
#define LICHEN_GRAPH_SPECTRUM_H

#include "graph/graph.h"

enum { DEPTH, HEIGHT, WIDTH, VOLUME_AXES };

/* A folded block is made of squares of this side, which no vector is wider than. */
enum { BLOCK_GRAIN = 16 };

typedef struct Blocking {
    int64_t taps[VOLUME_AXES];    /* Of the kernel. */
    int64_t lengths[VOLUME_AXES]; /* Of a block. Their only prime factors are 2, 3 and 5. */
} Blocking;

/* The cheapest for a volume of those sizes. Shapes alone decide it, as it affects the rounding. */
Blocking lc_choose_blocking(const int64_t *taps, const int64_t *sizes);

/* No smaller volume gets a block that is longer than this on any axis. */
Blocking lc_largest_blocking(const int64_t *taps, const int64_t *sizes);

/* On the CPU, each thread has a block of its own if that is no larger than the first. OpenCL works
 * on a batch of blocks, which is no larger than the volume, one block, or the second. */
enum { LARGEST_PRIVATE_BYTES = 5 << 18, LEAST_BATCH_FLOATS = 1 << 18 };

/* The most memory that each takes, with the spectrum, and leaving out a batch as large as the
 * volume. */
int64_t lc_threaded_blocking_bytes(const Blocking *blocking, int threads);
int64_t lc_batched_blocking_bytes(const Blocking *blocking);

static inline int64_t volume_of(const int64_t *sizes) {
    return sizes[DEPTH] * sizes[HEIGHT] * sizes[WIDTH];
}

/* How many results a block gives along an axis. */
static inline int64_t block_yield(const Blocking *blocking, int axis) {
    return blocking->lengths[axis] - blocking->taps[axis] + 1;
}

static inline int64_t transform_length(const Blocking *blocking, int axis) {
    return blocking->lengths[axis] / (axis == HEIGHT ? 2 : 1);
}

/* A point on the unit circle. With both signs at hand, a product takes only multiply-adds. */
typedef struct Root {
    float cosine;
    float sine;
    float minus_sine;
} Root;

/* A float32 table of Roots: those of unity for each axis's transform, and then each row's turn. */
Tensor *lc_block_roots(Graph *graph, const Blocking *blocking);

/* Where an axis's roots begin in that table. VOLUME_AXES stands for the turns. */
static inline int64_t first_root(const Blocking *blocking, int axis) {
    int64_t first = 0;
    for (int earlier = 0; earlier < axis; earlier++) {
        first += transform_length(blocking, earlier);
    }
    return first;
}

#endif
