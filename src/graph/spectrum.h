#ifndef LICHEN_GRAPH_SPECTRUM_H
#define LICHEN_GRAPH_SPECTRUM_H

#include "graph/graph.h"

extern const Primitive lc_spectrum_primitive;

#endif
