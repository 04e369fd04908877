/* Philox 4x32-10, the counter-based generator of TensorFlow's seeded streams. */
#ifndef LICHEN_GRAPH_PHILOX_H
#define LICHEN_GRAPH_PHILOX_H

#include "graph/graph.h"

enum { PHILOX_BLOCK = 4 }; /* Words for each count. */

typedef struct PhiloxSeed {
    uint64_t key;
    uint64_t stream; /* The upper half of the counter. */
} PhiloxSeed;

/* A vector of `count` uint32 words, from the block that the int64 scalar `first_block` names. */
Tensor *lc_philox_words(Graph *graph, PhiloxSeed seed, Tensor *first_block, int64_t count);

#endif
