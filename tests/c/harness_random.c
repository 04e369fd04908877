/* SplitMix64: unlike rand(), it gives the same numbers on every system. */
#include "harness.h"

static uint64_t state;

void random_seed(uint64_t seed) {
    state = seed;
}

static uint64_t random_bits(void) {
    state += UINT64_C(0x9E3779B97F4A7C15);
    uint64_t bits = state;
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

int64_t random_below(int64_t limit) {
    return random_between(0, limit - 1);
}

int64_t random_between(int64_t low, int64_t high) {
    uint64_t span = (uint64_t)high - (uint64_t)low;
    uint64_t offset = span == UINT64_MAX ? random_bits() : random_bits() % (span + 1);
    return (int64_t)((uint64_t)low + offset);
}

float random_float(float low, float high) {
    double fraction = (double)(random_bits() >> 11) * 0x1p-53;
    return (float)(low + fraction * ((double)high - low));
}
