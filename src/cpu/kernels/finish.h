/* Applying a Finish to sums that already have their bias. */
#ifndef LICHEN_CPU_KERNELS_FINISH_H
#define LICHEN_CPU_KERNELS_FINISH_H

#include "cpu/kernels/set.h"

ALWAYS_INLINE Vec vec_leak(Vec x, Vec slope) {
    return vec_select(vec_less(x, vec_splat(0)), vec_multiply(x, slope), x);
}

/* Finishes and stores up to `count` sums of a row. */
ALWAYS_INLINE void finish_vector(const Finish *finish, Vec sums, int64_t row, int64_t column,
                                 int64_t count) {
    if (finish->scales != NULL) {
        sums = vec_multiply_add(sums, vec_load_up_to(finish->scales + column, count),
                                vec_load_up_to(finish->shifts + column, count));
    }
    if (finish->addend != NULL) {
        const float *addend = finish->addend + row * finish->addend_pitch + column;
        sums = vec_add(sums, vec_load_up_to(addend, count));
    }
    if (finish->slopes != NULL) {
        sums = vec_leak(sums, vec_load_up_to(finish->slopes + column, count));
    }
    if (finish->clamps) {
        sums = vec_clamp(sums, vec_splat(finish->low), vec_splat(finish->high));
    }
    vec_store_up_to(finish->output + row * finish->output_pitch + column, sums, count);
}

#endif
