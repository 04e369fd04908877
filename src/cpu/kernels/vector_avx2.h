#ifndef LICHEN_CPU_KERNELS_VECTOR_AVX2_H
#define LICHEN_CPU_KERNELS_VECTOR_AVX2_H

#include "base/compiler.h"

#include <immintrin.h>

#define KERNEL(name) name##_avx2
#define SET_NAME "avx2"
#define DOT_SET_NAME "avx2-vnni"
#define TILE_VECTORS 2
#define HAS_LOAD_PART
#define HAS_STORE_PART

enum { LANES = 8 };

typedef __m256 Vec;
typedef __m256 VecMask;

ALWAYS_INLINE Vec vec_load(const float *source) {
    return _mm256_loadu_ps(source);
}

ALWAYS_INLINE void vec_store(float *target, Vec vector) {
    _mm256_storeu_ps(target, vector);
}

ALWAYS_INLINE Vec vec_splat(float value) {
    return _mm256_set1_ps(value);
}

ALWAYS_INLINE Vec vec_add(Vec a, Vec b) {
    return _mm256_add_ps(a, b);
}

ALWAYS_INLINE Vec vec_subtract(Vec a, Vec b) {
    return _mm256_sub_ps(a, b);
}

ALWAYS_INLINE Vec vec_multiply(Vec a, Vec b) {
    return _mm256_mul_ps(a, b);
}

ALWAYS_INLINE Vec vec_divide(Vec a, Vec b) {
    return _mm256_div_ps(a, b);
}

ALWAYS_INLINE Vec vec_min(Vec a, Vec b) {
    return _mm256_min_ps(a, b);
}

ALWAYS_INLINE Vec vec_max(Vec a, Vec b) {
    return _mm256_max_ps(a, b);
}

ALWAYS_INLINE Vec vec_multiply_add(Vec a, Vec b, Vec c) {
    return _mm256_fmadd_ps(a, b, c);
}

ALWAYS_INLINE Vec vec_abs(Vec a) {
    return _mm256_andnot_ps(vec_splat(-0.0F), a);
}

ALWAYS_INLINE Vec vec_sqrt(Vec a) {
    return _mm256_sqrt_ps(a);
}

#define HAS_ROUNDING

ALWAYS_INLINE Vec vec_round(Vec a) {
    return _mm256_round_ps(a, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

ALWAYS_INLINE Vec vec_floor(Vec a) {
    return _mm256_round_ps(a, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}

ALWAYS_INLINE VecMask vec_less(Vec a, Vec b) {
    return _mm256_cmp_ps(a, b, _CMP_LT_OQ);
}

ALWAYS_INLINE VecMask vec_less_equal(Vec a, Vec b) {
    return _mm256_cmp_ps(a, b, _CMP_LE_OQ);
}

ALWAYS_INLINE VecMask vec_equal(Vec a, Vec b) {
    return _mm256_cmp_ps(a, b, _CMP_EQ_OQ);
}

ALWAYS_INLINE Vec vec_select(VecMask mask, Vec if_true, Vec if_false) {
    return _mm256_blendv_ps(if_false, if_true, mask);
}

ALWAYS_INLINE Vec vec_bits_as_number(Vec a) {
    return _mm256_cvtepi32_ps(_mm256_castps_si256(a));
}

ALWAYS_INLINE Vec vec_bits_to_exponent(Vec a) {
    return _mm256_castsi256_ps(_mm256_slli_epi32(_mm256_castps_si256(a), 23));
}

ALWAYS_INLINE Vec vec_load_part(const float *source, int64_t count) {
    /* Not vmaskmovps, which some emulators let fault on the lanes that it leaves out. */
    const float *rest = source + (count & 4);
    __m128 low = _mm_setzero_ps();
    if ((count & 1) != 0) {
        low = _mm_load_ss(source + count - 1);
    }
    if ((count & 2) != 0) {
        low = _mm_movelh_ps(_mm_setr_ps(rest[0], rest[1], 0, 0), low);
    }
    __m128 high = _mm_setzero_ps();
    if ((count & 4) != 0) {
        high = low;
        low = _mm_loadu_ps(source);
    }
    return _mm256_insertf128_ps(_mm256_castps128_ps256(low), high, 1);
}

ALWAYS_INLINE void vec_store_part(float *target, Vec vector, int64_t count) {
    __m128 rest = _mm256_castps256_ps128(vector);
    if ((count & 4) != 0) {
        _mm_storeu_ps(target, rest);
        rest = _mm256_extractf128_ps(vector, 1);
    }
    if ((count & 2) != 0) {
        _mm_store_ss(target + (count & 4), rest);
        _mm_store_ss(target + (count & 4) + 1, _mm_movehdup_ps(rest));
        rest = _mm_movehl_ps(rest, rest);
    }
    if ((count & 1) != 0) {
        _mm_store_ss(target + count - 1, rest);
    }
}

ALWAYS_INLINE float vec_sum_of_lanes(Vec a) {
    __m128 four = _mm_add_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    four = _mm_add_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_add_ss(four, _mm_shuffle_ps(four, four, 1)));
}

ALWAYS_INLINE float vec_max_of_lanes(Vec a) {
    __m128 four = _mm_max_ps(_mm256_castps256_ps128(a), _mm256_extractf128_ps(a, 1));
    four = _mm_max_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_max_ss(four, _mm_shuffle_ps(four, four, 1)));
}

/* ---- Integers ------------------------------------------------------------------------------- */

typedef __m256i Ints;

ALWAYS_INLINE Ints ints_load(const void *source) {
    return _mm256_loadu_si256(source);
}

ALWAYS_INLINE void ints_store(void *target, Ints ints) {
    _mm256_storeu_si256(target, ints);
}

ALWAYS_INLINE Ints ints_splat(int32_t value) {
    return _mm256_set1_epi32(value);
}

ALWAYS_INLINE Ints ints_add(Ints a, Ints b) {
    return _mm256_add_epi32(a, b);
}

ALWAYS_INLINE Ints ints_add_pairs(Ints a, Ints b, Ints sums) {
    return _mm256_add_epi32(_mm256_madd_epi16(a, b), sums);
}

ALWAYS_INLINE Vec vec_load_words(const void *source) {
    return _mm256_cvtepi32_ps(_mm256_cvtepi16_epi32(_mm_loadu_si128(source)));
}

ALWAYS_INLINE Vec vec_load_unsigned_words(const void *source) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu16_epi32(_mm_loadu_si128(source)));
}

ALWAYS_INLINE Vec vec_load_bytes(const void *source) {
    return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64(source)));
}

ALWAYS_INLINE Vec vec_load_unsigned_bytes(const void *source) {
    return _mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64(source)));
}

ALWAYS_INLINE Vec vec_from_ints(Ints ints) {
    return _mm256_cvtepi32_ps(ints);
}

ALWAYS_INLINE __m128i words_of(Vec integers) {
    Ints ints = _mm256_cvtps_epi32(integers);
    return _mm_packs_epi32(_mm256_castsi256_si128(ints), _mm256_extracti128_si256(ints, 1));
}

ALWAYS_INLINE void vec_store_words(void *target, Vec integers) {
    _mm_storeu_si128(target, words_of(integers));
}

ALWAYS_INLINE void vec_store_unsigned_words(void *target, Vec integers) {
    Ints ints = _mm256_cvtps_epi32(integers);
    _mm_storeu_si128(
        target, _mm_packus_epi32(_mm256_castsi256_si128(ints), _mm256_extracti128_si256(ints, 1)));
}

ALWAYS_INLINE void vec_store_bytes(void *target, Vec integers) {
    __m128i low_bytes = _mm_and_si128(words_of(integers), _mm_set1_epi16(UINT8_MAX));
    _mm_storel_epi64(target, _mm_packus_epi16(low_bytes, low_bytes));
}

#endif
