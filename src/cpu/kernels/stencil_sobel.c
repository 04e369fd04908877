/* Sobel's gradient. The differences along the two diagonals serve both of its parts. A run's last
 * vector overlaps the one before it. */
#include "cpu/kernels/stencil.h"
#include "cpu/kernels/stencil_words.h"

/* The processor's own prefetching stops at the end of each page. */
enum { BYTES_AHEAD = 2048 };

/* ---- From bytes to bytes -------------------------------------------------------------------- */

ALWAYS_INLINE Words words_between(const char *from, const char *to, int half) {
    return words_subtract(words_load(to, half), words_load(from, half));
}

ALWAYS_INLINE Words sobel_of_bytes(const SobelRun *run, int64_t offset, int half) {
    const char *above = run->above + offset;
    const char *middle = run->middle + offset;
    const char *below = run->below + offset;
    Words falling = words_between(above - run->left, below + run->right, half);
    Words rising = words_between(below - run->left, above + run->right, half);
    Words across = words_between(middle - run->left, middle + run->right, half);
    Words down = words_between(above, below, half);
    return words_length(words_add(words_add(across, across), words_add(falling, rising)),
                        words_add(words_add(down, down), words_subtract(falling, rising)));
}

static void sobel_in_words(SobelRun run) {
    for (int64_t next = 0; next < run.count; next += WORDS_BYTES) {
        int64_t first = min_i64(next, run.count - WORDS_BYTES);
        prefetch((uintptr_t)(run.below + first) + BYTES_AHEAD);
        prefetch((uintptr_t)(run.target + first) + BYTES_AHEAD);
        words_store(run.target + first, sobel_of_bytes(&run, first, 0),
                    sobel_of_bytes(&run, first, 1));
    }
}

/* ---- In floats ------------------------------------------------------------------------------ */

ALWAYS_INLINE Vec between(lichen_type type, const char *from, const char *to) {
    return vec_subtract(load_samples(type, to), load_samples(type, from));
}

/* An integer below 2^19, as a multiple of 512 and the rest. Products of such parts are exact. */
typedef struct Parts {
    Vec high;
    Vec low;
} Parts;

ALWAYS_INLINE Parts parts_of(Vec integer) {
    Vec shift = vec_splat(0x1.8p32F);
    Vec high = vec_subtract(vec_add(integer, shift), shift);
    return (Parts){high, vec_subtract(integer, high)};
}

/* The first product, less the other two. */
ALWAYS_INLINE Vec excess_of(Vec a, Vec b, Vec c, Vec d, Vec e, Vec f) {
    return vec_subtract(vec_multiply(a, b), vec_multiply_add(c, d, vec_multiply(e, f)));
}

/* A float is too short to say on which side of an integer a 16-bit length lies. So this takes the
 * nearest integer, and compares the squares exactly. */
ALWAYS_INLINE Vec truncate_length(Vec length, Vec across, Vec down) {
    Vec nearest = vec_round(length);
    Parts n = parts_of(nearest);
    Parts x = parts_of(across);
    Parts y = parts_of(down);
    Vec highs = excess_of(n.high, n.high, x.high, x.high, y.high, y.high);
    Vec mixed = excess_of(n.high, n.low, x.high, x.low, y.high, y.low);
    Vec lows = excess_of(n.low, n.low, x.low, x.low, y.low, y.low);
    Vec excess = vec_add(vec_multiply_add(mixed, vec_splat(2), highs), lows);
    return vec_select(vec_less(vec_splat(0), excess), vec_subtract(nearest, vec_splat(1)), nearest);
}

ALWAYS_INLINE void sobel_in_floats(SobelRun run, lichen_type type, lichen_type target_type) {
    for (int64_t next = 0; next < run.count; next += LANES) {
        int64_t first = min_i64(next, run.count - LANES);
        const char *above = run.above + first * sample_bytes(type);
        const char *middle = run.middle + first * sample_bytes(type);
        const char *below = run.below + first * sample_bytes(type);
        char *target = run.target + first * sample_bytes(target_type);
        prefetch((uintptr_t)below + BYTES_AHEAD);
        prefetch((uintptr_t)target + BYTES_AHEAD);

        Vec falling = between(type, above - run.left, below + run.right);
        Vec rising = between(type, below - run.left, above + run.right);
        Vec across = vec_multiply_add(between(type, middle - run.left, middle + run.right),
                                      vec_splat(2), vec_add(falling, rising));
        Vec down = vec_multiply_add(between(type, above, below), vec_splat(2),
                                    vec_subtract(falling, rising));
        Vec length = vec_sqrt(vec_multiply_add(across, across, vec_multiply(down, down)));
        if (target_type == LICHEN_U16) {
            length = vec_min(truncate_length(length, across, down), vec_splat(UINT16_MAX));
        }
        store_samples(target_type, target, length);
    }
}

void KERNEL(lc_sobel)(const SobelRun *run) {
    if (run->target_type == LICHEN_U8) {
        sobel_in_words(*run);
    } else if (run->target_type == LICHEN_U16) {
        sobel_in_floats(*run, LICHEN_U16, LICHEN_U16);
    } else if (run->source_type == LICHEN_U8) {
        sobel_in_floats(*run, LICHEN_U8, LICHEN_F32);
    } else if (run->source_type == LICHEN_U16) {
        sobel_in_floats(*run, LICHEN_U16, LICHEN_F32);
    } else {
        sobel_in_floats(*run, LICHEN_F32, LICHEN_F32);
    }
}
