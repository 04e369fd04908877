/* What a graph shows of the range of a tensor's elements. */
#ifndef LICHEN_FILTERS_MODEL_BOUNDS_H
#define LICHEN_FILTERS_MODEL_BOUNDS_H

#include "graph/tensor.h"

typedef struct Bounds {
    double lowest;
    double highest;
} Bounds;

Bounds lc_type_bounds(lichen_type type);

/* From the last few nodes before it, and else from its type. */
Bounds lc_tensor_bounds(const Tensor *tensor);

#endif
