/* The disc of ImageJ's RankFilters, which is a little fuller than the circle of its radius. */
#ifndef LICHEN_FILTERS_DISC_H
#define LICHEN_FILTERS_DISC_H

#include <math.h>
#include <stdint.h>

/* It holds the pixels whose squared distance from its centre is at most this. */
static inline int64_t disc_squared_reach(int64_t radius) {
    return radius * radius + 1;
}

/* The pixels on each side of the middle of a row, for a row from -radius to radius. */
static inline int64_t disc_half_width(int64_t radius, int64_t row) {
    int64_t half_width = (int64_t)sqrt((double)(disc_squared_reach(radius) - row * row));
    return half_width < radius ? half_width : radius;
}

#endif
