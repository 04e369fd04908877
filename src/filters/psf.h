/* A point spread function, as the "psf" setting gives it. */
#ifndef LICHEN_FILTERS_PSF_H
#define LICHEN_FILTERS_PSF_H

#include "tiler/stage.h"

typedef struct Psf {
    int64_t taps[IMAGE_AXES];
    const float *weights; /* None is negative, and their sum is 1. */
} Psf;

/* Drops margins that hold next to nothing, equally on both sides so that the centre stays. It
 * refuses what cannot be a point spread function. */
Psf lc_read_psf(const ImageStage *stage);

#endif
