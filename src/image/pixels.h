/* Rows of pixels, as 16-bit samples at the picture's own depth. */
#ifndef LICHEN_IMAGE_PIXELS_H
#define LICHEN_IMAGE_PIXELS_H

#include "base/compiler.h"
#include "lichen.h"

/* One side of a picture is resized to `resized` pixels, of which `count` are kept from `first`. */
typedef struct Resizing {
    int64_t resized;
    int64_t first;
    int64_t count;
} Resizing;

static inline int channel_count(lichen_channels channels) {
    if (channels == LICHEN_GREY) {
        return 1;
    }
    return channels == LICHEN_RGB || channels == LICHEN_BGR ? 3 : 4;
}

static inline uint32_t largest_sample(const lichen_picture *picture) {
    return picture->type == LICHEN_U8 ? UINT8_MAX : UINT16_MAX;
}

/* Reads `count` pixels of a row, and converts them to the channels of a resolved recipe. The
 * picture's `row_bytes` must be filled in. */
void lc_pixels_load(const lichen_picture *picture, int64_t row, int64_t first_column, int64_t count,
                    const lichen_picture_recipe *recipe, uint16_t *samples);

/* For pixels of four samples, with alpha last. */
void lc_pixels_premultiply(uint16_t *samples, int64_t count, uint32_t largest);
void lc_pixels_unpremultiply(uint16_t *samples, int64_t count, uint32_t largest);

#endif
