/* JSON texts (RFC 8259), read into a tree. */
#ifndef LICHEN_BASE_JSON_H
#define LICHEN_BASE_JSON_H

#include "base/attempt.h"

enum { MAX_JSON_DEPTH = 64 };

typedef enum JsonKind {
    JSON_NULL,
    JSON_FALSE,
    JSON_TRUE,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT
} JsonKind;

typedef struct Json {
    JsonKind kind;
    size_t count;    /* Of an array's items or an object's members. */
    const char *key; /* If it is a member. */
    /* A string's characters, as terminated UTF-8. For any other kind, its part of the source. */
    lichen_string text;
    const struct Json *first; /* The items or members, in the order of the source. */
    const struct Json *next;
} Json;

/* The tree is in `arena`, and borrows the source. As writers do, the source may begin with a byte
 * order mark, and have NaN and Infinity as numbers. In a string, a byte that is not UTF-8 is taken
 * for Latin-1. An error gives the line and the column. */
const Json *lc_json_parse(Attempt *attempt, Arena *arena, lichen_string source);

/* The last member with that key. NULL if there is none, or if `object` is NULL or no object. */
const Json *lc_json_member(const Json *object, const char *key);

/* Also reads the strings "NaN", "Infinity" and "-Infinity". False for anything else. */
bool lc_json_real(const Json *json, double *real);

/* False unless it is a number without a fraction or an exponent, and fits. */
bool lc_json_integer(const Json *json, int64_t *integer);

/* As "a string", for messages. */
const char *lc_json_kind_name(JsonKind kind);

#endif
