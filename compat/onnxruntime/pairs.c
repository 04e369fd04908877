#include "pairs.h"

#include "allocator.h"

#include <stdlib.h>
#include <string.h>

/* The count, if the key is missing. */
static size_t index_of(const OrtKeyValuePairs *pairs, const char *key) {
    size_t index = 0;
    while (index < pairs->count && strcmp(pairs->keys[index], key) != 0) {
        index++;
    }
    return index;
}

static bool resize(char ***list, size_t capacity) {
    char **resized = realloc(*list, capacity * sizeof *resized);
    if (resized != NULL) {
        *list = resized;
    }
    return resized != NULL;
}

bool lc_ort_pairs_append(OrtKeyValuePairs *pairs, const char *key, const char *value) {
    if (pairs->count == pairs->capacity) {
        size_t capacity = 2 * pairs->capacity + 4;
        if (!resize(&pairs->keys, capacity) || !resize(&pairs->values, capacity)) {
            return false;
        }
        pairs->capacity = capacity;
    }
    char *own_key = lc_ort_copy_text(key);
    char *own_value = lc_ort_copy_text(value);
    if (own_key == NULL || own_value == NULL) {
        free(own_key);
        free(own_value);
        return false;
    }
    pairs->keys[pairs->count] = own_key;
    pairs->values[pairs->count++] = own_value;
    return true;
}

bool lc_ort_pairs_append_all(OrtKeyValuePairs *pairs, const OrtKeyValuePairs *source) {
    for (size_t i = 0; i < source->count; i++) {
        if (!lc_ort_pairs_append(pairs, source->keys[i], source->values[i])) {
            return false;
        }
    }
    return true;
}

bool lc_ort_pairs_set(OrtKeyValuePairs *pairs, const char *key, const char *value) {
    size_t index = index_of(pairs, key);
    if (index == pairs->count) {
        return lc_ort_pairs_append(pairs, key, value);
    }
    char *copy = lc_ort_copy_text(value);
    if (copy != NULL) {
        free(pairs->values[index]);
        pairs->values[index] = copy;
    }
    return copy != NULL;
}

void lc_ort_pairs_clear(OrtKeyValuePairs *pairs) {
    for (size_t i = 0; i < pairs->count; i++) {
        free(pairs->keys[i]);
        free(pairs->values[i]);
    }
    free(pairs->keys);
    free(pairs->values);
    *pairs = (OrtKeyValuePairs){0};
}

void CreateKeyValuePairs(OrtKeyValuePairs **out) {
    if (out != NULL) {
        *out = calloc(1, sizeof **out);
    }
}

void ReleaseKeyValuePairs(OrtKeyValuePairs *pairs) {
    if (pairs != NULL) {
        lc_ort_pairs_clear(pairs);
        free(pairs);
    }
}

void AddKeyValuePair(OrtKeyValuePairs *pairs, const char *key, const char *value) {
    if (pairs != NULL && key != NULL && value != NULL) {
        lc_ort_pairs_set(pairs, key, value);
    }
}

const char *GetKeyValue(const OrtKeyValuePairs *pairs, const char *key) {
    if (pairs == NULL || key == NULL) {
        return NULL;
    }
    size_t index = index_of(pairs, key);
    return index < pairs->count ? pairs->values[index] : NULL;
}

void GetKeyValuePairs(const OrtKeyValuePairs *pairs, char ***keys, char ***values, size_t *count) {
    if (keys != NULL && values != NULL && count != NULL) {
        *keys = pairs != NULL ? pairs->keys : NULL;
        *values = pairs != NULL ? pairs->values : NULL;
        *count = pairs != NULL ? pairs->count : 0;
    }
}

void RemoveKeyValuePair(OrtKeyValuePairs *pairs, const char *key) {
    if (GetKeyValue(pairs, key) == NULL) {
        return;
    }
    size_t index = index_of(pairs, key);
    free(pairs->keys[index]);
    free(pairs->values[index]);
    pairs->count--;
    pairs->keys[index] = pairs->keys[pairs->count];
    pairs->values[index] = pairs->values[pairs->count];
}
