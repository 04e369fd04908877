#ifndef LICHEN_CPU_KERNELS_VECTOR_AVX512_H
#define LICHEN_CPU_KERNELS_VECTOR_AVX512_H

#include "base/compiler.h"

#ifdef LICHEN_EMULATE_AVX512
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>
/* It lacks these. */
#define _mm512_cvtepi8_epi32(a) _mm512_cvtepi16_epi32(_mm256_cvtepi8_epi16(a))
#define _mm512_cvtepu8_epi32(a) _mm512_cvtepi16_epi32(_mm256_cvtepu8_epi16(a))
#define _mm512_cvtepi32_epi16(a)                                                                   \
    _mm512_cvtsepi32_epi16(                                                                        \
        _mm512_sub_epi32(_mm512_and_si512(_mm512_add_epi32(a, _mm512_set1_epi32(0x8000)),          \
                                          _mm512_set1_epi32(0xFFFF)),                              \
                         _mm512_set1_epi32(0x8000)))
#define _mm512_cvtepi32_epi8(a)                                                                    \
    _mm512_castsi512_si128(_mm512_castsi256_si512(                                                 \
        _mm512_cvtepi16_epi8(_mm512_castsi256_si512(_mm512_cvtsepi32_epi16(a)))))
#else
#include <immintrin.h>
#endif

#define KERNEL(name) name##_avx512
#define SET_NAME "avx512"
#define DOT_SET_NAME "avx512-vnni"
#define TILE_VECTORS 4

enum { LANES = 16 };

typedef __m512 Vec;
typedef __mmask16 VecMask;

ALWAYS_INLINE Vec vec_load(const float *source) {
    return _mm512_loadu_ps(source);
}

ALWAYS_INLINE void vec_store(float *target, Vec vector) {
    _mm512_storeu_ps(target, vector);
}

ALWAYS_INLINE Vec vec_splat(float value) {
    return _mm512_set1_ps(value);
}

ALWAYS_INLINE Vec vec_add(Vec a, Vec b) {
    return _mm512_add_ps(a, b);
}

ALWAYS_INLINE Vec vec_subtract(Vec a, Vec b) {
    return _mm512_sub_ps(a, b);
}

ALWAYS_INLINE Vec vec_multiply(Vec a, Vec b) {
    return _mm512_mul_ps(a, b);
}

ALWAYS_INLINE Vec vec_divide(Vec a, Vec b) {
    return _mm512_div_ps(a, b);
}

ALWAYS_INLINE Vec vec_min(Vec a, Vec b) {
    return _mm512_min_ps(a, b);
}

ALWAYS_INLINE Vec vec_max(Vec a, Vec b) {
    return _mm512_max_ps(a, b);
}

ALWAYS_INLINE Vec vec_multiply_add(Vec a, Vec b, Vec c) {
    return _mm512_fmadd_ps(a, b, c);
}

ALWAYS_INLINE Vec vec_abs(Vec a) {
    return _mm512_andnot_ps(vec_splat(-0.0F), a);
}

ALWAYS_INLINE Vec vec_sqrt(Vec a) {
    return _mm512_sqrt_ps(a);
}

#define HAS_ROUNDING

ALWAYS_INLINE Vec vec_round(Vec a) {
    return _mm512_roundscale_ps(a, _MM_FROUND_TO_NEAREST_INT);
}

ALWAYS_INLINE Vec vec_floor(Vec a) {
    return _mm512_roundscale_ps(a, _MM_FROUND_TO_NEG_INF);
}

ALWAYS_INLINE VecMask vec_less(Vec a, Vec b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

ALWAYS_INLINE VecMask vec_less_equal(Vec a, Vec b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

ALWAYS_INLINE VecMask vec_equal(Vec a, Vec b) {
    return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ);
}

ALWAYS_INLINE Vec vec_select(VecMask mask, Vec if_true, Vec if_false) {
    return _mm512_mask_blend_ps(mask, if_false, if_true);
}

ALWAYS_INLINE Vec vec_bits_as_number(Vec a) {
    return _mm512_cvtepi32_ps(_mm512_castps_si512(a));
}

ALWAYS_INLINE Vec vec_bits_to_exponent(Vec a) {
    return _mm512_castsi512_ps(_mm512_slli_epi32(_mm512_castps_si512(a), 23));
}

/* SIMDe's masked moves touch the lanes that they leave out. */
#ifndef LICHEN_EMULATE_AVX512
#define HAS_LOAD_PART
#define HAS_STORE_PART

ALWAYS_INLINE Vec vec_load_part(const float *source, int64_t count) {
    return _mm512_maskz_loadu_ps((__mmask16)((1U << count) - 1), source);
}

ALWAYS_INLINE void vec_store_part(float *target, Vec vector, int64_t count) {
    _mm512_mask_storeu_ps(target, (__mmask16)((1U << count) - 1), vector);
}
#endif

ALWAYS_INLINE float vec_sum_of_lanes(Vec a) {
    a = _mm512_add_ps(a, _mm512_shuffle_f32x4(a, a, 0x4E));
    a = _mm512_add_ps(a, _mm512_shuffle_f32x4(a, a, 0xB1));
    __m128 four = _mm512_castps512_ps128(a);
    four = _mm_add_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_add_ss(four, _mm_shuffle_ps(four, four, 1)));
}

ALWAYS_INLINE float vec_max_of_lanes(Vec a) {
    a = _mm512_max_ps(a, _mm512_shuffle_f32x4(a, a, 0x4E));
    a = _mm512_max_ps(a, _mm512_shuffle_f32x4(a, a, 0xB1));
    __m128 four = _mm512_castps512_ps128(a);
    four = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_max_ss(four, _mm_shuffle_ps(four, four, 1)));
}

/* ---- Integers ------------------------------------------------------------------------------- */

typedef __m512i Ints;

ALWAYS_INLINE Ints ints_load(const void *source) {
    return _mm512_loadu_si512(source);
}

ALWAYS_INLINE void ints_store(void *target, Ints ints) {
    _mm512_storeu_si512(target, ints);
}

ALWAYS_INLINE Ints ints_splat(int32_t value) {
    return _mm512_set1_epi32(value);
}

ALWAYS_INLINE Ints ints_add(Ints a, Ints b) {
    return _mm512_add_epi32(a, b);
}

ALWAYS_INLINE Ints ints_add_pairs(Ints a, Ints b, Ints sums) {
    return _mm512_add_epi32(_mm512_madd_epi16(a, b), sums);
}

ALWAYS_INLINE Vec vec_load_words(const void *source) {
    return _mm512_cvtepi32_ps(_mm512_cvtepi16_epi32(_mm256_loadu_si256(source)));
}

ALWAYS_INLINE Vec vec_load_unsigned_words(const void *source) {
    return _mm512_cvtepi32_ps(_mm512_cvtepu16_epi32(_mm256_loadu_si256(source)));
}

ALWAYS_INLINE Vec vec_load_bytes(const void *source) {
    return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128(source)));
}

ALWAYS_INLINE Vec vec_load_unsigned_bytes(const void *source) {
    return _mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_si128(source)));
}

ALWAYS_INLINE Vec vec_from_ints(Ints ints) {
    return _mm512_cvtepi32_ps(ints);
}

ALWAYS_INLINE void vec_store_words(void *target, Vec integers) {
    _mm256_storeu_si256(target, _mm512_cvtsepi32_epi16(_mm512_cvtps_epi32(integers)));
}

ALWAYS_INLINE void vec_store_unsigned_words(void *target, Vec integers) {
    _mm256_storeu_si256(target, _mm512_cvtepi32_epi16(_mm512_cvtps_epi32(integers)));
}

ALWAYS_INLINE void vec_store_bytes(void *target, Vec integers) {
    _mm_storeu_si128(target, _mm512_cvtepi32_epi8(_mm512_cvtps_epi32(integers)));
}

#endif
