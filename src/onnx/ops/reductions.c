/* Operators that sum up along axes: reductions, running totals and the softmax family. */
#include "graph/scan.h"
#include "onnx/operator.h"

#include <math.h>

static AxisSet reduced_axes(const Op *op) {
    int rank = op_input(op, 0)->shape.rank;
    Integers axes = lc_op_list(op, "axes", 1);
    if (axes.count == 0) {
        return lc_op_flag(op, "noop_with_empty_axes", false) ? 0 : lc_axis_range(0, rank).set;
    }
    return lc_axis_set(op->graph, axes, rank);
}

static Tensor *apply_keepdims(const Op *op, Tensor *reduced, AxisSet axes) {
    return lc_op_flag(op, "keepdims", true) ? reduced : lc_squeeze_axes(op->graph, reduced, axes);
}

static Tensor *reduce(const Op *op, ReduceOp kind, Tensor *x) {
    AxisSet axes = reduced_axes(op);
    return apply_keepdims(op, lc_reduce(op->graph, kind, x, axes), axes);
}

static Tensor *as_float(Graph *graph, Tensor *x) {
    return type_is_float(x->type) ? x : lc_cast(graph, x, LICHEN_F64);
}

/* Applies a function to floats, and returns to the input's type. */
static Tensor *finish_with(const Op *op, MapOp function, Tensor *x) {
    return lc_cast(op->graph, lc_unary(op->graph, function, x), op_input(op, 0)->type);
}

static Tensor *lower_reduce(const Op *op) {
    return reduce(op, (ReduceOp)op->variant, op_input(op, 0));
}

static Tensor *lower_l1(const Op *op) {
    return reduce(op, REDUCE_SUM, lc_unary(op->graph, MAP_ABS, op_input(op, 0)));
}

static Tensor *lower_sum_square(const Op *op) {
    Tensor *x = op_input(op, 0);
    return reduce(op, REDUCE_SUM, lc_binary(op->graph, MAP_MULTIPLY, x, x));
}

static Tensor *lower_l2(const Op *op) {
    /* Integers' squares overflow long before their root does. */
    Tensor *x = as_float(op->graph, op_input(op, 0));
    Tensor *squares = lc_binary(op->graph, MAP_MULTIPLY, x, x);
    return finish_with(op, MAP_SQRT, reduce(op, REDUCE_SUM, squares));
}

static Tensor *lower_log_sum(const Op *op) {
    return finish_with(op, MAP_LOG, reduce(op, REDUCE_SUM, as_float(op->graph, op_input(op, 0))));
}

static Tensor *lower_log_sum_exp(const Op *op) {
    Graph *graph = op->graph;
    AxisSet axes = reduced_axes(op);
    Tensor *x = as_float(graph, op_input(op, 0));
    /* Subtracting the peak avoids overflow, but an infinite one would give NaN. */
    Tensor *peak = lc_reduce(graph, REDUCE_MAX, x, axes);
    Tensor *is_finite = lc_with_number(graph, MAP_LESS, lc_unary(graph, MAP_ABS, peak), INFINITY);
    Tensor *shift = lc_select(graph, is_finite, peak, lc_scalar(graph, x->type, 0));
    Tensor *powers = lc_unary(graph, MAP_EXP, lc_binary(graph, MAP_SUBTRACT, x, shift));
    Tensor *logarithm = lc_unary(graph, MAP_LOG, lc_reduce(graph, REDUCE_SUM, powers, axes));
    Tensor *result = lc_binary(graph, MAP_ADD, logarithm, shift);
    return apply_keepdims(op, lc_cast(graph, result, op_input(op, 0)->type), axes);
}

static Tensor *lower_arg(const Op *op) {
    Tensor *x = op_input(op, 0);
    ReduceOp kind = (ReduceOp)op->variant;
    if (lc_op_flag(op, "select_last_index", false)) {
        kind = kind == REDUCE_FIRST_ARGMAX ? REDUCE_LAST_ARGMAX : REDUCE_LAST_ARGMIN;
    }
    AxisSet axis = 1U << lc_op_axis(op, 0, x->shape.rank);
    return apply_keepdims(op, lc_reduce(op->graph, kind, x, axis), axis);
}

static Tensor *lower_cumulative(const Op *op) {
    Tensor *x = op_input(op, 0);
    int axis =
        lc_checked_axis(op->graph, lc_read_integer(op->graph, op_input(op, 1)), x->shape.rank);
    Scan scan = {.op = (ScanOp)op->variant,
                 .is_exclusive = lc_op_flag(op, "exclusive", false),
                 .is_reversed = lc_op_flag(op, "reverse", false)};
    return lc_scan(op->graph, x, axis, scan);
}

static Tensor *lower_log_cumulative(const Op *op) {
    Tensor *x = op_input(op, 0);
    lc_require_float(op->graph, x);
    return lc_scan(op->graph, x, lc_op_axis(op, 0, x->shape.rank), (Scan){.op = SCAN_LOG_SUM_EXP});
}

static Tensor *hardmax(Graph *graph, Tensor *x, int axis) {
    if (tensor_count(x) == 0) {
        return x;
    }
    Tensor *winners = lc_reduce(graph, REDUCE_FIRST_ARGMAX, x, 1U << axis);
    Tensor *wins = lc_binary(graph, MAP_EQUAL, lc_positions(graph, &x->shape, axis), winners);
    return lc_cast(graph, wins, x->type);
}

/* Before opset 13, all the axes from "axis" on count as one. */
static Tensor *along_axis(const Op *op, Tensor *(*apply)(Graph *graph, Tensor *x, int axis)) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    int axis = lc_op_axis(op, op->opset < 13 ? 1 : -1, x->shape.rank);
    if (op->opset >= 13 || axis == x->shape.rank - 1) {
        return apply(graph, x, axis);
    }
    return lc_reshape(graph, apply(graph, lc_flatten(graph, x, axis), 1), x->shape);
}

static Tensor *lower_softmax(const Op *op) {
    return along_axis(op, lc_softmax);
}

static Tensor *lower_log_softmax(const Op *op) {
    return along_axis(op, lc_log_softmax);
}

static Tensor *lower_hardmax(const Op *op) {
    return along_axis(op, hardmax);
}

#define ARG "axis keepdims select_last_index"
#define REDUCE "axes<18 keepdims noop_with_empty_axes"
#define SUM "axes<13 keepdims noop_with_empty_axes"

static const Operator rows[] = {
    {"ArgMax", 1, {1, 1}, {1, 1}, ARG, .lower = lower_arg, REDUCE_FIRST_ARGMAX},
    {"ArgMin", 1, {1, 1}, {1, 1}, ARG, .lower = lower_arg, REDUCE_FIRST_ARGMIN},
    {"CumProd", 26, {2, 2}, {1, 1}, "exclusive reverse", .lower = lower_cumulative, SCAN_PRODUCT},
    {"CumSum", 11, {2, 2}, {1, 1}, "exclusive reverse", .lower = lower_cumulative, SCAN_SUM},
    {"Hardmax", 1, {1, 1}, {1, 1}, "axis", .lower = lower_hardmax},
    {"LogCumSumExp", 29, {1, 1}, {1, 1}, "axis", .lower = lower_log_cumulative, .types = "floats"},
    {"LogSoftmax", 1, {1, 1}, {1, 1}, "axis", .lower = lower_log_softmax},
    {"ReduceL1", 1, {1, 2}, {1, 1}, REDUCE, .lower = lower_l1},
    {"ReduceL2", 1, {1, 2}, {1, 1}, REDUCE, .lower = lower_l2},
    {"ReduceLogSum", 1, {1, 2}, {1, 1}, REDUCE, .lower = lower_log_sum},
    {"ReduceLogSumExp", 1, {1, 2}, {1, 1}, REDUCE, .lower = lower_log_sum_exp},
    {"ReduceMax", 1, {1, 2}, {1, 1}, REDUCE, .lower = lower_reduce, REDUCE_MAX},
    {"ReduceMean", 1, {1, 2}, {1, 1}, REDUCE, .lower = lower_reduce, REDUCE_MEAN},
    {"ReduceMin", 1, {1, 2}, {1, 1}, REDUCE, .lower = lower_reduce, REDUCE_MIN},
    {"ReduceProd", 1, {1, 2}, {1, 1}, REDUCE, .lower = lower_reduce, REDUCE_PRODUCT},
    {"ReduceSum", 1, {1, 2}, {1, 1}, SUM, .lower = lower_reduce, REDUCE_SUM},
    {"ReduceSumSquare", 1, {1, 2}, {1, 1}, REDUCE, .lower = lower_sum_square},
    {"Softmax", 1, {1, 1}, {1, 1}, "axis", .lower = lower_softmax},
};

const OperatorFamily lc_onnx_reductions = {rows, COUNT_OF(rows), .domain = "", .types = "numbers",
                                           .widens = true};
