#ifndef LICHEN_GRAPH_RANK_H
#define LICHEN_GRAPH_RANK_H

#include "graph/graph.h"

extern const Primitive lc_rank_primitive;

#endif
