/* Bilinear resizing without antialiasing, a row at a time.
 *
 * It rounds where OpenCV's INTER_LINEAR does, so that a model gets the very samples that it was
 * trained on. */
#ifndef LICHEN_IMAGE_INTERPOLATE_H
#define LICHEN_IMAGE_INTERPOLATE_H

#include "base/attempt.h"
#include "image/pixels.h"

typedef struct Interpolator Interpolator;

/* Lives in the attempt's arena, and borrows the picture and the resolved recipe. */
Interpolator *lc_interpolator_create(Attempt *attempt, const lichen_picture *picture,
                                     const lichen_picture_recipe *recipe, Resizing across,
                                     Resizing down);

/* The next row from the top, with interleaved channels. Valid until the next call. */
const uint16_t *lc_interpolator_next_row(Interpolator *interpolator);

#endif
