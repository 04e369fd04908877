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

#endif
