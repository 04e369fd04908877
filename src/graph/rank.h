/* Rank filters: the lowest, middle or highest sample of a window round each pixel. */
#ifndef LICHEN_GRAPH_RANK_H
#define LICHEN_GRAPH_RANK_H

#include "graph/graph.h"

/* A window's samples can then be counted in 16 bits. */
enum { LARGEST_RANK_RADIUS = 127 };

typedef enum RankOp { RANK_MINIMUM, RANK_MEDIAN, RANK_MAXIMUM } RankOp;

/* The pixels of an image that get a result. */
typedef struct RankCrop {
    int64_t top;
    int64_t left;
    int64_t height;
    int64_t width;
} RankCrop;

/* The pixels of a square whose squared distance from its centre is at most `squared_reach`. */
typedef struct RankWindow {
    int64_t radius;
    int64_t squared_reach;
} RankWindow;

typedef struct RankAttributes {
    int64_t op; /* A RankOp. */
    RankWindow window;
    RankCrop crop;
} RankAttributes;

static inline RankWindow rank_square(int64_t radius) {
    return (RankWindow){radius, 2 * radius * radius};
}

static inline bool rank_is_square(RankWindow window) {
    return window.squared_reach >= rank_square(window.radius).squared_reach;
}

/* The pixels on each side of the middle of a row, for a row from -radius to radius. */
int64_t lc_rank_half_width(RankWindow window, int64_t row);

/* It is odd. */
int64_t lc_rank_window_count(RankWindow window);

/* Its operands are row-major. */
extern const Primitive lc_rank_primitive;

/* Filters each band of an image of [height, width, bands], in uint8, uint16 or float32. Past its
 * edges, the nearest pixel repeats. A window that holds a NaN gives NaN, and -0 is below 0. */
Tensor *lc_rank_filter(Graph *graph, RankOp op, Tensor *image, RankWindow window, RankCrop crop);

/* For a builder: checks such an image, and returns a new row-major tensor for the crop's result. */
Tensor *lc_new_crop_result(Graph *graph, const Tensor *image, RankCrop crop, lichen_type type);

#endif
