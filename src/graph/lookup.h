#ifndef LICHEN_GRAPH_LOOKUP_H
#define LICHEN_GRAPH_LOOKUP_H

#include "graph/graph.h"

/* lc_gather. But where maps widen the table from narrower weights, as dequantising does, it gathers
 * from those weights and widens only what it took. */
Tensor *lc_look_up(Graph *graph, Tensor *table, Tensor *indices, int axis);

#endif
