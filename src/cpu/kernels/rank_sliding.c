/* Large medians, from a block that is sorted once.
 *
 * Each column keeps a pivot, the segment of its last median, and how many of its window's pixels
 * come before that segment. As the windows slide down, the counts of a vector of columns follow
 * from the pixels that enter and leave. The new median is near the pivot, and is found by testing a
 * segment at a time for which of its pixels lie in the window. */
#include "cpu/kernels/rank_set.h"
#include "cpu/kernels/vector_keys.h"

enum { WORD = sizeof(int16_t), WORD_LANES = KEY_VECTOR_BYTES(WORD) / WORD };

typedef struct Columns {
    int16_t pivots[MOST_RANKED_COLUMNS];
    /* How many more of the window's pixels come before the median than before the pivot. */
    int16_t shortfalls[MOST_RANKED_COLUMNS];
} Columns;

/* ---- Bits ----------------------------------------------------------------------------------- */

#define IN_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* In each byte, how many bits are set up to its end. */
ALWAYS_INLINE uint64_t running_counts(uint64_t bits) {
    bits -= bits >> 1 & IN_EACH_BYTE(0x55);
    bits = (bits & IN_EACH_BYTE(0x33)) + (bits >> 2 & IN_EACH_BYTE(0x33));
    return IN_EACH_BYTE((bits + (bits >> 4)) & IN_EACH_BYTE(0x0F));
}

/* Compilers know this for their own instruction. */
ALWAYS_INLINE int count_bits(uint64_t bits) {
    return (int)(running_counts(bits) >> 56);
}

ALWAYS_INLINE int count_bytes_up_to(uint64_t bytes, int limit) {
    uint64_t tops = (IN_EACH_BYTE(0x80 + (uint64_t)limit) - bytes) & IN_EACH_BYTE(0x80);
    return (int)(IN_EACH_BYTE(tops >> 7) >> 56);
}

/* The place of the set bit that has `skipped` others below it. No branch could predict it. */
ALWAYS_INLINE int find_bit(uint64_t bits, int skipped) {
    uint64_t counts = running_counts(bits);
    int shift = 8 * count_bytes_up_to(counts, skipped);
    skipped -= (int)(counts << 8 >> shift & 0xFF);
    uint64_t one_a_byte = IN_EACH_BYTE(bits >> shift & 0xFF) & UINT64_C(0x8040201008040201);
    uint64_t ones = (one_a_byte + IN_EACH_BYTE(0x7F)) >> 7 & IN_EACH_BYTE(1);
    return shift + count_bytes_up_to(IN_EACH_BYTE(ones), skipped);
}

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

/* Moves each pivot to the segment of its median, and finds that pixel's rank. */
ALWAYS_INLINE void search_row(bool is_square, const KeyBlock *block, Ranking ranking, int32_t y,
                              Columns *columns, int32_t *ranks) {
    const RankWindow window = block->window;
    for (int32_t x = 0; x < block->columns; x++) {
        int segment = columns->pivots[x];
        int shortfall = columns->shortfalls[x];
        int descends = shortfall < 0;
        uint64_t members = 0;
        /* One loop serves both ways, which spares a branch that cannot be predicted. */
        for (;;) {
            segment -= descends;
            members = find_members(is_square, window, &ranking, segment, x, y);
            int count = count_bits(members);
            shortfall += count & -descends;
            if ((unsigned)shortfall < (unsigned)count) {
                break;
            }
            shortfall -= count & (descends - 1);
            segment += 1 - descends;
        }
        columns->pivots[x] = (int16_t)segment;
        columns->shortfalls[x] = (int16_t)shortfall;
        ranks[x] = segment * SEGMENT_RANKS + find_bit(members, shortfall);
    }
}

ALWAYS_INLINE void store_keys(int size, char *results, const RankedPixel *pixels,
                              const int32_t *ranks, int64_t count) {
    for (int64_t x = 0; x < count; x++) {
        int32_t key = pixels[ranks[x]].key;
        if (size == 1) {
            ((int8_t *)results)[x] = (int8_t)key;
        } else if (size == 2) {
            ((int16_t *)results)[x] = (int16_t)key;
        } else {
            ((int32_t *)results)[x] = key;
        }
    }
}

void KERNEL(lc_median_by_sliding)(const KeyBlock *block, const Ranking *ranking) {
    Columns columns;
    int32_t ranks[MOST_RANKED_COLUMNS];
    count_first_windows(block, ranking, &columns);
    for (int32_t y = 0; y < block->rows; y++) {
        if (y > 0) {
            slide_down(block, ranking, y, &columns);
        }
        if (rank_is_square(block->window)) {
            search_row(true, block, *ranking, y, &columns, ranks);
        } else {
            search_row(false, block, *ranking, y, &columns, ranks);
        }
        WITH_KEY_SIZE(block->size, store_keys, block->results + y * block->pitch, ranking->pixels,
                      ranks, block->columns);
    }
}
