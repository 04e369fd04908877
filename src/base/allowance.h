/* Keeping heaps to an allowance. heap.c implements this. */
#ifndef LICHEN_BASE_ALLOWANCE_H
#define LICHEN_BASE_ALLOWANCE_H

#include "base/heap.h"

/* NULL if there is no memory. */
Allowance *lc_allowance_create(int64_t limit);

/* It lasts until the last block that it counts is freed, since a value may outlive its model. */
void lc_allowance_release(Allowance *allowance);

/* Each of these returns false, and notes the refusal in the heap, if the allowance has no room. */

bool lc_heap_has_room(Heap *heap, uint64_t size);

/* Counts a block that was allocated without a heap against this one's allowance. */
bool lc_heap_charge(Heap *heap, void *block);

#endif
