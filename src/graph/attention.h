/* Scaled dot-product attention, and the steps that go with it.
 *
 * Tensors are [batch, heads, positions, features]. Narrow floats are computed in float32. */
#ifndef LICHEN_GRAPH_ATTENTION_H
#define LICHEN_GRAPH_ATTENTION_H

#include "graph/graph.h"

/* Whatever follows `scale` may be left zero. */
typedef struct Attention {
    Tensor *queries;
    Tensor *keys; /* With fewer heads than the queries, each serves a run of theirs. */
    Tensor *values;
    double scale;
    double soft_cap; /* Scores become soft_cap * tanh(score / soft_cap), before the bias. */

    /* These broadcast to [batch, heads, queries, keys]. */
    Tensor *bias;
    Tensor *mask; /* False hides a key. */

    /* Integers: one, or one for each of the batch. */
    Tensor *first_position; /* Where among the keys the first query stands. */
    Tensor *key_count;      /* Keys from there on are padding. */

    bool is_causal;
    /* A query sees only keys that are less than this far behind it, or ahead of it. */
    int64_t reach_behind;
    int64_t reach_ahead;

    Tensor *sinks; /* For each head, the score of one more key, whose value is zero. */
} Attention;

/* A query that sees no key gives zeros. */
Tensor *lc_attention(Graph *graph, const Attention *attention);

typedef enum AttentionStage {
    ATTENTION_SCALED,
    ATTENTION_CAPPED,
    ATTENTION_MASKED,
    ATTENTION_WEIGHTS
} AttentionStage;

/* The scores on their way, [batch, heads, queries, keys], in the type that they are computed in. */
Tensor *lc_attention_scores(Graph *graph, const Attention *attention, AttentionStage stage);

/* The last step alone: sums of the values by such weights, in the type of the weights. */
Tensor *lc_attention_blend(Graph *graph, Tensor *weights, Tensor *values);

/* The usual scale: one over the root of the number of features. */
double lc_attention_scale(const Tensor *queries);

/* From [batch, positions, heads * features], and back. */
Tensor *lc_split_heads(Graph *graph, Tensor *tensor, int64_t heads);
Tensor *lc_merge_heads(Graph *graph, Tensor *tensor);

/* Rotary position embedding: turns the leading features, in pairs, by angles that broadcast to
 * [batch, positions, pairs]. A pair is two neighbours if interleaved, or else one of each half. */
Tensor *lc_rotate_pairs(Graph *graph, Tensor *tensor, Tensor *cosines, Tensor *sines,
                        bool is_interleaved);

#endif
