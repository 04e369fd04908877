#include "base/heap.h"

#include "base/poison.h"
#include "os/os.h"

#include <stdlib.h>
#include <string.h>

/* From this size on a block has pages of its own: huge ones, which return to the system at once. */
enum { OWN_PAGES_BYTES = 2 << 20 };

typedef struct Header {
    void *start;
    size_t size;
    Heap *heap;
} Header;

bool (*lc_heap_gate)(size_t size);

void *lc_heap_allocate(Heap *heap, size_t size) {
    if (size > SIZE_MAX / 2 || (lc_heap_gate != NULL && !lc_heap_gate(size))) {
        return NULL;
    }
    size_t whole = size + sizeof(Header) + CACHE_LINE;
    char *start = whole >= OWN_PAGES_BYTES ? lc_os_pages_allocate(whole) : malloc(whole);
    if (start == NULL) {
        return NULL;
    }
    char *block = start + sizeof(Header);
    block += (CACHE_LINE - (uintptr_t)block % CACHE_LINE) % CACHE_LINE;
    ((Header *)block)[-1] = (Header){start, whole, heap};
    poison(start, (size_t)(block - start));
    poison(block + size, (size_t)(start + whole - (block + size)));
    if (heap != NULL) {
        atomic_add(&heap->bytes, (int64_t)whole);
    }
    return block;
}

void *lc_heap_allocate_zeroed(Heap *heap, size_t size) {
    void *block = lc_heap_allocate(heap, size);
    if (block != NULL) {
        memset(block, 0, size);
    }
    return block;
}

void lc_heap_free(void *block) {
    if (block == NULL) {
        return;
    }
    unpoison((Header *)block - 1, sizeof(Header));
    Header header = ((Header *)block)[-1];
    unpoison(header.start, header.size);
    if (header.heap != NULL) {
        atomic_add(&header.heap->bytes, -(int64_t)header.size);
    }
    if (header.size >= OWN_PAGES_BYTES) {
        lc_os_pages_free(header.start, header.size);
    } else {
        free(header.start);
    }
}
