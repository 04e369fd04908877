/* Resampling one axis of a float32 or float64 tensor. The result keeps the input's memory order.
 * Taking the nearest element needs none of this: it is lc_gather. */
#ifndef LICHEN_GRAPH_RESAMPLE_H
#define LICHEN_GRAPH_RESAMPLE_H

#include "graph/graph.h"

typedef struct Interpolation {
    bool is_cubic;         /* Keys' kernel, rather than a triangle. */
    double cubic_slope;    /* Keys' a: -0.75 in PyTorch and OpenCV, -0.5 in Pillow. */
    double width;          /* Stretches the kernel, to antialias; 1 or more. */
    bool excludes_outside; /* Drops the taps beyond the ends, rather than repeat the edge. */
} Interpolation;

/* Samples the axis at `count` coordinates, in which element i lies at i. */
Tensor *lc_interpolate(Graph *graph, Tensor *input, int axis, const double *coordinates,
                       int64_t count, const Interpolation *interpolation);

/* The input is [outer, size, inner] with adjacent inner elements, the sources and the weights are
 * [count, taps], and the output is [outer, count, inner]. */
extern const Primitive lc_resample_primitive;

#endif
