/* Activation functions. Each is a formula of maps, which fusion makes one pass. */
#include "onnx/operator.h"

static const double SQRT_OF_HALF = 0.70710678118654752440;
static const double SQRT_OF_TWO_OVER_PI = 0.79788456080286535588;

static Tensor *times(Graph *graph, Tensor *x, double factor) {
    return factor == 1 ? x : lc_with_number(graph, MAP_MULTIPLY, x, factor);
}

static Tensor *affine(Graph *graph, Tensor *x, double slope, double offset) {
    return lc_with_number(graph, MAP_ADD, times(graph, x, slope), offset);
}

static Tensor *exceeds(Graph *graph, Tensor *x, double threshold) {
    return lc_binary(graph, MAP_LESS, lc_scalar(graph, x->type, threshold), x);
}

/* Keeps the elements of `x` that are not negative. */
static Tensor *replace_negatives(Graph *graph, Tensor *x, Tensor *replacement) {
    return lc_select(graph, lc_with_number(graph, MAP_LESS, x, 0), replacement, x);
}

static Tensor *lower_relu(const Op *op) {
    return lc_with_number(op->graph, MAP_MAX, op_input(op, 0), 0);
}

static Tensor *lower_leaky_relu(const Op *op) {
    Tensor *x = op_input(op, 0);
    return replace_negatives(op->graph, x, times(op->graph, x, lc_op_real(op, "alpha", 0.01F)));
}

static Tensor *lower_prelu(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    Tensor *slope = op_input(op, 1);
    /* Before opset 7, a vector has a slope for each channel. */
    if (op->opset < 7 && slope->shape.rank == 1) {
        slope = lc_per_channel(graph, slope, x);
    }
    return replace_negatives(graph, x, lc_binary(graph, MAP_MULTIPLY, x, slope));
}

static Tensor *lower_thresholded_relu(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    Tensor *passes = exceeds(graph, x, lc_op_real(op, "alpha", 1));
    return lc_select(graph, passes, x, lc_scalar(graph, x->type, 0));
}

static Tensor *elu(Graph *graph, Tensor *x, double alpha, double rate) {
    Tensor *growth = lc_unary(graph, MAP_EXP, times(graph, x, rate));
    return replace_negatives(graph, x, affine(graph, growth, alpha, -alpha));
}

static Tensor *lower_elu(const Op *op) {
    return elu(op->graph, op_input(op, 0), lc_op_real(op, "alpha", 1), 1);
}

static Tensor *lower_celu(const Op *op) {
    double alpha = lc_op_real(op, "alpha", 1);
    return elu(op->graph, op_input(op, 0), alpha, 1 / alpha);
}

static Tensor *lower_selu(const Op *op) {
    double alpha = lc_op_real(op, "alpha", op->opset < 6 ? 1.6732F : 1.67326319217681884765625F);
    double gamma = lc_op_real(op, "gamma", op->opset < 6 ? 1.0507F : 1.05070102214813232421875F);
    return times(op->graph, elu(op->graph, op_input(op, 0), alpha, 1), gamma);
}

static Tensor *lower_hard_sigmoid(const Op *op) {
    Tensor *line = affine(op->graph, op_input(op, 0), lc_op_real(op, "alpha", 0.2F),
                          lc_op_real(op, "beta", 0.5));
    return lc_clamp(op->graph, line, 0, 1);
}

static Tensor *lower_hard_swish(const Op *op) {
    Tensor *x = op_input(op, 0);
    Tensor *gate = lc_clamp(op->graph, affine(op->graph, x, 1.0 / 6, 0.5), 0, 1);
    return lc_binary(op->graph, MAP_MULTIPLY, x, gate);
}

static Tensor *lower_swish(const Op *op) {
    Tensor *x = op_input(op, 0);
    Tensor *scaled = times(op->graph, x, lc_op_real(op, "alpha", 1));
    return lc_binary(op->graph, MAP_MULTIPLY, x, lc_unary(op->graph, MAP_SIGMOID, scaled));
}

static Tensor *lower_gelu(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    if (lc_op_choice(op, "approximate", "none tanh") == 0) {
        Tensor *curve = lc_unary(graph, MAP_ERF, times(graph, x, SQRT_OF_HALF));
        return lc_binary(graph, MAP_MULTIPLY, x, affine(graph, curve, 0.5, 0.5));
    }
    /* (1 + tanh(u)) / 2 is sigmoid(2u), which keeps its digits where u is far below zero. */
    double slope = 2 * SQRT_OF_TWO_OVER_PI;
    Tensor *rate = affine(graph, lc_binary(graph, MAP_MULTIPLY, x, x), 0.044715 * slope, slope);
    Tensor *gate = lc_unary(graph, MAP_SIGMOID, lc_binary(graph, MAP_MULTIPLY, x, rate));
    return lc_binary(graph, MAP_MULTIPLY, x, gate);
}

static Tensor *apply_gate(const Op *op, Tensor *gate) {
    Tensor *value = op_input(op, 1);
    if (!lc_shape_equal(&gate->shape, &value->shape)) {
        lc_reject(op->graph, "the inputs have the shapes %s and %s; expected the same shape",
                  lc_shape_text(&gate->shape).text, lc_shape_text(&value->shape).text);
    }
    return lc_binary(op->graph, MAP_MULTIPLY, gate, value);
}

static Tensor *lower_geglu(const Op *op) {
    return apply_gate(op, lower_gelu(op));
}

static Tensor *lower_swiglu(const Op *op) {
    return apply_gate(op, lower_swish(op));
}

/* As max(x, 0) + log(1 + exp(-|x|)), which cannot overflow. */
static Tensor *lower_softplus(const Op *op) {
    Graph *graph = op->graph;
    Tensor *distance = lc_unary(graph, MAP_ABS, op_input(op, 0));
    Tensor *decay = lc_unary(graph, MAP_EXP, lc_unary(graph, MAP_NEGATE, distance));
    return lc_binary(graph, MAP_ADD, lower_relu(op), lc_unary(graph, MAP_LOG1P, decay));
}

/* With e = exp(x) and n = e (e + 2), tanh(softplus(x)) is n / (n + 2), and 1 long before x = 40. */
static Tensor *lower_mish(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    Tensor *e = lc_unary(graph, MAP_EXP, lc_with_number(graph, MAP_MIN, x, 40));
    Tensor *n = lc_binary(graph, MAP_MULTIPLY, e, lc_with_number(graph, MAP_ADD, e, 2));
    Tensor *gate = lc_binary(graph, MAP_DIVIDE, n, lc_with_number(graph, MAP_ADD, n, 2));
    return lc_binary(graph, MAP_MULTIPLY, x, gate);
}

static Tensor *lower_softsign(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    return lc_binary(graph, MAP_DIVIDE, x, affine(graph, lc_unary(graph, MAP_ABS, x), 1, 1));
}

static Tensor *lower_shrink(const Op *op) {
    Graph *graph = op->graph;
    Tensor *input = op_input(op, 0);
    Tensor *x = type_is_float(input->type) ? input : lc_cast(graph, input, LICHEN_F64);
    double bias = lc_op_real(op, "bias", 0);
    double lambda = lc_op_real(op, "lambd", 0.5);
    Tensor *upper = lc_select(graph, exceeds(graph, x, lambda), affine(graph, x, 1, -bias),
                              lc_scalar(graph, x->type, 0));
    Tensor *is_low = lc_with_number(graph, MAP_LESS, x, -lambda);
    return lc_cast(graph, lc_select(graph, is_low, affine(graph, x, 1, bias), upper), input->type);
}

static const Operator rows[] = {
    {"Celu", 12, {1, 1}, {1, 1}, "alpha", .lower = lower_celu},
    {"Elu", 1, {1, 1}, {1, 1}, "alpha", .lower = lower_elu},
    {"GeGLU", 29, {2, 2}, {1, 1}, "approximate", .lower = lower_geglu},
    {"Gelu", 20, {1, 1}, {1, 1}, "approximate", .lower = lower_gelu},
    {"HardSigmoid", 1, {1, 1}, {1, 1}, "alpha beta", .lower = lower_hard_sigmoid},
    {"HardSwish", 14, {1, 1}, {1, 1}, "", .lower = lower_hard_swish},
    {"LeakyRelu", 1, {1, 1}, {1, 1}, "alpha", .lower = lower_leaky_relu},
    {"Mish", 18, {1, 1}, {1, 1}, "", .lower = lower_mish},
    {"PRelu", 1, {2, 2}, {1, 1}, "", .lower = lower_prelu},
    {"Relu", 1, {1, 1}, {1, 1}, "", .lower = lower_relu},
    {"Selu", 1, {1, 1}, {1, 1}, "alpha gamma", .lower = lower_selu},
    {"Shrink", 9, {1, 1}, {1, 1}, "bias lambd", .lower = lower_shrink},
    {"Softplus", 1, {1, 1}, {1, 1}, "", .lower = lower_softplus},
    {"Softsign", 1, {1, 1}, {1, 1}, "", .lower = lower_softsign},
    {"SwiGLU", 28, {2, 2}, {1, 1}, "alpha", .lower = lower_swiglu},
    {"Swish", 24, {1, 1}, {1, 1}, "alpha", .lower = lower_swish},
    {"ThresholdedRelu", 1, {1, 1}, {1, 1}, "alpha", .lower = lower_thresholded_relu},
};

const OperatorFamily lc_onnx_activations = {rows, COUNT_OF(rows), .domain = "", .types = "floats",
                                            .widens = true};
