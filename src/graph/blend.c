#include "graph/blend.h"

/* Fixed counts, which compilers keep in vector registers. */
enum { MANY_LANES = 32, FEW_LANES = 4 };

ALWAYS_INLINE void blend_lanes(const char *picture, int64_t first, const Tap *taps,
                               int64_t tap_count, float *target, int lanes) {
    float sums[MANY_LANES];
    for (int lane = 0; lane < lanes; lane++) {
        sums[lane] = 0;
    }
    for (int64_t t = 0; t < tap_count; t++) {
        float weight = (float)taps[t].weight;
        for (int lane = 0; lane < lanes; lane++) {
            sums[lane] += weight * load_float(picture, taps[t].offset + first + lane);
        }
    }
    for (int lane = 0; lane < lanes; lane++) {
        target[lane] = sums[lane];
    }
}

static void blend_floats(const Channels *channels, const char *picture, const Tap *taps,
                         int64_t tap_count, float *target) {
    int64_t adjacent = channels->stride == 1 ? channels->count : 0;
    int64_t done = 0;
    for (; done + MANY_LANES <= adjacent; done += MANY_LANES) {
        blend_lanes(picture, done, taps, tap_count, target + done, MANY_LANES);
    }
    for (; done + FEW_LANES <= adjacent; done += FEW_LANES) {
        blend_lanes(picture, done, taps, tap_count, target + done, FEW_LANES);
    }
    for (; done < channels->count; done++) {
        blend_lanes(picture, done * channels->stride, taps, tap_count, target + done, 1);
    }
}

static NEVER_INLINE void blend_numbers(const Channels *channels, const char *picture,
                                       const Tap *taps, int64_t tap_count, void *target) {
    lichen_type type = channels->type;
    for (int64_t channel = 0; channel < channels->count; channel++) {
        int64_t start = channel * channels->stride;
        /* A double would round a large integer. */
        if (tap_count == 1 && taps->weight == 1) {
            Number number = lc_load_number(type, picture, start + taps->offset);
            lc_store_number(type, target, channel, number);
            continue;
        }
        double sum = 0;
        for (int64_t t = 0; t < tap_count; t++) {
            sum += taps[t].weight * lc_load_real(type, picture, start + taps[t].offset);
        }
        lc_store_real(type, target, channel, sum);
    }
}

void lc_blend(const Channels *channels, const char *picture, const Tap *taps, int64_t tap_count,
              void *target) {
    if (channels->type == LICHEN_F32) {
        blend_floats(channels, picture, taps, tap_count, target);
    } else {
        blend_numbers(channels, picture, taps, tap_count, target);
    }
}
