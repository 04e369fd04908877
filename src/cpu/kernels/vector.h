/* The thin layer that each kernel is written over. Each instruction set's header gives:
 *
 *   Vec, VecMask, LANES     a vector of floats, a comparison's result, and their width
 *   TILE_VECTORS            how many vectors wide a matrix tile is: 2 or 4
 *   KERNEL(name)            an external name with the set's suffix
 *   vec_load, vec_store     at any alignment
 *   vec_load_part           `count` < LANES floats, and zeros; optional, like vec_store_part
 *   vec_min, vec_max        the second argument if that is NaN; unspecified if only the first is
 *   vec_multiply_add        a * b + c, fused where the processor can
 *   vec_max_of_lanes        of lanes that are not NaN
 *   vec_bits_as_number      each lane's bits as a signed integer, converted to float
 *   vec_bits_to_exponent    each lane's bits, shifted left by 23
 *   Ints                    as many int32s, whose sums wrap
 *   ints_add_pairs          takes each lane of two as a pair of int16s, and adds both products
 *   vec_load_words          int16s, as floats; vec_load_bytes likewise; also in unsigned forms
 *   vec_store_words         floats that are integers and fit, as int16s; also in an unsigned form
 *   vec_store_bytes         likewise, as int8s or uint8s
 *   vec_round               halves go to the even side; optional, like vec_floor
 *
 * and the plain arithmetic whose names say it all. */
#ifndef LICHEN_CPU_KERNELS_VECTOR_H
#define LICHEN_CPU_KERNELS_VECTOR_H

#include "base/compiler.h"

#include <string.h>

#if defined(LICHEN_ISA_AVX512)
#include "cpu/kernels/vector_avx512.h"
#elif defined(LICHEN_ISA_AVX2)
#include "cpu/kernels/vector_avx2.h"
#elif defined(LICHEN_ISA_SSE2)
#include "cpu/kernels/vector_sse2.h"
#elif defined(LICHEN_ISA_NEON)
#include "cpu/kernels/vector_neon.h"
#else
#include "cpu/kernels/vector_plain.h"
#endif

#ifndef HAS_ROUNDING
/* Adding 2^23 pushes the fraction out of a float; larger ones have none. */
ALWAYS_INLINE Vec vec_round(Vec x) {
    Vec zero = vec_splat(0);
    Vec shift = vec_splat(8388608.0F);
    Vec magnitude = vec_subtract(vec_add(vec_abs(x), shift), shift);
    Vec rounded =
        vec_multiply(magnitude, vec_select(vec_less(x, zero), vec_splat(-1), vec_splat(1)));
    return vec_select(vec_less(vec_abs(x), shift), rounded, x);
}

ALWAYS_INLINE Vec vec_floor(Vec x) {
    Vec rounded = vec_round(x);
    return vec_subtract(rounded, vec_select(vec_less(x, rounded), vec_splat(1), vec_splat(0)));
}
#endif

#ifndef HAS_LOAD_PART
ALWAYS_INLINE Vec vec_load_part(const float *source, int64_t count) {
    float lanes[LANES];
    for (int i = 0; i < LANES; i++) {
        lanes[i] = i < count ? source[i] : 0;
    }
    return vec_load(lanes);
}
#endif

#ifndef HAS_STORE_PART
ALWAYS_INLINE void vec_store_part(float *target, Vec vector, int64_t count) {
    float lanes[LANES];
    vec_store(lanes, vector);
    for (int i = 0; i < LANES - 1; i++) {
        if (i < count) {
            target[i] = lanes[i];
        }
    }
}
#endif

/* These take any positive count. */
ALWAYS_INLINE Vec vec_load_up_to(const float *source, int64_t count) {
    return count >= LANES ? vec_load(source) : vec_load_part(source, count);
}

ALWAYS_INLINE void vec_store_up_to(float *target, Vec vector, int64_t count) {
    if (count >= LANES) {
        vec_store(target, vector);
    } else {
        vec_store_part(target, vector, count);
    }
}

/* Stores up to `count` floats as elements of 1, 2 or 4 bytes. For the first two they are integers
 * that fit. */
ALWAYS_INLINE void vec_store_codes(int64_t size, void *target, Vec vector, int64_t count) {
    float tail[LANES];
    void *place = count >= LANES ? target : tail;
    if (size == 1) {
        vec_store_bytes(place, vector);
    } else if (size == 2) {
        vec_store_words(place, vector);
    } else {
        vec_store(place, vector);
    }
    if (count < LANES) {
        memcpy(target, tail, (size_t)(count * size));
    }
}

/* Keeps the first `count` lanes, and takes the others from `fill`. */
ALWAYS_INLINE Vec vec_first_lanes(Vec vector, int64_t count, Vec fill) {
    static const float numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return vec_select(vec_less(vec_load(numbers), vec_splat((float)count)), vector, fill);
}

/* Keeps NaN. */
ALWAYS_INLINE Vec vec_clamp(Vec x, Vec low, Vec high) {
    return vec_min(high, vec_max(low, x));
}

/* NaN wins, from either side. */
ALWAYS_INLINE Vec vec_min_or_nan(Vec a, Vec b) {
    return vec_select(vec_equal(a, a), vec_min(a, b), a);
}

ALWAYS_INLINE Vec vec_max_or_nan(Vec a, Vec b) {
    return vec_select(vec_equal(a, a), vec_max(a, b), a);
}

/* The larger, unless `candidate` is NaN. */
ALWAYS_INLINE Vec vec_max_of_numbers(Vec candidate, Vec best) {
#ifdef LICHEN_ISA_NEON
    return vmaxnmq_f32(candidate, best);
#else
    return vec_max(candidate, best);
#endif
}

/* Steps an address, which need not be valid. The compiler is kept from working out every step ahead
 * of a loop, as it then runs out of registers for them. */
ALWAYS_INLINE uintptr_t step_address(uintptr_t address, int64_t floats) {
    address += (uintptr_t)floats * sizeof(float);
#if defined(__GNUC__) || defined(__clang__)
    __asm__("" : "+r"(address));
#endif
    return address;
}

ALWAYS_INLINE float *floats_at(uintptr_t address) {
    return (float *)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* Asks for a cache line. The address need not be valid. */
ALWAYS_INLINE void prefetch(uintptr_t address) {
#if defined(__GNUC__) || defined(__clang__)
    __builtin_prefetch((const void *)address, 0, 2); /* NOLINT(performance-no-int-to-ptr) */
#else
    (void)address;
#endif
}

#endif
