/* Vectors of keys: signed integers of 1, 2 or 4 bytes, whose sums wrap. `size` is a constant.
 *
 *   KEY_VECTOR_BYTES    the width of a vector with keys of that size
 *   keys_count_less     adds 1 to each of the counts where a < b
 *   keys_select_less    a < b ? if_true : if_false
 *   words_multiply      for keys of 2 bytes
 *   words_less_bits     for keys of 2 bytes: a bit for each lane where a < b, from the lowest up
 *
 * The other names say it all. A file may define KEYS_UP_TO_32_BYTES, if it cannot fill more. */
#ifndef LICHEN_CPU_KERNELS_VECTOR_KEYS_H
#define LICHEN_CPU_KERNELS_VECTOR_KEYS_H

#include "cpu/kernels/vector.h"

#if defined(LICHEN_ISA_AVX512) || defined(LICHEN_ISA_AVX2) || defined(LICHEN_ISA_SSE2)
#include "cpu/kernels/vector_keys_x86.h"
#elif defined(LICHEN_ISA_NEON)
#include "cpu/kernels/vector_keys_neon.h"
#else
#include "cpu/kernels/vector_keys_plain.h"
#endif

ALWAYS_INLINE int32_t lowest_key(int size) {
    return (int32_t)-((int64_t)1 << (8 * size - 1));
}

/* Calls an inline function with the size as a constant first argument. */
#define WITH_KEY_SIZE(size, function, ...)                                                         \
    ((size) == 1   ? function(1, __VA_ARGS__)                                                      \
     : (size) == 2 ? function(2, __VA_ARGS__)                                                      \
                   : function(4, __VA_ARGS__))

#endif
