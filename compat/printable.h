/* What both drop-ins do to a message of their own. */
#ifndef LICHEN_COMPAT_PRINTABLE_H
#define LICHEN_COMPAT_PRINTABLE_H

#include <stdarg.h>
#include <stdio.h>

/* As vsnprintf, in printable ASCII: a model's names may hold what a terminal would obey. */
static inline void format_printable(char *message, size_t size, const char *format,
                                    va_list arguments) {
    vsnprintf(message, size, format, arguments);
    for (char *next = message; *next != '\0'; next++) {
        if (*next < ' ' || *next > '~') {
            *next = '?';
        }
    }
}

#endif
