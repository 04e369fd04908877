/* Medians of bytes in squares, at a cost that does not grow with the side.
 *
 * Each column of the block has a histogram, and a window's is the sum of its columns'. A coarse one
 * counts the upper four bits. The fine ones count the lower four, and a window's are brought up to
 * date only when its median falls in them. All are cumulative, so a search is one comparison. */
#define KEYS_UP_TO_32_BYTES

#include "cpu/kernels/bits.h"
#include "cpu/kernels/rank_set.h"
#include "cpu/kernels/vector_keys.h"

enum { WORD = sizeof(int16_t), WORD_LANES = KEY_VECTOR_BYTES(WORD) / WORD };
enum { VECTORS = HISTOGRAM_BINS / WORD_LANES };

typedef struct Counts {
    Keys vectors[VECTORS];
} Counts;

ALWAYS_INLINE Counts load_counts(const int16_t *bins) {
    Counts counts;
    UNROLL_8
    for (int64_t i = 0; i < VECTORS; i++) {
        counts.vectors[i] = keys_load(WORD, bins + i * WORD_LANES);
    }
    return counts;
}

ALWAYS_INLINE void store_counts(int16_t *bins, Counts counts) {
    UNROLL_8
    for (int64_t i = 0; i < VECTORS; i++) {
        keys_store(WORD, bins + i * WORD_LANES, counts.vectors[i]);
    }
}

/* `sign` is a constant 1 or -1. */
ALWAYS_INLINE Counts add_counts(Counts counts, int sign, const int16_t *bins) {
    UNROLL_8
    for (int64_t i = 0; i < VECTORS; i++) {
        Keys other = keys_load(WORD, bins + i * WORD_LANES);
        counts.vectors[i] = sign > 0 ? keys_add(WORD, counts.vectors[i], other)
                                     : keys_subtract(WORD, counts.vectors[i], other);
    }
    return counts;
}

/* The bin of the key that has `skipped` others before it. */
ALWAYS_INLINE int find_bin(Counts counts, int32_t skipped) {
    uint64_t passed = 0;
    UNROLL_8
    for (int i = 0; i < VECTORS; i++) {
        Keys excess = keys_subtract(WORD, counts.vectors[i], keys_splat(WORD, skipped + 1));
        passed |= (uint64_t)words_less_bits(excess, keys_splat(WORD, 0)) << i * WORD_LANES;
    }
    return count_bits(passed);
}

/* ---- Columns -------------------------------------------------------------------------------- */

ALWAYS_INLINE void count_in_bin(KeyHistogram *histogram, int sign, unsigned bin) {
    static const int16_t step[2 * HISTOGRAM_BINS] = {
        [HISTOGRAM_BINS] = 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    store_counts(histogram->bins,
                 add_counts(load_counts(histogram->bins), sign, step + HISTOGRAM_BINS - bin));
}

/* The histograms are rows of `width`: the coarse ones, and then the fine ones of each bin. */
ALWAYS_INLINE void count_row(KeyHistogram *histograms, int64_t width, int sign, const char *keys) {
    for (int64_t x = 0; x < width; x++) {
        unsigned level = (uint8_t)keys[x] ^ 0x80U;
        unsigned bin = level / HISTOGRAM_BINS;
        count_in_bin(&histograms[x], sign, bin);
        count_in_bin(&histograms[(1 + bin) * width + x], sign, level % HISTOGRAM_BINS);
    }
}

/* ---- Windows -------------------------------------------------------------------------------- */

/* Moves a window's counts from column `from` to `to`, or sums them anew if that is less work. */
ALWAYS_INLINE Counts move_window(Counts counts, const KeyHistogram *columns, int64_t side,
                                 int64_t from, int64_t to) {
    if (2 * (to - from) > side) {
        counts = load_counts(columns[to].bins);
        for (int64_t x = to + 1; x < to + side; x++) {
            counts = add_counts(counts, 1, columns[x].bins);
        }
        return counts;
    }
    for (int64_t x = from; x < to; x++) {
        counts = add_counts(add_counts(counts, 1, columns[x + side].bins), -1, columns[x].bins);
    }
    return counts;
}

static void filter_row(const KeyBlock *block, const KeyHistogram *histograms, char *results) {
    const int64_t side = 2 * block->window.radius + 1;
    const int64_t count = block->columns;
    const int64_t width = count + side - 1;
    const int32_t middle = (int32_t)block->middle;
    Counts fine[HISTOGRAM_BINS];
    int64_t fine_columns[HISTOGRAM_BINS];
    Counts coarse = move_window(load_counts(histograms->bins), histograms, side, -side, 0);
    for (int bin = 0; bin < HISTOGRAM_BINS; bin++) {
        fine[bin] = coarse;
        fine_columns[bin] = -side;
    }
    int16_t before[1 + HISTOGRAM_BINS] = {0};
    for (int64_t x = 0; x < count; x++) {
        int bin = find_bin(coarse, middle);
        store_counts(before + 1, coarse);
        fine[bin] =
            move_window(fine[bin], histograms + (1 + bin) * width, side, fine_columns[bin], x);
        fine_columns[bin] = x;
        int level = bin * HISTOGRAM_BINS + find_bin(fine[bin], middle - before[bin]);
        results[x] = (char)(level + INT8_MIN);
        /* The last step reads a fine histogram, to no effect. */
        coarse =
            add_counts(add_counts(coarse, 1, histograms[x + side].bins), -1, histograms[x].bins);
    }
}

void KERNEL(lc_median_by_histograms)(const KeyBlock *block, KeyHistogram *histograms) {
    int64_t halo = 2 * block->window.radius;
    int64_t width = block->columns + halo;
    memset(histograms, 0, (size_t)(HISTOGRAMS_PER_COLUMN * width) * sizeof *histograms);
    for (int64_t y = -halo; y < block->rows; y++) {
        count_row(histograms, width, 1, block->keys + (y + halo) * block->pitch);
        if (y >= 0) {
            filter_row(block, histograms, block->results + y * block->pitch);
            count_row(histograms, width, -1, block->keys + y * block->pitch);
        }
    }
}
