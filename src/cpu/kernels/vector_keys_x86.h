/* See vector_keys.h. The three sets differ mostly in their intrinsics' prefixes. */
#ifndef LICHEN_CPU_KERNELS_VECTOR_KEYS_X86_H
#define LICHEN_CPU_KERNELS_VECTOR_KEYS_X86_H

#include "cpu/kernels/vector.h"

#if defined(LICHEN_ISA_AVX512) && !defined(KEYS_UP_TO_32_BYTES)
#define KEY_BITS 512
typedef __m512i Keys;
#define ON_LANES(name) _mm512_##name
#define ON_BITS(name) _mm512_##name##_si512
#elif !defined(LICHEN_ISA_SSE2)
#define KEY_BITS 256
typedef __m256i Keys;
#define ON_LANES(name) _mm256_##name
#define ON_BITS(name) _mm256_##name##_si256
#else
#define KEY_BITS 128
typedef __m128i Keys;
#define ON_LANES(name) _mm_##name
#define ON_BITS(name) _mm_##name##_si128
#endif

#define KEY_VECTOR_BYTES(size) ((int64_t)sizeof(Keys))

#define ON_KEYS(size, name, a, b)                                                                  \
    ((size) == 1   ? ON_LANES(name##_epi8)(a, b)                                                   \
     : (size) == 2 ? ON_LANES(name##_epi16)(a, b)                                                  \
                   : ON_LANES(name##_epi32)(a, b))

ALWAYS_INLINE Keys keys_load(int size, const void *source) {
    (void)size;
    return ON_BITS(loadu)((const Keys *)source);
}

ALWAYS_INLINE void keys_store(int size, void *target, Keys keys) {
    (void)size;
    ON_BITS(storeu)((Keys *)target, keys);
}

ALWAYS_INLINE Keys keys_splat(int size, int32_t key) {
    return size == 1   ? ON_LANES(set1_epi8)((char)key)
           : size == 2 ? ON_LANES(set1_epi16)((int16_t)key)
                       : ON_LANES(set1_epi32)(key);
}

ALWAYS_INLINE Keys keys_and(Keys a, Keys b) {
    return ON_BITS (and)(a, b);
}

ALWAYS_INLINE Keys keys_xor(Keys a, Keys b) {
    return ON_BITS(xor)(a, b);
}

ALWAYS_INLINE Keys keys_add(int size, Keys a, Keys b) {
    return ON_KEYS(size, add, a, b);
}

ALWAYS_INLINE Keys keys_subtract(int size, Keys a, Keys b) {
    return ON_KEYS(size, sub, a, b);
}

ALWAYS_INLINE Keys words_multiply(Keys a, Keys b) {
    return ON_LANES(mullo_epi16)(a, b);
}

#if KEY_BITS == 512

ALWAYS_INLINE Keys keys_select_less(int size, Keys a, Keys b, Keys if_true, Keys if_false) {
    return size == 1   ? _mm512_mask_mov_epi8(if_false, _mm512_cmpgt_epi8_mask(b, a), if_true)
           : size == 2 ? _mm512_mask_mov_epi16(if_false, _mm512_cmpgt_epi16_mask(b, a), if_true)
                       : _mm512_mask_mov_epi32(if_false, _mm512_cmpgt_epi32_mask(b, a), if_true);
}

ALWAYS_INLINE Keys keys_count_less(int size, Keys counts, Keys a, Keys b) {
    Keys one = keys_splat(size, 1);
    return size == 1   ? _mm512_mask_add_epi8(counts, _mm512_cmpgt_epi8_mask(b, a), counts, one)
           : size == 2 ? _mm512_mask_add_epi16(counts, _mm512_cmpgt_epi16_mask(b, a), counts, one)
                       : _mm512_mask_add_epi32(counts, _mm512_cmpgt_epi32_mask(b, a), counts, one);
}

ALWAYS_INLINE uint32_t words_less_bits(Keys a, Keys b) {
    return _mm512_cmpgt_epi16_mask(b, a);
}

#else

ALWAYS_INLINE Keys keys_select_less(int size, Keys a, Keys b, Keys if_true, Keys if_false) {
    return keys_xor(if_false, keys_and(ON_KEYS(size, cmpgt, b, a), keys_xor(if_true, if_false)));
}

ALWAYS_INLINE Keys keys_count_less(int size, Keys counts, Keys a, Keys b) {
    return keys_subtract(size, counts, ON_KEYS(size, cmpgt, b, a));
}

ALWAYS_INLINE uint32_t words_less_bits(Keys a, Keys b) {
    Keys is_less = ON_LANES(cmpgt_epi16)(b, a);
#if KEY_BITS == 256
    return (uint32_t)_mm_movemask_epi8(
        _mm_packs_epi16(_mm256_castsi256_si128(is_less), _mm256_extracti128_si256(is_less, 1)));
#else
    return (uint32_t)_mm_movemask_epi8(_mm_packs_epi16(is_less, _mm_setzero_si128()));
#endif
}

#endif

#if KEY_BITS == 128

/* It has these only for 16 bits. */
ALWAYS_INLINE Keys keys_min(int size, Keys a, Keys b) {
    return size == 2 ? _mm_min_epi16(a, b) : keys_select_less(size, a, b, a, b);
}

ALWAYS_INLINE Keys keys_max(int size, Keys a, Keys b) {
    return size == 2 ? _mm_max_epi16(a, b) : keys_select_less(size, a, b, b, a);
}

#else

ALWAYS_INLINE Keys keys_min(int size, Keys a, Keys b) {
    return ON_KEYS(size, min, a, b);
}

ALWAYS_INLINE Keys keys_max(int size, Keys a, Keys b) {
    return ON_KEYS(size, max, a, b);
}

#endif

#endif
