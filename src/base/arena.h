/* Many allocations that end together. */
#ifndef LICHEN_BASE_ARENA_H
#define LICHEN_BASE_ARENA_H

#include "base/heap.h"

/* Start it as `{.heap = heap}`. */
typedef struct Arena {
    Heap *heap;
    struct ArenaBlock *blocks; /* The newest first. */
    char *next;
    size_t room;
    size_t total;
} Arena;

/* Uninitialised memory, or NULL. `alignment` is a power of two up to CACHE_LINE. */
void *lc_arena_allocate(Arena *arena, size_t size, size_t alignment);

/* Ends all allocations, but keeps a block so that similar work needs no new one. */
void lc_arena_reset(Arena *arena);
void lc_arena_release(Arena *arena);

#endif
