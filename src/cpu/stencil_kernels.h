/* The inner loops of stencils. Counts are of samples, and not of pixels.
 *
 * A *line* is a row of floats in scratch memory. It has room for whole blocks, so the loops over
 * lines have no tails. */
#ifndef LICHEN_CPU_STENCIL_KERNELS_H
#define LICHEN_CPU_STENCIL_KERNELS_H

#include "base/types.h"

enum {
    SLIDING_SUMS = 8,       /* How many vectors of sums share each load. */
    MOST_SLIDING_BANDS = 4, /* With more, sums along a row share none. */
    MOST_STENCIL_LANES = 16,
    SHORTEST_SOBEL_RUN = 32
};

/* `count` is at least SHORTEST_SOBEL_RUN. */
typedef struct SobelRun {
    const char *above;
    const char *middle;
    const char *below;
    int64_t left; /* How many bytes away each neighbour lies. */
    int64_t right;
    int64_t count;
    lichen_type source_type;
    lichen_type target_type;
    char *target;
} SobelRun;

/* Line i of SLIDING_SUMS becomes the weighted sum of the rows from i on. */
typedef struct DownSums {
    lichen_type type;
    /* There are taps + 2 SLIDING_SUMS - 1. The last are only prefetched, for the next call. */
    const char *const *rows;
    const float *weights;
    int64_t taps;
    int64_t count;
    float *lines;
    int64_t line_pitch;
} DownSums;

/* The sum of some lines, each under its own row of weights. */
typedef struct AcrossSums {
    const float *lines;
    int64_t line_pitch;
    int64_t line_count;
    const float *weights;
    int64_t taps;
    int64_t bands;
    int64_t count;
    lichen_type type;
    char *target;
    int64_t target_pitch; /* In bytes, to the next call's. */
} AcrossSums;

/* Line i of the first SLIDING_SUMS becomes the weighted sum of the lines from i on. */
typedef struct MatrixSums {
    float *lines;
    int64_t line_pitch;
    const float *weights;
    int64_t height;
    int64_t width;
    int64_t bands;
    int64_t count;
} MatrixSums;

/* What is known of a set of samples at each place of a line. Means are less the sample at that
 * place, so that they keep their precision however far the samples are from zero. */
typedef struct Moments {
    float *means;
    float *squares; /* The sums of the squared deviations. */
    float size;
} Moments;

typedef struct StencilKernels {
    void (*sobel)(const SobelRun *run);

    /* Each prefetches what is `pitch` bytes on in the image. */
    void (*read)(lichen_type type, const char *source, int64_t pitch, int64_t count, float *line);
    void (*write)(lichen_type type, char *target, int64_t pitch, int64_t count, const float *line);

    void (*sum_down)(const DownSums *job);
    void (*sum_across)(const AcrossSums *job);
    void (*sum_matrix)(const MatrixSums *job);
    /* The first becomes the length of the two. */
    void (*lengths)(float *first, const float *second, int64_t count);

    void (*add_pair)(float *sums, const float *first, const float *second, int64_t count);
    /* Adds a last line, and divides by the size. */
    void (*finish_mean)(float *sums, const float *last, float size, int64_t count);

    /* These add to the sets, and to their size: two samples to each column, and to each window the
     * two columns that are `distance` away. */
    void (*merge_rows)(Moments *columns, const float *middle, const float *above,
                       const float *below, int64_t count);
    void (*merge_columns)(Moments *windows, const Moments *columns, const float *middle,
                          int64_t distance, int64_t count);
    /* Adds the middle column, and leaves the variances in the windows' squares. */
    void (*finish_variance)(const Moments *windows, const Moments *columns, int64_t count);
} StencilKernels;

#endif
