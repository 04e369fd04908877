/* Hashing, and a table from byte strings to pointers. */
#ifndef LICHEN_BASE_HASH_H
#define LICHEN_BASE_HASH_H

#include "base/attempt.h"

static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) + 0x9E3779B97F4A7C15U;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93U;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93U;
    return hash ^ hash >> 32;
}

uint64_t lc_hash_bytes(uint64_t hash, const void *bytes, size_t size);

/* Start it as zeros. */
typedef struct Table {
    struct TableEntry *entries;
    size_t capacity;
    size_t count;
} Table;

/* NULL if the key is absent. */
void *lc_table_find(const Table *table, const void *key, size_t key_size);

/* Adds or replaces an entry, growing in the attempt's arena. The table borrows the key. */
void lc_table_put(Attempt *attempt, Table *table, const void *key, size_t key_size, void *value);

#endif
