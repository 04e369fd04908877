/* Small unsigned codes, packed densely along the last axis with the lowest bits first. */
#ifndef LICHEN_GRAPH_PACKING_H
#define LICHEN_GRAPH_PACKING_H

#include "graph/graph.h"

/* Each `group_size` codes are the digits of one number, which takes as few bits as hold them all.
 */
typedef struct Packing {
    int64_t radix;
    int64_t group_size;
} Packing;

Packing lc_packing_of_bits(Graph *graph, int64_t bits);

/* Codes are uint8, and words are uint8 or uint32. Each row begins a new word. */
Tensor *lc_pack_codes(Graph *graph, Tensor *codes, Packing packing, lichen_type word_type);
Tensor *lc_unpack_codes(Graph *graph, Tensor *words, Packing packing, int64_t count);

#endif
