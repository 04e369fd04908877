/* Linear attention: a recurrence over positions, whose state is one matrix for each head. */
#ifndef LICHEN_GRAPH_LINEAR_ATTENTION_H
#define LICHEN_GRAPH_LINEAR_ATTENTION_H

#include "graph/graph.h"

/* At each position, in float32:
 *
 *     state  = state * retention
 *     state += key x rate (value - key . state),  or key x value where there are no rates
 *     output = query . state
 *
 * The state has the heads of the values. The keys may have a divisor of those, and the queries a
 * divisor or a multiple. */
typedef struct LinearAttention {
    Tensor *queries; /* [batch, heads, positions, features], like the next two. */
    Tensor *keys;
    Tensor *values;
    Tensor *retention; /* Broadcasts to [batch, heads, positions, key features], or is NULL. */
    Tensor *rates;     /* Broadcasts to [batch, heads, positions, 1], or is NULL. */
    Tensor *state;     /* [batch, heads, key features, value features], or NULL for zeros. */
    bool keeps_history;
} LinearAttention;

typedef struct LinearAttentionResult {
    Tensor *output; /* [batch, heads, positions, value features] */
    Tensor *state;
    Tensor *history; /* [batch, positions, ...]: each position's state, if it is kept. */
} LinearAttentionResult;

LinearAttentionResult lc_linear_attention(Graph *graph, const LinearAttention *attention);

#endif
