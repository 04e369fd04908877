#include "onnx/ops/window_attributes.h"

static Tensor *pool(const Op *op, PoolOp kind, Tensor *x) {
    Window window = lc_op_window(op, NULL);
    window.rounds_up = lc_op_flag(op, "ceil_mode", false);
    return lc_pool(op->graph, kind, x, &window);
}

static Tensor *pool_globally(const Op *op, ReduceOp kind, Tensor *x) {
    lc_require_rank(op->graph, x, "the input", 2, MAX_RANK);
    return lc_reduce(op->graph, kind, x, lc_axis_range(2, x->shape.rank).set);
}

static Tensor *lower_max_pool(const Op *op) {
    if (op_wants(op, 1)) {
        lc_op_refuse(op, "the second output, Indices,");
    }
    return pool(op, POOL_MAX, op_input(op, 0));
}

static Tensor *lower_average_pool(const Op *op) {
    bool counts_padding = lc_op_flag(op, "count_include_pad", false);
    return pool(op, counts_padding ? POOL_AVERAGE_WITH_PADDING : POOL_AVERAGE, op_input(op, 0));
}

static Tensor *lower_global_pool(const Op *op) {
    return pool_globally(op, (ReduceOp)op->variant, op_input(op, 0));
}

enum { WINDOWED, GLOBAL };

static Tensor *lower_lp_pool(const Op *op) {
    Graph *graph = op->graph;
    double p = op->opset < 2 ? lc_op_real(op, "p", 2) : (double)lc_op_integer(op, "p", 2);
    if (!(p > 0)) {
        lc_reject(graph, "the attribute \"p\" is not positive");
    }
    Tensor *powers = lc_with_number(graph, MAP_POWER, lc_unary(graph, MAP_ABS, op_input(op, 0)), p);
    Tensor *sums =
        op->variant == GLOBAL ? pool_globally(op, REDUCE_SUM, powers) : pool(op, POOL_SUM, powers);
    return p == 2 ? lc_unary(graph, MAP_SQRT, sums) : lc_with_number(graph, MAP_POWER, sums, 1 / p);
}

#define POOL WINDOW_ATTRIBUTES "ceil_mode "

static const Operator rows[] = {
    {"AveragePool", 1, {1, 1}, {1, 1}, POOL "count_include_pad", .lower = lower_average_pool},
    {"GlobalAveragePool", 1, {1, 1}, {1, 1}, "", .lower = lower_global_pool, REDUCE_MEAN},
    {"GlobalLpPool", 1, {1, 1}, {1, 1}, "p", .lower = lower_lp_pool, GLOBAL},
    {"GlobalMaxPool", 1, {1, 1}, {1, 1}, "", .lower = lower_global_pool, REDUCE_MAX},
    {"LpPool", 1, {1, 1}, {1, 1}, POOL "p", .lower = lower_lp_pool, WINDOWED},
    {"MaxPool", 1, {1, 1}, {1, 2}, POOL "storage_order", .lower = lower_max_pool},
};

const OperatorFamily lc_onnx_pooling = {rows, COUNT_OF(rows), .domain = "",
                                        .types = "floats; MaxPool also integers", .widens = true};
