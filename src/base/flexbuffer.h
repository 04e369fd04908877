/* FlexBuffers, the FlatBuffers without a schema, as far as options need them: one flat map. */
#ifndef LICHEN_BASE_FLEXBUFFER_H
#define LICHEN_BASE_FLEXBUFFER_H

#include "base/attempt.h"
#include "base/shape.h"
#include "base/types.h"

/* A value as a scalar or a vector: int64 for integers and bools, float32, strings, or uint8 for a
 * blob. A vector that mixes integers with floats is float32. */
typedef struct FlexEntry {
    const char *key;
    lichen_type type;
    Shape shape;
    const void *data;
} FlexEntry;

typedef LIST(FlexEntry) FlexMap;

/* Returns false if the bytes are no such map, which is no error: nothing says what they should be.
 * Leaves out nulls, and values that are no scalar or vector. The bytes must outlive the map. */
bool lc_flex_read_map(Attempt *attempt, lichen_string bytes, FlexMap *map);

/* NULL if it has no such key. */
const FlexEntry *lc_flex_find(const FlexMap *map, const char *key);

#endif
