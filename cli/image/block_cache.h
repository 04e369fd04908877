/* Keeps a file's decoded strips or tiles for just as long as later regions will need them. Regions
 * come in reading order, and overlap about as much as they did before. */
#ifndef LICHEN_CLI_IMAGE_BLOCK_CACHE_H
#define LICHEN_CLI_IMAGE_BLOCK_CACHE_H

#include "image/store.h"
#include "lichen_image.h"

#include <stdbool.h>

enum { NOT_CACHED = -1 };

typedef struct Block {
    int64_t number;     /* Among all of the file's. */
    lichen_region area; /* Within the image. */
} Block;

typedef struct Slot {
    Block block;
    bool is_taken;
} Slot;

typedef struct BlockCache {
    Store store;
    int64_t block_bytes;
    int64_t image_width;
    int64_t image_height;
    lichen_region region;
    int64_t overlap_across;
    int64_t overlap_down;
    int64_t *slots_by_block; /* From 1; or 0. */
    Slot *slots;
    int64_t slot_count;
    int64_t first_free; /* No slot before it is free. */
} BlockCache;

BlockCache start_block_cache(const lichen_image *image, int64_t block_count, int64_t block_bytes,
                             Allowance allowance);

/* Says which region is read next. */
void cache_move_to(BlockCache *cache, const lichen_region *region);

bool cache_needs_later(const BlockCache *cache, const Block *block);

/* These give where the block's bytes lie in the store. */
int64_t cache_find(const BlockCache *cache, const Block *block);
int64_t cache_add(BlockCache *cache, const Block *block);

void cache_drop(BlockCache *cache, const Block *block);

#endif
