#include "cpu/rank_blocks.h"

#include <string.h>

BlockSize lc_usual_block(int64_t bands, int64_t size, int64_t halo) {
    enum { LEAST_ROWS = 16, LONGEST_SIDE = 256, ROW_BYTES = 1024, MOST_BYTES = 1 << 21 };
    int64_t side = clamp_i64(4 * halo, LEAST_ROWS, LONGEST_SIDE);
    int64_t band_bytes = (side + 2 * halo) * (side + 2 * halo) * size;
    bands = divide_up(bands, divide_up(bands * band_bytes, MOST_BYTES));
    return (BlockSize){side, max_i64(side, ROW_BYTES / (bands * size)), bands};
}

BlockGrid lc_block_grid(const Shape *image, RankCrop crop, int64_t halo, BlockSize wanted) {
    BlockSize block = {min_i64(wanted.rows, crop.height), min_i64(wanted.columns, crop.width),
                       wanted.bands};
    return (BlockGrid){{image->dims[0], image->dims[1], image->dims[2]}, crop, halo, block};
}

int64_t lc_block_count(const BlockGrid *grid) {
    return divide_up(grid->crop.height, grid->block.rows) *
           divide_up(grid->crop.width, grid->block.columns) *
           divide_up(grid->image.bands, grid->block.bands);
}

static Span take_part(int64_t *index, int64_t whole, int64_t part) {
    int64_t parts = divide_up(whole, part);
    int64_t first = *index % parts * part;
    *index /= parts;
    return (Span){first, min_i64(part, whole - first)};
}

ImageBlock lc_block_at(const BlockGrid *grid, int64_t index) {
    ImageBlock block;
    block.bands = take_part(&index, grid->image.bands, grid->block.bands);
    block.columns = take_part(&index, grid->crop.width, grid->block.columns);
    block.rows = take_part(&index, grid->crop.height, grid->block.rows);
    return block;
}

int64_t lc_block_pitch(const BlockGrid *grid, int64_t size) {
    int64_t bytes = (grid->block.columns + 2 * grid->halo) * grid->block.bands * size;
    /* An odd number of lines spreads a column over the cache's sets. */
    return (divide_up(bytes, CACHE_LINE) | 1) * CACHE_LINE;
}

HaloColumns lc_halo_columns(const BlockGrid *grid, const ImageBlock *block) {
    int64_t first = grid->crop.left + block->columns.first - grid->halo;
    int64_t count = block->columns.count + 2 * grid->halo;
    int64_t before = max_i64(-first, 0);
    int64_t after = max_i64(first + count - grid->image.columns, 0);
    return (HaloColumns){{first + before, count - before - after}, before, after};
}

int64_t lc_block_source(const BlockGrid *grid, const ImageBlock *block, int64_t y, int64_t x) {
    return (y * grid->image.columns + x) * grid->image.bands + block->bands.first;
}

int64_t lc_block_target(const BlockGrid *grid, const ImageBlock *block, int64_t row) {
    int64_t pixel = (block->rows.first + row) * grid->crop.width + block->columns.first;
    return pixel * grid->image.bands + block->bands.first;
}

ALWAYS_INLINE void copy_each(char *target, int64_t target_step, const char *source,
                             int64_t source_step, int64_t bytes, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        memcpy(target + i * target_step, source + i * source_step, (size_t)bytes);
    }
}

void lc_copy_block_pixels(char *target, int64_t target_step, const char *source,
                          int64_t source_step, int64_t bytes, int64_t count) {
    if (bytes == 1) {
        copy_each(target, target_step, source, source_step, 1, count);
    } else if (bytes == 2) {
        copy_each(target, target_step, source, source_step, 2, count);
    } else if (bytes == 4) {
        copy_each(target, target_step, source, source_step, 4, count);
    } else {
        copy_each(target, target_step, source, source_step, bytes, count);
    }
}
