#include "onnx/ops/window_attributes.h"

static Window pool_window(const Op *op) {
    Window window = lc_op_window(op, NULL);
    window.rounds_up = lc_op_flag(op, "ceil_mode", false);
    return window;
}

static Tensor *pool(const Op *op, PoolOp kind, Tensor *x) {
    Window window = pool_window(op);
    return lc_pool(op->graph, kind, x, &window);
}

static Tensor *pool_globally(const Op *op, ReduceOp kind, Tensor *x) {
    lc_require_rank(op->graph, x, "the input", 2, MAX_RANK);
    return lc_reduce(op->graph, kind, x, lc_axis_range(2, x->shape.rank).set);
}

static Tensor *lower_max_pool(const Op *op) {
    Tensor *x = op_input(op, 0);
    Window window = pool_window(op);
    Tensor *maxima = lc_pool(op->graph, POOL_MAX, x, &window);
    if (op_wants(op, 1)) {
        bool is_column_major = lc_op_flag(op, "storage_order", false);
        op_set_output(op, 1, lc_pool_indices(op->graph, x, maxima, &window, is_column_major));
    }
    return maxima;
}

static Shape unpooled_shape(const Op *op) {
    Shape shape = op_input(op, 0)->shape;
    Window window = lc_op_explicit_window(op, NULL);
    Integers given = lc_op_input_integers(op, 2);
    if (given.is_given) {
        lc_op_require_count(op, "output_shape", given.count, shape.rank);
        return lc_checked_shape(op->graph, given.items, given.count);
    }
    for (int i = 0; i < window.rank; i++) {
        const WindowAxis *axis = &window.axes[i];
        int64_t spread = multiply_saturating(shape.dims[2 + i], axis->stride);
        shape.dims[2 + i] = min_i64(spread, 2 * MAX_ELEMENTS) - axis->stride + axis->size -
                            axis->pad_before - axis->pad_after;
    }
    return lc_checked_shape(op->graph, shape.dims, shape.rank);
}

static Tensor *lower_max_unpool(const Op *op) {
    Shape shape = unpooled_shape(op);
    return lc_unpool(op->graph, op_input(op, 0), op_input(op, 1), &shape);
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
    {"MaxUnpool", 9, {2, 3}, {1, 1}, "kernel_shape pads strides", .lower = lower_max_unpool},
};

const OperatorFamily lc_onnx_pooling = {rows, COUNT_OF(rows), .domain = "",
                                        .types = "floats; MaxPool also integers", .widens = true};
