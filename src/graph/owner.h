#ifndef LICHEN_GRAPH_OWNER_H
#define LICHEN_GRAPH_OWNER_H

#include "os/atomic.h"

/* If a graph has an owner, this is its first member. */
typedef struct GraphOwner {
    const Atomic *cancelled; /* The nodes that run while planning heed it. */
} GraphOwner;

#endif
