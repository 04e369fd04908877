/* The allocator. Every byte that the library holds comes from here. */
#ifndef LICHEN_BASE_HEAP_H
#define LICHEN_BASE_HEAP_H

#include "base/compiler.h"
#include "os/atomic.h"

/* What several heaps may hold together. */
typedef struct Allowance {
    int64_t limit;
    Atomic bytes;
} Allowance;

/* Counts the bytes of one model or session. */
typedef struct Heap {
    Atomic bytes;
    Allowance *allowance; /* NULL for no limit. It outlives the heap. */
    Atomic refused_bytes; /* The size that the allowance last had no room for, or 0. */
} Heap;

/* Uninitialised memory aligned to a cache line, or NULL. `heap` must outlive the block; it is NULL
 * for memory that belongs to no model or session. */
void *lc_heap_allocate(Heap *heap, size_t size);
void *lc_heap_allocate_zeroed(Heap *heap, size_t size);
void lc_heap_free(void *block);

/* NULL if there is no memory. */
Allowance *lc_allowance_create(int64_t limit);

/* It lasts until the last block that it counts is freed, since a value may outlive its model. */
void lc_allowance_release(Allowance *allowance);

/* False, with the refusal noted in the heap, if its allowance has no room. */
bool lc_heap_has_room(Heap *heap, uint64_t size);

/* Counts a block that was allocated without a heap against this one's allowance, or fails so. */
bool lc_heap_charge(Heap *heap, void *block);

/* If set, each allocation asks it first and fails on false. Tests count and fail allocations so. */
extern bool (*lc_heap_gate)(size_t size);

#endif
