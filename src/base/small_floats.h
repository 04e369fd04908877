/* The float types that are narrower than float32. */
#ifndef LICHEN_BASE_SMALL_FLOATS_H
#define LICHEN_BASE_SMALL_FLOATS_H

#include "lichen.h"

double lc_small_float_decode(lichen_type type, uint32_t bits);

/* Rounds to the nearest, ties to even. What is too large becomes infinity where the type has it,
 * else NaN where it has that, else its largest number. */
uint32_t lc_small_float_encode(lichen_type type, double value);

#endif
