/* Operators that sum up, or rank, along axes. */
#include "graph/activations.h"
#include "graph/scan.h"
#include "graph/sort.h"
#include "tflite/operator.h"

#include <float.h>

enum { REDUCER_KEEP_DIMS };
enum { CUMSUM_EXCLUSIVE, CUMSUM_REVERSE };

static int64_t reduced_count(const Tensor *input, const Tensor *reduced) {
    return tensor_count(input) / max_i64(tensor_count(reduced), 1);
}

/* The codes add up exactly, and are scaled once, as XNNPACK does it. */
static Tensor *add_up_codes(const LiteOp *op, AxisSet axes) {
    Graph *graph = op->graph;
    const LiteTensor *declared = lc_lite_declared_input(op, 0);
    Tensor *codes = lc_center(graph, lc_lite_quantized(graph, lite_input(op, 0), declared));
    Tensor *sums = lc_reduce(graph, REDUCE_SUM, codes, axes);
    float output_scale = (float)lc_lite_declared_output(op, 0)->scale;
    float factor = (float)declared->scale / output_scale;
    if (op->variant == REDUCE_MEAN) {
        factor *= 1.0F / (float)max_i64(reduced_count(codes, sums), 1);
    }
    Tensor *steps = lc_unary(graph, MAP_ROUND, lc_times(graph, sums, factor));
    return lc_times(graph, steps, output_scale);
}

static Tensor *reduce(const LiteOp *op, AxisSet axes) {
    Graph *graph = op->graph;
    ReduceOp kind = (ReduceOp)op->variant;
    bool has_codes =
        lc_lite_declared_input(op, 0)->scale != 0 && lc_lite_declared_output(op, 0)->scale != 0;
    if (has_codes && (kind == REDUCE_SUM || kind == REDUCE_MEAN)) {
        return add_up_codes(op, axes);
    }
    Tensor *x = lite_real_input(op, 0);
    if (tensor_count(x) > 0 || x->type != LICHEN_F32) {
        return lc_reduce(graph, kind, x, axes);
    }
    /* Nothing has the mean 0, and finite extremes. */
    Tensor *reduced = lc_reduce(graph, kind == REDUCE_MEAN ? REDUCE_SUM : kind, x, axes);
    return lc_clamp(graph, reduced, -FLT_MAX, FLT_MAX);
}

static Tensor *lower_reduce(const LiteOp *op) {
    int rank = lite_input(op, 0)->shape.rank;
    Integers listed = lc_lite_input_integers(op, 1);
    AxisSet axes = rank == 0 ? 0 : lc_axis_set(op->graph, listed, rank);
    Tensor *reduced = lite_stored_result(op, reduce(op, axes));
    return lite_flag(op, REDUCER_KEEP_DIMS) ? reduced : lc_squeeze_axes(op->graph, reduced, axes);
}

static Tensor *lower_arg(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *x = lite_input(op, 0);
    int axis = lc_lite_input_axis(op, 1, x->shape.rank);
    Tensor *positions = lc_reduce(graph, (ReduceOp)op->variant, x, 1U << axis);
    return lc_cast(graph, lc_squeeze(graph, positions, axis), lc_lite_declared_output(op, 0)->type);
}

static Tensor *lower_cumsum(const LiteOp *op) {
    int axis = lc_lite_input_axis(op, 1, lite_input(op, 0)->shape.rank);
    Scan scan = {SCAN_SUM, lite_flag(op, CUMSUM_EXCLUSIVE), lite_flag(op, CUMSUM_REVERSE)};
    return lite_stored_result(op, lc_scan(op->graph, lite_real_input(op, 0), axis, scan));
}

static Tensor *lower_top_k(const LiteOp *op) {
    Graph *graph = op->graph;
    int64_t count = lc_read_integer(graph, lite_input(op, 1));
    Sorted top = lc_sort(graph, lite_input(op, 0), -1, count, SORT_DESCENDING);
    lite_set_output(op, 1, lc_cast(graph, top.positions, lc_lite_declared_output(op, 1)->type));
    return top.values;
}

static const LiteOperator rows[] = {
    {"ARG_MAX", {2, 2}, {1, 1}, .lower = lower_arg, REDUCE_FIRST_ARGMAX},
    {"ARG_MIN", {2, 2}, {1, 1}, .lower = lower_arg, REDUCE_FIRST_ARGMIN},
    {"CUMSUM", {2, 2}, {1, 1}, .lower = lower_cumsum},
    {"MEAN", {2, 2}, {1, 1}, .lower = lower_reduce, REDUCE_MEAN},
    {"REDUCE_ALL", {2, 2}, {1, 1}, .lower = lower_reduce, REDUCE_MIN, .types = "bool"},
    {"REDUCE_ANY", {2, 2}, {1, 1}, .lower = lower_reduce, REDUCE_MAX, .types = "bool"},
    {"REDUCE_MAX", {2, 2}, {1, 1}, .lower = lower_reduce, REDUCE_MAX},
    {"REDUCE_MIN", {2, 2}, {1, 1}, .lower = lower_reduce, REDUCE_MIN},
    {"REDUCE_PROD", {2, 2}, {1, 1}, .lower = lower_reduce, REDUCE_PRODUCT},
    {"SUM", {2, 2}, {1, 1}, .lower = lower_reduce, REDUCE_SUM},
    {"TOPK_V2", {2, 2}, {2, 2}, .lower = lower_top_k},
};

const LiteFamily lc_lite_reductions = {rows, COUNT_OF(rows), "numbers, quantised"};
