/* Steps that layers of several families share. Sequences are [batch, features, time]. */
#ifndef LICHEN_DL4J_STEPS_H
#define LICHEN_DL4J_STEPS_H

#include "graph/steps.h"

/* `x` times weights that are [outputs, inputs], along its last axis. `bias` may be NULL. */
Tensor *lc_dl4j_project(Graph *graph, Tensor *x, Tensor *weights, Tensor *bias);

/* Adds a value for each channel, unless `bias` is NULL. */
Tensor *lc_dl4j_add_bias(Graph *graph, Tensor *x, Tensor *bias);

/* Layer normalisation along the last axis. */
Tensor *lc_dl4j_standardize(Graph *graph, Tensor *x, Tensor *gain);

/* Runs backwards along an axis. */
Tensor *lc_dl4j_reverse(Graph *graph, Tensor *x, int axis);

/* The view in which column-major order is row-major. */
Tensor *lc_dl4j_reverse_axes(Graph *graph, Tensor *x);

/* One element of an axis, without that axis. */
Tensor *lc_dl4j_pick(Graph *graph, Tensor *x, int axis, int64_t index);

/* Sizes for the elements of `x`, of which one may be negative, for all that are left. */
Shape lc_dl4j_complete_shape(Graph *graph, const Tensor *x, Integers sizes);

/* The length of each vector along the axes, which stay with size 1. */
Tensor *lc_dl4j_norm(Graph *graph, Tensor *x, AxisSet axes);

/* A mask of [batch, time], checked against a sequence of [batch, features, time] and shaped to
 * broadcast against it. */
Tensor *lc_dl4j_time_mask(Graph *graph, Tensor *mask, const Tensor *sequence);

/* From [batch, time] to [time * batch, 1]. */
Tensor *lc_dl4j_mask_as_column(Graph *graph, Tensor *mask);

/* The length of a sequence that is to get nodes for each step, which has a limit. */
int64_t lc_dl4j_unrolled_steps(Graph *graph, const Tensor *sequence);

/* Each sequence's last step that the mask, which may be NULL, does not hide. */
Tensor *lc_dl4j_last_step(Graph *graph, Tensor *sequence, Tensor *mask);

#endif
