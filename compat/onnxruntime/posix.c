#define _POSIX_C_SOURCE 200809L

#include "system.h"

#include "allocator.h"

#include <pthread.h>
#include <stdlib.h>

struct Lock {
    pthread_mutex_t mutex;
};

Lock *lc_ort_lock_create(void) {
    Lock *lock = malloc(sizeof *lock);
    if (lock != NULL) {
        pthread_mutex_init(&lock->mutex, NULL);
    }
    return lock;
}

void lc_ort_lock_destroy(Lock *lock) {
    if (lock != NULL) {
        pthread_mutex_destroy(&lock->mutex);
        free(lock);
    }
}

void lc_ort_lock(Lock *lock) {
    pthread_mutex_lock(&lock->mutex);
}

void lc_ort_unlock(Lock *lock) {
    pthread_mutex_unlock(&lock->mutex);
}

long lc_ort_count_add(volatile long *count, long amount) {
    return __atomic_add_fetch(count, amount, __ATOMIC_SEQ_CST);
}

void *lc_ort_block_allocate(size_t size) {
    void *block;
    return posix_memalign(&block, BLOCK_ALIGNMENT, size > 0 ? size : 1) == 0 ? block : NULL;
}

void lc_ort_block_free(void *block) {
    free(block);
}

char *lc_ort_path_to_utf8(const PathChar *path) {
    return lc_ort_copy_text(path);
}
