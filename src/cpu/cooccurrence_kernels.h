/* The state of a strip of co-occurrence windows, and the vector loops that work on it. */
#ifndef LICHEN_CPU_COOCCURRENCE_KERNELS_H
#define LICHEN_CPU_COOCCURRENCE_KERNELS_H

#include "cpu/kernels.h"
#include "graph/cooccurrence.h"

/* Loops take whole groups of columns, and a row has a spare group at its end. */
enum { COLUMN_GROUP = 32 };

/* Loops across a window are unrolled for the default radius. */
enum { USUAL_WIDTH = 5 };

/* Sums over pairs, modulo 2^32. The first five are the powers of i + j. */
enum {
    SUM_PAIRS,
    SUM_LEVELS,
    SUM_SQUARES,
    SUM_CUBES,
    SUM_FOURTHS,
    SUM_PRODUCTS,
    SUM_CLOSENESS,
    PAIR_SUM_COUNT
};

/* A cell's state is its count plus its kind times the window's area. Pairs that are left out have
 * a cell too, so that no loop need look for them. */
enum { CELL_LEFT_OUT, CELL_OFF_DIAGONAL, CELL_ON_DIAGONAL, CELL_KINDS };

/* The pairs of one row. All is 0 for one that is left out. */
typedef struct PairRow {
    uint16_t *is_counted;
    uint16_t *low; /* Its levels, from 1. */
    uint16_t *high;
    uint16_t *sums; /* Of its levels, from 0. */
    uint16_t *products;
    uint16_t *cells;        /* high (high - 1) / 2 + low. */
    uint16_t *empty_states; /* Of those cells. */
} PairRow;

/* What one offset keeps from row to row. */
typedef struct Slide {
    uint32_t *column_sums; /* [PAIR_SUM_COUNT][pitch], over the window's height. */
    int64_t *wide_sums;    /* [pitch][4], likewise. */
    uint16_t *marginals;   /* [bins][pitch] if they are few, and else [pitch][padded_bins]. */
    uint16_t *cells;   /* [height + 1][pitch], from the row that leaves to the one that enters. */
    uint64_t *tallies; /* Of each window, if cells are matched. */
} Slide;

typedef struct TextureStrip {
    TextureSums sums;
    int64_t bins;
    int64_t padded_bins; /* In whole vectors. */
    int64_t width;       /* Of a window. */
    int64_t height;
    int64_t pitch;
    int64_t level_pitch; /* In bytes. */
    bool matches_cells;  /* The window is small enough to find counts by comparing its cells. */
    bool has_few_bins;   /* Each level is then counted in a pass of its own. */

    int64_t windows;
    int64_t columns; /* That they cover, in whole groups. */
    PairRow entering;
    PairRow leaving;

    /* A tally is a sum over cells: their squared counts in its high half, and their entropies in
     * the low. A step is what it gains when a cell goes from a state to the next. */
    uint64_t *steps;
    uint64_t
        *rare_steps;     /* For a tally of the entries that are 1, 2 or 3, with 16 bits for each. */
    uint16_t *histogram; /* Each cell's state. */
    /* A swap is one pair entering and another leaving: the lower state of the first's cell, times
     * the number of states, plus that of the second's. */
    uint16_t *swaps; /* [width][pitch]: by where in the window the column is. */
    uint64_t *swap_steps;
    uint16_t *running_marginals;

    /* For each window. */
    uint32_t *totals;         /* [PAIR_SUM_COUNT][pitch] */
    uint32_t *centred_totals; /* [4][pitch]: the powers from the first, about an integer. */
    uint32_t *cell_squares;
    uint32_t *cell_entropies;
    uint32_t *marginal_squares;
    float *ignored_entropies;
    float *wide_shades;
    float *wide_prominences;
    /* For these numbers of pairs, taken as at least 1: the inverse, and log2 of the entries. */
    uint32_t *known_pairs;
    float *shares;
    float *entry_bits;
} TextureStrip;

typedef struct FeatureRows {
    float *rows[TEXTURE_FEATURE_COUNT]; /* NULL for those that are not wanted. */
    /* The cache lines that the features will go to. */
    uintptr_t destination;
    uintptr_t destination_step;
    uintptr_t destination_end;
} FeatureRows;

typedef struct CooccurrenceKernels {
    void (*pair_up)(const TextureStrip *strip, const int16_t *levels, const int16_t *partners,
                    const PairRow *row);
    /* These take in the row that enters, and take out the one that leaves. */
    void (*slide_sums)(const TextureStrip *strip, const Slide *slide);
    void (*slide_marginals)(const TextureStrip *strip, const Slide *slide);
    void (*match_cells)(const TextureStrip *strip, const Slide *slide); /* Gives the swaps. */
    /* These go from columns to windows. */
    void (*total_sums)(const TextureStrip *strip, const Slide *slide);
    void (*total_marginals)(const TextureStrip *strip, const Slide *slide);
    void (*describe)(const TextureStrip *strip, const FeatureRows *features);
    /* The first two take rows that are padded to whole vectors. */
    void (*add_to_mean)(float *mean, const float *features, int64_t count, float weight);
    void (*mark_no_data)(float *features, const int16_t *levels, int64_t count);
    void (*write_features)(const Transposition *job);
} CooccurrenceKernels;

static inline bool strip_has_sum(const TextureStrip *strip, int sum) {
    if (sum == SUM_PAIRS || sum == SUM_CLOSENESS) {
        return sum == SUM_PAIRS || strip->sums.has_closeness;
    }
    if (sum <= SUM_SQUARES || sum == SUM_PRODUCTS) {
        return strip->sums.has_squares;
    }
    return strip->sums.has_high_powers && !strip->sums.is_wide;
}

static inline int64_t strip_state_count(const TextureStrip *strip) {
    return CELL_KINDS * strip->width * strip->height;
}

#endif
