/* Sorting a block's pixels by their keys, a byte at a time from the lowest. */
#include "cpu/rank_methods.h"

#include "base/integers.h"

enum { DIGITS = 256, MOST_PASSES = sizeof(int32_t) };

typedef uint32_t Histogram[DIGITS];

/* Multiples of it visit each of `count` places once, and any few of them lie far apart. */
static int64_t scattering_step(int64_t count) {
    const double golden_section = 0.6180339887;
    int64_t step = (int64_t)((double)count * golden_section);
    while (greatest_common_divisor(count, step) != 1) {
        step++;
    }
    return step;
}

ALWAYS_INLINE uint32_t digit_of(int size, int32_t key, int pass) {
    return ((uint32_t)key ^ 1U << (8 * size - 1)) >> 8 * pass & (DIGITS - 1);
}

/* Equal keys keep the order that this gives them. Were it that of the rows, those within a window
 * would bunch, and a median that changed its level would have far to go. */
ALWAYS_INLINE void scatter(int size, KeyBlock block, int64_t count, RankedPixel *pixels,
                           Histogram *histograms) {
    int64_t halo = 2 * block.window.radius;
    int64_t step = scattering_step(count);
    int64_t place = 0;
    for (int64_t y = 0; y < block.rows + halo; y++) {
        const void *row = block.keys + y * block.pitch;
        for (int64_t x = 0; x < block.columns + halo; x++) {
            int32_t key = size == 1   ? ((const int8_t *)row)[x]
                          : size == 2 ? ((const int16_t *)row)[x]
                                      : ((const int32_t *)row)[x];
            pixels[place] = (RankedPixel){key, (int16_t)x, (int16_t)y};
            place += step;
            place -= place >= count ? count : 0;
            UNROLL_8
            for (int pass = 0; pass < size; pass++) {
                histograms[pass][digit_of(size, key, pass)]++;
            }
        }
    }
}

static void deal_out(int size, int pass, const uint32_t *histogram, const RankedPixel *pixels,
                     int64_t count, RankedPixel *dealt) {
    RankedPixel *places[DIGITS];
    for (int digit = 0; digit < DIGITS; digit++) {
        places[digit] = dealt;
        dealt += histogram[digit];
    }
    for (int64_t i = 0; i < count; i++) {
        *places[digit_of(size, pixels[i].key, pass)]++ = pixels[i];
    }
}

Ranking lc_block_ranking(const KeyBlock *block, char *work) {
    int64_t width = block->columns + 2 * block->window.radius;
    int64_t count = width * (block->rows + 2 * block->window.radius);
    int64_t padded = round_up(count, SEGMENT_RANKS);
    RankedPixel *pixels = (RankedPixel *)work;
    RankedPixel *spare = pixels + padded;
    Histogram histograms[MOST_PASSES] = {{0}};
    if (block->size == 1) {
        scatter(1, *block, count, pixels, histograms);
    } else if (block->size == 2) {
        scatter(2, *block, count, pixels, histograms);
    } else {
        scatter(4, *block, count, pixels, histograms);
    }
    for (int pass = 0; pass < block->size; pass++) {
        if (histograms[pass][digit_of(block->size, pixels[0].key, pass)] < count) {
            RankedPixel *dealt = spare;
            deal_out(block->size, pass, histograms[pass], pixels, count, dealt);
            spare = pixels;
            pixels = dealt;
        }
    }

    int16_t *xs = (int16_t *)spare;
    int16_t *ys = xs + padded;
    int16_t *segments = ys + padded;
    for (int64_t rank = 0; rank < count; rank++) {
        RankedPixel pixel = pixels[rank];
        xs[rank] = pixel.x;
        ys[rank] = pixel.y;
        segments[pixel.y * width + pixel.x] = (int16_t)(rank / SEGMENT_RANKS);
    }
    for (int64_t rank = count; rank < padded; rank++) {
        xs[rank] = INT16_MAX;
        ys[rank] = INT16_MAX;
    }
    return (Ranking){count, pixels, xs, ys, segments};
}

int64_t lc_block_ranking_bytes(int64_t count) {
    return 2 * round_up(count, SEGMENT_RANKS) * (int64_t)sizeof(RankedPixel);
}
