/* Convolution by FFT on the CPU, with a spectrum that is kept. See graph/spectrum.h. */
#ifndef LICHEN_CPU_SPECTRUM_H
#define LICHEN_CPU_SPECTRUM_H

#include "cpu/choice.h"
#include "cpu/spectrum_kernels.h"
#include "graph/movement.h"

/* A folded block is planes of strips. A strip is a line: a vector of columns, from top to bottom.
 * Sizes and pitches count floats. */
typedef struct BlockLayout {
    const SpectrumKernels *kernels;
    Blocking blocking;
    int64_t lanes;
    int64_t strip_pitch;
    int64_t plane_pitch;
    int64_t floats;
    /* Whether a block is small enough for each thread to have one of its own. */
    bool is_private;
    int64_t line_floats; /* A thread's scratch begins with room for a line, or for two rows. */
    size_t scratch_bytes;
} BlockLayout;

BlockLayout lc_block_layout(const CpuKernels *kernels, const Blocking *blocking);

typedef struct Convolver {
    const BlockLayout *layout;
    const Call *call;
    const Root *roots;
    float *spectrum;     /* A float for each of a block's elements. */
    float *shared_block; /* For when the threads work on one together. */
} Convolver;

void lc_keep_spectrum(const Convolver *convolver, const float *kernel);

/* One convolution of part of each band. */
typedef struct Convolution {
    const float *source; /* [bands, depth, height, width] */
    int64_t bands;
    const int64_t *sizes;
    const PadMode *edges;
    bool correlates;
    int64_t centre[VOLUME_AXES];
    Span wanted[VOLUME_AXES]; /* It reads only what these need. */
    SumsKernel *finish;
    const Estimation *estimation;
} Convolution;

void lc_convolve_blocks(const Convolver *convolver, const Convolution *convolution);

#endif
