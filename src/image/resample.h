/* Antialiased resizing, a row at a time.
 *
 * Most models were trained on Pillow's output, and their scores can move by percents with the last
 * bit of the samples. So this rounds where Pillow does: the weights to 22 bits, and the samples
 * after each of the two passes. */
#ifndef LICHEN_IMAGE_RESAMPLE_H
#define LICHEN_IMAGE_RESAMPLE_H

#include "base/attempt.h"
#include "image/pixels.h"

typedef struct Resampler Resampler;

/* Lives in the attempt's arena, and borrows the picture and the resolved recipe. */
Resampler *lc_resampler_create(Attempt *attempt, const lichen_picture *picture,
                               const lichen_picture_recipe *recipe, Resizing across, Resizing down);

/* The next row from the top, with interleaved channels. Valid until the next call. */
const uint16_t *lc_resampler_next_row(Resampler *resampler);

#endif
