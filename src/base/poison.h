/* Tells AddressSanitizer which bytes of a block are in use. It could not otherwise see an overrun
 * that stays within a block's padding or an arena. In other builds this is all nothing. */
#ifndef LICHEN_BASE_POISON_H
#define LICHEN_BASE_POISON_H

#include "base/compiler.h"

#ifdef HAS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>

/* What lies unused after each allocation in an arena. */
enum { POISON_GAP = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))

enum { POISON_GAP = 0 };
#endif

static inline void poison(const void *start, size_t size) {
    ASAN_POISON_MEMORY_REGION(start, size);
}

static inline void unpoison(const void *start, size_t size) {
    ASAN_UNPOISON_MEMORY_REGION(start, size);
}

#endif
