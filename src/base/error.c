#include "base/error.h"

#include <stdio.h>
#include <string.h>

/* Unicode's bidirectional controls, and its separators of lines and paragraphs. */
static bool rearranges_text(uint32_t code) {
    return code == 0x061C || code == 0x200E || code == 0x200F ||
           (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

/* The length of the well-formed, printable character at `text`, or 0. */
static size_t printable_length(const unsigned char *text) {
    static const uint32_t smallest[] = {0, 0, 0xA0, 0x800, 0x10000};
    if (text[0] < 0x80) {
        return text[0] >= 0x20 && text[0] != 0x7F;
    }
    if (text[0] < 0xC0 || text[0] > 0xF4) {
        return 0;
    }
    size_t length = 2 + (size_t)(text[0] >= 0xE0) + (size_t)(text[0] >= 0xF0);
    uint32_t code = text[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3FU);
    }
    bool is_surrogate = code >= 0xD800 && code <= 0xDFFF;
    bool is_valid = code >= smallest[length] && code <= 0x10FFFF && !is_surrogate;
    return is_valid && !rearranges_text(code) ? length : 0;
}

static void make_printable(char *text) {
    while (*text != '\0') {
        size_t length = printable_length((const unsigned char *)text);
        if (length == 0) {
            *text = '?';
            length = 1;
        }
        text += length;
    }
}

static void append_list(char *text, size_t capacity, const char *format, va_list list) {
    size_t used = strlen(text);
    (void)vsnprintf(text + used, capacity - used, format, list);
    make_printable(text + used);
}

void lc_text_append(char *text, size_t capacity, const char *format, ...) {
    va_list list;
    va_start(list, format);
    append_list(text, capacity, format, list);
    va_end(list);
}

bool lc_fail_with_list(lichen_error *error, lichen_status code, const char *format, va_list list) {
    if (error != NULL) {
        error->code = code;
        error->message[0] = '\0';
        append_list(error->message, sizeof error->message, format, list);
    }
    return false;
}

bool lc_fail(lichen_error *error, lichen_status code, const char *format, ...) {
    va_list list;
    va_start(list, format);
    lc_fail_with_list(error, code, format, list);
    va_end(list);
    return false;
}

bool lc_fail_memory(lichen_error *error, size_t bytes) {
    return lc_fail(error, LICHEN_ERROR_MEMORY,
                   "out of memory: could not allocate %" PRIu64 " bytes", (uint64_t)bytes);
}

void lc_error_append(lichen_error *error, const char *format, ...) {
    if (error == NULL) {
        return;
    }
    va_list list;
    va_start(list, format);
    append_list(error->message, sizeof error->message, format, list);
    va_end(list);
}

void lc_error_locate(lichen_error *error, const char *format, ...) {
    if (error == NULL) {
        return;
    }
    lichen_error cause = *error;
    error->message[0] = '\0';
    va_list list;
    va_start(list, format);
    /* However long a name is, the cause keeps half of the room. */
    append_list(error->message, sizeof error->message / 2, format, list);
    va_end(list);
    lc_error_append(error, ": %s", cause.message);
}

bool lc_adopt_failure(lichen_status status, lichen_error *given, const char *who,
                      lichen_error *error) {
    given->message[sizeof given->message - 1] = '\0';
    if (given->message[0] == '\0') {
        return lc_fail(error, status, "%s failed with status %d", who, (int)status);
    }
    return lc_fail(error, status, "%s", given->message);
}
