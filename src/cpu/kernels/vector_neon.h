#ifndef LICHEN_CPU_KERNELS_VECTOR_NEON_H
#define LICHEN_CPU_KERNELS_VECTOR_NEON_H

#include "base/compiler.h"

#include <arm_neon.h>
#include <string.h>

#define KERNEL(name) name##_neon
#define SET_NAME "neon"
#define DOT_SET_NAME "neon-dot"
#define TILE_VECTORS 4

enum { LANES = 4 };

typedef float32x4_t Vec;
typedef uint32x4_t VecMask;

ALWAYS_INLINE Vec vec_load(const float *source) {
    return vld1q_f32(source);
}

ALWAYS_INLINE void vec_store(float *target, Vec vector) {
    vst1q_f32(target, vector);
}

ALWAYS_INLINE Vec vec_splat(float value) {
    return vdupq_n_f32(value);
}

ALWAYS_INLINE Vec vec_add(Vec a, Vec b) {
    return vaddq_f32(a, b);
}

ALWAYS_INLINE Vec vec_subtract(Vec a, Vec b) {
    return vsubq_f32(a, b);
}

ALWAYS_INLINE Vec vec_multiply(Vec a, Vec b) {
    return vmulq_f32(a, b);
}

ALWAYS_INLINE Vec vec_divide(Vec a, Vec b) {
    return vdivq_f32(a, b);
}

ALWAYS_INLINE Vec vec_min(Vec a, Vec b) {
    return vminq_f32(a, b);
}

ALWAYS_INLINE Vec vec_max(Vec a, Vec b) {
    return vmaxq_f32(a, b);
}

ALWAYS_INLINE Vec vec_multiply_add(Vec a, Vec b, Vec c) {
    return vfmaq_f32(c, a, b);
}

ALWAYS_INLINE Vec vec_abs(Vec a) {
    return vabsq_f32(a);
}

ALWAYS_INLINE Vec vec_sqrt(Vec a) {
    return vsqrtq_f32(a);
}

#define HAS_ROUNDING

ALWAYS_INLINE Vec vec_round(Vec a) {
    return vrndnq_f32(a);
}

ALWAYS_INLINE Vec vec_floor(Vec a) {
    return vrndmq_f32(a);
}

ALWAYS_INLINE VecMask vec_less(Vec a, Vec b) {
    return vcltq_f32(a, b);
}

ALWAYS_INLINE VecMask vec_less_equal(Vec a, Vec b) {
    return vcleq_f32(a, b);
}

ALWAYS_INLINE VecMask vec_equal(Vec a, Vec b) {
    return vceqq_f32(a, b);
}

ALWAYS_INLINE Vec vec_select(VecMask mask, Vec if_true, Vec if_false) {
    return vbslq_f32(mask, if_true, if_false);
}

ALWAYS_INLINE Vec vec_bits_as_number(Vec a) {
    return vcvtq_f32_s32(vreinterpretq_s32_f32(a));
}

ALWAYS_INLINE Vec vec_bits_to_exponent(Vec a) {
    return vreinterpretq_f32_u32(vshlq_n_u32(vreinterpretq_u32_f32(a), 23));
}

ALWAYS_INLINE float vec_sum_of_lanes(Vec a) {
    return vaddvq_f32(a);
}

ALWAYS_INLINE float vec_max_of_lanes(Vec a) {
    return vmaxvq_f32(a);
}

/* ---- Integers ------------------------------------------------------------------------------- */

typedef int32x4_t Ints;

ALWAYS_INLINE Ints ints_load(const void *source) {
    return vreinterpretq_s32_u8(vld1q_u8(source));
}

ALWAYS_INLINE void ints_store(void *target, Ints ints) {
    vst1q_u8(target, vreinterpretq_u8_s32(ints));
}

ALWAYS_INLINE Ints ints_splat(int32_t value) {
    return vdupq_n_s32(value);
}

ALWAYS_INLINE Ints ints_add(Ints a, Ints b) {
    return vaddq_s32(a, b);
}

/* The first of each pair, and then the second of each. A tile does this once for many products. */
ALWAYS_INLINE int16x8_t unzip_pairs(Ints pairs) {
    static const uint8_t order[] = {0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15};
    return vreinterpretq_s16_u8(vqtbl1q_u8(vreinterpretq_u8_s32(pairs), vld1q_u8(order)));
}

ALWAYS_INLINE Ints ints_add_pairs(Ints a, Ints b, Ints sums) {
    int16x8_t left = unzip_pairs(a);
    int16x8_t right = unzip_pairs(b);
    return vmlal_high_s16(vmlal_s16(sums, vget_low_s16(left), vget_low_s16(right)), left, right);
}

ALWAYS_INLINE Vec vec_load_words(const void *source) {
    return vcvtq_f32_s32(vmovl_s16(vreinterpret_s16_u8(vld1_u8(source))));
}

ALWAYS_INLINE Vec vec_load_unsigned_words(const void *source) {
    return vcvtq_f32_u32(vmovl_u16(vreinterpret_u16_u8(vld1_u8(source))));
}

ALWAYS_INLINE Vec vec_load_bytes(const void *source) {
    uint32_t four;
    memcpy(&four, source, sizeof four);
    return vcvtq_f32_s32(vmovl_s16(vget_low_s16(vmovl_s8(vreinterpret_s8_u32(vdup_n_u32(four))))));
}

ALWAYS_INLINE Vec vec_load_unsigned_bytes(const void *source) {
    uint32_t four;
    memcpy(&four, source, sizeof four);
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(vreinterpret_u8_u32(vdup_n_u32(four))))));
}

ALWAYS_INLINE Vec vec_from_ints(Ints ints) {
    return vcvtq_f32_s32(ints);
}

ALWAYS_INLINE void vec_store_words(void *target, Vec integers) {
    vst1_u8(target, vreinterpret_u8_s16(vmovn_s32(vcvtq_s32_f32(integers))));
}

ALWAYS_INLINE void vec_store_unsigned_words(void *target, Vec integers) {
    vec_store_words(target, integers);
}

ALWAYS_INLINE void vec_store_bytes(void *target, Vec integers) {
    int16x4_t words = vmovn_s32(vcvtq_s32_f32(integers));
    int32_t bytes = vget_lane_s32(vreinterpret_s32_s8(vmovn_s16(vcombine_s16(words, words))), 0);
    memcpy(target, &bytes, sizeof bytes);
}

#endif
