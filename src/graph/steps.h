/* Steps that operators of several families and formats share. */
#ifndef LICHEN_GRAPH_STEPS_H
#define LICHEN_GRAPH_STEPS_H

#include "graph/reduce.h"

typedef struct Integers {
    const int64_t *items;
    int64_t count;
    bool is_given; /* If not, it is empty. */
} Integers;

/* Distinct axes counted from the start, in the order that they were given. */
typedef struct Axes {
    int items[MAX_RANK];
    int count;
    AxisSet set;
} Axes;

Axes lc_checked_axes(Graph *graph, Integers axes, int rank);

/* The same for a list that may repeat an axis. */
AxisSet lc_axis_set(Graph *graph, Integers axes, int rank);

/* These remove axes of size 1. An empty list stands for all that there are. */
Tensor *lc_squeeze_axes(Graph *graph, Tensor *tensor, AxisSet axes);
Tensor *lc_squeeze_listed(Graph *graph, Tensor *tensor, Integers axes);

/* The axes from `first` up to, but without, `end`. */
Axes lc_axis_range(int first, int end);

/* Appends axes of size 1, so that the tensor broadcasts against leading axes. */
Tensor *lc_extend_rank(Graph *graph, Tensor *tensor, int rank);

/* Views a value for each channel as the shape of `like`, which is [batch, channels, ...]. */
Tensor *lc_per_channel(Graph *graph, Tensor *values, const Tensor *like);

/* The int64 positions along an axis of that shape, ready to broadcast against it. */
Tensor *lc_positions(Graph *graph, const Shape *shape, int axis);

/* A matrix whose rows are the axes before `axis`, and whose columns are the others. */
Tensor *lc_flatten(Graph *graph, Tensor *tensor, int axis);

/* Holds each element within `low` and `high`. */
Tensor *lc_clamp(Graph *graph, Tensor *tensor, double low, double high);

#endif
