/* The co-occurrence primitive: Haralick's features of the window round each pixel.
 *
 * Each pixel of a window makes a pair with the one at an offset from it. A pair of levels i and j
 * counts in the matrix at (i, j) and at (j, i); the two are one cell here. */
#ifndef LICHEN_GRAPH_COOCCURRENCE_H
#define LICHEN_GRAPH_COOCCURRENCE_H

#include "graph/graph.h"

/* Up to this radius, a count fits an int16 and a sum of squared counts an int32. */
enum { MOST_TEXTURE_RADIUS = 63, MOST_TEXTURE_BINS = 256, MOST_TEXTURE_OFFSETS = 32 };

/* A pixel's level is from 1 to the number of bins, or else one of these, which make no pairs. */
enum { LEVEL_LEFT_OUT = 0, LEVEL_NO_DATA = -1 };

/* The manual's page on filters defines them. All are 0 for a window without pairs. */
typedef enum TextureFeature {
    TEXTURE_ENERGY,
    TEXTURE_ENTROPY,
    TEXTURE_ORFEO_CORRELATION,
    TEXTURE_INVERSE_DIFFERENCE,
    TEXTURE_INERTIA,
    TEXTURE_SHADE,
    TEXTURE_PROMINENCE,
    TEXTURE_HARALICK_CORRELATION,
    TEXTURE_PEARSON_CORRELATION,
    TEXTURE_FEATURE_COUNT
} TextureFeature;

/* Orfeo ToolBox's thresholds. It does not divide by a variance below 0.01; this is a little less,
 * so that rounding cannot decide a tie. */
#define LEAST_TEXTURE_VARIANCE 0.00999998F
#define LEAST_MARGINAL_VARIANCE 1e-8F

/* The entropy ignores an entry of at most one part in so many, which no count above 3 can be. */
enum { RARE_ENTRY_PARTS = 10000, HIGHEST_RARE_COUNT = 3 };

typedef struct PairOffset {
    int32_t x;
    int32_t y;
} PairOffset;

typedef struct Cooccurrence {
    int32_t bins;
    int32_t radius_x;
    int32_t radius_y;
    int32_t offset_count;
    PairOffset offsets[MOST_TEXTURE_OFFSETS];
    int32_t takes_mean; /* Over the offsets. */
    int32_t feature_count;
    int32_t features[TEXTURE_FEATURE_COUNT]; /* No two are the same. */
    int32_t has_no_data; /* Each feature of a pixel at LEVEL_NO_DATA is then NaN. */
    int32_t top;         /* Where the result begins among the levels. */
    int32_t left;
} Cooccurrence;

/* Takes int16 levels, [bands, rows, columns], past whose edges all is left out. Gives float32,
 * [height, width, bands * offsets * features], with no offsets in that if it takes their mean. */
Tensor *lc_cooccurrence(Graph *graph, Tensor *levels, const Cooccurrence *texture, int64_t height,
                        int64_t width);

/* The pairs in a full window. */
static inline int64_t cooccurrence_area(const Cooccurrence *texture) {
    return (2 * (int64_t)texture->radius_x + 1) * (2 * texture->radius_y + 1);
}

static inline int64_t cooccurrence_results_per_band(const Cooccurrence *texture) {
    return (int64_t)texture->feature_count * (texture->takes_mean ? 1 : texture->offset_count);
}

/* ---- For devices ---------------------------------------------------------------------------- */

/* The features follow from integer sums over the window's pairs, which slide without any drift.
 * These are the ones that the chosen features need, beside the number of pairs. */
typedef struct TextureSums {
    bool has_squares;      /* i + j, its square, and i j. */
    bool has_high_powers;  /* The cube and the fourth power of i + j. */
    bool is_wide;          /* Those two may pass 32 bits, even when taken about their mean. */
    bool has_closeness;    /* 1 / (1 + (i - j)^2), in fixed point. */
    bool has_cells;        /* Of each cell's count: its square, and its entropy in fixed point. */
    bool has_rare_entries; /* The window is so large that the entropy ignores some. */
    bool has_marginals;    /* The square of each level's count. */
    float closeness_one;   /* What stands for 1 in fixed point. */
    float entropy_one;
} TextureSums;

TextureSums lc_texture_sums(const Cooccurrence *texture);

/* Its attributes are a Cooccurrence, and its levels are row-major. Its second input has
 * k log2(k) in fixed point, as int32, for each count k up to the area. */
extern const Primitive lc_cooccurrence_primitive;

#endif
