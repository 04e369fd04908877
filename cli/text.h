/* Texts, which last until the command ends. */
#ifndef LICHEN_CLI_TEXT_H
#define LICHEN_CLI_TEXT_H

#include <inttypes.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* MinGW would check formats against an msvcrt that predates C99. */
#if defined(__GNUC__) && !defined(_WIN32)
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

typedef struct TextList {
    const char **items;
    size_t count;
} TextList;

char *format_text(const char *format, ...) PRINTF_LIKE(1);
char *format_text_with_list(const char *format, va_list list);

/* A terminated copy. */
char *copy_text(const char *bytes, size_t size);

/* Puts the separator between the two unless `list` is empty. */
char *join_text(const char *list, const char *separator, const char *item);

/* At most about `limit` bytes of a text, cut between characters and marked with "...". */
char *shorten_text(const char *bytes, size_t size, size_t limit);

/* As "97.5 MiB" and "12.3 ms". */
char *format_bytes(uint64_t bytes);
char *format_seconds(double seconds);

/* Returns the character at `*text` and moves past it. Where the bytes up to `end` do not begin with
 * valid UTF-8, it returns NOT_A_CHARACTER and moves by one. */
enum { NOT_A_CHARACTER = -1 };
int32_t take_character(const char **text, const char *end);

bool is_utf8(const char *bytes, size_t size);

/* False for NOT_A_CHARACTER and for what a terminal would obey. */
bool is_printable(int32_t character);

#endif
