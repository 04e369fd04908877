/* Sums over the cells of a co-occurrence matrix, which follow each change of a count by a table. */
#include "cpu/cooccurrence.h"

#include <math.h>

enum { RARE_FIELD_BITS = 16 };

/* Off the diagonal a cell is two entries of its count, and on it one of twice that. Its tally is
 * half of theirs. */
static uint64_t tally_of(const TextureStrip *strip, const int32_t *entropies, int kind,
                         int64_t count) {
    uint64_t entropy = (uint64_t)entropies[count];
    if (kind == CELL_ON_DIAGONAL) {
        entropy += (uint64_t)count * (uint64_t)strip->sums.entropy_one;
    }
    return kind == CELL_LEFT_OUT ? 0 : ((uint64_t)(kind * count * count) << 32) + entropy;
}

static uint64_t rare_tally_of(int kind, int64_t count) {
    int64_t entry = kind * count;
    uint64_t entries = kind == CELL_ON_DIAGONAL ? 1 : 2;
    return entry > 0 && entry <= HIGHEST_RARE_COUNT ? entries << (RARE_FIELD_BITS * entry) : 0;
}

static void empty_histogram(const TextureStrip *strip) {
    int64_t area = strip->width * strip->height;
    uint16_t *state = strip->histogram;
    *state++ = CELL_LEFT_OUT;
    for (int64_t high = 1; high <= strip->bins; high++) {
        for (int64_t low = 1; low <= high; low++) {
            *state++ = (uint16_t)(area * (low == high ? CELL_ON_DIAGONAL : CELL_OFF_DIAGONAL));
        }
    }
}

void lc_prepare_cell_tables(const TextureStrip *strip, const int32_t *entropies) {
    int64_t area = strip->width * strip->height;
    for (int kind = 0; kind < CELL_KINDS; kind++) {
        for (int64_t count = 0; count < area; count++) {
            strip->steps[kind * area + count] = tally_of(strip, entropies, kind, count + 1) -
                                                tally_of(strip, entropies, kind, count);
            if (strip->sums.has_rare_entries) {
                strip->rare_steps[kind * area + count] =
                    rare_tally_of(kind, count + 1) - rare_tally_of(kind, count);
            }
        }
    }
    if (!strip->matches_cells) {
        empty_histogram(strip);
        return;
    }
    int64_t states = strip_state_count(strip);
    uint64_t *swap_step = strip->swap_steps;
    for (int64_t entering = 0; entering < states; entering++) {
        for (int64_t leaving = 0; leaving < states; leaving++) {
            *swap_step++ = strip->steps[entering] - strip->steps[leaving];
        }
    }
}

static void split_tallies(const TextureStrip *strip, const uint64_t *tallies) {
    for (int64_t x = 0; x < strip->windows; x++) {
        strip->cell_squares[x] = (uint32_t)(tallies[x] >> 32);
        strip->cell_entropies[x] = (uint32_t)tallies[x];
    }
}

/* Four windows at a time, since there are so few swaps to each. */
ALWAYS_INLINE void add_swaps(const TextureStrip *strip, const Slide *slide, int64_t width) {
    enum { AT_ONCE = 4 };
    const TextureStrip own = *strip;
    for (int64_t x = 0; x < own.windows; x += AT_ONCE) {
        uint64_t tallies[AT_ONCE];
        UNROLL_8
        for (int i = 0; i < AT_ONCE; i++) {
            tallies[i] = slide->tallies[x + i];
        }
        UNROLL_8
        for (int64_t column = 0; column < width; column++) {
            const uint16_t *swaps = own.swaps + column * (own.pitch + 1) + x;
            UNROLL_8
            for (int i = 0; i < AT_ONCE; i++) {
                tallies[i] += own.swap_steps[swaps[i]];
            }
        }
        UNROLL_8
        for (int i = 0; i < AT_ONCE; i++) {
            slide->tallies[x + i] = tallies[i];
            own.cell_squares[x + i] = (uint32_t)(tallies[i] >> 32);
            own.cell_entropies[x + i] = (uint32_t)tallies[i];
        }
    }
}

void lc_add_matched_cells(const TextureStrip *strip, const Slide *slide) {
    if (strip->width == USUAL_WIDTH) {
        add_swaps(strip, slide, USUAL_WIDTH);
    } else {
        add_swaps(strip, slide, strip->width);
    }
}

/* Gives each window's tally, and leaves the histogram empty again. */
static void slide_histogram(const TextureStrip *strip, const Slide *slide, const uint64_t *steps) {
    const int64_t pitch = strip->pitch;
    const int64_t width = strip->width;
    const int64_t end = strip->height * pitch;
    const uint16_t *cells = slide->cells + pitch;
    uint16_t *states = strip->histogram;
    uint64_t tally = 0;
    for (int64_t row = 0; row < end; row += pitch) {
        for (int64_t x = 0; x < width; x++) {
            tally += steps[states[cells[row + x]]++];
        }
    }
    slide->tallies[0] = tally;
    for (int64_t x = 1; x < strip->windows; x++, cells++) {
        for (const uint16_t *cell = cells; cell < cells + end; cell += pitch) {
            tally -= steps[--states[cell[0]]];
            tally += steps[states[cell[width]]++];
        }
        slide->tallies[x] = tally;
    }
    for (int64_t row = 0; row < end; row += pitch) {
        for (int64_t x = 0; x < width; x++) {
            states[cells[row + x]]--;
        }
    }
}

static float ignored_entropy(uint64_t rare_tally, int64_t pairs) {
    double entropy = 0;
    for (int64_t entry = 1; entry * RARE_ENTRY_PARTS <= 2 * pairs; entry++) {
        double p = (double)entry / (double)(2 * pairs);
        entropy -= (uint16_t)(rare_tally >> (RARE_FIELD_BITS * entry)) * p * log2(p);
    }
    return (float)entropy;
}

void lc_count_cells(const TextureStrip *strip, const Slide *slide) {
    slide_histogram(strip, slide, strip->steps);
    split_tallies(strip, slide->tallies);
    if (strip->sums.has_rare_entries) {
        const uint32_t *pairs = strip->totals + SUM_PAIRS * strip->pitch;
        slide_histogram(strip, slide, strip->rare_steps);
        for (int64_t x = 0; x < strip->windows; x++) {
            strip->ignored_entropies[x] = ignored_entropy(slide->tallies[x], pairs[x]);
        }
    }
}
