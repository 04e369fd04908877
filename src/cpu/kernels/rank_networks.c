/* Small medians by merging networks, down a block one vector wide.
 *
 * Each row of a window is sorted once, for all the windows that have it. Two results at a time
 * share the merging of the rows that both have. The compiler unrolls each merge, and drops the
 * comparisons that cannot reach the median. */
#include "cpu/kernels/rank_set.h"
#include "cpu/kernels/vector_keys.h"

#if (defined(__GNUC__) || defined(__clang__)) && !defined(HAS_ADDRESS_SANITIZER)
#define UNROLL_FULLY _Pragma("GCC unroll 32")
#else
#define UNROLL_FULLY
#endif

enum { LONGEST_RUN = 16, MERGE_STAGES = 5 };

/* Batcher's odd-even merge of two sorted runs, which adjoin. Think of the first as padded in front
 * and the second behind, both to LONGEST_RUN: no comparison with the padding would move a key. */
ALWAYS_INLINE void merge_in_place(int size, Keys *keys, int first_count, int second_count) {
    UNROLL_FULLY
    for (int stage = 0; stage < MERGE_STAGES; stage++) {
        int gap = LONGEST_RUN >> stage;
        UNROLL_FULLY
        for (int i = 0; i < first_count + second_count; i++) {
            bool is_in_odd_run = ((LONGEST_RUN - first_count + i) & gap) != 0;
            if (i + gap < first_count + second_count && is_in_odd_run == (stage > 0)) {
                Keys lower = keys_min(size, keys[i], keys[i + gap]);
                keys[i + gap] = keys_max(size, keys[i], keys[i + gap]);
                keys[i] = lower;
            }
        }
    }
}

ALWAYS_INLINE void copy_keys(Keys *target, const Keys *source, int count) {
    UNROLL_FULLY
    for (int i = 0; i < count; i++) {
        target[i] = source[i];
    }
}

ALWAYS_INLINE void merge(int size, Keys *merged, const Keys *first, int first_count,
                         const Keys *second, int second_count) {
    Keys keys[2 * LONGEST_RUN];
    copy_keys(keys, first, first_count);
    copy_keys(keys + first_count, second, second_count);
    merge_in_place(size, keys, first_count, second_count);
    copy_keys(merged, keys, first_count + second_count);
}

/* The median of two sorted runs, of which the first has one more key. */
ALWAYS_INLINE Keys median_of_runs(int size, const Keys *longer, const Keys *shorter, int count) {
    Keys median = longer[count];
    UNROLL_FULLY
    for (int i = 0; i < count; i++) {
        median = keys_min(size, median, keys_max(size, longer[i], shorter[count - 1 - i]));
    }
    return median;
}

ALWAYS_INLINE void sort_three(int size, Keys *sorted, const char *keys, int64_t step) {
    UNROLL_FULLY
    for (int i = 0; i < 3; i++) {
        sorted[i] = keys_load(size, keys + i * step);
    }
    merge_in_place(size, sorted, 1, 1);
    merge_in_place(size, sorted, 2, 1);
}

ALWAYS_INLINE void filter_3x3(int size, const KeyBlock *block, const char *keys, char *results) {
    const int64_t step = block->step;
    const int64_t pitch = block->pitch;
    Keys rows[4][3];
    sort_three(size, rows[0], keys, step);
    sort_three(size, rows[1], keys + pitch, step);
    for (int64_t y = 0; y < block->rows; y += 2) {
        Keys shared[6];
        sort_three(size, rows[2], keys + (y + 2) * pitch, step);
        sort_three(size, rows[3], keys + (y + 3) * pitch, step);
        merge(size, shared, rows[1], 3, rows[2], 3);
        keys_store(size, results + y * pitch, median_of_runs(size, shared + 1, rows[0], 3));
        keys_store(size, results + (y + 1) * pitch, median_of_runs(size, shared + 1, rows[3], 3));
        copy_keys(rows[0], rows[2], 3);
        copy_keys(rows[1], rows[3], 3);
    }
}

typedef struct SortedRow {
    Keys middle[3];
    Keys all[5];
} SortedRow;

ALWAYS_INLINE void sort_rows(int size, const KeyBlock *block, const char *keys, SortedRow *rows) {
    const int64_t step = block->step;
    for (int64_t y = 0; y < block->rows + block->rows % 2 + 4; y++, keys += block->pitch) {
        Keys middle[3];
        Keys ends[] = {keys_load(size, keys), keys_load(size, keys + 4 * step)};
        sort_three(size, middle, keys + step, step);
        merge_in_place(size, ends, 1, 1);
        merge(size, rows[y].all, middle, 3, ends, 2);
        copy_keys(rows[y].middle, middle, 3);
    }
}

ALWAYS_INLINE void filter_5x5(int size, const KeyBlock *block, const SortedRow *rows,
                              char *results) {
    Keys upper[10];
    merge(size, upper, rows[1].all, 5, rows[2].all, 5);
    for (int64_t y = 0; y < block->rows; y += 2) {
        Keys lower[10];
        Keys shared[20];
        merge(size, lower, rows[y + 3].all, 5, rows[y + 4].all, 5);
        merge(size, shared, upper, 10, lower, 10);
        /* Five more keys can make only the middle six the median. */
        keys_store(size, results + y * block->pitch,
                   median_of_runs(size, shared + 7, rows[y].all, 5));
        keys_store(size, results + (y + 1) * block->pitch,
                   median_of_runs(size, shared + 7, rows[y + 5].all, 5));
        copy_keys(upper, lower, 10);
    }
}

/* Its rows have 3, 5, 5, 5 and 3 pixels. */
ALWAYS_INLINE void filter_disc(int size, const KeyBlock *block, const SortedRow *rows,
                               char *results) {
    for (int64_t y = 0; y < block->rows; y += 2) {
        Keys shared[10];
        merge(size, shared, rows[y + 2].all, 5, rows[y + 3].all, 5);
        for (int64_t i = 0; i < 2; i++) {
            Keys own[11];
            merge(size, own, rows[y + i].middle, 3, rows[y + i + 4].middle, 3);
            merge(size, own, own, 6, rows[y + 1 + 3 * i].all, 5);
            keys_store(size, results + (y + i) * block->pitch,
                       median_of_runs(size, own, shared, 10));
        }
    }
}

ALWAYS_INLINE void filter_block(int size, KeyBlock block) {
    for (int64_t i = 0; i < block.columns * block.step; i += KEY_VECTOR_BYTES(size)) {
        if (block.window.radius == 1) {
            filter_3x3(size, &block, block.keys + i, block.results + i);
            continue;
        }
        SortedRow rows[MOST_NETWORK_ROWS + 4];
        sort_rows(size, &block, block.keys + i, rows);
        if (rank_is_square(block.window)) {
            filter_5x5(size, &block, rows, block.results + i);
        } else {
            filter_disc(size, &block, rows, block.results + i);
        }
    }
}

void KERNEL(lc_median_by_network)(const KeyBlock *block) {
    if (LANES == 1) {
        /* Without vectors only loads and stores depend on the size, so one copy serves. */
        filter_block(block->size, *block);
    } else {
        WITH_KEY_SIZE(block->size, filter_block, *block);
    }
}
