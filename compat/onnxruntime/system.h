/* All that differs between operating systems. What makes something returns NULL without memory. */
#ifndef LICHEN_ORT_SYSTEM_H
#define LICHEN_ORT_SYSTEM_H

#include "types.h"

typedef struct Lock Lock;

Lock *lc_ort_lock_create(void);
void lc_ort_lock_destroy(Lock *lock);
void lc_ort_lock(Lock *lock);
void lc_ort_unlock(Lock *lock);

/* Adds atomically, and returns the sum. */
long lc_ort_count_add(volatile long *count, long amount);

/* Programs rely on ONNX Runtime's alignment. */
enum { BLOCK_ALIGNMENT = 64 };
void *lc_ort_block_allocate(size_t size);
void lc_ort_block_free(void *block);

/* A copy, for free(). */
char *lc_ort_path_to_utf8(const PathChar *path);

#endif
