/* Moving a row of floats onto a grid of 8-bit codes that just spans it. A product of the result
 * with dequantised weights is what runtimes compute for "dynamic range" weights. */
#ifndef LICHEN_GRAPH_ROW_ROUNDING_H
#define LICHEN_GRAPH_ROW_ROUNDING_H

#include <stdint.h>

typedef enum RowRounding {
    ROUND_NOTHING,
    ROUND_SYMMETRIC, /* 127 steps to each side of zero. */
    ROUND_ASYMMETRIC /* 255 steps over the elements and zero, which is one of them. */
} RowRounding;

void lc_round_row(RowRounding rounding, float *row, int64_t count);

#endif
