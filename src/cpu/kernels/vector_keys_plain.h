/* See vector_keys.h. A vector is one key, with its sign extended. */
#ifndef LICHEN_CPU_KERNELS_VECTOR_KEYS_PLAIN_H
#define LICHEN_CPU_KERNELS_VECTOR_KEYS_PLAIN_H

#include "cpu/kernels/vector.h"

typedef int32_t Keys;

#define KEY_VECTOR_BYTES(size) ((int64_t)(size))

ALWAYS_INLINE Keys keys_splat(int size, int32_t key) {
    return size == 1 ? (int8_t)key : size == 2 ? (int16_t)key : key;
}

ALWAYS_INLINE Keys keys_load(int size, const void *source) {
    int16_t word = 0;
    int32_t key = 0;
    if (size == 2) {
        memcpy(&word, source, sizeof word);
    } else if (size == 4) {
        memcpy(&key, source, sizeof key);
    }
    return size == 1 ? *(const int8_t *)source : size == 2 ? word : key;
}

ALWAYS_INLINE void keys_store(int size, void *target, Keys keys) {
    if (size == 1) {
        *(int8_t *)target = (int8_t)keys;
    } else if (size == 2) {
        memcpy(target, &(int16_t){(int16_t)keys}, sizeof(int16_t));
    } else {
        memcpy(target, &keys, sizeof keys);
    }
}

ALWAYS_INLINE Keys keys_and(Keys a, Keys b) {
    return a & b;
}

ALWAYS_INLINE Keys keys_xor(Keys a, Keys b) {
    return a ^ b;
}

ALWAYS_INLINE Keys keys_add(int size, Keys a, Keys b) {
    return keys_splat(size, (int32_t)((uint32_t)a + (uint32_t)b));
}

ALWAYS_INLINE Keys keys_subtract(int size, Keys a, Keys b) {
    return keys_splat(size, (int32_t)((uint32_t)a - (uint32_t)b));
}

ALWAYS_INLINE Keys keys_select_less(int size, Keys a, Keys b, Keys if_true, Keys if_false) {
    (void)size;
    return a < b ? if_true : if_false;
}

ALWAYS_INLINE Keys keys_min(int size, Keys a, Keys b) {
    return keys_select_less(size, a, b, a, b);
}

ALWAYS_INLINE Keys keys_max(int size, Keys a, Keys b) {
    return keys_select_less(size, a, b, b, a);
}

ALWAYS_INLINE Keys keys_count_less(int size, Keys counts, Keys a, Keys b) {
    return keys_add(size, counts, a < b);
}

ALWAYS_INLINE Keys words_multiply(Keys a, Keys b) {
    return (int16_t)(a * b);
}

ALWAYS_INLINE uint32_t words_less_bits(Keys a, Keys b) {
    return a < b;
}

#endif
