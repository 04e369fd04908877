#include "text.h"

#include "allocate.h"

#include <stdio.h>
#include <string.h>

char *format_text_with_list(const char *format, va_list list) {
    va_list copy;
    va_copy(copy, list);
    int length = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    size_t capacity = length < 0 ? 1 : (size_t)length + 1;
    char *text = ALLOCATE(char, capacity);
    vsnprintf(text, capacity, format, list);
    return text;
}

char *format_text(const char *format, ...) {
    va_list list;
    va_start(list, format);
    char *text = format_text_with_list(format, list);
    va_end(list);
    return text;
}

char *copy_text(const char *bytes, size_t size) {
    char *text = ALLOCATE(char, size + 1);
    return size == 0 ? text : memcpy(text, bytes, size);
}

char *join_text(const char *list, const char *separator, const char *item) {
    return format_text("%s%s%s", list, *list == '\0' ? "" : separator, item);
}

char *shorten_text(const char *bytes, size_t size, size_t limit) {
    if (size <= limit) {
        return copy_text(bytes, size);
    }
    const char *cut = bytes;
    while (cut < bytes + limit) {
        take_character(&cut, bytes + size);
    }
    return format_text("%.*s...", (int)(cut - bytes), bytes);
}

char *format_bytes(uint64_t bytes) {
    static const char *const units[] = {"KiB", "MiB", "GiB"};
    if (bytes < 1024) {
        return format_text("%" PRIu64 " B", bytes);
    }
    double amount = (double)bytes / 1024;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < COUNT_OF(units); unit++) {
        amount /= 1024;
    }
    return format_text("%.1f %s", amount, units[unit]);
}

char *format_seconds(double seconds) {
    if (seconds < 1e-3) {
        return format_text("%.1f us", seconds * 1e6);
    }
    return seconds < 1 ? format_text("%.2f ms", seconds * 1e3) : format_text("%.2f s", seconds);
}

int32_t take_character(const char **text, const char *end) {
    static const int32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0x80) {
        return bytes[0];
    }
    int trailing = 1 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4 || trailing > end - *text) {
        return NOT_A_CHARACTER;
    }
    int32_t character = bytes[0] & (0x3F >> trailing);
    for (int i = 1; i <= trailing; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return NOT_A_CHARACTER;
        }
        character = character << 6 | (bytes[i] & 0x3F);
    }
    bool is_surrogate = character >= 0xD800 && character <= 0xDFFF;
    if (character < smallest[trailing] || character > 0x10FFFF || is_surrogate) {
        return NOT_A_CHARACTER;
    }
    *text += trailing;
    return character;
}

bool is_utf8(const char *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const char *next = bytes + done;
        if (take_character(&next, bytes + size) == NOT_A_CHARACTER) {
            return false;
        }
        done = (size_t)(next - bytes);
    }
    return true;
}

bool is_printable(int32_t character) {
    /* The controls, Unicode's bidirectional ones, and its separators of lines and paragraphs. */
    static const int32_t obeyed[][2] = {{0, 0x1F},        {0x7F, 0x9F},     {0x061C, 0x061C},
                                        {0x200E, 0x200F}, {0x2028, 0x202E}, {0x2066, 0x2069}};
    for (size_t i = 0; i < COUNT_OF(obeyed); i++) {
        if (character >= obeyed[i][0] && character <= obeyed[i][1]) {
            return false;
        }
    }
    return character != NOT_A_CHARACTER;
}
