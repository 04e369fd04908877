#ifndef LICHEN_GRAPH_STENCIL_H
#define LICHEN_GRAPH_STENCIL_H

#include "graph/graph.h"

extern const Primitive lc_stencil_primitive;

#endif
