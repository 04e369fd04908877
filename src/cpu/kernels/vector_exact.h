/* What it takes to settle a comparison of floats exactly:
 *
 *   vec_mask_bits    a bit for each lane that is true, from the lowest up
 *   ints_from_vec    for floats that are integers and fit
 *   ints_multiply    the products wrap */
#ifndef LICHEN_CPU_KERNELS_VECTOR_EXACT_H
#define LICHEN_CPU_KERNELS_VECTOR_EXACT_H

#include "cpu/kernels/vector.h"

ALWAYS_INLINE uint32_t vec_mask_bits(VecMask mask) {
#if defined(LICHEN_ISA_AVX2)
    return (uint32_t)_mm256_movemask_ps(mask);
#elif defined(LICHEN_ISA_SSE2)
    return (uint32_t)_mm_movemask_ps(mask);
#elif defined(LICHEN_ISA_NEON)
    static const uint32_t bits[] = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(mask, vld1q_u32(bits)));
#else
    return mask;
#endif
}

ALWAYS_INLINE Ints ints_from_vec(Vec integers) {
#if defined(LICHEN_ISA_AVX512)
    return _mm512_cvtps_epi32(integers);
#elif defined(LICHEN_ISA_AVX2)
    return _mm256_cvtps_epi32(integers);
#elif defined(LICHEN_ISA_SSE2)
    return _mm_cvtps_epi32(integers);
#elif defined(LICHEN_ISA_NEON)
    return vcvtq_s32_f32(integers);
#else
    return (Ints)(int32_t)integers;
#endif
}

ALWAYS_INLINE Ints ints_multiply(Ints a, Ints b) {
#if defined(LICHEN_ISA_AVX512)
    return _mm512_mullo_epi32(a, b);
#elif defined(LICHEN_ISA_AVX2)
    return _mm256_mullo_epi32(a, b);
#elif defined(LICHEN_ISA_SSE2)
    Ints even = _mm_mul_epu32(a, b);
    Ints odd = _mm_mul_epu32(_mm_srli_epi64(a, 32), _mm_srli_epi64(b, 32));
    return _mm_or_si128(_mm_and_si128(even, _mm_set_epi32(0, -1, 0, -1)), _mm_slli_epi64(odd, 32));
#elif defined(LICHEN_ISA_NEON)
    return vmulq_s32(a, b);
#else
    return a * b;
#endif
}

#endif
