/* Arithmetic on sizes. */
#ifndef LICHEN_BASE_INTEGERS_H
#define LICHEN_BASE_INTEGERS_H

#include "base/compiler.h"

static inline int64_t min_i64(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t clamp_i64(int64_t value, int64_t low, int64_t high) {
    return min_i64(max_i64(value, low), high);
}

/* For a positive divisor. */
static inline int64_t divide_up(int64_t value, int64_t divisor) {
    return value / divisor + (value % divisor > 0);
}

static inline int64_t round_up(int64_t value, int64_t multiple) {
    return divide_up(value, multiple) * multiple;
}

static inline int64_t greatest_common_divisor(int64_t a, int64_t b) {
    return b == 0 ? a : greatest_common_divisor(b, a % b);
}

/* For factors that are not negative. Sticks at INT64_MAX, so one check serves a whole product. */
static inline int64_t multiply_saturating(int64_t a, int64_t b) {
    bool may_overflow = (a | b) > INT32_MAX && b != 0;
    return may_overflow && a > INT64_MAX / b ? INT64_MAX : a * b;
}

#endif
