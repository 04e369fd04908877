/* Writing errors. Names from a model may go into a message as they are: each message is cleaned of
 * control characters and invalid UTF-8. */
#ifndef LICHEN_BASE_ERROR_H
#define LICHEN_BASE_ERROR_H

#include "base/compiler.h"
#include "lichen.h"

#include <inttypes.h>
#include <stdarg.h>

/* These return false, for `return lc_fail(...)`. `error` may be NULL. */
bool lc_fail(lichen_error *error, lichen_status code, const char *format, ...) PRINTF_LIKE(3);
bool lc_fail_with_list(lichen_error *error, lichen_status code, const char *format, va_list list);
bool lc_fail_memory(lichen_error *error, size_t bytes);

/* For what a caller's function returned and wrote. `who` is the subject, if it wrote nothing. */
bool lc_adopt_failure(lichen_status status, lichen_error *given, const char *who,
                      lichen_error *error);

/* Says where an error arose, by putting the text and ": " before its message. */
void lc_error_locate(lichen_error *error, const char *format, ...) PRINTF_LIKE(2);

/* Adds to the end of the message. */
void lc_error_append(lichen_error *error, const char *format, ...) PRINTF_LIKE(2);

/* Adds to the end of a terminated text, as far as it fits. */
void lc_text_append(char *text, size_t capacity, const char *format, ...) PRINTF_LIKE(3);

#endif
