/* The disc of ImageJ's RankFilters, which is a little fuller than the circle of its radius. */
#ifndef LICHEN_GRAPH_DISC_H
#define LICHEN_GRAPH_DISC_H

#include <stdint.h>

/* It holds the pixels whose squared distance from its centre is at most this. */
static inline int64_t disc_squared_reach(int64_t radius) {
    return radius * radius + 1;
}

#endif
