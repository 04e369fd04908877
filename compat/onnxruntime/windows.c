#include "system.h"

#include <malloc.h>
#include <stdlib.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

struct Lock {
    SRWLOCK native;
};

Lock *lc_ort_lock_create(void) {
    Lock *lock = malloc(sizeof *lock);
    if (lock != NULL) {
        InitializeSRWLock(&lock->native);
    }
    return lock;
}

void lc_ort_lock_destroy(Lock *lock) {
    free(lock);
}

void lc_ort_lock(Lock *lock) {
    AcquireSRWLockExclusive(&lock->native);
}

void lc_ort_unlock(Lock *lock) {
    ReleaseSRWLockExclusive(&lock->native);
}

long lc_ort_count_add(volatile long *count, long amount) {
    return InterlockedExchangeAdd(count, amount) + amount;
}

void *lc_ort_block_allocate(size_t size) {
    return _aligned_malloc(size > 0 ? size : 1, BLOCK_ALIGNMENT);
}

void lc_ort_block_free(void *block) {
    _aligned_free(block);
}

char *lc_ort_path_to_utf8(const PathChar *path) {
    int size = WideCharToMultiByte(CP_UTF8, 0, path, -1, NULL, 0, NULL, NULL);
    char *text = calloc((size_t)size + 1, 1);
    if (text != NULL) {
        WideCharToMultiByte(CP_UTF8, 0, path, -1, text, size, NULL, NULL);
    }
    return text;
}
