/* Primitives that move elements without looking at them, so that they take any type. */
#ifndef LICHEN_GRAPH_MOVEMENT_H
#define LICHEN_GRAPH_MOVEMENT_H

#include "graph/graph.h"

Tensor *lc_concat(Graph *graph, Tensor *const *inputs, int count, int axis);

/* Replaces `axis` by the axes of `indices`, as numpy.take does. An index may count from the end;
 * one out of range fails the run. */
Tensor *lc_gather(Graph *graph, Tensor *input, Tensor *indices, int axis);

/* Repeats the whole of an axis, which is counted from the start. */
Tensor *lc_tile(Graph *graph, Tensor *x, int axis, int64_t times);

/* Repeats each element `block` times along the axis, up to `size` elements in all. */
Tensor *lc_repeat_blocks(Graph *graph, Tensor *tensor, int axis, int64_t block, int64_t size);

/* The same for the whole axis, keeping the order in memory. */
Tensor *lc_repeat_each(Graph *graph, Tensor *input, int axis, int64_t times);

/* lc_select, for strings and complex numbers too. */
Tensor *lc_select_any(Graph *graph, Tensor *condition, Tensor *a, Tensor *b);

/* The same bytes as another type. A narrower one adds a last axis, and a wider one consumes it. */
Tensor *lc_bit_cast(Graph *graph, Tensor *input, lichen_type type);

typedef enum PadMode {
    PAD_CONSTANT,
    PAD_EDGE,      /* a a | a b c | c c */
    PAD_REFLECT,   /* c b | a b c | b a */
    PAD_SYMMETRIC, /* b a | a b c | c b */
    PAD_WRAP       /* b c | a b c | a b */
} PadMode;

/* `before` and `after` have an amount for each axis; a negative one crops. `fill` has one element,
 * or is NULL for zero. */
Tensor *lc_pad(Graph *graph, Tensor *input, const int64_t *before, const int64_t *after,
               PadMode mode, Tensor *fill);

/* Zeros that lie round a tensor, with an amount for each of its axes. */
typedef struct Margins {
    Tensor *inner;
    Tensor *padded;
    int64_t before[MAX_RANK];
    int64_t after[MAX_RANK];
} Margins;

/* If the tensor is a result of lc_pad with zeros, perhaps transposed, gives what it was made from,
 * in its own order of axes. A window can then read that, and the padded copy is never made. */
bool lc_find_margins(Graph *graph, Tensor *tensor, Margins *margins);

/* Sets neighbours a positive distance apart along each axis, with `fill` between them. */
Tensor *lc_dilate(Graph *graph, Tensor *input, const int64_t *dilations, Tensor *fill);

/* The int64 numbers from 0 up to `count`. */
Tensor *lc_iota(Graph *graph, int64_t count);

/* The numbers from `start` up to, but without, `limit`. It reads all three scalars. Floats are
 * counted in `precision`, which decides whether one within rounding of the limit is among them. */
Tensor *lc_range(Graph *graph, Tensor *start, Tensor *limit, Tensor *step, lichen_type precision);

/* ---- Nodes ---------------------------------------------------------------------------------- */

/* The attributes of both are the axis, as an int64_t. */
extern const Primitive lc_concat_primitive;
extern const Primitive lc_gather_primitive;

/* Where in `whole` a concatenation's input belongs. `start` is where along the axis that is, and
 * moves on to the next. The input may be there already. */
Tensor lc_concat_place(const Node *concat, const Tensor *whole, int input, int64_t *start);

#endif
