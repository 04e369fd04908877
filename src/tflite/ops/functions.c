/* Functions of one operand: mathematics and activations. */
#include "graph/activations.h"
#include "tflite/operator.h"

enum { LEAKY_RELU_ALPHA };
enum { GELU_APPROXIMATE };
enum { SOFTMAX_BETA };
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

static Tensor *lower_rsqrt(const LiteOp *op) {
    Tensor *root = lc_unary(op->graph, MAP_SQRT, lite_input(op, 0));
    return lc_binary(op->graph, MAP_DIVIDE, lc_scalar(op->graph, root->type, 1), root);
}

static Tensor *lower_relu(const LiteOp *op) {
    return lc_with_number(op->graph, MAP_MAX, lite_input(op, 0), 0);
}

static Tensor *lower_relu_up_to(const LiteOp *op) {
    return lc_clamp(op->graph, lite_input(op, 0), 0, op->variant);
}

static Tensor *lower_relu_n1_to_1(const LiteOp *op) {
    return lc_clamp(op->graph, lite_input(op, 0), -1, 1);
}

static Tensor *lower_leaky_relu(const LiteOp *op) {
    Tensor *x = float_input(op);
    Tensor *slope = lc_scalar(op->graph, x->type, lite_float(op, LEAKY_RELU_ALPHA));
    return lc_leaky_relu(op->graph, x, slope);
}

static Tensor *lower_prelu(const LiteOp *op) {
    return lc_leaky_relu(op->graph, float_input(op), lite_input(op, 1));
}

static Tensor *lower_elu(const LiteOp *op) {
    return lc_elu(op->graph, float_input(op), 1, 1);
}

static Tensor *lower_gelu(const LiteOp *op) {
    return lite_flag(op, GELU_APPROXIMATE) ? lc_gelu_by_tanh(op->graph, float_input(op))
                                           : lc_gelu(op->graph, float_input(op));
}

static Tensor *lower_hard_swish(const LiteOp *op) {
    return lc_hard_swish(op->graph, float_input(op));
}

static Tensor *lower_softmax(const LiteOp *op) {
    Tensor *logits = lc_times(op->graph, float_input(op), lite_float(op, SOFTMAX_BETA));
    return lc_softmax(op->graph, logits, -1);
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
    {"EXP", {1, 1}, {1, 1}, .lower = lower_unary, MAP_EXP, .takes_reals = true},
    {"FLOOR", {1, 1}, {1, 1}, .lower = lower_unary, MAP_FLOOR, .takes_reals = true},
    {"GELU", {1, 1}, {1, 1}, .lower = lower_gelu, .takes_reals = true},
    {"HARD_SWISH", {1, 1}, {1, 1}, .lower = lower_hard_swish, .takes_reals = true},
    {"L2_NORMALIZATION", {1, 1}, {1, 1}, .lower = lower_l2_normalization, .takes_reals = true},
    {"LEAKY_RELU", {1, 1}, {1, 1}, .lower = lower_leaky_relu, .takes_reals = true},
    {"LOG", {1, 1}, {1, 1}, .lower = lower_unary, MAP_LOG, .takes_reals = true},
    {"LOGISTIC", {1, 1}, {1, 1}, .lower = lower_unary, MAP_SIGMOID, .takes_reals = true},
    {"LOG_SOFTMAX", {1, 1}, {1, 1}, .lower = lower_log_softmax, .takes_reals = true},
    {"NEG",
     {1, 1},
     {1, 1},
     .lower = lower_unary,
     MAP_NEGATE,
     .takes_reals = true,
     .types = NUMBERS},
    {"PRELU", {2, 2}, {1, 1}, .lower = lower_prelu, .takes_reals = true},
    {"RELU", {1, 1}, {1, 1}, .lower = lower_relu, .takes_reals = true},
    {"RELU6", {1, 1}, {1, 1}, .lower = lower_relu_up_to, 6, .takes_reals = true},
    {"RELU_0_TO_1", {1, 1}, {1, 1}, .lower = lower_relu_up_to, 1, .takes_reals = true},
    {"RELU_N1_TO_1", {1, 1}, {1, 1}, .lower = lower_relu_n1_to_1, .takes_reals = true},
    {"ROUND", {1, 1}, {1, 1}, .lower = lower_unary, MAP_ROUND, .takes_reals = true},
    {"RSQRT", {1, 1}, {1, 1}, .lower = lower_rsqrt, .takes_reals = true},
    {"SIGN", {1, 1}, {1, 1}, .lower = lower_unary, MAP_SIGN, .takes_reals = true, .types = NUMBERS},
    {"SIN", {1, 1}, {1, 1}, .lower = lower_unary, MAP_SIN, .takes_reals = true},
    {"SOFTMAX", {1, 1}, {1, 1}, .lower = lower_softmax, .takes_reals = true},
    {"SQRT", {1, 1}, {1, 1}, .lower = lower_unary, MAP_SQRT, .takes_reals = true},
    {"SQUARE", {1, 1}, {1, 1}, .lower = lower_square, .takes_reals = true, .types = NUMBERS},
    {"TANH", {1, 1}, {1, 1}, .lower = lower_unary, MAP_TANH, .takes_reals = true},
};

const LiteFamily lc_lite_functions = {rows, COUNT_OF(rows), "floats, quantised"};
