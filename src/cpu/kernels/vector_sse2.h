#ifndef LICHEN_CPU_KERNELS_VECTOR_SSE2_H
#define LICHEN_CPU_KERNELS_VECTOR_SSE2_H

#include "base/compiler.h"

#include <emmintrin.h>
#include <string.h>

#define KERNEL(name) name##_sse2
#define SET_NAME "sse2"
#define TILE_VECTORS 2

enum { LANES = 4 };

typedef __m128 Vec;
typedef __m128 VecMask;

ALWAYS_INLINE Vec vec_load(const float *source) {
    return _mm_loadu_ps(source);
}

ALWAYS_INLINE void vec_store(float *target, Vec vector) {
    _mm_storeu_ps(target, vector);
}

ALWAYS_INLINE Vec vec_splat(float value) {
    return _mm_set1_ps(value);
}

ALWAYS_INLINE Vec vec_add(Vec a, Vec b) {
    return _mm_add_ps(a, b);
}

ALWAYS_INLINE Vec vec_subtract(Vec a, Vec b) {
    return _mm_sub_ps(a, b);
}

ALWAYS_INLINE Vec vec_multiply(Vec a, Vec b) {
    return _mm_mul_ps(a, b);
}

ALWAYS_INLINE Vec vec_divide(Vec a, Vec b) {
    return _mm_div_ps(a, b);
}

ALWAYS_INLINE Vec vec_min(Vec a, Vec b) {
    return _mm_min_ps(a, b);
}

ALWAYS_INLINE Vec vec_max(Vec a, Vec b) {
    return _mm_max_ps(a, b);
}

ALWAYS_INLINE Vec vec_multiply_add(Vec a, Vec b, Vec c) {
    return _mm_add_ps(_mm_mul_ps(a, b), c);
}

ALWAYS_INLINE Vec vec_abs(Vec a) {
    return _mm_andnot_ps(vec_splat(-0.0F), a);
}

ALWAYS_INLINE Vec vec_sqrt(Vec a) {
    return _mm_sqrt_ps(a);
}

ALWAYS_INLINE VecMask vec_less(Vec a, Vec b) {
    return _mm_cmplt_ps(a, b);
}

ALWAYS_INLINE VecMask vec_less_equal(Vec a, Vec b) {
    return _mm_cmple_ps(a, b);
}

ALWAYS_INLINE VecMask vec_equal(Vec a, Vec b) {
    return _mm_cmpeq_ps(a, b);
}

ALWAYS_INLINE Vec vec_select(VecMask mask, Vec if_true, Vec if_false) {
    return _mm_or_ps(_mm_and_ps(mask, if_true), _mm_andnot_ps(mask, if_false));
}

ALWAYS_INLINE Vec vec_bits_as_number(Vec a) {
    return _mm_cvtepi32_ps(_mm_castps_si128(a));
}

ALWAYS_INLINE Vec vec_bits_to_exponent(Vec a) {
    return _mm_castsi128_ps(_mm_slli_epi32(_mm_castps_si128(a), 23));
}

ALWAYS_INLINE float vec_sum_of_lanes(Vec a) {
    a = _mm_add_ps(a, _mm_movehl_ps(a, a));
    return _mm_cvtss_f32(_mm_add_ss(a, _mm_shuffle_ps(a, a, 1)));
}

ALWAYS_INLINE float vec_max_of_lanes(Vec a) {
    a = _mm_max_ps(a, _mm_movehl_ps(a, a));
    return _mm_cvtss_f32(_mm_max_ss(a, _mm_shuffle_ps(a, a, 1)));
}

/* ---- Integers ------------------------------------------------------------------------------- */

typedef __m128i Ints;

ALWAYS_INLINE Ints ints_load(const void *source) {
    return _mm_loadu_si128(source);
}

ALWAYS_INLINE void ints_store(void *target, Ints ints) {
    _mm_storeu_si128(target, ints);
}

ALWAYS_INLINE Ints ints_splat(int32_t value) {
    return _mm_set1_epi32(value);
}

ALWAYS_INLINE Ints ints_add(Ints a, Ints b) {
    return _mm_add_epi32(a, b);
}

ALWAYS_INLINE Ints ints_add_pairs(Ints a, Ints b, Ints sums) {
    return _mm_add_epi32(_mm_madd_epi16(a, b), sums);
}

ALWAYS_INLINE Vec vec_load_words(const void *source) {
    __m128i words = _mm_loadl_epi64(source);
    return _mm_cvtepi32_ps(_mm_srai_epi32(_mm_unpacklo_epi16(words, words), 16));
}

ALWAYS_INLINE Vec vec_load_unsigned_words(const void *source) {
    return _mm_cvtepi32_ps(_mm_unpacklo_epi16(_mm_loadl_epi64(source), _mm_setzero_si128()));
}

/* Four bytes, each at the top of a lane. */
ALWAYS_INLINE Ints bytes_on_top(const void *source) {
    int32_t four;
    memcpy(&four, source, sizeof four);
    __m128i pairs = _mm_unpacklo_epi8(_mm_cvtsi32_si128(four), _mm_cvtsi32_si128(four));
    return _mm_unpacklo_epi16(pairs, pairs);
}

ALWAYS_INLINE Vec vec_load_bytes(const void *source) {
    return _mm_cvtepi32_ps(_mm_srai_epi32(bytes_on_top(source), 24));
}

ALWAYS_INLINE Vec vec_load_unsigned_bytes(const void *source) {
    return _mm_cvtepi32_ps(_mm_srli_epi32(bytes_on_top(source), 24));
}

ALWAYS_INLINE Vec vec_from_ints(Ints ints) {
    return _mm_cvtepi32_ps(ints);
}

ALWAYS_INLINE __m128i words_of(Vec integers) {
    Ints ints = _mm_cvtps_epi32(integers);
    return _mm_packs_epi32(ints, ints);
}

ALWAYS_INLINE void vec_store_words(void *target, Vec integers) {
    _mm_storel_epi64(target, words_of(integers));
}

ALWAYS_INLINE void vec_store_unsigned_words(void *target, Vec integers) {
    Ints ints = _mm_srai_epi32(_mm_slli_epi32(_mm_cvtps_epi32(integers), 16), 16);
    _mm_storel_epi64(target, _mm_packs_epi32(ints, ints));
}

ALWAYS_INLINE void vec_store_bytes(void *target, Vec integers) {
    __m128i low_bytes = _mm_and_si128(words_of(integers), _mm_set1_epi16(UINT8_MAX));
    int32_t bytes = _mm_cvtsi128_si32(_mm_packus_epi16(low_bytes, low_bytes));
    memcpy(target, &bytes, sizeof bytes);
}

#endif
