#ifndef LICHEN_GRAPH_MATMUL_H
#define LICHEN_GRAPH_MATMUL_H

#include "graph/graph.h"

/* NumPy's matmul: batch axes broadcast, and a vector is a row on the left, a column on the right.
 * Transpose an operand by a view, and add a bias by a map; neither costs a pass. */
Tensor *lc_matmul(Graph *graph, Tensor *a, Tensor *b);

/* [batch..., M, K] with adjacent columns, by [batch..., K, N]. */
extern const Primitive lc_matmul_primitive;

/* For reference kernels: adds the dot product of two strided vectors to `sum`. */
void lc_accumulate_products(lichen_type type, const void *a, int64_t a_stride, const void *b,
                            int64_t b_stride, int64_t count, Number *sum);

#endif
