#include "image/block_cache.h"

#include "allocate.h"

BlockCache start_block_cache(const lichen_image *image, int64_t block_count, int64_t block_bytes,
                             Allowance allowance) {
    /* The tables take memory only where they are touched. */
    return (BlockCache){.store.allowance = allowance,
                        .block_bytes = block_bytes,
                        .image_width = image->width,
                        .image_height = image->height,
                        .slots_by_block = ALLOCATE(int64_t, (size_t)block_count),
                        .slots = ALLOCATE(Slot, (size_t)block_count)};
}

static bool shares_rows(const lichen_region *a, const lichen_region *b) {
    return a->z < b->z + b->depth && b->z < a->z + a->depth && a->y < b->y + b->height &&
           b->y < a->y + a->height;
}

void cache_move_to(BlockCache *cache, const lichen_region *region) {
    lichen_region last = cache->region;
    cache->region = *region;
    if (region->z == last.z && region->y == last.y && region->x > last.x) {
        cache->overlap_across = greatest(cache->overlap_across, last.x + last.width - region->x);
        return;
    }
    if (region->z == last.z && region->y > last.y) {
        cache->overlap_down = greatest(cache->overlap_down, last.y + last.height - region->y);
    }
    for (int64_t i = 0; i < cache->slot_count; i++) {
        const Slot *slot = &cache->slots[i];
        if (slot->is_taken && !shares_rows(&slot->block.area, region)) {
            cache_drop(cache, &slot->block);
        }
    }
}

bool cache_needs_later(const BlockCache *cache, const Block *block) {
    const lichen_region *area = &block->area;
    int64_t right = cache->region.x + cache->region.width;
    int64_t bottom = cache->region.y + cache->region.height;
    return (right < cache->image_width && area->x + area->width > right - cache->overlap_across) ||
           (bottom < cache->image_height && area->y + area->height > bottom - cache->overlap_down);
}

int64_t cache_find(const BlockCache *cache, const Block *block) {
    int64_t slot = cache->slots_by_block[block->number];
    return slot > 0 ? (slot - 1) * cache->block_bytes : NOT_CACHED;
}

/* The lowest free slot is the likeliest to be in memory. */
int64_t cache_add(BlockCache *cache, const Block *block) {
    while (cache->slots[cache->first_free].is_taken) {
        cache->first_free++;
    }
    cache->slots[cache->first_free++] = (Slot){*block, true};
    cache->slots_by_block[block->number] = cache->first_free;
    cache->slot_count = greatest(cache->slot_count, cache->first_free);
    return cache_find(cache, block);
}

void cache_drop(BlockCache *cache, const Block *block) {
    int64_t slot = cache->slots_by_block[block->number] - 1;
    if (slot >= 0) {
        cache->slots_by_block[block->number] = 0;
        cache->slots[slot].is_taken = false;
        cache->first_free = least(cache->first_free, slot);
    }
}
