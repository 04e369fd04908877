/* The product of integers. The file that includes this one defines ADD_PRODUCTS(left, right, sums)
 * for vectors of its elements. */
#ifndef LICHEN_CPU_KERNELS_INTEGER_TILES_H
#define LICHEN_CPU_KERNELS_INTEGER_TILES_H

#include "cpu/kernels/set.h"

#include <string.h>

typedef Ints Sums;

ALWAYS_INLINE Sums load_sums(const float *source) {
    return ints_load(source);
}

ALWAYS_INLINE Sums add_sums(Sums a, Sums b) {
    return ints_add(a, b);
}

ALWAYS_INLINE Sums spread_element(const float *source) {
    int32_t element;
    memcpy(&element, source, sizeof element);
    return ints_splat(element);
}

ALWAYS_INLINE Sums add_products(Sums a, Sums b, Sums sums) {
    sums = ADD_PRODUCTS(a, b, sums);
#if defined(__GNUC__) && defined(__x86_64__) && !defined(__clang__) &&                             \
    !defined(LICHEN_EMULATE_AVX512) && !defined(LICHEN_ISA_PLAIN)
    /* gcc would put the additions off, and then have no registers left for the products. */
    __asm__("" : "+v"(sums));
#endif
    return sums;
}

ALWAYS_INLINE void finish_sums(const Finish *finish, Sums sums, int64_t column) {
    ints_store(finish->output + column, sums);
}

#define STORE(row, vector)                                                                         \
    if (IN_TILE(row, vector)) {                                                                    \
        ints_store(&output[(row) * pitch + (int64_t)(vector) * LANES], sum##row##vector);          \
    }

#define PREPARE_TILE

#define FINISH_TILE                                                                                \
    const int64_t pitch = finish->output_pitch;                                                    \
    float *output = finish->output + first_row * pitch + panel->column;                            \
    EACH_SUM(STORE)

#include "cpu/kernels/tiles.h"

#endif
