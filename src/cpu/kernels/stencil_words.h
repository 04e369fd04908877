/* Vectors of int16s, for Sobel on bytes. Taking a run's even and odd bytes apart widens them
 * without a shuffle.
 *
 *   Words, WORDS_BYTES   a vector, and how many bytes two of them come from
 *   words_load           those bytes' even ones for half 0, and their odd ones for half 1
 *   words_length         the length of (x, y), truncated, and at most 255
 *   words_store          the two halves, as bytes */
#ifndef LICHEN_CPU_KERNELS_STENCIL_WORDS_H
#define LICHEN_CPU_KERNELS_STENCIL_WORDS_H

#include "cpu/kernels/vector.h"

#if defined(LICHEN_ISA_AVX512) || defined(LICHEN_ISA_AVX2) || defined(LICHEN_ISA_SSE2)

#if defined(LICHEN_ISA_SSE2)
typedef __m128i Words;
#define ON_LANES(name) _mm_##name
#define ON_BITS(name) _mm_##name##_si128
#else
/* Square roots set the pace, and AVX-512's are no faster than AVX2's. */
#include <immintrin.h>
typedef __m256i Words;
#define ON_LANES(name) _mm256_##name
#define ON_BITS(name) _mm256_##name##_si256
#endif

enum { WORDS_BYTES = sizeof(Words) };

ALWAYS_INLINE Words words_load(const char *source, int half) {
    Words pairs = ON_BITS(loadu)((const void *)source);
    return half == 0 ? ON_BITS (and)(pairs, ON_LANES(set1_epi16)(UINT8_MAX))
                     : ON_LANES(srli_epi16)(pairs, 8);
}

ALWAYS_INLINE Words words_add(Words a, Words b) {
    return ON_LANES(add_epi16)(a, b);
}

ALWAYS_INLINE Words words_subtract(Words a, Words b) {
    return ON_LANES(sub_epi16)(a, b);
}

ALWAYS_INLINE Words lengths_of_pairs(Words pairs) {
    return ON_LANES(cvttps_epi32)(
        ON_LANES(sqrt_ps)(ON_LANES(cvtepi32_ps)(ON_LANES(madd_epi16)(pairs, pairs))));
}

ALWAYS_INLINE Words words_length(Words x, Words y) {
    Words lengths = ON_LANES(packs_epi32)(lengths_of_pairs(ON_LANES(unpacklo_epi16)(x, y)),
                                          lengths_of_pairs(ON_LANES(unpackhi_epi16)(x, y)));
    return ON_LANES(min_epi16)(lengths, ON_LANES(set1_epi16)(UINT8_MAX));
}

ALWAYS_INLINE void words_store(char *target, Words even, Words odd) {
    ON_BITS(storeu)((void *)target, ON_BITS(or)(even, ON_LANES(slli_epi16)(odd, 8)));
}

#elif defined(LICHEN_ISA_NEON)

typedef int16x8_t Words;
enum { WORDS_BYTES = 16 };

ALWAYS_INLINE Words words_load(const char *source, int half) {
    uint16x8_t pairs = vreinterpretq_u16_u8(vld1q_u8((const uint8_t *)source));
    return vreinterpretq_s16_u16(half == 0 ? vandq_u16(pairs, vdupq_n_u16(UINT8_MAX))
                                           : vshrq_n_u16(pairs, 8));
}

ALWAYS_INLINE Words words_add(Words a, Words b) {
    return vaddq_s16(a, b);
}

ALWAYS_INLINE Words words_subtract(Words a, Words b) {
    return vsubq_s16(a, b);
}

ALWAYS_INLINE int16x4_t lengths_of_four(int16x4_t x, int16x4_t y) {
    return vmovn_s32(vcvtq_s32_f32(vsqrtq_f32(vcvtq_f32_s32(vmlal_s16(vmull_s16(x, x), y, y)))));
}

ALWAYS_INLINE Words words_length(Words x, Words y) {
    Words lengths = vcombine_s16(lengths_of_four(vget_low_s16(x), vget_low_s16(y)),
                                 lengths_of_four(vget_high_s16(x), vget_high_s16(y)));
    return vminq_s16(lengths, vdupq_n_s16(UINT8_MAX));
}

ALWAYS_INLINE void words_store(char *target, Words even, Words odd) {
    vst1q_u8((uint8_t *)target, vreinterpretq_u8_s16(vsliq_n_s16(even, odd, 8)));
}

#else

typedef int Words;
enum { WORDS_BYTES = 2 };

ALWAYS_INLINE Words words_load(const char *source, int half) {
    return (uint8_t)source[half];
}

ALWAYS_INLINE Words words_add(Words a, Words b) {
    return a + b;
}

ALWAYS_INLINE Words words_subtract(Words a, Words b) {
    return a - b;
}

ALWAYS_INLINE Words words_length(Words x, Words y) {
    return (Words)vec_min(sqrtf((float)(x * x + y * y)), UINT8_MAX);
}

ALWAYS_INLINE void words_store(char *target, Words even, Words odd) {
    const uint8_t bytes[] = {(uint8_t)even, (uint8_t)odd};
    memcpy(target, bytes, sizeof bytes);
}

#endif

#endif
