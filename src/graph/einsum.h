/* Einstein summation, as views, reductions and matrix products. */
#ifndef LICHEN_GRAPH_EINSUM_H
#define LICHEN_GRAPH_EINSUM_H

#include "graph/graph.h"

enum { LABEL_COUNT = 64 };

/* A number below LABEL_COUNT for each axis. */
typedef struct Labels {
    int items[MAX_RANK];
    int count;
} Labels;

/* Multiplies the operands, and sums over each label that `output` lacks. A label that one operand
 * has twice takes its diagonal, and an axis of size 1 broadcasts. The output's labels are distinct,
 * and each is some operand's. */
Tensor *lc_einsum(Graph *graph, Tensor *const *operands, const Labels *labels, int count,
                  const Labels *output);

#endif
