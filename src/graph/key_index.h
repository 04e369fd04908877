/* Finding numbers or strings in a list of keys. */
#ifndef LICHEN_GRAPH_KEY_INDEX_H
#define LICHEN_GRAPH_KEY_INDEX_H

#include "base/hash.h"
#include "graph/graph.h"

/* Floats match by value, and NaN matches NaN. */
typedef struct KeyIndex {
    Table places;
    lichen_type type;
    int64_t count;
} KeyIndex;

typedef enum RepeatedKey { FIRST_KEY_WINS, LAST_KEY_WINS } RepeatedKey;

/* In the attempt's arena. It borrows the bytes of strings. */
const KeyIndex *lc_index_keys(Attempt *attempt, lichen_type type, const void *keys, int64_t count,
                              RepeatedKey repeated);

/* The place among the keys of `elements[position]`, or their count if it is absent. */
int64_t lc_find_key(const KeyIndex *index, const void *elements, int64_t position);

typedef enum AbsentKey { ABSENT_KEY_IS_COUNT, ABSENT_KEY_FAILS } AbsentKey;

/* The same for each element, as int64. The index lasts as long as the model. */
Tensor *lc_find_keys(Graph *graph, const KeyIndex *index, Tensor *input, AbsentKey absent);

#endif
