/* Folding a row into one number. */
#ifndef LICHEN_CPU_KERNELS_FOLD_H
#define LICHEN_CPU_KERNELS_FOLD_H

#include "base/integers.h"
#include "cpu/kernels/set.h"

#include <math.h>

/* A long sum is a sum of sums this long, which keeps its rounding error small. */
enum { PARTIAL_SUM_LENGTH = 64 };

/* NaN wins a minimum or a maximum, but a peak passes over it. */
typedef enum Fold { FOLD_SUM, FOLD_SQUARES, FOLD_PEAK, FOLD_MIN, FOLD_MAX } Fold;

ALWAYS_INLINE Vec identity_of(Fold fold) {
    if (fold >= FOLD_PEAK) {
        return vec_splat(fold == FOLD_MIN ? INFINITY : -INFINITY);
    }
    return vec_splat(0);
}

ALWAYS_INLINE Vec merge(Fold fold, Vec a, Vec b) {
    if (fold == FOLD_MIN || fold == FOLD_MAX) {
        return fold == FOLD_MIN ? vec_min_or_nan(a, b) : vec_max_or_nan(a, b);
    }
    return fold == FOLD_PEAK ? vec_max_of_numbers(b, a) : vec_add(a, b);
}

ALWAYS_INLINE Vec term_of(Fold fold, Vec element, Vec centre) {
    Vec difference = vec_subtract(element, centre);
    return fold == FOLD_SQUARES ? vec_multiply(difference, difference) : element;
}

ALWAYS_INLINE float merge_lanes(Fold fold, Vec vector) {
    if (fold < FOLD_PEAK) {
        return vec_sum_of_lanes(vector);
    }
    if (fold == FOLD_PEAK) {
        return vec_max_of_lanes(vector);
    }
    Vec sign = vec_splat(fold == FOLD_MIN ? -1 : 1);
    float nan = vec_sum_of_lanes(vec_select(vec_equal(vector, vector), vec_splat(0), vector));
    float peak = vec_max_of_lanes(vec_multiply(vector, sign));
    return isnan(nan) ? nan : fold == FOLD_MIN ? -peak : peak;
}

/* FOLD_SQUARES sums the squared distances from `centre`. */
ALWAYS_INLINE float fold_row(const Fold fold, const float *row, int64_t length, float centre) {
    const Vec centres = vec_splat(centre);
    Vec total = identity_of(fold);
    int64_t i = 0;
    while (i + (int64_t)2 * LANES <= length) {
        Vec even = identity_of(fold);
        Vec odd = identity_of(fold);
        int64_t end = min_i64(length, i + (int64_t)2 * LANES * PARTIAL_SUM_LENGTH);
        for (; i + (int64_t)2 * LANES <= end; i += (int64_t)2 * LANES) {
            even = merge(fold, even, term_of(fold, vec_load(row + i), centres));
            odd = merge(fold, odd, term_of(fold, vec_load(row + i + LANES), centres));
        }
        total = merge(fold, total, merge(fold, even, odd));
    }
    for (; i < length; i += LANES) {
        Vec terms = term_of(fold, vec_load_up_to(row + i, length - i), centres);
        total = merge(fold, total, vec_first_lanes(terms, length - i, identity_of(fold)));
    }
    return merge_lanes(fold, total);
}

#endif
