/* Random numbers. Each run of a node draws new ones, from its seed and the session's count of
 * draws. They do not depend on the thread count. */
#ifndef LICHEN_GRAPH_RANDOM_H
#define LICHEN_GRAPH_RANDOM_H

#include "graph/graph.h"

typedef enum Distribution {
    DISTRIBUTION_UNIFORM, /* From 0 up to, but without, 1. */
    DISTRIBUTION_NORMAL,
    /* Uniform too, but slower. A session's first draw is that of NumPy's RandomState(seed). */
    DISTRIBUTION_NUMPY_UNIFORM
} Distribution;

/* `type` is float32 or float64. `seed` may be NULL, for the session's. */
Tensor *lc_draw(Graph *graph, Distribution distribution, lichen_type type, const Shape *shape,
                const uint64_t *seed);

/* For [batch, classes] log-probabilities and [batch, samples] uniform numbers, the int64 class in
 * whose share of the range from 0 to 1 each number falls. */
Tensor *lc_pick_classes(Graph *graph, Tensor *logits, Tensor *uniforms);

#endif
