/* UTF-8 and letter case, whatever the locale. */
#ifndef LICHEN_BASE_UNICODE_H
#define LICHEN_BASE_UNICODE_H

#include "base/compiler.h"
#include "lichen.h"

enum { NO_CHARACTER = -1, LAST_CHARACTER = 0x10FFFF, MOST_UTF8_BYTES = 4 };

/* Reads the character at `*position`, which is before the end, and steps past it. A byte that
 * starts no valid sequence is stepped past alone, and gives NO_CHARACTER. */
int32_t lc_utf8_read(lichen_string text, size_t *position);

/* Returns how many bytes it wrote. */
size_t lc_utf8_write(int32_t character, char *bytes);

/* One character for one, so a sharp s stays as it is. */
int32_t lc_lower_case(int32_t character);
int32_t lc_upper_case(int32_t character);

/* The same for all characters that differ only by case. */
int32_t lc_fold_case(int32_t character);

static inline bool is_ascii_digit(int32_t character) {
    return character >= '0' && character <= '9';
}

static inline bool is_ascii_space(int32_t character) {
    return character == ' ' || (character >= '\t' && character <= '\r');
}

/* The text without the ASCII white space at its ends. */
lichen_string lc_trim_spaces(lichen_string text);

#endif
