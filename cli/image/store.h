/* Room for any number of bytes within a memory budget: what passes it goes to a nameless file. */
#ifndef LICHEN_CLI_IMAGE_STORE_H
#define LICHEN_CLI_IMAGE_STORE_H

#include <stdint.h>
#include <stdio.h>

typedef struct Allowance {
    int64_t bytes;
    /* The rest goes beside this file. The usual temporary folder is often memory itself. */
    const char *neighbour;
} Allowance;

/* Start it with only its allowance. */
typedef struct Store {
    Allowance allowance;
    uint8_t *memory;
    FILE *overflow;
} Store;

void store_write(Store *store, int64_t offset, const void *bytes, int64_t size);

/* Bytes that were written. If they are not in memory, they are read into `room`. */
const void *store_view(Store *store, int64_t offset, int64_t size, void *room);

void store_close(Store *store);

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t greatest(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t divide_up(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

/* Rows are moved about this many bytes at a time: few calls, yet within the processor's cache. */
enum { BATCH_BYTES = 256 << 10 };

static inline int64_t rows_in_batch(int64_t row_bytes) {
    return greatest(BATCH_BYTES / row_bytes, 1);
}

#endif
