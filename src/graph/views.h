/* Rearranging a tensor by its strides. Only the functions that say so ever copy. */
#ifndef LICHEN_GRAPH_VIEWS_H
#define LICHEN_GRAPH_VIEWS_H

#include "graph/graph.h"

/* Axis i of the result is axis `permutation[i]` of the tensor. */
Tensor *lc_transpose(Graph *graph, Tensor *tensor, const int64_t *permutation, int64_t count);

/* The same for an order known to be valid, and its inverse. */
Tensor *lc_permute(Graph *graph, Tensor *tensor, const AxisOrder *order);
Tensor *lc_unpermute(Graph *graph, Tensor *tensor, const AxisOrder *order);

/* Moves one axis, and keeps the others in order. */
Tensor *lc_move_axis(Graph *graph, Tensor *tensor, int from, int to);

/* `count` elements of an axis, from `start`, `step` apart. A negative step runs backwards. */
Tensor *lc_slice(Graph *graph, Tensor *tensor, int axis, int64_t start, int64_t count,
                 int64_t step);

/* Replaces an axis by [frames, length]: runs that start `step` apart, and may overlap. `length` is
 * from 1 to the axis's size, and `step` is positive. */
Tensor *lc_frames(Graph *graph, Tensor *tensor, int axis, int64_t length, int64_t step);

/* NumPy's broadcasting. */
Shape lc_broadcast_shapes(Graph *graph, const Shape *a, const Shape *b);
Tensor *lc_broadcast(Graph *graph, Tensor *tensor, Shape shape);

/* Inserts, or removes, an axis of size 1. */
Tensor *lc_unsqueeze(Graph *graph, Tensor *tensor, int axis);
Tensor *lc_squeeze(Graph *graph, Tensor *tensor, int axis);

/* Copies where strides cannot say it. */
Tensor *lc_reshape(Graph *graph, Tensor *tensor, Shape shape);

/* The tensor itself if it is dense in that order, or else a copy that is. */
Tensor *lc_arrange(Graph *graph, Tensor *tensor, const AxisOrder *order);
Tensor *lc_row_major(Graph *graph, Tensor *tensor);

/* The tensor itself if its last axis has adjacent elements, or else a row-major copy. */
Tensor *lc_with_adjacent_columns(Graph *graph, Tensor *tensor);

#endif
