/* A stage's image and crop, as rank filters and local binary patterns take them. */
#ifndef LICHEN_FILTERS_RANK_STAGE_H
#define LICHEN_FILTERS_RANK_STAGE_H

#include "graph/rank.h"
#include "tiler/pixels.h"

static inline Shape slice_shape(const ImageFormat *format) {
    return SHAPE(format->sizes[AXIS_Y], format->sizes[AXIS_X], format->bands);
}

static inline RankCrop rank_crop_of(const Box *crop) {
    const Extent *axes = crop->axes;
    return (RankCrop){axes[AXIS_Y].start, axes[AXIS_X].start, axes[AXIS_Y].size, axes[AXIS_X].size};
}

#endif
