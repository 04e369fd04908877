#include "graph/blend.h"

ALWAYS_INLINE Lanes add_weighted(Lanes sums, float weight, const char *picture, int64_t first) {
    Lanes pixel = load_lanes(picture, first);
    for (int lane = 0; lane < LANES; lane++) {
        sums.items[lane] += weight * pixel.items[lane];
    }
    return sums;
}

/* Four sums at once, to hide the latency of adding. */
static void blend_four(const char *picture, int64_t first, const Tap *taps, int64_t tap_count,
                       float *target) {
    Lanes a = {0};
    Lanes b = {0};
    Lanes c = {0};
    Lanes d = {0};
    for (int64_t t = 0; t < tap_count; t++) {
        float weight = (float)taps[t].weight;
        int64_t start = taps[t].offset + first;
        a = add_weighted(a, weight, picture, start);
        b = add_weighted(b, weight, picture, start + LANES);
        c = add_weighted(c, weight, picture, start + 2 * LANES);
        d = add_weighted(d, weight, picture, start + 3 * LANES);
    }
    store_lanes(target, a);
    store_lanes(target + LANES, b);
    store_lanes(target + 2 * LANES, c);
    store_lanes(target + 3 * LANES, d);
}

static void blend_floats(const Channels *channels, const char *picture, const Tap *taps,
                         int64_t tap_count, float *target) {
    int64_t adjacent = channels->stride == 1 ? channels->count : 0;
    int64_t done = 0;
    for (; done + 4 * LANES <= adjacent; done += 4 * LANES) {
        blend_four(picture, done, taps, tap_count, target + done);
    }
    for (; done + LANES <= adjacent; done += LANES) {
        Lanes sums = {0};
        for (int64_t t = 0; t < tap_count; t++) {
            sums = add_weighted(sums, (float)taps[t].weight, picture, taps[t].offset + done);
        }
        store_lanes(target + done, sums);
    }
    for (; done < channels->count; done++) {
        float sum = 0;
        for (int64_t t = 0; t < tap_count; t++) {
            sum += (float)taps[t].weight *
                   load_float(picture, taps[t].offset + done * channels->stride);
        }
        target[done] = sum;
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
