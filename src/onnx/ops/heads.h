/* What the standard's attention operators share with ONNX Runtime's. */
#ifndef LICHEN_ONNX_OPS_HEADS_H
#define LICHEN_ONNX_OPS_HEADS_H

#include "graph/attention.h"
#include "onnx/operator.h"

/* These families leave their caches narrow, so they widen only what they compute on. */
static inline Tensor *widened(Graph *graph, Tensor *x) {
    return type_is_float(x->type) && x->type != LICHEN_F64 ? lc_widen(graph, x) : x;
}

/* [batch, heads, positions, features]. One of rank 3 is split into as many heads as the attribute
 * says. */
Tensor *lc_op_heads(const Op *op, Tensor *tensor, const char *attribute);

/* The attribute "scale" as ONNX Runtime reads it: zero asks for the usual one. */
double lc_op_contrib_scale(const Op *op, const Tensor *queries);

/* Puts earlier keys and values in front, and the queries after them. Both may be NULL. */
void lc_prepend_past(Graph *graph, Attention *attention, Tensor *keys, Tensor *values);

typedef struct Rotation {
    Tensor *cosines;
    Tensor *sines;
    Tensor *positions; /* The rows to take of those two tables, or NULL if that is done. */
    bool is_interleaved;
} Rotation;

/* Rejects tables that are not as wide as "rotary_embedding_dim" says, or else as the heads. */
void lc_op_check_rotation(const Op *op, const Tensor *heads, const Rotation *rotation);

Tensor *lc_rotate_heads(Graph *graph, Tensor *heads, const Rotation *rotation);

#endif
