/* Where a file's samples go in a region that may have other bands, or another type. */
#ifndef LICHEN_CLI_IMAGE_DESTINATION_H
#define LICHEN_CLI_IMAGE_DESTINATION_H

#include "lichen_image.h"

#include <stdbool.h>

typedef struct Destination {
    lichen_region region;
    uint8_t *pixels;
    lichen_type type;
    int64_t bands;
    /* For each of those, the file's band that fills it, or any number that is none of the file's.
     * NULL if they are the file's own bands, in its own type. */
    const int64_t *picks;
    bool replaces_no_data; /* With NaN. */
    double no_data;
} Destination;

/* Some of the bands of part of a row, which lies within the region. */
typedef struct Run {
    int64_t z;
    int64_t y;
    int64_t x;
    int64_t width;
    int64_t first_band;
    int64_t bands;
    lichen_type type;
    const void *samples;
} Run;

uint8_t *destination_at(const Destination *destination, int64_t z, int64_t y, int64_t x);

bool wants_bands(const Destination *destination, int64_t first_band, int64_t count);

void deliver_run(const Destination *destination, const Run *run);

#endif
