/* Cutting a crop into blocks, each a task, which are copied to scratch memory with their halos. */
#ifndef LICHEN_CPU_RANK_BLOCKS_H
#define LICHEN_CPU_RANK_BLOCKS_H

#include "cpu/choice.h"
#include "graph/rank.h"

typedef struct BlockSize {
    int64_t rows;
    int64_t columns;
    int64_t bands;
} BlockSize;

typedef struct BlockGrid {
    BlockSize image;
    RankCrop crop;
    int64_t halo;
    BlockSize block; /* The largest. */
} BlockGrid;

/* Its rows and columns are the crop's. */
typedef struct ImageBlock {
    Span rows;
    Span columns;
    Span bands;
} ImageBlock;

/* Blocks that fit the first cache, or else whose halo is not most of them.
 * `size` is that of a sample in scratch memory. */
BlockSize lc_usual_block(int64_t bands, int64_t size, int64_t halo);

BlockGrid lc_block_grid(const Shape *image, RankCrop crop, int64_t halo, BlockSize wanted);
int64_t lc_block_count(const BlockGrid *grid);
ImageBlock lc_block_at(const BlockGrid *grid, int64_t index);

/* The bytes of a row of the largest block with its halo, in whole cache lines. */
int64_t lc_block_pitch(const BlockGrid *grid, int64_t size);

/* The image's columns that a block and its halo cover, and how many pass each edge. */
typedef struct HaloColumns {
    Span inside;
    int64_t before;
    int64_t after;
} HaloColumns;

HaloColumns lc_halo_columns(const BlockGrid *grid, const ImageBlock *block);

/* Where a block's first band lies in a pixel of the image, and in one of its own rows of results.
 */
int64_t lc_block_source(const BlockGrid *grid, const ImageBlock *block, int64_t y, int64_t x);
int64_t lc_block_target(const BlockGrid *grid, const ImageBlock *block, int64_t row);

/* Copies `bytes` of each pixel. Steps are in bytes, and the source's may be 0. */
void lc_copy_block_pixels(char *target, int64_t target_step, const char *source,
                          int64_t source_step, int64_t bytes, int64_t count);

#endif
