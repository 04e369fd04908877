/* Gaussian elimination of square float matrices, [batch..., n, n], in float64. */
#ifndef LICHEN_GRAPH_ELIMINATION_H
#define LICHEN_GRAPH_ELIMINATION_H

#include "graph/graph.h"

Tensor *lc_determinant(Graph *graph, Tensor *matrices);

/* A singular matrix gives infinities and NaNs. */
Tensor *lc_inverse(Graph *graph, Tensor *matrices);

#endif
