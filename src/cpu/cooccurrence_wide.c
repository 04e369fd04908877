/* Cluster shade and prominence, where many bins or a large window take them past 32 bits. */
#include "cpu/cooccurrence.h"

#include "base/integers.h"

enum { POWERS = SUM_FOURTHS };

void lc_slide_wide_powers(const TextureStrip *strip, const Slide *slide) {
    const uint16_t *entering = strip->entering.sums;
    const uint16_t *leaving = strip->leaving.sums;
    int64_t *sums = slide->wide_sums;
    for (int64_t x = 0, columns = strip->columns; x < columns; x++, sums += POWERS) {
        int64_t added = 1;
        int64_t removed = 1;
        UNROLL_8
        for (int power = 0; power < POWERS; power++) {
            added *= entering[x];
            removed *= leaving[x];
            sums[power] += added - removed;
        }
    }
}

/* As in the vector kernel, the sums are first moved exactly to an integer near their mean. */
ALWAYS_INLINE void describe_window(int64_t pairs, const int64_t *totals, float *shade,
                                   float *prominence) {
    double share = 1 / (double)max_i64(pairs, 1);
    int64_t pivot = (int64_t)((double)totals[0] * share + 0.5);
    int64_t sums[] = {pairs, totals[0], totals[1], totals[2], totals[3]};
    UNROLL_8
    for (int pass = 1; pass <= POWERS; pass++) {
        UNROLL_8
        for (int power = POWERS; power >= pass; power--) {
            sums[power] -= pivot * sums[power - 1];
        }
    }
    double mean = (double)sums[1] * share;
    double second = (double)sums[2] * share;
    double third = (double)sums[3] * share;
    double fourth = (double)sums[4] * share;
    *shade = (float)(third - mean * (3 * second - 2 * mean * mean));
    *prominence = (float)(fourth - mean * (4 * third - mean * (6 * second - 3 * mean * mean)));
}

void lc_describe_wide_powers(const TextureStrip *strip, const Slide *slide) {
    const uint32_t *pairs = strip->totals + SUM_PAIRS * strip->pitch;
    const int64_t *sums = slide->wide_sums;
    int64_t totals[POWERS] = {0};
    for (int64_t x = 1 - strip->width; x < strip->windows; x++) {
        UNROLL_8
        for (int power = 0; power < POWERS; power++) {
            totals[power] += sums[(x + strip->width - 1) * POWERS + power];
            totals[power] -= x > 0 ? sums[(x - 1) * POWERS + power] : 0;
        }
        if (x >= 0) {
            describe_window(pairs[x], totals, &strip->wide_shades[x], &strip->wide_prominences[x]);
        }
    }
}
