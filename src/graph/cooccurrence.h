#ifndef LICHEN_GRAPH_COOCCURRENCE_H
#define LICHEN_GRAPH_COOCCURRENCE_H

#include "graph/graph.h"

extern const Primitive lc_cooccurrence_primitive;

#endif
