#ifndef LICHEN_GRAPH_MATMUL_H
#define LICHEN_GRAPH_MATMUL_H

#include "graph/graph.h"

/* NumPy's matmul: batch axes broadcast, and a vector is a row on the left, a column on the right.
 * Transpose an operand by a view, and add a bias by a map; neither costs a pass. */
Tensor *lc_matmul(Graph *graph, Tensor *a, Tensor *b);

/* [batch..., M, K] with adjacent columns, by [batch..., K, N]. */
extern const Primitive lc_matmul_primitive;

#endif
