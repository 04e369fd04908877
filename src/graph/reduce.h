/* Primitives that sum up along axes: reductions, softmax and normalisation. */
#ifndef LICHEN_GRAPH_REDUCE_H
#define LICHEN_GRAPH_REDUCE_H

#include "graph/graph.h"

/* Bit i stands for axis i. */
typedef uint32_t AxisSet;

typedef enum ReduceOp {
    REDUCE_SUM,
    REDUCE_MEAN,
    REDUCE_PRODUCT,
    REDUCE_MIN, /* NaN wins, here and below. */
    REDUCE_MAX,
    /* These give an int64 position, counted in row-major order over the reduced axes. */
    REDUCE_FIRST_ARGMIN,
    REDUCE_FIRST_ARGMAX,
    REDUCE_LAST_ARGMIN,
    REDUCE_LAST_ARGMAX
} ReduceOp;

/* The reduced axes stay, with size 1. */
Tensor *lc_reduce(Graph *graph, ReduceOp op, Tensor *input, AxisSet axes);

Tensor *lc_softmax(Graph *graph, Tensor *input, int axis);
Tensor *lc_log_softmax(Graph *graph, Tensor *input, int axis);

/* (x - mean) / sqrt(variance + epsilon), or x / sqrt(mean of squares + epsilon), over the axes from
 * `first_axis` on. Scale and shift the result by maps; they cost no pass. */
Tensor *lc_normalize(Graph *graph, Tensor *input, int first_axis, double epsilon);
Tensor *lc_normalize_rms(Graph *graph, Tensor *input, int first_axis, double epsilon);

/* ---- Nodes ---------------------------------------------------------------------------------- */

typedef struct ReduceAttributes {
    int32_t op;
    AxisSet axes;
} ReduceAttributes;

extern const Primitive lc_reduce_primitive;

typedef enum RowOp { ROW_SOFTMAX, ROW_LOG_SOFTMAX, ROW_NORMALIZE, ROW_NORMALIZE_RMS } RowOp;

/* The input and the output are [rows, columns], with adjacent columns. */
typedef struct RowAttributes {
    int64_t op;
    double epsilon;
} RowAttributes;

extern const Primitive lc_row_primitive;

/* As a profile shows it. */
static inline const char *row_step_name(const RowAttributes *attributes) {
    static const char *const names[] = {[ROW_SOFTMAX] = "softmax",
                                        [ROW_LOG_SOFTMAX] = "log_softmax",
                                        [ROW_NORMALIZE] = "layer_norm",
                                        [ROW_NORMALIZE_RMS] = "rms_norm"};
    return names[attributes->op];
}

/* The extremes of a number type: infinite, for a float. */
Number lc_lowest_number(lichen_type type);
Number lc_highest_number(lichen_type type);

bool lc_number_is_less(lichen_type type, Number a, Number b);

#endif
