#include "allocate.h"

#include "console.h"

#include <stdint.h>
#include <stdlib.h>

typedef union Header {
    union Header *older;
    max_align_t alignment;
} Header;

static Header *newest;

void *allocate(size_t count, size_t size) {
    Header *header = count < SIZE_MAX / 2 / size ? calloc(1, sizeof *header + count * size) : NULL;
    if (header == NULL) {
        fail_for_memory();
    }
    header->older = newest;
    newest = header;
    return header + 1;
}

void *reallocate(void *block, size_t size) {
    void *resized = realloc(block, size);
    if (resized == NULL) {
        fail_for_memory();
    }
    return resized;
}

void free_allocations(void) {
    while (newest != NULL) {
        Header *header = newest;
        newest = header->older;
        free(header);
    }
}
