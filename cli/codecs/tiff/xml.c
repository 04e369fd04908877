#include "codecs/tiff/xml.h"

#include "allocate.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

static bool is_named(const char *start, size_t size, const char *name) {
    return size == strlen(name) && memcmp(start, name, size) == 0;
}

/* Only within these may a '<' begin no markup. */
static const char *skip_literal_part(const char *markup) {
    static const char *const brackets[][2] = {{"<!--", "-->"}, {"<![CDATA[", "]]>"}, {"<?", "?>"}};
    for (size_t i = 0; i < COUNT_OF(brackets); i++) {
        size_t size = strlen(brackets[i][0]);
        if (strncmp(markup, brackets[i][0], size) == 0) {
            const char *end = strstr(markup + size, brackets[i][1]);
            return end != NULL ? end : "";
        }
    }
    return markup + 1;
}

const char *xml_find_element(const char *text, const char *name) {
    for (const char *markup = strchr(text, '<'); markup != NULL;
         markup = strchr(skip_literal_part(markup), '<')) {
        const char *start = markup + 1;
        const char *end = start + strcspn(start, BLANKS "</>!?");
        const char *colon = memchr(start, ':', (size_t)(end - start));
        start = colon != NULL ? colon + 1 : start;
        if (is_named(start, (size_t)(end - start), name)) {
            return end;
        }
    }
    return "";
}

/* Returns the number of bytes. The character is below 0x10000. */
static size_t put_character(char *bytes, unsigned long character) {
    static const unsigned leads[] = {0, 0xC0, 0xE0};
    size_t trailing = (size_t)(character >= 0x80) + (size_t)(character >= 0x800);
    bytes[0] = (char)(leads[trailing] | character >> (6 * trailing));
    for (size_t i = 1; i <= trailing; i++) {
        bytes[i] = (char)(0x80 | (character >> (6 * (trailing - i)) & 0x3F));
    }
    return trailing + 1;
}

/* No number or unit holds one of the five named entities, so those stay as they are. */
static const char *decode_value(const char *next, const char *end) {
    char *value = ALLOCATE(char, (size_t)(end - next) + 1);
    size_t size = 0;
    while (next < end) {
        char *after = NULL;
        unsigned long character = 0;
        if (strncmp(next, "&#", 2) == 0) {
            bool is_hexadecimal = next[2] == 'x';
            character = strtoul(next + 2 + is_hexadecimal, &after, is_hexadecimal ? 16 : 10);
        }
        if (character > 0 && character < 0x10000 && *after == ';') {
            size += put_character(value + size, character);
            next = after + 1;
        } else {
            value[size++] = *next++;
        }
    }
    return value;
}

const char *xml_attribute(const char *attributes, const char *name) {
    for (const char *next = attributes;;) {
        const char *key = next + strspn(next, BLANKS);
        size_t key_size = strcspn(key, BLANKS "=>");
        const char *quote = key + key_size + strspn(key + key_size, BLANKS "=");
        const char *end = *quote == '"' || *quote == '\'' ? strchr(quote + 1, *quote) : NULL;
        if (end == NULL) {
            return NULL;
        }
        if (is_named(key, key_size, name)) {
            return decode_value(quote + 1, end);
        }
        next = end + 1;
    }
}
