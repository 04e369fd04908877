/* The sums of a strip of co-occurrence windows. Lanes are columns, unless a loop says otherwise. */
#include "cpu/kernels/cooccurrence_features.h"

static void pair_up(const TextureStrip *strip, const int16_t *levels, const int16_t *partners,
                    const PairRow *shared_row) {
    enum { ROWS_AHEAD = 3 };
    const uintptr_t ahead = ROWS_AHEAD * (uintptr_t)strip->level_pitch;
    const PairRow row = *shared_row;
    const Words one = words_splat(1);
    const Words area = words_splat(strip->width * strip->height);
    for (int64_t x = 0, columns = strip->columns; x < columns; x += WORD_LANES) {
        prefetch((uintptr_t)(levels + x) + ahead);
        Words level = words_load(levels + x);
        Words partner = words_load(partners + x);
        Words low = words_max(words_min(level, partner), words_splat(LEVEL_LEFT_OUT));
        Words is_counted = words_min(low, one);
        Words high = words_multiply(words_max(level, partner), is_counted);
        Words i = words_subtract(low, is_counted);
        Words j = words_subtract(high, is_counted);
        Words kind = words_multiply(words_count_equal(one, low, high), is_counted);
        words_store(row.is_counted + x, is_counted);
        words_store(row.low + x, low);
        words_store(row.high + x, high);
        words_store(row.sums + x, words_add(i, j));
        words_store(row.products + x, words_multiply(i, j));
        words_store(row.cells + x, words_add(words_halve(words_multiply(high, j)), low));
        words_store(row.empty_states + x, words_multiply(kind, area));
    }
}

/* ---- Sums over pairs ------------------------------------------------------------------------ */

typedef struct Terms {
    Ints is_counted;
    Ints sum;
    Ints square;
    Ints product;
} Terms;

ALWAYS_INLINE Terms terms_at(const PairRow *row, int64_t x) {
    Ints sum = ints_load_words(row->sums + x);
    return (Terms){ints_load_words(row->is_counted + x), sum,
                   ints_add_pairs(sum, sum, ints_splat(0)), ints_load_words(row->products + x)};
}

ALWAYS_INLINE Ints closeness_of(Terms terms, Vec one) {
    Vec squared_difference =
        vec_multiply_add(vec_from_ints(terms.product), vec_splat(-4), vec_from_ints(terms.square));
    Vec closeness = vec_divide(vec_multiply(vec_from_ints(terms.is_counted), one),
                               vec_add(squared_difference, vec_splat(1)));
    return ints_from_vec(vec_add(closeness, vec_splat(0.5F)));
}

ALWAYS_INLINE void exchange(uint32_t *sums, Ints added, Ints removed) {
    ints_store(sums, ints_add(ints_load(sums), ints_subtract(added, removed)));
}

static void slide_sums(const TextureStrip *strip, const Slide *slide) {
    const PairRow entering = strip->entering;
    const PairRow leaving = strip->leaving;
    const TextureSums wanted = strip->sums;
    const bool has_high_powers = strip_has_sum(strip, SUM_FOURTHS);
    const int64_t pitch = strip->pitch;
    uint32_t *sums = slide->column_sums;
    for (int64_t x = 0, columns = strip->columns; x < columns; x += LANES, sums += LANES) {
        Terms in = terms_at(&entering, x);
        Terms out = terms_at(&leaving, x);
        exchange(sums + SUM_PAIRS * pitch, in.is_counted, out.is_counted);
        if (wanted.has_squares) {
            exchange(sums + SUM_LEVELS * pitch, in.sum, out.sum);
            exchange(sums + SUM_SQUARES * pitch, in.square, out.square);
            exchange(sums + SUM_PRODUCTS * pitch, in.product, out.product);
        }
        if (has_high_powers) {
            exchange(sums + SUM_CUBES * pitch, ints_multiply(in.square, in.sum),
                     ints_multiply(out.square, out.sum));
            exchange(sums + SUM_FOURTHS * pitch, ints_multiply(in.square, in.square),
                     ints_multiply(out.square, out.square));
        }
        if (wanted.has_closeness) {
            Vec one = vec_splat(wanted.closeness_one);
            exchange(sums + SUM_CLOSENESS * pitch, closeness_of(in, one), closeness_of(out, one));
        }
    }
}

/* The width is odd. A constant one unrolls. */
ALWAYS_INLINE void sum_across(const uint32_t *sums, int64_t width, int64_t windows,
                              uint32_t *totals) {
    for (int64_t x = 0; x < windows; x += LANES) {
        Ints total = ints_load(sums + x);
        UNROLL_8
        for (int64_t column = 1; column < width; column += 2) {
            total = ints_add(
                total, ints_add(ints_load(sums + x + column), ints_load(sums + x + column + 1)));
        }
        ints_store(totals + x, total);
    }
}

static void run_across(const uint32_t *sums, int64_t width, int64_t windows, uint32_t *totals) {
    uint32_t total = 0;
    for (int64_t column = 0; column < width - 1; column++) {
        total += sums[column];
    }
    for (int64_t x = 0; x < windows; x++) {
        total += sums[x + width - 1];
        totals[x] = total;
        total -= sums[x];
    }
}

static void total_sums(const TextureStrip *strip, const Slide *slide) {
    for (int sum = 0; sum < PAIR_SUM_COUNT; sum++) {
        const uint32_t *sums = slide->column_sums + sum * strip->pitch;
        uint32_t *totals = strip->totals + sum * strip->pitch;
        if (!strip_has_sum(strip, sum)) {
            continue;
        }
        if (strip->width == USUAL_WIDTH) {
            sum_across(sums, USUAL_WIDTH, strip->windows, totals);
        } else if (strip->width < 2 * (int64_t)LANES) {
            sum_across(sums, strip->width, strip->windows, totals);
        } else {
            run_across(sums, strip->width, strip->windows, totals);
        }
    }
}

/* ---- Marginals ------------------------------------------------------------------------------ */

static void slide_few_marginals(const TextureStrip *strip, const Slide *slide) {
    const int64_t pitch = strip->pitch;
    const int64_t bins = strip->bins;
    const Words zero = words_splat(0);
    for (int64_t x = 0; x < strip->columns; x += WORD_LANES) {
        Words low_in = words_load(strip->entering.low + x);
        Words high_in = words_load(strip->entering.high + x);
        Words low_out = words_load(strip->leaving.low + x);
        Words high_out = words_load(strip->leaving.high + x);
        Words level = zero;
        uint16_t *counts = slide->marginals + x;
        for (int64_t bin = 0; bin < bins; bin++, counts += pitch) {
            level = words_add(level, words_splat(1));
            Words added = words_count_equal(words_load(counts), low_in, level);
            Words removed = words_count_equal(zero, low_out, level);
            words_store(counts, words_subtract(words_count_equal(added, high_in, level),
                                               words_count_equal(removed, high_out, level)));
        }
    }
}

static void slide_marginals(const TextureStrip *strip, const Slide *slide) {
    if (strip->has_few_bins) {
        slide_few_marginals(strip, slide);
        return;
    }
    const PairRow entering = strip->entering;
    const PairRow leaving = strip->leaving;
    uint16_t *counts = slide->marginals;
    for (int64_t x = 0; x < strip->columns; x++, counts += strip->padded_bins) {
        uint16_t added = entering.is_counted[x];
        uint16_t removed = leaving.is_counted[x];
        counts[entering.low[x] - added] += added;
        counts[entering.high[x] - added] += added;
        counts[leaving.low[x] - removed] -= removed;
        counts[leaving.high[x] - removed] -= removed;
    }
}

/* The window is small, so the squares fit 16 bits. */
ALWAYS_INLINE void total_few_marginals(const TextureStrip *strip, const Slide *slide,
                                       int64_t width) {
    for (int64_t x = 0; x < strip->windows; x += WORD_LANES) {
        Words squares = words_splat(0);
        const uint16_t *counts = slide->marginals + x;
        for (int64_t bin = 0; bin < strip->bins; bin++, counts += strip->pitch) {
            Words count = words_load(counts);
            UNROLL_8
            for (int64_t column = 1; column < width; column++) {
                count = words_add(count, words_load(counts + column));
            }
            squares = words_add(squares, words_multiply(count, count));
        }
        uint16_t narrow[WORD_LANES];
        words_store(narrow, squares);
        for (int lane = 0; lane < WORD_LANES; lane += LANES) {
            ints_store(strip->marginal_squares + x + lane, ints_load_words(narrow + lane));
        }
    }
}

/* Each lane is two bins. No count goes below 0 or above 2^15, so none disturbs the other. */
static void total_many_marginals(const TextureStrip *strip, const Slide *slide) {
    const int64_t bins = strip->padded_bins;
    const int64_t last = (strip->width - 1) * bins;
    const uint16_t *columns = slide->marginals;
    uint16_t *running = strip->running_marginals;
    for (int64_t bin = 0; bin < bins; bin += 2 * (int64_t)LANES) {
        Ints counts = ints_splat(0);
        for (int64_t column = 0; column < last; column += bins) {
            counts = ints_add(counts, ints_load(columns + column + bin));
        }
        ints_store(running + bin, counts);
    }
    for (int64_t x = 0; x < strip->windows; x++, columns += bins) {
        Ints squares = ints_splat(0);
        for (int64_t bin = 0; bin < bins; bin += 2 * (int64_t)LANES) {
            Ints counts = ints_add(ints_load(running + bin), ints_load(columns + last + bin));
            squares = ints_add_pairs(counts, counts, squares);
            ints_store(running + bin, ints_subtract(counts, ints_load(columns + bin)));
        }
        strip->marginal_squares[x] = ints_sum_of_lanes(squares);
    }
}

static void total_marginals(const TextureStrip *strip, const Slide *slide) {
    if (!strip->has_few_bins) {
        total_many_marginals(strip, slide);
    } else if (strip->width == USUAL_WIDTH) {
        total_few_marginals(strip, slide, USUAL_WIDTH);
    } else {
        total_few_marginals(strip, slide, strip->width);
    }
}

/* ---- Matching cells ------------------------------------------------------------------------- */

/* For the pairs that enter, and those that leave. */
typedef struct Both {
    Words in;
    Words out;
} Both;

/* Counts their cells in one column of the rows that stay. */
ALWAYS_INLINE Both match_column(Both states, Both cells, const uint16_t *column, int64_t height,
                                int64_t pitch) {
    UNROLL_8
    for (int64_t row = 1; row < height; row++) {
        Words staying = words_load(column + row * pitch);
        states.in = words_count_equal(states.in, cells.in, staying);
        states.out = words_count_equal(states.out, cells.out, staying);
    }
    return states;
}

/* A pair's cell, as the pair enters or once it has left, holds its matches in the rows that stay,
 * and those to its left in its own row. The windows that share the pair differ only in how many
 * columns they have on each side of it, so each comparison serves them all. */
ALWAYS_INLINE void match_rows(const TextureStrip *strip, const Slide *slide, int64_t height) {
    const int64_t pitch = strip->pitch;
    const int64_t width = strip->width;
    const Words state_count = words_splat(strip_state_count(strip));
    for (int64_t x = 0; x < strip->columns; x += WORD_LANES) {
        const uint16_t *leaving = slide->cells + x;
        const uint16_t *entering = leaving + height * pitch;
        uint16_t *swaps = strip->swaps + x;
        Both cells = {words_load(entering), words_load(leaving)};
        Both states = {words_load(strip->entering.empty_states + x),
                       words_load(strip->leaving.empty_states + x)};
        for (int64_t right = 0; right < width; right++) {
            states = match_column(states, cells, leaving + right, height, pitch);
            words_store(swaps + (width - 1 - right) * pitch,
                        words_add(words_multiply(states.in, state_count), states.out));
        }
        states = (Both){words_splat(0), words_splat(0)};
        for (int64_t left = 1; left < width; left++) {
            states = match_column(states, cells, leaving - left, height, pitch);
            states.in = words_count_equal(states.in, cells.in, words_load(entering - left));
            states.out = words_count_equal(states.out, cells.out, words_load(leaving - left));
            Words more = words_add(words_multiply(states.in, state_count), states.out);
            words_store(swaps + left * pitch, words_add(words_load(swaps + left * pitch), more));
        }
    }
}

static void match_cells(const TextureStrip *strip, const Slide *slide) {
    switch (strip->height) {
    case 5:
        match_rows(strip, slide, 5);
        break;
    case 7:
        match_rows(strip, slide, 7);
        break;
    default:
        match_rows(strip, slide, strip->height);
    }
}

const CooccurrenceKernels KERNEL(lc_cooccurrence_kernels) = {
    pair_up,         slide_sums, slide_marginals, match_cells,  total_sums,
    total_marginals, describe,   add_to_mean,     mark_no_data, write_features};
