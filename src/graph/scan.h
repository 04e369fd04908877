/* Running totals along an axis. */
#ifndef LICHEN_GRAPH_SCAN_H
#define LICHEN_GRAPH_SCAN_H

#include "graph/graph.h"

typedef enum ScanOp {
    SCAN_SUM,
    SCAN_PRODUCT,
    SCAN_LOG_SUM_EXP /* Only for floats. */
} ScanOp;

typedef struct Scan {
    ScanOp op;
    bool is_exclusive; /* Each total leaves out its own element. */
    bool is_reversed;  /* It runs from the end. */
} Scan;

Tensor *lc_scan(Graph *graph, Tensor *input, int axis, Scan scan);

#endif
