/* What the devices share about the row primitive, which graph/reduce.h declares. */
#ifndef LICHEN_GRAPH_ROWS_H
#define LICHEN_GRAPH_ROWS_H

#include "graph/reduce.h"

/* As a profile shows it. */
static inline const char *row_step_name(const RowAttributes *attributes) {
    static const char *const names[] = {[ROW_SOFTMAX] = "softmax",
                                        [ROW_LOG_SOFTMAX] = "log_softmax",
                                        [ROW_NORMALIZE] = "layer_norm",
                                        [ROW_NORMALIZE_RMS] = "rms_norm"};
    return names[attributes->op];
}

#endif
