/* The stencil primitive: weighted sums and moments of the pixels round each pixel, band by band.
 *
 * It goes from samples of uint8, uint16 or float32 straight to the result's type, for a part of the
 * image. Past the image's edges, the nearest pixel repeats. Integer results round half up and
 * saturate. */
#ifndef LICHEN_GRAPH_STENCIL_H
#define LICHEN_GRAPH_STENCIL_H

#include "graph/graph.h"

/* Weights run downwards and to the right, as in a correlation. */
typedef enum StencilOp {
    /* The gradient's length, with a reach of 1. An integer result is truncated. */
    STENCIL_SOBEL,
    /* The weights are a column and then a row, which stand for their product. */
    STENCIL_SEPARABLE,
    /* The weights are a row-major matrix. */
    STENCIL_MATRIX,
    /* Each band gives a float32 band for each wave. A wave has two columns of weights, and then two
     * rows for each of its parts; a part is the sum of the two products. The result is its one
     * part, or the length of its two. The reach is the largest radius. */
    STENCIL_WAVES,
    /* These two have the same reach all round, of at least 1. A variance is float32. */
    STENCIL_MEAN,
    STENCIL_VARIANCE
} StencilOp;

enum { MOST_WAVES = 512 };

typedef struct StencilReach {
    int32_t before;
    int32_t after;
} StencilReach;

typedef struct Stencil {
    StencilOp op;
    lichen_type type; /* The image's, or float32. */
    StencilReach down;
    StencilReach across;
    int32_t is_disc; /* For a mean or a variance. */
    int32_t part_count;
    int32_t wave_count;
    int32_t radii[MOST_WAVES];
} Stencil;

typedef struct StencilCrop {
    int64_t top;
    int64_t left;
    int64_t height;
    int64_t width;
} StencilCrop;

/* The image is [height, width, bands]. `weights` is NULL for an operation that has none. */
Tensor *lc_stencil(Graph *graph, Tensor *image, const Stencil *stencil, const StencilCrop *crop,
                   Tensor *weights);

int64_t lc_stencil_weight_count(const Stencil *stencil);

/* How far a mean's or a variance's window goes up and down, that far from its middle column. */
int64_t lc_stencil_half_height(const Stencil *stencil, int64_t distance);

static inline int64_t stencil_taps(StencilReach reach) {
    return (int64_t)reach.before + 1 + reach.after;
}

static inline StencilReach wave_reach(const Stencil *stencil, int wave) {
    return (StencilReach){stencil->radii[wave], stencil->radii[wave]};
}

static inline int64_t wave_weight_count(const Stencil *stencil, int wave) {
    return stencil_taps(wave_reach(stencil, wave)) * 2 * (1 + stencil->part_count);
}

/* For each band of the image. */
static inline int64_t stencil_result_bands(const Stencil *stencil) {
    return stencil->op == STENCIL_WAVES ? stencil->wave_count : 1;
}

typedef struct StencilAttributes {
    Stencil stencil;
    StencilCrop crop;
} StencilAttributes;

/* Its inputs are the image, and then any weights. All of its operands are row-major. */
extern const Primitive lc_stencil_primitive;

#endif
