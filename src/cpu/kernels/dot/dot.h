/* The dot product instructions: VNNI, and Arm's. They add in 32 bits, so they never saturate.
 *
 *   dot_add_quads   takes each lane as four bytes: from LOWEST_BYTE on the left, and else signed
 *   dot_add_pairs   as ints_add_pairs
 *   Words           sixteen int16s */
#ifndef LICHEN_CPU_KERNELS_DOT_DOT_H
#define LICHEN_CPU_KERNELS_DOT_DOT_H

#include "cpu/kernels/set.h"

#ifdef LICHEN_ISA_NEON

enum { LOWEST_BYTE = INT8_MIN };

ALWAYS_INLINE Ints dot_add_quads(Ints left, Ints right, Ints sums) {
    return vdotq_s32(sums, vreinterpretq_s8_s32(left), vreinterpretq_s8_s32(right));
}

ALWAYS_INLINE Ints dot_add_pairs(Ints left, Ints right, Ints sums) {
    return ints_add_pairs(left, right, sums);
}

typedef int16x8x2_t Words;

ALWAYS_INLINE Words words_load(const void *source) {
    const uint8_t *bytes = source;
    return (Words){
        {vreinterpretq_s16_u8(vld1q_u8(bytes)), vreinterpretq_s16_u8(vld1q_u8(bytes + 16))}};
}

ALWAYS_INLINE Words words_min(Words a, Words b) {
    return (Words){{vminq_s16(a.val[0], b.val[0]), vminq_s16(a.val[1], b.val[1])}};
}

ALWAYS_INLINE void words_store_bytes(void *target, Words words, int16_t taken) {
    int8x8_t low = vmovn_s16(vsubq_s16(words.val[0], vdupq_n_s16(taken)));
    vst1q_s8(target, vmovn_high_s16(low, vsubq_s16(words.val[1], vdupq_n_s16(taken))));
}

#else

enum { LOWEST_BYTE = 0 };

#ifdef LICHEN_ISA_AVX512
#define VNNI(name) _mm512_##name##_epi32
#else
#define VNNI(name) _mm256_##name##_avx_epi32
#endif

ALWAYS_INLINE Ints dot_add_quads(Ints left, Ints right, Ints sums) {
    return VNNI(dpbusd)(sums, left, right);
}

ALWAYS_INLINE Ints dot_add_pairs(Ints left, Ints right, Ints sums) {
    return VNNI(dpwssd)(sums, left, right);
}

typedef __m256i Words;

ALWAYS_INLINE Words words_load(const void *source) {
    return _mm256_loadu_si256(source);
}

ALWAYS_INLINE Words words_min(Words a, Words b) {
    return _mm256_min_epi16(a, b);
}

ALWAYS_INLINE void words_store_bytes(void *target, Words words, int16_t taken) {
    words = _mm256_sub_epi16(words, _mm256_set1_epi16(taken));
    _mm_storeu_si128(target, _mm_packus_epi16(_mm256_castsi256_si128(words),
                                              _mm256_extracti128_si256(words, 1)));
}

#endif

#endif
