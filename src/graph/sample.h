/* Reading pictures of any rank at coordinates that tensors give. */
#ifndef LICHEN_GRAPH_SAMPLE_H
#define LICHEN_GRAPH_SAMPLE_H

#include "graph/movement.h"

/* Each is the number of taps that it takes along an axis. */
typedef enum SampleMode {
    SAMPLE_NEAREST = 1, /* Ties to even. */
    SAMPLE_LINEAR = 2,
    SAMPLE_CUBIC = 4 /* Keys' kernel, with a = -0.75. */
} SampleMode;

/* `input` is [batch, channels, spatial...]. For each spatial axis there are float coordinates,
 * [batch, points...], in which element i lies at i. The result is [batch, channels, points...].
 *
 * `padding` says what lies beyond the edges; PAD_CONSTANT is zeros, and PAD_WRAP is not taken. NaN
 * counts as minus infinity, and a mirror takes an infinite coordinate to the first element. */
Tensor *lc_sample(Graph *graph, Tensor *input, Tensor *const *coordinates, SampleMode mode,
                  PadMode padding);

#endif
