#include "base/unicode.h"

static size_t encoded_size(int32_t character) {
    return 1 + (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
}

int32_t lc_utf8_read(lichen_string text, size_t *position) {
    const uint8_t *bytes = (const uint8_t *)text.bytes + *position;
    size_t left = text.size - *position;
    *position += 1;
    if (bytes[0] < 0x80) {
        return bytes[0];
    }
    size_t size = 2 + (bytes[0] >= 0xE0) + (bytes[0] >= 0xF0);
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8 || size > left) {
        return NO_CHARACTER;
    }
    int32_t character = bytes[0] & (0x7F >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80) {
            return NO_CHARACTER;
        }
        character = character << 6 | (bytes[i] & 0x3F);
    }
    bool is_surrogate = character >= 0xD800 && character <= 0xDFFF;
    if (encoded_size(character) != size || is_surrogate || character > LAST_CHARACTER) {
        return NO_CHARACTER;
    }
    *position += size - 1;
    return character;
}

size_t lc_utf8_write(int32_t character, char *bytes) {
    static const uint8_t marks[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t size = encoded_size(character);
    for (size_t i = size - 1; i > 0; i--, character >>= 6) {
        bytes[i] = (char)(0x80 | (character & 0x3F));
    }
    bytes[0] = (char)(marks[size] | character);
    return size;
}

lichen_string lc_trim_spaces(lichen_string text) {
    while (text.size > 0 && is_ascii_space(text.bytes[0])) {
        text.bytes++;
        text.size--;
    }
    while (text.size > 0 && is_ascii_space(text.bytes[text.size - 1])) {
        text.size--;
    }
    return text;
}
