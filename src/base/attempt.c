#include "base/attempt.h"

#include <string.h>

bool lc_attempt(Attempt *attempt, void (*work)(void *context), void *context) {
    jmp_buf escape;
    jmp_buf *const outer = attempt->escape;
    attempt->escape = &escape;
    if (setjmp(escape) != 0) {
        attempt->escape = outer;
        return false;
    }
    work(context);
    attempt->escape = outer;
    return true;
}

void lc_abandon_as_is(Attempt *attempt) {
    longjmp(*attempt->escape, 1);
}

void lc_abandon(Attempt *attempt, lichen_status code, const char *format, ...) {
    va_list list;
    va_start(list, format);
    lc_fail_with_list(attempt->error, code, format, list);
    va_end(list);
    lc_abandon_as_is(attempt);
}

static void *allocate_or_abandon(Attempt *attempt, Arena *arena, size_t size) {
    void *memory = lc_arena_allocate(arena, size, sizeof(int64_t));
    if (memory == NULL) {
        lc_fail_memory(attempt->error, size);
        lc_abandon_as_is(attempt);
    }
    return memory;
}

void *lc_allocate_in(Attempt *attempt, Arena *arena, size_t count, size_t size) {
    /* Testing the small case first spares a division. */
    bool overflows = (count | size) > UINT16_MAX && size != 0 && count > SIZE_MAX / size;
    size_t bytes = overflows ? SIZE_MAX : count * size;
    return memset(allocate_or_abandon(attempt, arena, bytes), 0, bytes);
}

void *lc_duplicate_in(Attempt *attempt, Arena *arena, const void *bytes, size_t size) {
    void *copy = allocate_or_abandon(attempt, arena, size);
    return size == 0 ? copy : memcpy(copy, bytes, size);
}

char *lc_duplicate_text(Attempt *attempt, const char *bytes, size_t size) {
    char *text = ALLOCATE(attempt, char, size + 1);
    return size == 0 ? text : memcpy(text, bytes, size);
}

/* A list's capacity is kept just before its items. */
void *lc_list_grow(Attempt *attempt, void *items, size_t count, size_t item_size) {
    if (items != NULL && count < ((uint64_t *)items)[-1]) {
        return items;
    }
    size_t capacity = count < 2 ? 4 : 2 * count;
    uint64_t *header =
        allocate_or_abandon(attempt, attempt->arena, sizeof *header + capacity * item_size);
    *header = capacity;
    return items == NULL ? header + 1 : memcpy(header + 1, items, count * item_size);
}
