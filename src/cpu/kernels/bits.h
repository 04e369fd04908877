/* Counting and finding the set bits of a mask, with no branch. */
#ifndef LICHEN_CPU_KERNELS_BITS_H
#define LICHEN_CPU_KERNELS_BITS_H

#include "base/compiler.h"

#define IN_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* In each byte, how many bits are set up to its end. */
ALWAYS_INLINE uint64_t running_counts(uint64_t bits) {
    bits -= bits >> 1 & IN_EACH_BYTE(0x55);
    bits = (bits & IN_EACH_BYTE(0x33)) + (bits >> 2 & IN_EACH_BYTE(0x33));
    return IN_EACH_BYTE((bits + (bits >> 4)) & IN_EACH_BYTE(0x0F));
}

/* Compilers know this for their own instruction. */
ALWAYS_INLINE int count_bits(uint64_t bits) {
    return (int)(running_counts(bits) >> 56);
}

ALWAYS_INLINE int count_bytes_up_to(uint64_t bytes, int limit) {
    uint64_t tops = (IN_EACH_BYTE(0x80 + (uint64_t)limit) - bytes) & IN_EACH_BYTE(0x80);
    return (int)(IN_EACH_BYTE(tops >> 7) >> 56);
}

/* The place of the set bit that has `skipped` others below it. */
ALWAYS_INLINE int find_bit(uint64_t bits, int skipped) {
    uint64_t counts = running_counts(bits);
    int shift = 8 * count_bytes_up_to(counts, skipped);
    skipped -= (int)(counts << 8 >> shift & 0xFF);
    uint64_t one_a_byte = IN_EACH_BYTE(bits >> shift & 0xFF) & UINT64_C(0x8040201008040201);
    uint64_t ones = (one_a_byte + IN_EACH_BYTE(0x7F)) >> 7 & IN_EACH_BYTE(1);
    return shift + count_bytes_up_to(IN_EACH_BYTE(ones), skipped);
}

#endif
