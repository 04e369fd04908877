/* FlatBuffers, read in place. Every access is checked against the file's size, and abandons if it
 * leads outside. Fields are numbered from 0 as their schema lists them; a union takes two, its type
 * and then its value. */
#ifndef LICHEN_BASE_FLATBUFFER_H
#define LICHEN_BASE_FLATBUFFER_H

#include "base/attempt.h"
#include "base/file_content.h"
#include "base/types.h"

/* An absent table is all zeros, and so are all its fields. */
typedef struct FlatTable {
    const FileContent *file;
    size_t position;
    size_t vtable;
    int field_count;
} FlatTable;

/* An absent vector is empty. */
typedef struct FlatVector {
    const FileContent *file;
    const uint8_t *data; /* At any alignment; NULL if it is absent. */
    int64_t count;
    lichen_type type;
} FlatVector;

/* Whether the content has the four letters that a schema names its files by. */
bool lc_flat_has_identifier(const FileContent *content, const char *identifier);

/* The content must outlive all that is read from it. */
FlatTable lc_flat_root(Attempt *attempt, const FileContent *content);

int64_t lc_flat_integer(Attempt *attempt, FlatTable table, int field, lichen_type type,
                        int64_t otherwise);
double lc_flat_float(Attempt *attempt, FlatTable table, int field, double otherwise);
FlatTable lc_flat_table(Attempt *attempt, FlatTable table, int field);

/* Terminated, in the file itself. Empty if it is absent. */
const char *lc_flat_text(Attempt *attempt, FlatTable table, int field);

/* A vector of numbers. */
FlatVector lc_flat_vector(Attempt *attempt, FlatTable table, int field, lichen_type type);

static inline int64_t flat_integer_at(FlatVector vector, int64_t index) {
    return lc_load_integer(vector.type, vector.data, index);
}

/* A vector of tables, and one of them. */
FlatVector lc_flat_tables(Attempt *attempt, FlatTable table, int field);
FlatTable lc_flat_table_at(Attempt *attempt, FlatVector tables, int64_t index);

#endif
