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

/* Square roots set the pace, and AVX-512's are no faster than AVX2's. */
#if defined(LICHEN_ISA_AVX512) || defined(LICHEN_ISA_AVX2)

#include <immintrin.h>

typedef __m256i Words;
enum { WORDS_BYTES = 32 };

ALWAYS_INLINE Words words_load(const char *source, int half) {
    Words pairs = _mm256_loadu_si256((const void *)source);
    return half == 0 ? _mm256_and_si256(pairs, _mm256_set1_epi16(UINT8_MAX))
                     : _mm256_srli_epi16(pairs, 8);
}

ALWAYS_INLINE Words words_add(Words a, Words b) {
    return _mm256_add_epi16(a, b);
}

ALWAYS_INLINE Words words_subtract(Words a, Words b) {
    return _mm256_sub_epi16(a, b);
}

ALWAYS_INLINE __m256i lengths_of_pairs(Words pairs) {
    return _mm256_cvttps_epi32(_mm256_sqrt_ps(_mm256_cvtepi32_ps(_mm256_madd_epi16(pairs, pairs))));
}

ALWAYS_INLINE Words words_length(Words x, Words y) {
    Words lengths = _mm256_packs_epi32(lengths_of_pairs(_mm256_unpacklo_epi16(x, y)),
                                       lengths_of_pairs(_mm256_unpackhi_epi16(x, y)));
    return _mm256_min_epi16(lengths, _mm256_set1_epi16(UINT8_MAX));
}

ALWAYS_INLINE void words_store(char *target, Words even, Words odd) {
    _mm256_storeu_si256((void *)target, _mm256_or_si256(even, _mm256_slli_epi16(odd, 8)));
}

#elif defined(LICHEN_ISA_SSE2)

typedef __m128i Words;
enum { WORDS_BYTES = 16 };

ALWAYS_INLINE Words words_load(const char *source, int half) {
    Words pairs = _mm_loadu_si128((const void *)source);
    return half == 0 ? _mm_and_si128(pairs, _mm_set1_epi16(UINT8_MAX)) : _mm_srli_epi16(pairs, 8);
}

ALWAYS_INLINE Words words_add(Words a, Words b) {
    return _mm_add_epi16(a, b);
}

ALWAYS_INLINE Words words_subtract(Words a, Words b) {
    return _mm_sub_epi16(a, b);
}

ALWAYS_INLINE __m128i lengths_of_pairs(Words pairs) {
    return _mm_cvttps_epi32(_mm_sqrt_ps(_mm_cvtepi32_ps(_mm_madd_epi16(pairs, pairs))));
}

ALWAYS_INLINE Words words_length(Words x, Words y) {
    Words lengths = _mm_packs_epi32(lengths_of_pairs(_mm_unpacklo_epi16(x, y)),
                                    lengths_of_pairs(_mm_unpackhi_epi16(x, y)));
    return _mm_min_epi16(lengths, _mm_set1_epi16(UINT8_MAX));
}

ALWAYS_INLINE void words_store(char *target, Words even, Words odd) {
    _mm_storeu_si128((void *)target, _mm_or_si128(even, _mm_slli_epi16(odd, 8)));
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
