/* Work that is given up as a whole at its first error.
 *
 * Reading a model and planning a run take all their memory from arenas, so a failure has nothing to
 * undo and can jump straight out. Their code then needs no error checks between its steps. The
 * price is one rule: inside an attempt, hold nothing that only your own stack frame would release.
 * Hand a file or a heap block to its long-lived owner before calling anything that can abandon. */
#ifndef LICHEN_BASE_ATTEMPT_H
#define LICHEN_BASE_ATTEMPT_H

#include "base/arena.h"
#include "base/error.h"

#include <setjmp.h>

typedef struct Attempt {
    Arena *arena;
    lichen_error *error; /* Never NULL. */
    jmp_buf *escape;
} Attempt;

/* Calls `work`, and returns false if it abandoned. May be nested, on the same attempt. */
bool lc_attempt(Attempt *attempt, void (*work)(void *context), void *context);

NORETURN void lc_abandon(Attempt *attempt, lichen_status code, const char *format, ...)
    PRINTF_LIKE(3);

/* Abandons with the error that has already been written. */
NORETURN void lc_abandon_as_is(Attempt *attempt);

/* Zeroed memory in an arena. Abandons if there is none. */
void *lc_allocate_in(Attempt *attempt, Arena *arena, size_t count, size_t size);

#define ALLOCATE(attempt, Type, count)                                                             \
    ((Type *)lc_allocate_in(attempt, (attempt)->arena, count, sizeof(Type)))

void *lc_duplicate_in(Attempt *attempt, Arena *arena, const void *bytes, size_t size);

/* A terminated copy. */
char *lc_duplicate_text(Attempt *attempt, const char *bytes, size_t size);

/* An array that grows in the attempt's arena. Start it as zeros. */
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count;                                                                              \
    }

#define LIST_APPEND(attempt, list, item)                                                           \
    do {                                                                                           \
        (list).items = lc_list_grow(attempt, (list).items, (list).count, sizeof *(list).items);    \
        (list).items[(list).count] = (item);                                                       \
        (list).count++;                                                                            \
    } while (0)

/* Returns `items`, or a larger copy of them if there is no room for one more. */
void *lc_list_grow(Attempt *attempt, void *items, size_t count, size_t item_size);

#endif
