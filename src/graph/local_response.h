#ifndef LICHEN_GRAPH_LOCAL_RESPONSE_H
#define LICHEN_GRAPH_LOCAL_RESPONSE_H

#include "graph/graph.h"

typedef struct LocalResponse {
    int64_t size; /* How many channels are summed. An even number reaches further forwards. */
    double bias;
    double alpha;
    double beta;
} LocalResponse;

/* x / (bias + alpha * sum of the neighbouring channels' squares) ^ beta, where x is
 * [batch, channels, ...]. */
Tensor *lc_normalize_locally(Graph *graph, Tensor *x, LocalResponse response);

#endif
