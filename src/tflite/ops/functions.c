/* Functions of one operand that need no table on 16-bit codes; curves.c has the others. */
#include "graph/activations.h"
#include "tflite/ops/codes.h"

enum { LEAKY_RELU_ALPHA };
enum { L2_NORMALIZATION_ACTIVATION };

static Tensor *float_input(const LiteOp *op) {
    Tensor *x = lite_input(op, 0);
    lc_require_float(op->graph, x);
    return x;
}

static Tensor *lower_unary(const LiteOp *op) {
    return lc_unary(op->graph, (MapOp)op->variant, lite_input(op, 0));
}

static Tensor *lower_square(const LiteOp *op) {
    return lc_binary(op->graph, MAP_MULTIPLY, lite_input(op, 0), lite_input(op, 0));
}

static Tensor *lower_relu(const LiteOp *op) {
    Graph *graph = op->graph;
    FusedActivation kind = (FusedActivation)op->variant;
    if (!lc_lite_has_codes(op, 1)) {
        return lite_stored_result(op,
                                  lc_lite_apply_activation(graph, lite_real_input(op, 0), kind));
    }
    FixedPoint ratio = lc_lite_fixed_point(lite_input_scale(op, 0) / lite_output_scale(op));
    Tensor *steps = lc_lite_scale_fixed(graph, lc_lite_centred_input(op, 0), ratio);
    return lc_lite_store_steps(op, steps, kind);
}

static Tensor *lower_relu_0_to_1(const LiteOp *op) {
    return lc_clamp(op->graph, lite_input(op, 0), 0, 1);
}

static Tensor *leak_reals(const LiteOp *op, Tensor *slope) {
    Tensor *x = lite_real_input(op, 0);
    lc_require_float(op->graph, x);
    return lite_stored_result(op, lc_leaky_relu(op->graph, x, lc_cast(op->graph, slope, x->type)));
}

static Tensor *store_by_sign(const LiteOp *op, Tensor *x, Tensor *if_negative, Tensor *otherwise) {
    Tensor *is_negative = lc_with_number(op->graph, MAP_LESS, x, 0);
    return lc_lite_store_steps(op, lc_select(op->graph, is_negative, if_negative, otherwise),
                               FUSED_NONE);
}

static Tensor *lower_leaky_relu(const LiteOp *op) {
    Graph *graph = op->graph;
    double slope = lite_float(op, LEAKY_RELU_ALPHA);
    if (!lc_lite_has_codes(op, 1)) {
        return leak_reals(op, lc_scalar(graph, LICHEN_F32, slope));
    }
    Tensor *x = lc_lite_centred_input(op, 0);
    double ratio = lite_input_scale(op, 0) / lite_output_scale(op);
    if (lc_lite_scales_coarsely(op, ratio) && lc_lite_scales_coarsely(op, ratio * slope)) {
        return store_by_sign(op, x, lc_lite_scale_coarsely(graph, x, ratio * slope),
                             lc_lite_scale_coarsely(graph, x, ratio));
    }
    FixedPoint leak = lc_lite_fixed_point(ratio * slope);
    return store_by_sign(op, x, lc_lite_scale_fixed(graph, x, leak),
                         lc_lite_scale_fixed(graph, x, lc_lite_fixed_point(ratio)));
}

static Tensor *lower_prelu(const LiteOp *op) {
    Graph *graph = op->graph;
    if (!lc_lite_has_codes(op, 2)) {
        return leak_reals(op, lite_real_input(op, 1));
    }
    Tensor *x = lc_lite_centred_input(op, 0);
    Tensor *slopes = lc_cast(graph, lc_lite_centred_input(op, 1), x->type);
    double scale = lite_input_scale(op, 0);
    FixedPoint ratio = lc_lite_fixed_point(scale / lite_output_scale(op));
    FixedPoint leak = lc_lite_fixed_point(scale * lite_input_scale(op, 1) / lite_output_scale(op));
    Tensor *leaked = lc_lite_scale_fixed(graph, lc_binary(graph, MAP_MULTIPLY, x, slopes), leak);
    return store_by_sign(op, x, leaked, lc_lite_scale_fixed(graph, x, ratio));
}

static Tensor *lower_elu(const LiteOp *op) {
    return lc_elu(op->graph, float_input(op), 1, 1);
}

static Tensor *lower_hard_swish(const LiteOp *op) {
    return lc_hard_swish(op->graph, float_input(op));
}

static Tensor *lower_log_softmax(const LiteOp *op) {
    return lc_log_softmax(op->graph, float_input(op), -1);
}

static Tensor *lower_l2_normalization(const LiteOp *op) {
    const double least_norm = 1e-6;
    Graph *graph = op->graph;
    Tensor *x = float_input(op);
    AxisSet last = 1U << lc_checked_axis(graph, -1, x->shape.rank);
    Tensor *squares = lc_reduce(graph, REDUCE_SUM, lc_binary(graph, MAP_MULTIPLY, x, x), last);
    Tensor *norm = lc_with_number(graph, MAP_MAX, lc_unary(graph, MAP_SQRT, squares), least_norm);
    return lc_lite_activate(op, lc_binary(graph, MAP_DIVIDE, x, norm), L2_NORMALIZATION_ACTIVATION);
}

#define NUMBERS "numbers, quantised"

static const LiteOperator rows[] = {
    {"ABS", {1, 1}, {1, 1}, .lower = lower_unary, MAP_ABS, .takes_reals = true, .types = NUMBERS},
    {"CEIL", {1, 1}, {1, 1}, .lower = lower_unary, MAP_CEIL, .takes_reals = true},
    {"COS", {1, 1}, {1, 1}, .lower = lower_unary, MAP_COS, .takes_reals = true},
    {"ELU", {1, 1}, {1, 1}, .lower = lower_elu, .takes_reals = true},
    {"FLOOR", {1, 1}, {1, 1}, .lower = lower_unary, MAP_FLOOR, .takes_reals = true},
    {"HARD_SWISH", {1, 1}, {1, 1}, .lower = lower_hard_swish, .takes_reals = true},
    {"L2_NORMALIZATION", {1, 1}, {1, 1}, .lower = lower_l2_normalization, .takes_reals = true},
    {"LEAKY_RELU", {1, 1}, {1, 1}, .lower = lower_leaky_relu},
    {"LOG_SOFTMAX", {1, 1}, {1, 1}, .lower = lower_log_softmax, .takes_reals = true},
    {"NEG",
     {1, 1},
     {1, 1},
     .lower = lower_unary,
     MAP_NEGATE,
     .takes_reals = true,
     .types = NUMBERS},
    {"PRELU", {2, 2}, {1, 1}, .lower = lower_prelu},
    {"RELU", {1, 1}, {1, 1}, .lower = lower_relu, FUSED_RELU},
    {"RELU6", {1, 1}, {1, 1}, .lower = lower_relu, FUSED_RELU6},
    {"RELU_0_TO_1", {1, 1}, {1, 1}, .lower = lower_relu_0_to_1, .takes_reals = true},
    {"RELU_N1_TO_1", {1, 1}, {1, 1}, .lower = lower_relu, FUSED_RELU_N1_TO_1},
    {"ROUND", {1, 1}, {1, 1}, .lower = lower_unary, MAP_ROUND, .takes_reals = true},
    {"SIGN", {1, 1}, {1, 1}, .lower = lower_unary, MAP_SIGN, .takes_reals = true, .types = NUMBERS},
    {"SIN", {1, 1}, {1, 1}, .lower = lower_unary, MAP_SIN, .takes_reals = true},
    {"SQRT", {1, 1}, {1, 1}, .lower = lower_unary, MAP_SQRT, .takes_reals = true},
    {"SQUARE", {1, 1}, {1, 1}, .lower = lower_square, .takes_reals = true, .types = NUMBERS},
};

const LiteFamily lc_lite_functions = {rows, COUNT_OF(rows), "floats, quantised"};
