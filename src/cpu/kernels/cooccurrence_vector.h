/* The operations that co-occurrence needs beyond vector.h:
 *
 *   Words, WORD_LANES     a vector of 16-bit integers, whose arithmetic wraps
 *   words_min, words_max  take them as signed; words_halve as unsigned
 *   words_count_equal     adds 1 to each count where the other two are equal
 *   ints_load_words       widens unsigned ones
 *   ints_from_vec         truncates
 *   vec_store_quads       stores each lane of four vectors side by side, `pitch` floats apart
 */
#ifndef LICHEN_CPU_KERNELS_COOCCURRENCE_VECTOR_H
#define LICHEN_CPU_KERNELS_COOCCURRENCE_VECTOR_H

#include "cpu/kernels/vector.h"

#if defined(LICHEN_ISA_AVX512) || defined(LICHEN_ISA_AVX2) || defined(LICHEN_ISA_SSE2)

#if defined(LICHEN_ISA_AVX512)
#define INTRINSIC(name) _mm512_##name
#elif defined(LICHEN_ISA_AVX2)
#define INTRINSIC(name) _mm256_##name
#else
#define INTRINSIC(name) _mm_##name
#endif

enum { WORD_LANES = 2 * LANES };

typedef Ints Words;

ALWAYS_INLINE Words words_load(const void *source) {
    return ints_load(source);
}

ALWAYS_INLINE void words_store(uint16_t *target, Words words) {
    ints_store(target, words);
}

ALWAYS_INLINE Words words_splat(int64_t value) {
    return INTRINSIC(set1_epi16)((int16_t)value);
}

ALWAYS_INLINE Words words_add(Words a, Words b) {
    return INTRINSIC(add_epi16)(a, b);
}

ALWAYS_INLINE Words words_subtract(Words a, Words b) {
    return INTRINSIC(sub_epi16)(a, b);
}

ALWAYS_INLINE Words words_multiply(Words a, Words b) {
    return INTRINSIC(mullo_epi16)(a, b);
}

ALWAYS_INLINE Words words_min(Words a, Words b) {
    return INTRINSIC(min_epi16)(a, b);
}

ALWAYS_INLINE Words words_max(Words a, Words b) {
    return INTRINSIC(max_epi16)(a, b);
}

ALWAYS_INLINE Words words_halve(Words a) {
    return INTRINSIC(srli_epi16)(a, 1);
}

ALWAYS_INLINE Words words_count_equal(Words counts, Words a, Words b) {
#if defined(LICHEN_ISA_AVX512)
    return _mm512_mask_add_epi16(counts, _mm512_cmpeq_epu16_mask(a, b), counts, words_splat(1));
#else
    return words_subtract(counts, INTRINSIC(cmpeq_epi16)(a, b));
#endif
}

ALWAYS_INLINE Ints ints_load_words(const uint16_t *source) {
#if defined(LICHEN_ISA_AVX512)
    return _mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)source));
#elif defined(LICHEN_ISA_AVX2)
    return _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)source));
#else
    return _mm_unpacklo_epi16(_mm_loadl_epi64((const void *)source), _mm_setzero_si128());
#endif
}

ALWAYS_INLINE Ints ints_subtract(Ints a, Ints b) {
    return INTRINSIC(sub_epi32)(a, b);
}

ALWAYS_INLINE Ints ints_multiply(Ints a, Ints b) {
#if defined(LICHEN_ISA_SSE2)
    Ints even = _mm_mul_epu32(a, b);
    Ints odd = _mm_mul_epu32(_mm_srli_epi64(a, 32), _mm_srli_epi64(b, 32));
    return _mm_unpacklo_epi32(_mm_shuffle_epi32(even, 0x08), _mm_shuffle_epi32(odd, 0x08));
#else
    return INTRINSIC(mullo_epi32)(a, b);
#endif
}

ALWAYS_INLINE Ints ints_from_vec(Vec a) {
    return INTRINSIC(cvttps_epi32)(a);
}

ALWAYS_INLINE uint32_t ints_sum_of_lanes(Ints a) {
#if defined(LICHEN_ISA_AVX512)
    __m256i eight = _mm256_add_epi32(_mm512_castsi512_si256(a), _mm512_extracti64x4_epi64(a, 1));
#elif defined(LICHEN_ISA_AVX2)
    __m256i eight = a;
#endif
#if defined(LICHEN_ISA_SSE2)
    __m128i four = a;
#else
    __m128i four = _mm_add_epi32(_mm256_castsi256_si128(eight), _mm256_extracti128_si256(eight, 1));
#endif
    four = _mm_add_epi32(four, _mm_shuffle_epi32(four, 0x4E));
    return (uint32_t)_mm_cvtsi128_si32(_mm_add_epi32(four, _mm_shuffle_epi32(four, 0xB1)));
}

/* Each part of 128 bits goes four places further. */
ALWAYS_INLINE void store_parts(float *target, int64_t pitch, Vec parts) {
#if defined(LICHEN_ISA_AVX512)
    _mm_storeu_ps(target, _mm512_castps512_ps128(parts));
    _mm_storeu_ps(target + 4 * pitch, _mm512_extractf32x4_ps(parts, 1));
    _mm_storeu_ps(target + 8 * pitch, _mm512_extractf32x4_ps(parts, 2));
    _mm_storeu_ps(target + 12 * pitch, _mm512_extractf32x4_ps(parts, 3));
#elif defined(LICHEN_ISA_AVX2)
    _mm_storeu_ps(target, _mm256_castps256_ps128(parts));
    _mm_storeu_ps(target + 4 * pitch, _mm256_extractf128_ps(parts, 1));
#else
    (void)pitch;
    _mm_storeu_ps(target, parts);
#endif
}

ALWAYS_INLINE void vec_store_quads(float *target, int64_t pitch, Vec a, Vec b, Vec c, Vec d) {
    Vec first_even = INTRINSIC(unpacklo_ps)(a, c);
    Vec first_odd = INTRINSIC(unpacklo_ps)(b, d);
    Vec last_even = INTRINSIC(unpackhi_ps)(a, c);
    Vec last_odd = INTRINSIC(unpackhi_ps)(b, d);
    store_parts(target, pitch, INTRINSIC(unpacklo_ps)(first_even, first_odd));
    store_parts(target + pitch, pitch, INTRINSIC(unpackhi_ps)(first_even, first_odd));
    store_parts(target + 2 * pitch, pitch, INTRINSIC(unpacklo_ps)(last_even, last_odd));
    store_parts(target + 3 * pitch, pitch, INTRINSIC(unpackhi_ps)(last_even, last_odd));
}

#elif defined(LICHEN_ISA_NEON)

enum { WORD_LANES = 2 * LANES };

typedef int16x8_t Words;

ALWAYS_INLINE Words words_load(const void *source) {
    return vld1q_s16(source);
}

ALWAYS_INLINE void words_store(uint16_t *target, Words words) {
    vst1q_u16(target, vreinterpretq_u16_s16(words));
}

ALWAYS_INLINE Words words_splat(int64_t value) {
    return vdupq_n_s16((int16_t)value);
}

/* GCC takes an overflow of signed lanes for undefined, so these three use unsigned ones. */
ALWAYS_INLINE Words words_add(Words a, Words b) {
    return vreinterpretq_s16_u16(vaddq_u16(vreinterpretq_u16_s16(a), vreinterpretq_u16_s16(b)));
}

ALWAYS_INLINE Words words_subtract(Words a, Words b) {
    return vreinterpretq_s16_u16(vsubq_u16(vreinterpretq_u16_s16(a), vreinterpretq_u16_s16(b)));
}

ALWAYS_INLINE Words words_multiply(Words a, Words b) {
    return vreinterpretq_s16_u16(vmulq_u16(vreinterpretq_u16_s16(a), vreinterpretq_u16_s16(b)));
}

ALWAYS_INLINE Words words_min(Words a, Words b) {
    return vminq_s16(a, b);
}

ALWAYS_INLINE Words words_max(Words a, Words b) {
    return vmaxq_s16(a, b);
}

ALWAYS_INLINE Words words_halve(Words a) {
    return vreinterpretq_s16_u16(vshrq_n_u16(vreinterpretq_u16_s16(a), 1));
}

ALWAYS_INLINE Words words_count_equal(Words counts, Words a, Words b) {
    return words_subtract(counts, vreinterpretq_s16_u16(vceqq_s16(a, b)));
}

ALWAYS_INLINE Ints ints_load_words(const uint16_t *source) {
    return vreinterpretq_s32_u32(vmovl_u16(vld1_u16(source)));
}

ALWAYS_INLINE Ints ints_subtract(Ints a, Ints b) {
    return vreinterpretq_s32_u32(vsubq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)));
}

ALWAYS_INLINE Ints ints_multiply(Ints a, Ints b) {
    return vreinterpretq_s32_u32(vmulq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)));
}

ALWAYS_INLINE Ints ints_from_vec(Vec a) {
    return vcvtq_s32_f32(a);
}

ALWAYS_INLINE uint32_t ints_sum_of_lanes(Ints a) {
    return vaddvq_u32(vreinterpretq_u32_s32(a));
}

ALWAYS_INLINE void vec_store_quads(float *target, int64_t pitch, Vec a, Vec b, Vec c, Vec d) {
    float32x4x2_t even = vzipq_f32(a, c);
    float32x4x2_t odd = vzipq_f32(b, d);
    vec_store(target, vzip1q_f32(even.val[0], odd.val[0]));
    vec_store(target + pitch, vzip2q_f32(even.val[0], odd.val[0]));
    vec_store(target + 2 * pitch, vzip1q_f32(even.val[1], odd.val[1]));
    vec_store(target + 3 * pitch, vzip2q_f32(even.val[1], odd.val[1]));
}

#else

enum { WORD_LANES = 1 };

typedef uint16_t Words;

ALWAYS_INLINE Words words_load(const void *source) {
    return *(const uint16_t *)source;
}

ALWAYS_INLINE void words_store(uint16_t *target, Words words) {
    *target = words;
}

ALWAYS_INLINE Words words_splat(int64_t value) {
    return (Words)value;
}

ALWAYS_INLINE Words words_add(Words a, Words b) {
    return (Words)(a + b);
}

ALWAYS_INLINE Words words_subtract(Words a, Words b) {
    return (Words)(a - b);
}

ALWAYS_INLINE Words words_multiply(Words a, Words b) {
    return (Words)((uint32_t)a * b);
}

ALWAYS_INLINE Words words_min(Words a, Words b) {
    return (int16_t)a < (int16_t)b ? a : b;
}

ALWAYS_INLINE Words words_max(Words a, Words b) {
    return (int16_t)a > (int16_t)b ? a : b;
}

ALWAYS_INLINE Words words_halve(Words a) {
    return a / 2;
}

ALWAYS_INLINE Words words_count_equal(Words counts, Words a, Words b) {
    return (Words)(counts + (a == b));
}

ALWAYS_INLINE Ints ints_load_words(const uint16_t *source) {
    return *source;
}

ALWAYS_INLINE Ints ints_subtract(Ints a, Ints b) {
    return a - b;
}

ALWAYS_INLINE Ints ints_multiply(Ints a, Ints b) {
    return a * b;
}

ALWAYS_INLINE Ints ints_from_vec(Vec a) {
    return (Ints)(int32_t)a;
}

ALWAYS_INLINE uint32_t ints_sum_of_lanes(Ints a) {
    return a;
}

ALWAYS_INLINE void vec_store_quads(float *target, int64_t pitch, Vec a, Vec b, Vec c, Vec d) {
    (void)pitch;
    memcpy(target, (const float[]){a, b, c, d}, 4 * sizeof(float));
}

#endif

#endif
