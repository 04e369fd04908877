/* The inner loops of rank filters and local binary patterns.
 *
 * Rank filters work on keys: signed integers of the samples' size, which sort as the samples do.
 * A NaN has the lowest key. A maximum is the minimum of inverted keys. */
#ifndef LICHEN_CPU_RANK_KERNELS_H
#define LICHEN_CPU_RANK_KERNELS_H

#include "graph/lbp.h"

enum {
    RANK_OVERRUN = 4 * CACHE_LINE, /* Kernels may read and write so far past what they are given. */
    MOST_NETWORK_ROWS = 16,
    MOST_COUNTED_SAMPLES = UINT8_MAX,
    SEGMENT_RANKS = 64
};

/* The keys of a block with its halo, and room for its results. Both have one row to spare. */
typedef struct KeyBlock {
    int size;
    RankWindow window;
    const int16_t *half_widths; /* Of the window's rows, from the top. */
    int64_t middle;             /* How many of its samples come before the median. */
    int64_t rows;               /* Without the halo. */
    int64_t columns;
    int64_t step;  /* In bytes, from pixel to pixel. */
    int64_t pitch; /* In bytes, and whole cache lines. */
    char *keys;
    char *results;
} KeyBlock;

/* A pixel of a block of one band. Its coordinates count from the corner of the halo. */
typedef struct RankedPixel {
    int32_t key;
    int16_t x;
    int16_t y;
} RankedPixel;

/* Such a block in sorted order, which is cut into segments of SEGMENT_RANKS. */
typedef struct Ranking {
    int64_t count;
    const RankedPixel *pixels;
    const int16_t *xs; /* The same coordinates, and ones far outside to fill the last segment. */
    const int16_t *ys;
    const int16_t *segments; /* By pixel, in rows with no gaps. */
} Ranking;

enum { MOST_RANKED_COLUMNS = 192 };

enum { HISTOGRAM_BINS = 16, HISTOGRAMS_PER_COLUMN = 1 + HISTOGRAM_BINS };

typedef struct KeyHistogram {
    int16_t bins[HISTOGRAM_BINS];
} KeyHistogram;

/* A point on the circle. */
typedef struct LbpTap {
    int64_t offsets[LBP_CORNERS]; /* From the centre, in floats. */
    int64_t parts[LBP_CORNERS];   /* The exact weights. */
    float weights[LBP_CORNERS];
    bool is_on_pixel;
} LbpTap;

typedef struct LbpCircle {
    LbpMethod method;
    int count;
    bool has_integers; /* The samples are, of up to 16 bits. */
    LbpTap taps[MOST_LBP_POINTS];
} LbpCircle;

typedef struct RankKernels {
    /* These two stay within their bytes, and may work in place. The first returns whether there
     * was a NaN. */
    bool (*to_keys)(int size, bool inverts, char *keys, const char *samples, int64_t bytes);
    void (*to_samples)(int size, bool inverts, char *samples, const char *keys, int64_t bytes);
    /* The lowest of several runs of keys. A run may overlap the target, unless it starts lower. */
    void (*lowest)(int size, char *target, const char *const *runs, int count, int64_t bytes);
    /* For squares of radius 1 and 2, and the latter without its corners. */
    void (*median_by_network)(const KeyBlock *block);
    void (*median_by_counting)(const KeyBlock *block);
    /* For squares, and one band of bytes. Each column, the halo's too, needs room for histograms.
     */
    void (*median_by_histograms)(const KeyBlock *block, KeyHistogram *histograms);
    void (*median_by_sliding)(const KeyBlock *block, const Ranking *ranking);
    /* It reads and writes whole vectors. */
    void (*lbp)(const LbpCircle *circle, const float *centres, int64_t count, float *results);
} RankKernels;

#endif
