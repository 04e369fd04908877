/* Pooling boxes of a picture into grids of bins, as detectors do. */
#ifndef LICHEN_GRAPH_REGIONS_H
#define LICHEN_GRAPH_REGIONS_H

#include "graph/graph.h"

typedef enum RegionOp {
    REGION_AVERAGE,      /* Of bilinear samples. */
    REGION_MAX_OF_TERMS, /* The greatest of the four weighted pixels of any such sample. */
    REGION_MAX_OF_PIXELS /* The box is rounded to whole pixels, with both ends included. */
} RegionOp;

enum { MOST_REGION_SAMPLES = 256 };

typedef struct RegionPooling {
    int32_t op;
    /* Pixel i lies at i + 0.5. If not, it lies at i, and a box is at least one pixel wide. */
    int32_t is_half_pixel;
    int64_t bins[2]; /* Rows, then columns. */
    int64_t samples; /* Along each side of a bin; 0 takes about one for each pixel. */
    double scale;    /* From the boxes' units to pixels. */
} RegionPooling;

/* `input` is [batch, channels, height, width]. `boxes` is [count, 4], as left, top, right, bottom,
 * and `pictures` is each one's place in the batch; one out of range fails the run. The result is
 * [count, channels, bins...], and is zero where a bin lies off the picture. */
Tensor *lc_pool_regions(Graph *graph, Tensor *input, Tensor *boxes, Tensor *pictures,
                        const RegionPooling *pooling);

#endif
