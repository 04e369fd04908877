/* Comparing names. Releases differ in their capitals, as "nin", "HardTanh" and "HardTanH" show. */
#ifndef LICHEN_DL4J_NAMES_H
#define LICHEN_DL4J_NAMES_H

#include "base/compiler.h"

#include <string.h>

static inline int lower_letter(char letter) {
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static inline bool same_letters(const char *a, const char *b) {
    while (*a != '\0' && lower_letter(*a) == lower_letter(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

static inline bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline bool ends_with(const char *text, const char *suffix) {
    size_t size = strlen(text);
    return size >= strlen(suffix) && strcmp(text + size - strlen(suffix), suffix) == 0;
}

#endif
