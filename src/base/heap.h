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

/* If set, each allocation asks it first and fails on false. Tests count and fail allocations so. */
extern bool (*lc_heap_gate)(size_t size);

#endif
