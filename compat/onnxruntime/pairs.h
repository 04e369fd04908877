/* Text by key, for config entries and metadata. */
#ifndef LICHEN_ORT_PAIRS_H
#define LICHEN_ORT_PAIRS_H

#include "types.h"

/* All zeros is empty. */
struct OrtKeyValuePairs {
    char **keys;
    char **values;
    size_t count;
    size_t capacity;
};

/* These copy the text, and return false without memory. Only `set` looks for the key first. */
bool lc_ort_pairs_append(OrtKeyValuePairs *pairs, const char *key, const char *value);
bool lc_ort_pairs_append_all(OrtKeyValuePairs *pairs, const OrtKeyValuePairs *source);
bool lc_ort_pairs_set(OrtKeyValuePairs *pairs, const char *key, const char *value);

void lc_ort_pairs_clear(OrtKeyValuePairs *pairs);

void CreateKeyValuePairs(OrtKeyValuePairs **out);
void ReleaseKeyValuePairs(OrtKeyValuePairs *pairs);
void AddKeyValuePair(OrtKeyValuePairs *pairs, const char *key, const char *value);
const char *GetKeyValue(const OrtKeyValuePairs *pairs, const char *key);
void GetKeyValuePairs(const OrtKeyValuePairs *pairs, char ***keys, char ***values, size_t *count);
void RemoveKeyValuePair(OrtKeyValuePairs *pairs, const char *key);

#endif
