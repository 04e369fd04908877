/* The window of a convolution or a pooling layer. */
#ifndef LICHEN_DL4J_LAYERS_SLIDING_H
#define LICHEN_DL4J_LAYERS_SLIDING_H

#include "dl4j/layer.h"
#include "graph/window.h"

typedef enum SlidingMode {
    SLIDING_TRUNCATE,
    SLIDING_STRICT,
    SLIDING_SAME,  /* Pads so that each stride gives one output. */
    SLIDING_CAUSAL /* Pads only before. */
} SlidingMode;

typedef struct Sliding {
    SlidingMode mode;
    Window window; /* With the padding that the fields give. */
} Sliding;

/* The first `rank` numbers of the usual fields. */
Sliding lc_layer_sliding(const Layer *layer, int rank);

bool lc_sliding_has_stride(const Sliding *sliding);

/* Fills in what becomes of the input's sizes. */
void lc_sliding_describe(const Sliding *sliding, bool is_transposed, Operation *operation);

/* The window for an input, which is cropped where the mode would pad by less than nothing. */
Window lc_sliding_fit(Graph *graph, const Sliding *sliding, Tensor **input);

/* The window that undoes that. */
Window lc_sliding_transposed(const Sliding *sliding);

/* The mask shows a position if the window there covers one that is shown. */
void lc_sliding_reduce_mask(Step *step, const Sliding *sliding);

#endif
