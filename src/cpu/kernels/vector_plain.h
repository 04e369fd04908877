#ifndef LICHEN_CPU_KERNELS_VECTOR_PLAIN_H
#define LICHEN_CPU_KERNELS_VECTOR_PLAIN_H

#include "base/compiler.h"

#include <math.h>
#include <string.h>

#define KERNEL(name) name##_plain
#define SET_NAME "plain"
#define TILE_VECTORS 4

enum { LANES = 1 };

typedef float Vec;
typedef bool VecMask;

ALWAYS_INLINE Vec vec_load(const float *source) {
    return *source;
}

ALWAYS_INLINE void vec_store(float *target, Vec vector) {
    *target = vector;
}

ALWAYS_INLINE Vec vec_splat(float value) {
    return value;
}

ALWAYS_INLINE Vec vec_add(Vec a, Vec b) {
    return a + b;
}

ALWAYS_INLINE Vec vec_subtract(Vec a, Vec b) {
    return a - b;
}

ALWAYS_INLINE Vec vec_multiply(Vec a, Vec b) {
    return a * b;
}

ALWAYS_INLINE Vec vec_divide(Vec a, Vec b) {
    return a / b;
}

ALWAYS_INLINE Vec vec_min(Vec a, Vec b) {
    return a < b ? a : b;
}

ALWAYS_INLINE Vec vec_max(Vec a, Vec b) {
    return a > b ? a : b;
}

ALWAYS_INLINE Vec vec_multiply_add(Vec a, Vec b, Vec c) {
    return a * b + c;
}

ALWAYS_INLINE Vec vec_abs(Vec a) {
    return fabsf(a);
}

ALWAYS_INLINE Vec vec_sqrt(Vec a) {
    return sqrtf(a);
}

ALWAYS_INLINE VecMask vec_less(Vec a, Vec b) {
    return a < b;
}

ALWAYS_INLINE VecMask vec_less_equal(Vec a, Vec b) {
    return a <= b;
}

ALWAYS_INLINE VecMask vec_equal(Vec a, Vec b) {
    return a == b;
}

ALWAYS_INLINE Vec vec_select(VecMask mask, Vec if_true, Vec if_false) {
    return mask ? if_true : if_false;
}

ALWAYS_INLINE Vec vec_bits_as_number(Vec a) {
    int32_t bits;
    memcpy(&bits, &a, sizeof bits);
    return (float)bits;
}

ALWAYS_INLINE Vec vec_bits_to_exponent(Vec a) {
    uint32_t bits;
    memcpy(&bits, &a, sizeof bits);
    bits <<= 23;
    memcpy(&a, &bits, sizeof bits);
    return a;
}

ALWAYS_INLINE float vec_sum_of_lanes(Vec a) {
    return a;
}

ALWAYS_INLINE float vec_max_of_lanes(Vec a) {
    return a;
}

/* ---- Integers ------------------------------------------------------------------------------- */

typedef uint32_t Ints;

ALWAYS_INLINE Ints ints_load(const void *source) {
    Ints ints;
    memcpy(&ints, source, sizeof ints);
    return ints;
}

ALWAYS_INLINE void ints_store(void *target, Ints ints) {
    memcpy(target, &ints, sizeof ints);
}

ALWAYS_INLINE Ints ints_splat(int32_t value) {
    return (Ints)value;
}

ALWAYS_INLINE Ints ints_add(Ints a, Ints b) {
    return a + b;
}

ALWAYS_INLINE Ints ints_add_pairs(Ints a, Ints b, Ints sums) {
    return (Ints)((int16_t)a * (int16_t)b) + (Ints)((int16_t)(a >> 16) * (int16_t)(b >> 16)) + sums;
}

ALWAYS_INLINE Vec vec_load_words(const void *source) {
    int16_t word;
    memcpy(&word, source, sizeof word);
    return word;
}

ALWAYS_INLINE Vec vec_load_unsigned_words(const void *source) {
    uint16_t word;
    memcpy(&word, source, sizeof word);
    return word;
}

ALWAYS_INLINE Vec vec_load_bytes(const void *source) {
    return *(const int8_t *)source;
}

ALWAYS_INLINE Vec vec_load_unsigned_bytes(const void *source) {
    return *(const uint8_t *)source;
}

ALWAYS_INLINE Vec vec_from_ints(Ints ints) {
    return (float)(int32_t)ints;
}

ALWAYS_INLINE void vec_store_words(void *target, Vec integers) {
    int16_t word = (int16_t)integers;
    memcpy(target, &word, sizeof word);
}

ALWAYS_INLINE void vec_store_unsigned_words(void *target, Vec integers) {
    uint16_t word = (uint16_t)integers;
    memcpy(target, &word, sizeof word);
}

ALWAYS_INLINE void vec_store_bytes(void *target, Vec integers) {
    *(uint8_t *)target = (uint8_t)(int32_t)integers;
}

#endif
