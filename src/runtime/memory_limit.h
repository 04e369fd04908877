/* The limit on what a model and its sessions allocate together. */
#ifndef LICHEN_RUNTIME_MEMORY_LIMIT_H
#define LICHEN_RUNTIME_MEMORY_LIMIT_H

#include "base/heap.h"
#include "base/value.h"

int64_t lc_default_memory_limit(void);

/* Code that allocates learns only that there was no memory. If that was the allowance's doing, this
 * makes the error LICHEN_ERROR_LIMIT. */
void lc_explain_refusal(Heap *heap, lichen_error *error);

/* A value belongs to no heap, as it may outlive them all. These make ones that count against a
 * heap's allowance for as long as they live. */
lichen_value *lc_counted_tensor(Heap *heap, lichen_type type, const Shape *shape,
                                lichen_error *error);
lichen_value *lc_counted_copy(Heap *heap, lichen_type type, const Shape *shape, const void *data,
                              lichen_error *error);

/* Takes over a new value, or NULL. If there is no room for it, releases it and returns NULL. */
lichen_value *lc_counted(Heap *heap, lichen_value *value, lichen_error *error);

#endif
