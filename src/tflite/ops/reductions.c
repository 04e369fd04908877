/* Operators that sum up, or rank, along axes. */
#include "graph/activations.h"
#include "graph/scan.h"
#include "graph/sort.h"
#include "tflite/ops/codes.h"

#include <float.h>
#include <math.h>

enum { REDUCER_KEEP_DIMS };
enum { CUMSUM_EXCLUSIVE, CUMSUM_REVERSE };

/* XNNPACK rounds the product, then its sum with the zero point, and then that to a code. */
static Tensor *scale_byte_sums(const LiteOp *op, Tensor *sums, int64_t divisor) {
    Graph *graph = op->graph;
    float factor =
        (float)(lite_input_scale(op, 0) / lite_output_scale(op)) * (1.0F / (float)divisor);
    /* The clamp keeps a kernel from fusing the first two. */
    Tensor *steps = lc_clamp(graph, lc_times(graph, sums, factor), INT16_MIN, INT16_MAX);
    double zero_point = (double)lc_lite_declared_output(op, 0)->zero_point;
    Tensor *codes = lc_unary(graph, MAP_ROUND, lc_with_number(graph, MAP_ADD, steps, zero_point));
    return lc_lite_store_codes(op, lc_with_number(graph, MAP_ADD, codes, 0), FUSED_NONE);
}

/* LiteRT's own kernel folds the divisor into a fixed point factor. */
static Tensor *scale_wide_sums(const LiteOp *op, Tensor *sums, int64_t divisor) {
    FixedPoint factor = lc_lite_fixed_point(lite_input_scale(op, 0) / lite_output_scale(op));
    int shift = ilogb((double)divisor);
    factor.fraction = floor(ldexp(factor.fraction, 31 + shift) / (double)divisor) * 0x1p-31;
    factor.exponent -= shift;
    return lc_lite_store_steps(op, lc_lite_scale_fixed(op->graph, sums, factor), FUSED_NONE);
}

static Tensor *reduce(const LiteOp *op, AxisSet axes) {
    Graph *graph = op->graph;
    ReduceOp kind = (ReduceOp)op->variant;
    if (lc_lite_has_codes(op, 1) && (kind == REDUCE_SUM || kind == REDUCE_MEAN)) {
        Tensor *codes = lc_lite_centred_input(op, 0);
        Tensor *sums = lc_reduce(graph, REDUCE_SUM, codes, axes);
        bool divides = kind == REDUCE_MEAN && tensor_count(codes) > 0;
        int64_t divisor = divides ? tensor_count(codes) / tensor_count(sums) : 1;
        return sums->type == LICHEN_F32 ? scale_byte_sums(op, sums, divisor)
                                        : scale_wide_sums(op, sums, divisor);
    }
    Tensor *x = lite_real_input(op, 0);
    Tensor *reduced = lc_reduce(graph, kind, x, axes);
    if (tensor_count(x) == 0 && x->type == LICHEN_F32) {
        /* The extremes of nothing are finite. */
        reduced = lc_clamp(graph, reduced, -FLT_MAX, FLT_MAX);
    }
    return lite_stored_result(op, reduced);
}

static Tensor *lower_reduce(const LiteOp *op) {
    int rank = lite_input(op, 0)->shape.rank;
    Integers listed = lc_lite_input_integers(op, 1);
    AxisSet axes = rank == 0 ? 0 : lc_axis_set(op->graph, listed, rank);
    Tensor *reduced = reduce(op, axes);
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
