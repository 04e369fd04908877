/* Stencils on the CPU. A task goes down a strip of columns, a block of rows at a time. */
#ifndef LICHEN_CPU_STENCIL_H
#define LICHEN_CPU_STENCIL_H

#include "cpu/choice.h"
#include "cpu/stencil_kernels.h"
#include "graph/stencil.h"

/* The most that a thread takes, for a crop up to that wide. */
int64_t lc_cpu_stencil_scratch_bytes(const Stencil *stencil, int64_t width, int64_t bands);

/* Up to SLIDING_SUMS rows of a strip. */
typedef struct StencilBlock {
    const Stencil *stencil;
    const StencilKernels *kernels;
    const Call *call;
    const float *weights;

    const char *image;
    lichen_type type;
    int64_t height;
    int64_t width;
    int64_t bands;
    int64_t pitch; /* In bytes, like the target's. */

    Span rows; /* In the image. */
    Span columns;
    char *target; /* The block's first result. */
    int64_t target_pitch;

    float *lines; /* Each has room for the strip and its halo. */
    int64_t line_pitch;
    const char **row_table; /* For DownSums. */
} StencilBlock;

enum { WAVE_LINES = 2 * SLIDING_SUMS + 2, MEAN_LINES = 4, VARIANCE_LINES = 7 };

void lc_sobel_block(const StencilBlock *block);
void lc_separable_block(const StencilBlock *block);
void lc_matrix_block(const StencilBlock *block);
void lc_waves_block(const StencilBlock *block);
void lc_mean_block(const StencilBlock *block);
void lc_variance_block(const StencilBlock *block);

#endif
