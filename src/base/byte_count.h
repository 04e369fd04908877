#ifndef LICHEN_BASE_BYTE_COUNT_H
#define LICHEN_BASE_BYTE_COUNT_H

#include "base/error.h"

typedef struct ByteCountText {
    char text[32];
} ByteCountText;

/* In the largest unit that keeps it exact, as in "4 GiB" or "1000 bytes". */
static inline ByteCountText byte_count_text(uint64_t bytes) {
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes != 0 && bytes % 1024 == 0 && unit + 1 < COUNT_OF(units); unit++) {
        bytes /= 1024;
    }
    ByteCountText written = {""};
    lc_text_append(written.text, sizeof written.text, "%" PRIu64 " %s", bytes, units[unit]);
    return written;
}

#endif
