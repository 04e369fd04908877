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
    Allowance *allowance;
} Header;

bool (*lc_heap_gate)(size_t size);

/* ---- Allowances ----------------------------------------------------------------------------- */

/* The creator's hold on it is a byte, so that it ends when it counts none. */
Allowance *lc_allowance_create(int64_t limit) {
    Allowance *allowance = lc_heap_allocate(NULL, sizeof *allowance);
    if (allowance != NULL) {
        *allowance = (Allowance){.limit = limit, .bytes = {1}};
    }
    return allowance;
}

static void refund(Allowance *allowance, size_t size) {
    if (allowance != NULL && atomic_add(&allowance->bytes, -(int64_t)size) == (int64_t)size) {
        lc_heap_free(allowance);
    }
}

void lc_allowance_release(Allowance *allowance) {
    refund(allowance, 1);
}

static bool fits_beside(Heap *heap, int64_t used, uint64_t size) {
    int64_t room = heap->allowance->limit - used;
    if (room >= 0 && size <= (uint64_t)room) {
        return true;
    }
    atomic_set(&heap->refused_bytes, size < INT64_MAX ? (int64_t)size : INT64_MAX);
    return false;
}

bool lc_heap_has_room(Heap *heap, uint64_t size) {
    return heap->allowance == NULL || fits_beside(heap, atomic_get(&heap->allowance->bytes), size);
}

/* What is refused is never added, lest it crowd out another thread's request meanwhile. */
static bool spend(Heap *heap, size_t size) {
    while (heap != NULL && heap->allowance != NULL) {
        int64_t used = atomic_get(&heap->allowance->bytes);
        if (!fits_beside(heap, used, size)) {
            return false;
        }
        if (atomic_replace(&heap->allowance->bytes, used, used + (int64_t)size)) {
            break;
        }
    }
    return true;
}

bool lc_heap_charge(Heap *heap, void *block) {
    Header *header = (Header *)block - 1;
    unpoison(header, sizeof *header);
    bool is_charged = spend(heap, header->size);
    header->allowance = is_charged ? heap->allowance : NULL;
    poison(header, sizeof *header);
    return is_charged;
}

/* ---- Blocks --------------------------------------------------------------------------------- */

static char *ask_system(size_t size, size_t whole) {
    if (size > SIZE_MAX / 2 || (lc_heap_gate != NULL && !lc_heap_gate(size))) {
        return NULL;
    }
    return whole >= OWN_PAGES_BYTES ? lc_os_pages_allocate(whole) : malloc(whole);
}

void *lc_heap_allocate(Heap *heap, size_t size) {
    size_t whole = size > SIZE_MAX / 2 ? SIZE_MAX : size + sizeof(Header) + CACHE_LINE;
    if (!spend(heap, whole)) {
        return NULL;
    }
    Allowance *allowance = heap != NULL ? heap->allowance : NULL;
    char *start = ask_system(size, whole);
    if (start == NULL) {
        refund(allowance, whole);
        return NULL;
    }
    char *block = start + sizeof(Header);
    block += (CACHE_LINE - (uintptr_t)block % CACHE_LINE) % CACHE_LINE;
    ((Header *)block)[-1] = (Header){start, whole, heap, allowance};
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
    refund(header.allowance, header.size);
}
