/* The inner loop of primitives that sample pictures: a weighted sum of pixels, in every channel. */
#ifndef LICHEN_GRAPH_BLEND_H
#define LICHEN_GRAPH_BLEND_H

#include "base/types.h"

#include <string.h>

typedef struct Tap {
    int64_t offset; /* In elements. */
    double weight;
} Tap;

typedef struct Channels {
    lichen_type type;
    int64_t count;
    int64_t stride;
} Channels;

/* At any alignment. */
static inline float load_float(const void *data, int64_t index) {
    float element;
    memcpy(&element, (const char *)data + index * (int64_t)sizeof element, sizeof element);
    return element;
}

/* A fixed count, which compilers keep in a vector register. */
#define LANES INT64_C(4)

typedef struct Lanes {
    float items[LANES];
} Lanes;

static inline Lanes load_lanes(const void *data, int64_t index) {
    Lanes lanes;
    memcpy(&lanes, (const char *)data + index * (int64_t)sizeof(float), sizeof lanes);
    return lanes;
}

static inline void store_lanes(float *target, Lanes lanes) {
    memcpy(target, &lanes, sizeof lanes);
}

/* Writes the channels next to each other. Without taps they are zero. */
void lc_blend(const Channels *channels, const char *picture, const Tap *taps, int64_t tap_count,
              void *target);

#endif
