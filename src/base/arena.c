#include "base/arena.h"

#include "base/poison.h"

enum { SMALLEST_BLOCK = 2 << 10, LARGEST_BLOCK = 16 << 20, LARGEST_KEPT_BLOCK = 4 << 20 };

/* Takes the first cache line of its block. */
typedef struct ArenaBlock {
    struct ArenaBlock *older;
    size_t size;
} ArenaBlock;

static char *add_block(Arena *arena, size_t size) {
    ArenaBlock *block = lc_heap_allocate(arena->heap, CACHE_LINE + size);
    if (block == NULL) {
        return NULL;
    }
    *block = (ArenaBlock){arena->blocks, size};
    arena->blocks = block;
    arena->total += size;
    poison((char *)block + CACHE_LINE, size);
    return (char *)block + CACHE_LINE;
}

static void *allocate_in_new_block(Arena *arena, size_t size) {
    size_t block_size = arena->total / 2 + SMALLEST_BLOCK;
    if (block_size > LARGEST_BLOCK) {
        block_size = LARGEST_BLOCK;
    }
    /* A large request gets a block to itself, which leaves the current one's room in use. */
    if (size > block_size / 4) {
        return add_block(arena, size);
    }
    char *start = add_block(arena, block_size);
    if (start != NULL) {
        arena->next = start + size;
        arena->room = block_size - size;
    }
    return start;
}

static void *take_room(Arena *arena, size_t size, size_t alignment) {
    size_t padding = (0 - (uintptr_t)arena->next) & (alignment - 1);
    if (padding >= arena->room || size > arena->room - padding) {
        return allocate_in_new_block(arena, size);
    }
    char *start = arena->next + padding;
    arena->next = start + size;
    arena->room -= padding + size;
    return start;
}

void *lc_arena_allocate(Arena *arena, size_t size, size_t alignment) {
    void *start = size < SIZE_MAX / 2 ? take_room(arena, size + POISON_GAP, alignment) : NULL;
    if (start != NULL) {
        unpoison(start, size);
    }
    return start;
}

void lc_arena_release(Arena *arena) {
    while (arena->blocks != NULL) {
        ArenaBlock *block = arena->blocks;
        arena->blocks = block->older;
        lc_heap_free(block);
    }
    *arena = (Arena){.heap = arena->heap};
}

void lc_arena_reset(Arena *arena) {
    if (arena->blocks == NULL) {
        return;
    }
    if (arena->blocks->older != NULL || arena->total > LARGEST_KEPT_BLOCK) {
        size_t size = arena->total < LARGEST_KEPT_BLOCK ? arena->total : LARGEST_KEPT_BLOCK;
        lc_arena_release(arena);
        if (add_block(arena, size) == NULL) {
            return;
        }
    }
    arena->next = (char *)arena->blocks + CACHE_LINE;
    arena->room = arena->blocks->size;
    poison(arena->next, arena->room);
}
