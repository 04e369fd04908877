/* Activation functions. */
#include "graph/activations.h"
#include "onnx/operator.h"

static Tensor *lower_relu(const Op *op) {
    return lc_with_number(op->graph, MAP_MAX, op_input(op, 0), 0);
}

static Tensor *lower_leaky_relu(const Op *op) {
    Tensor *x = op_input(op, 0);
    Tensor *slope = lc_scalar(op->graph, x->type, lc_op_real(op, "alpha", 0.01F));
    return lc_leaky_relu(op->graph, x, slope);
}

static Tensor *lower_prelu(const Op *op) {
    Tensor *x = op_input(op, 0);
    Tensor *slope = op_input(op, 1);
    /* Before opset 7, a vector has a slope for each channel. */
    if (op->opset < 7 && slope->shape.rank == 1) {
        slope = lc_per_channel(op->graph, slope, x);
    }
    return lc_leaky_relu(op->graph, x, slope);
}

static Tensor *lower_thresholded_relu(const Op *op) {
    return lc_thresholded_relu(op->graph, op_input(op, 0), lc_op_real(op, "alpha", 1));
}

static Tensor *lower_elu(const Op *op) {
    return lc_elu(op->graph, op_input(op, 0), lc_op_real(op, "alpha", 1), 1);
}

static Tensor *lower_celu(const Op *op) {
    double alpha = lc_op_real(op, "alpha", 1);
    return lc_elu(op->graph, op_input(op, 0), alpha, 1 / alpha);
}

static Tensor *lower_selu(const Op *op) {
    double alpha = lc_op_real(op, "alpha", op->opset < 6 ? 1.6732F : 1.67326319217681884765625F);
    double gamma = lc_op_real(op, "gamma", op->opset < 6 ? 1.0507F : 1.05070102214813232421875F);
    return lc_times(op->graph, lc_elu(op->graph, op_input(op, 0), alpha, 1), gamma);
}

static Tensor *lower_hard_sigmoid(const Op *op) {
    return lc_hard_sigmoid(op->graph, op_input(op, 0), lc_op_real(op, "alpha", 0.2F),
                           lc_op_real(op, "beta", 0.5));
}

static Tensor *lower_hard_swish(const Op *op) {
    return lc_hard_swish(op->graph, op_input(op, 0));
}

static Tensor *lower_swish(const Op *op) {
    return lc_swish(op->graph, op_input(op, 0), lc_op_real(op, "alpha", 1));
}

static Tensor *lower_gelu(const Op *op) {
    bool is_exact = lc_op_choice(op, "approximate", "none tanh") == 0;
    Tensor *x = op_input(op, 0);
    return is_exact ? lc_gelu(op->graph, x) : lc_gelu_by_tanh(op->graph, x);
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

static Tensor *lower_softplus(const Op *op) {
    return lc_softplus(op->graph, op_input(op, 0));
}

static Tensor *lower_mish(const Op *op) {
    return lc_mish(op->graph, op_input(op, 0));
}

static Tensor *lower_softsign(const Op *op) {
    return lc_softsign(op->graph, op_input(op, 0));
}

static Tensor *lower_shrink(const Op *op) {
    Graph *graph = op->graph;
    Tensor *input = op_input(op, 0);
    Tensor *x = type_is_float(input->type) ? input : lc_cast(graph, input, LICHEN_F64);
    double bias = lc_op_real(op, "bias", 0);
    double lambda = lc_op_real(op, "lambd", 0.5);
    Tensor *is_high = lc_binary(graph, MAP_LESS, lc_scalar(graph, x->type, lambda), x);
    Tensor *upper =
        lc_select(graph, is_high, lc_affine(graph, x, 1, -bias), lc_scalar(graph, x->type, 0));
    Tensor *is_low = lc_with_number(graph, MAP_LESS, x, -lambda);
    return lc_cast(graph, lc_select(graph, is_low, lc_affine(graph, x, 1, bias), upper),
                   input->type);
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
