#ifndef LICHEN_GRAPH_MATMUL_H
#define LICHEN_GRAPH_MATMUL_H

#include "graph/graph.h"

/* NumPy's matmul: batch axes broadcast, and a vector is a row on the left, a column on the right.
 * Transpose an operand by a view, and add a bias by a map; neither costs a pass. */
Tensor *lc_matmul(Graph *graph, Tensor *a, Tensor *b);

/* Rejects shapes that cannot be multiplied. */
void lc_check_matmul(Graph *graph, const Tensor *a, const Tensor *b);

/* Makes a product of int16 operands add up in int32, which wraps. The operands have an even depth,
 * whose neighbouring elements are adjacent, and all their other strides are even. */
typedef struct IntegerSums {
    Tensor *bias; /* int32, adjacent, one for each column; or NULL. It is the node's third input. */
    lichen_type type; /* Of the result: int32, or that converted to float32. */
    /* The right operand fits int8, and all of the left is within 256 numbers of which 0 is one. */
    bool spans_bytes;
} IntegerSums;

/* `sums` may be NULL, which makes it lc_matmul. */
Tensor *lc_matmul_summing(Graph *graph, Tensor *a, Tensor *b, const IntegerSums *sums);

/* [batch..., M, K] with adjacent columns, by [batch..., K, N]. */
extern const Primitive lc_matmul_primitive;

/* For reference kernels: adds the dot product of two strided vectors to `sum`. */
void lc_accumulate_products(lichen_type type, const void *a, int64_t a_stride, const void *b,
                            int64_t b_stride, int64_t count, Number *sum);

/* Likewise: stores a sum in the node's output, with the bias of its column if it has one. */
void lc_store_sum(const Node *node, const Call *call, const int64_t *index, Number sum);

#endif
