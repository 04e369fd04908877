/* Writes one JSON document to standard output. `key` is NULL for the root and within an array. */
#ifndef LICHEN_CLI_JSON_H
#define LICHEN_CLI_JSON_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Start it as zeros. */
typedef struct Json {
    int depth;
    bool has_items; /* The innermost object or array has. */
} Json;

void json_begin_object(Json *json, const char *key);
void json_end_object(Json *json);
void json_begin_array(Json *json, const char *key);
void json_end_array(Json *json);

/* A byte that is not valid UTF-8 becomes U+FFFD. */
void json_bytes(Json *json, const char *key, const char *bytes, size_t size);
void json_text(Json *json, const char *key, const char *text);

void json_null(Json *json, const char *key);
void json_bool(Json *json, const char *key, bool value);
void json_integer(Json *json, const char *key, int64_t value);
void json_unsigned(Json *json, const char *key, uint64_t value);

/* JSON has no NaN or infinity, so they become null. */
void json_real(Json *json, const char *key, double value);

#endif
