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

/* The lesser key comes first, and of equals the lesser position. */
typedef struct Candidate {
    uint64_t key;
    int64_t position;
} Candidate;

/* A list keeps the first `count` of the candidates that it is offered, and must have room for one
 * to be offered any. They are in order only once it is sorted. */
void lc_shortlist_clear(Candidate *list, int64_t count);
void lc_shortlist_offer(Candidate *list, int64_t count, Candidate candidate);
void lc_shortlist_sort(Candidate *list, int64_t count);

#endif
