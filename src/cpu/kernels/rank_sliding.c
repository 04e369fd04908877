/* Large medians, from a block that is sorted once.
 *
 * Each column keeps a pivot, the segment of its last median, and how many of its window's pixels
 * come before that segment. As the windows slide down, the counts of a vector of columns follow
 * from the pixels that enter and leave. The new median is near the pivot, and is found by testing a
 * segment at a time for which of its pixels lie in the window. */
#include "cpu/kernels/bits.h"
#include "cpu/kernels/rank_set.h"
#include "cpu/kernels/vector_keys.h"

enum { WORD = sizeof(int16_t), WORD_LANES = KEY_VECTOR_BYTES(WORD) / WORD };

typedef struct Columns {
    int16_t pivots[MOST_RANKED_COLUMNS];
    /* How many more of the window's pixels come before the median than before the pivot. */
    int16_t shortfalls[MOST_RANKED_COLUMNS];
    uint64_t members[MOST_RANKED_COLUMNS]; /* Of the segment that was tested last. */
} Columns;

/* ---- Counting ------------------------------------------------------------------------------- */

ALWAYS_INLINE Keys count_before(Keys counts, const int16_t *segments, Keys pivots) {
    return keys_count_less(WORD, counts, keys_load(WORD, segments), pivots);
}

static void count_first_windows(const KeyBlock *block, const Ranking *ranking, Columns *columns) {
    int64_t radius = block->window.radius;
    int64_t pitch = block->columns + 2 * radius;
    Keys pivots = keys_splat(WORD, (int32_t)(ranking->count / 2 / SEGMENT_RANKS));
    for (int64_t x = 0; x < block->columns; x += WORD_LANES) {
        Keys counts = keys_splat(WORD, 0);
        for (int64_t row = 0; row <= 2 * radius; row++) {
            const int16_t *middle = ranking->segments + row * pitch + x + radius;
            for (int64_t i = -block->half_widths[row]; i <= block->half_widths[row]; i++) {
                counts = count_before(counts, middle + i, pivots);
            }
        }
        keys_store(WORD, columns->pivots + x, pivots);
        keys_store(WORD, columns->shortfalls + x,
                   keys_subtract(WORD, keys_splat(WORD, (int32_t)block->middle), counts));
    }
}

/* Brings the windows down to row `y`. A window's columns are as high as its rows are wide. */
static void slide_down(const KeyBlock *block, const Ranking *ranking, int64_t y, Columns *columns) {
    int64_t radius = block->window.radius;
    int64_t pitch = block->columns + 2 * radius;
    for (int64_t x = 0; x < block->columns; x += WORD_LANES) {
        const int16_t *middle = ranking->segments + (y + radius) * pitch + x;
        Keys pivots = keys_load(WORD, columns->pivots + x);
        Keys lost = keys_load(WORD, columns->shortfalls + x);
        Keys gained = keys_splat(WORD, 0);
        for (int64_t i = 0; i <= 2 * radius; i++) {
            int64_t reach = block->half_widths[i] * pitch;
            lost = count_before(lost, middle + i - reach - pitch, pivots);
            gained = count_before(gained, middle + i + reach, pivots);
        }
        keys_store(WORD, columns->shortfalls + x, keys_subtract(WORD, lost, gained));
    }
}

/* ---- Searching ------------------------------------------------------------------------------ */

/* A bit for each pixel of a segment that is in the window whose corner is at `x` and `y`. */
ALWAYS_INLINE uint64_t find_members(bool is_square, RankWindow window, const Ranking *ranking,
                                    int64_t segment, int32_t x, int32_t y) {
    /* With this bias, one signed comparison rejects both sides. */
    const int32_t bias = INT16_MIN;
    int32_t radius = (int32_t)window.radius;
    uint64_t members = 0;
    UNROLL_8
    for (int i = 0; i < SEGMENT_RANKS; i += WORD_LANES) {
        Keys across = keys_load(WORD, ranking->xs + segment * SEGMENT_RANKS + i);
        Keys down = keys_load(WORD, ranking->ys + segment * SEGMENT_RANKS + i);
        across = keys_add(WORD, across, keys_splat(WORD, bias - x));
        down = keys_add(WORD, down, keys_splat(WORD, bias - y));
        uint64_t bits =
            words_less_bits(keys_max(WORD, across, down), keys_splat(WORD, bias + 2 * radius + 1));
        if (!is_square) {
            across = keys_subtract(WORD, across, keys_splat(WORD, bias + radius));
            down = keys_subtract(WORD, down, keys_splat(WORD, bias + radius));
            Keys squares =
                keys_add(WORD, words_multiply(across, across), words_multiply(down, down));
            bits &= words_less_bits(squares, keys_splat(WORD, (int32_t)window.squared_reach + 1));
        }
        members |= bits << i;
    }
    return members;
}

/* Moves each pivot to the segment of its median. The columns that are not there yet take turns at
 * one step each, since no branch could predict how many a column needs. */
ALWAYS_INLINE void move_pivots(bool is_square, const KeyBlock *block, Ranking ranking, int32_t y,
                               Columns *columns) {
    const RankWindow window = block->window;
    int32_t moving[MOST_RANKED_COLUMNS];
    for (int32_t x = 0; x < block->columns; x++) {
        moving[x] = x;
    }
    for (int64_t count = block->columns; count > 0;) {
        int64_t still_moving = 0;
        for (int64_t i = 0; i < count; i++) {
            int32_t x = moving[i];
            int descends = columns->shortfalls[x] < 0;
            int segment = columns->pivots[x] - descends;
            uint64_t members = find_members(is_square, window, &ranking, segment, x, y);
            int member_count = count_bits(members);
            int shortfall = columns->shortfalls[x] + (member_count & -descends);
            int ascends = shortfall >= member_count;
            columns->members[x] = members;
            columns->pivots[x] = (int16_t)(segment + ascends);
            columns->shortfalls[x] = (int16_t)(shortfall - (member_count & -ascends));
            moving[still_moving] = x;
            still_moving += ascends | (shortfall < 0);
        }
        count = still_moving;
    }
}

static void store_medians(KeyBlock block, const RankedPixel *pixels, const Columns *columns,
                          char *results) {
    for (int64_t x = 0; x < block.columns; x++) {
        int place = find_bit(columns->members[x], columns->shortfalls[x]);
        int32_t key = pixels[columns->pivots[x] * SEGMENT_RANKS + place].key;
        if (block.size == 1) {
            ((int8_t *)results)[x] = (int8_t)key;
        } else if (block.size == 2) {
            ((int16_t *)results)[x] = (int16_t)key;
        } else {
            ((int32_t *)results)[x] = key;
        }
    }
}

void KERNEL(lc_median_by_sliding)(const KeyBlock *block, const Ranking *ranking) {
    Columns columns;
    count_first_windows(block, ranking, &columns);
    for (int32_t y = 0; y < block->rows; y++) {
        if (y > 0) {
            slide_down(block, ranking, y, &columns);
        }
        if (rank_is_square(block->window)) {
            move_pivots(true, block, *ranking, y, &columns);
        } else {
            move_pivots(false, block, *ranking, y, &columns);
        }
        store_medians(*block, ranking->pixels, &columns, block->results + y * block->pitch);
    }
}
