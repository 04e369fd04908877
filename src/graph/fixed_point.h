/* Fixed-point arithmetic that rounds where gemmlowp does. An integer recurrence feeds each rounding
 * back, so only the same roundings keep it in step with the runtime that it was made for. */
#ifndef LICHEN_GRAPH_FIXED_POINT_H
#define LICHEN_GRAPH_FIXED_POINT_H

#include "base/integers.h"
#include "graph/graph.h"

/* Stands for fraction * 2^(exponent - 31). */
typedef struct Multiplier {
    int32_t fraction;
    int32_t exponent; /* From -31 to 31. */
} Multiplier;

/* Rejects a ratio of scales that is not positive, or is 2^31 or more. */
Multiplier lc_multiplier(Graph *graph, double ratio);

/* 1 / sqrt(value), for a value from 1 to 2^31 - 1. */
Multiplier lc_inverse_root(int64_t value);

static inline int64_t saturate(int64_t value, int bits) {
    int64_t limit = INT64_C(1) << (bits - 1);
    return clamp_i64(value, -limit, limit - 1);
}

/* Both give value / 2^bits. The first takes ties upwards, and the second away from zero. */
static inline int64_t shift_ties_up(int64_t value, int bits) {
    return (value + ((INT64_C(1) << bits) >> 1)) >> bits;
}

static inline int64_t shift_ties_away(int64_t value, int bits) {
    return value < 0 ? -shift_ties_up(-value, bits) : shift_ties_up(value, bits);
}

static inline int64_t rescale(int64_t value, Multiplier by) {
    int64_t raised = saturate(value, 32) * (INT64_C(1) << max_i64(by.exponent, 0));
    int64_t product = shift_ties_up(saturate(raised, 32) * by.fraction, 31);
    return shift_ties_away(product, (int)max_i64(-by.exponent, 0));
}

/* Of a 16-bit number with -7 to 15 bits before its point; a sigmoid's has 3. Results have none. */
enum { GATE_WHOLE_BITS = 3, FEWEST_WHOLE_BITS = -7, MOST_WHOLE_BITS = 15 };
int64_t lc_fixed_sigmoid(int64_t x);
int64_t lc_fixed_tanh(int64_t x, int whole_bits);

/* Rescales int32 sums, adds `zero`, and saturates them to a signed type of up to 32 bits. */
Tensor *lc_rescale(Graph *graph, Tensor *sums, Multiplier by, int64_t zero, lichen_type type);

#endif
