/* The minimum of a square takes a few passes along each axis, and that of a disc a few for each
 * width that its rows have. */
#include "cpu/rank_methods.h"

#include "base/integers.h"

/* Gives each of `bytes` the lowest of `span` keys that are `stride` apart. Each pass covers several
 * times as many as the one before, and all but the last work in place. */
static void widen(const RankKernels *kernels, int size, char *target, char *keys, int64_t stride,
                  int64_t span, int64_t bytes) {
    enum { MOST_RUNS = 5 };
    int64_t covered = 1;
    do {
        const char *runs[MOST_RUNS];
        int count = (int)min_i64(divide_up(span, covered), MOST_RUNS);
        for (int i = 0; i < count; i++) {
            runs[i] = keys + min_i64(i * covered, span - covered) * stride;
        }
        covered = min_i64(count * covered, span);
        kernels->lowest(size, covered == span ? target : keys, runs, count,
                        bytes + (span - covered) * stride);
    } while (covered < span);
}

/* The block counts as one long row. What its halo makes of the rows' ends is never read. */
static void filter_square(const RankKernels *kernels, const KeyBlock *block) {
    int64_t side = 2 * block->window.radius + 1;
    int64_t bytes = block->rows * block->pitch;
    widen(kernels, block->size, block->keys, block->keys, block->pitch, side, bytes);
    widen(kernels, block->size, block->results, block->keys, block->step, side, bytes);
}

/* A disc is a stack of ever taller and narrower rectangles. As in Horner's rule, each joins the
 * result when just its own width remains to be covered. */
static void filter_row_by_disc(const RankKernels *kernels, const KeyBlock *block, int64_t y,
                               char *work) {
    int64_t radius = block->window.radius;
    const int16_t *half_widths = block->half_widths + radius;
    const char *middle = block->keys + (y + radius) * block->pitch;
    char *columns = work; /* Their minima over the rectangle's height. */
    char *gathered = work + block->pitch + RANK_OVERRUN;
    const char *runs[2 * LARGEST_RANK_RADIUS + 1] = {middle};
    int count = 1;
    for (int64_t row = 0; row <= radius; row++) {
        if (row > 0) {
            runs[count++] = middle - row * block->pitch;
            runs[count++] = middle + row * block->pitch;
        }
        int64_t width = half_widths[row];
        int64_t next_width = row < radius ? half_widths[row + 1] : 0;
        if (next_width == width && row < radius) {
            continue;
        }
        kernels->lowest(block->size, columns, runs, count,
                        (block->columns + radius + width) * block->step);
        runs[0] = columns;
        count = 1;
        const char *parts[] = {columns + (radius - width) * block->step, gathered};
        kernels->lowest(block->size, gathered, parts, width == radius ? 1 : 2,
                        (block->columns + 2 * width) * block->step);
        widen(kernels, block->size, row == radius ? block->results + y * block->pitch : gathered,
              gathered, block->step, 2 * (width - next_width) + 1,
              (block->columns + 2 * next_width) * block->step);
    }
}

void lc_block_minimum(const RankKernels *kernels, const KeyBlock *block, char *work) {
    if (rank_is_square(block->window)) {
        filter_square(kernels, block);
        return;
    }
    for (int64_t y = 0; y < block->rows; y++) {
        filter_row_by_disc(kernels, block, y, work);
    }
}

int64_t lc_block_minimum_bytes(int64_t pitch) {
    return 2 * (pitch + RANK_OVERRUN);
}
