/* See vector_keys.h. */
#ifndef LICHEN_CPU_KERNELS_VECTOR_KEYS_NEON_H
#define LICHEN_CPU_KERNELS_VECTOR_KEYS_NEON_H

#include "cpu/kernels/vector.h"

typedef int8x16_t Keys;

#define KEY_VECTOR_BYTES(size) ((int64_t)sizeof(Keys))

#define ON_WORDS(name, a, b) name##_s16(vreinterpretq_s16_s8(a), vreinterpretq_s16_s8(b))
#define ON_INTS(name, a, b) name##_s32(vreinterpretq_s32_s8(a), vreinterpretq_s32_s8(b))
#define ON_KEYS(size, name, a, b)                                                                  \
    ((size) == 1   ? name##_s8(a, b)                                                               \
     : (size) == 2 ? vreinterpretq_s8_s16(ON_WORDS(name, a, b))                                    \
                   : vreinterpretq_s8_s32(ON_INTS(name, a, b)))

ALWAYS_INLINE Keys keys_load(int size, const void *source) {
    (void)size;
    return vld1q_s8(source);
}

ALWAYS_INLINE void keys_store(int size, void *target, Keys keys) {
    (void)size;
    vst1q_s8(target, keys);
}

ALWAYS_INLINE Keys keys_splat(int size, int32_t key) {
    return size == 1   ? vdupq_n_s8((int8_t)key)
           : size == 2 ? vreinterpretq_s8_s16(vdupq_n_s16((int16_t)key))
                       : vreinterpretq_s8_s32(vdupq_n_s32(key));
}

ALWAYS_INLINE Keys keys_and(Keys a, Keys b) {
    return vandq_s8(a, b);
}

ALWAYS_INLINE Keys keys_xor(Keys a, Keys b) {
    return veorq_s8(a, b);
}

ALWAYS_INLINE Keys keys_add(int size, Keys a, Keys b) {
    return ON_KEYS(size, vaddq, a, b);
}

ALWAYS_INLINE Keys keys_subtract(int size, Keys a, Keys b) {
    return ON_KEYS(size, vsubq, a, b);
}

ALWAYS_INLINE Keys keys_min(int size, Keys a, Keys b) {
    return ON_KEYS(size, vminq, a, b);
}

ALWAYS_INLINE Keys keys_max(int size, Keys a, Keys b) {
    return ON_KEYS(size, vmaxq, a, b);
}

ALWAYS_INLINE uint8x16_t keys_less(int size, Keys a, Keys b) {
    return size == 1   ? vcltq_s8(a, b)
           : size == 2 ? vreinterpretq_u8_u16(ON_WORDS(vcltq, a, b))
                       : vreinterpretq_u8_u32(ON_INTS(vcltq, a, b));
}

ALWAYS_INLINE Keys keys_select_less(int size, Keys a, Keys b, Keys if_true, Keys if_false) {
    return vbslq_s8(keys_less(size, a, b), if_true, if_false);
}

ALWAYS_INLINE Keys keys_count_less(int size, Keys counts, Keys a, Keys b) {
    return keys_subtract(size, counts, vreinterpretq_s8_u8(keys_less(size, a, b)));
}

ALWAYS_INLINE Keys words_multiply(Keys a, Keys b) {
    return vreinterpretq_s8_s16(ON_WORDS(vmulq, a, b));
}

ALWAYS_INLINE uint32_t words_less_bits(Keys a, Keys b) {
    static const uint16_t bits[] = {1, 2, 4, 8, 16, 32, 64, 128};
    return vaddvq_u16(vandq_u16(ON_WORDS(vcltq, a, b), vld1q_u16(bits)));
}

#endif
