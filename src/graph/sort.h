/* Sorting along an axis, wholly or only as far as the first few. */
#ifndef LICHEN_GRAPH_SORT_H
#define LICHEN_GRAPH_SORT_H

#include "graph/graph.h"

typedef enum SortOrder { SORT_ASCENDING, SORT_DESCENDING } SortOrder;

typedef struct Sorted {
    Tensor *values;
    Tensor *positions; /* Where on the axis each was, as int64. */
} Sorted;

/* The first `count` elements in that order. Equal ones keep their order, and NaN is the greatest.
 */
Sorted lc_sort(Graph *graph, Tensor *input, int axis, int64_t count, SortOrder order);

/* An unsigned integer that is ordered as the number is. Both zeros are equal, as are all NaNs. */
uint64_t lc_ascending_key(TypeClass type_class, Number number);

#endif
