/* Transposing squares as wide as a vector. Loads do the part that crosses 128-bit lanes.
 *
 *   vec_load_quads          four floats from each of LANES / 4 places, `pitch` apart
 *   vec_zip_low, _high      in each quad, alternates the first, or last, two lanes of two vectors
 */
#ifndef LICHEN_CPU_KERNELS_VECTOR_QUADS_H
#define LICHEN_CPU_KERNELS_VECTOR_QUADS_H

#include "cpu/kernels/vector.h"

#if defined(LICHEN_ISA_AVX512)

#define vec_zip_low _mm512_unpacklo_ps
#define vec_zip_high _mm512_unpackhi_ps

ALWAYS_INLINE Vec vec_load_quads(const float *source, int64_t pitch) {
    Vec quads = _mm512_broadcast_f32x4(_mm_loadu_ps(source));
    quads = _mm512_insertf32x4(quads, _mm_loadu_ps(source + pitch), 1);
    quads = _mm512_insertf32x4(quads, _mm_loadu_ps(source + 2 * pitch), 2);
    return _mm512_insertf32x4(quads, _mm_loadu_ps(source + 3 * pitch), 3);
}

#elif defined(LICHEN_ISA_AVX2)

#define vec_zip_low _mm256_unpacklo_ps
#define vec_zip_high _mm256_unpackhi_ps

ALWAYS_INLINE Vec vec_load_quads(const float *source, int64_t pitch) {
    Vec low = _mm256_castps128_ps256(_mm_loadu_ps(source));
    return _mm256_insertf128_ps(low, _mm_loadu_ps(source + pitch), 1);
}

#elif defined(LICHEN_ISA_SSE2) || defined(LICHEN_ISA_NEON)

#ifdef LICHEN_ISA_SSE2
#define vec_zip_low _mm_unpacklo_ps
#define vec_zip_high _mm_unpackhi_ps
#else
#define vec_zip_low vzip1q_f32
#define vec_zip_high vzip2q_f32
#endif

ALWAYS_INLINE Vec vec_load_quads(const float *source, int64_t pitch) {
    (void)pitch;
    return vec_load(source);
}

#endif

/* The rows of both squares are `pitch` apart. */
ALWAYS_INLINE void transpose_vectors(float *target, const float *source, int64_t pitch) {
#ifdef vec_zip_low
    UNROLL_8
    for (int64_t column = 0; column < LANES; column += 4) {
        Vec row_0 = vec_load_quads(source + column, 4 * pitch);
        Vec row_1 = vec_load_quads(source + column + pitch, 4 * pitch);
        Vec row_2 = vec_load_quads(source + column + 2 * pitch, 4 * pitch);
        Vec row_3 = vec_load_quads(source + column + 3 * pitch, 4 * pitch);
        Vec even_left = vec_zip_low(row_0, row_2);
        Vec even_right = vec_zip_high(row_0, row_2);
        Vec odd_left = vec_zip_low(row_1, row_3);
        Vec odd_right = vec_zip_high(row_1, row_3);
        vec_store(target + column * pitch, vec_zip_low(even_left, odd_left));
        vec_store(target + (column + 1) * pitch, vec_zip_high(even_left, odd_left));
        vec_store(target + (column + 2) * pitch, vec_zip_low(even_right, odd_right));
        vec_store(target + (column + 3) * pitch, vec_zip_high(even_right, odd_right));
    }
#else
    (void)pitch;
    *target = *source;
#endif
}

#endif
