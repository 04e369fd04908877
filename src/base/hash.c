#include "base/hash.h"

#include <string.h>

typedef struct TableEntry {
    const void *key; /* NULL in a free entry. */
    size_t key_size;
    uint64_t hash;
    void *value;
} TableEntry;

uint64_t lc_hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    const unsigned char *next = bytes;
    hash = hash_word(hash, size);
    for (; size >= sizeof(uint64_t); size -= sizeof(uint64_t), next += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, next, sizeof word);
        hash = hash_word(hash, word);
    }
    uint64_t rest = 0;
    for (size_t i = 0; i < size; i++) {
        rest = rest << 8 | next[i];
    }
    return hash_word(hash, rest);
}

/* The entry with the wanted key, or the free one where it would go. */
static TableEntry *locate(const Table *table, const TableEntry *wanted) {
    for (uint64_t probe = wanted->hash;; probe++) {
        TableEntry *entry = &table->entries[probe & (table->capacity - 1)];
        if (entry->key == NULL) {
            return entry;
        }
        if (entry->hash == wanted->hash && entry->key_size == wanted->key_size &&
            memcmp(entry->key, wanted->key, wanted->key_size) == 0) {
            return entry;
        }
    }
}

static TableEntry make_entry(const void *key, size_t key_size, void *value) {
    return (TableEntry){key_size == 0 ? "" : key, key_size, lc_hash_bytes(0, key, key_size), value};
}

void *lc_table_find(const Table *table, const void *key, size_t key_size) {
    if (table->count == 0) {
        return NULL;
    }
    TableEntry wanted = make_entry(key, key_size, NULL);
    return locate(table, &wanted)->value;
}

static void grow(Attempt *attempt, Table *table) {
    Table larger = {.capacity = table->capacity == 0 ? 16 : 2 * table->capacity,
                    .count = table->count};
    larger.entries = ALLOCATE(attempt, TableEntry, larger.capacity);
    for (size_t i = 0; i < table->capacity; i++) {
        if (table->entries[i].key != NULL) {
            *locate(&larger, &table->entries[i]) = table->entries[i];
        }
    }
    *table = larger;
}

void lc_table_put(Attempt *attempt, Table *table, const void *key, size_t key_size, void *value) {
    if (4 * table->count >= 3 * table->capacity) {
        grow(attempt, table);
    }
    TableEntry added = make_entry(key, key_size, value);
    TableEntry *entry = locate(table, &added);
    table->count += entry->key == NULL;
    *entry = added;
}
