#include "graph/activations.h"

#include "graph/map.h"
#include "graph/steps.h"

static const double SQRT_OF_HALF = 0.70710678118654752440;
static const double SQRT_OF_TWO_OVER_PI = 0.79788456080286535588;

Tensor *lc_times(Graph *graph, Tensor *x, double factor) {
    return factor == 1 ? x : lc_with_number(graph, MAP_MULTIPLY, x, factor);
}

Tensor *lc_affine(Graph *graph, Tensor *x, double slope, double offset) {
    return lc_with_number(graph, MAP_ADD, lc_times(graph, x, slope), offset);
}

static Tensor *replace_negatives(Graph *graph, Tensor *x, Tensor *replacement) {
    return lc_select(graph, lc_with_number(graph, MAP_LESS, x, 0), replacement, x);
}

Tensor *lc_leaky_relu(Graph *graph, Tensor *x, Tensor *slope) {
    return lc_binary(graph, MAP_LEAK, x, slope);
}

Tensor *lc_thresholded_relu(Graph *graph, Tensor *x, double threshold) {
    Tensor *passes = lc_binary(graph, MAP_LESS, lc_scalar(graph, x->type, threshold), x);
    return lc_select(graph, passes, x, lc_scalar(graph, x->type, 0));
}

Tensor *lc_elu(Graph *graph, Tensor *x, double alpha, double rate) {
    Tensor *growth = lc_unary(graph, MAP_EXP, lc_times(graph, x, rate));
    return replace_negatives(graph, x, lc_affine(graph, growth, alpha, -alpha));
}

Tensor *lc_hard_sigmoid(Graph *graph, Tensor *x, double slope, double offset) {
    return lc_clamp(graph, lc_affine(graph, x, slope, offset), 0, 1);
}

Tensor *lc_hard_swish(Graph *graph, Tensor *x) {
    return lc_binary(graph, MAP_MULTIPLY, x, lc_hard_sigmoid(graph, x, 1.0 / 6, 0.5));
}

Tensor *lc_swish(Graph *graph, Tensor *x, double rate) {
    Tensor *gate = lc_unary(graph, MAP_SIGMOID, lc_times(graph, x, rate));
    return lc_binary(graph, MAP_MULTIPLY, x, gate);
}

Tensor *lc_gelu(Graph *graph, Tensor *x) {
    Tensor *curve = lc_unary(graph, MAP_ERF, lc_times(graph, x, SQRT_OF_HALF));
    return lc_binary(graph, MAP_MULTIPLY, x, lc_affine(graph, curve, 0.5, 0.5));
}

/* (1 + tanh(u)) / 2 is sigmoid(2u), which keeps its digits where u is far below zero. */
Tensor *lc_gelu_by_tanh(Graph *graph, Tensor *x) {
    double slope = 2 * SQRT_OF_TWO_OVER_PI;
    Tensor *rate = lc_affine(graph, lc_binary(graph, MAP_MULTIPLY, x, x), 0.044715 * slope, slope);
    Tensor *gate = lc_unary(graph, MAP_SIGMOID, lc_binary(graph, MAP_MULTIPLY, x, rate));
    return lc_binary(graph, MAP_MULTIPLY, x, gate);
}

/* As max(x, 0) + log(1 + exp(-|x|)), which cannot overflow. */
Tensor *lc_softplus(Graph *graph, Tensor *x) {
    Tensor *distance = lc_unary(graph, MAP_ABS, x);
    Tensor *decay = lc_unary(graph, MAP_EXP, lc_unary(graph, MAP_NEGATE, distance));
    Tensor *positive_part = lc_with_number(graph, MAP_MAX, x, 0);
    return lc_binary(graph, MAP_ADD, positive_part, lc_unary(graph, MAP_LOG1P, decay));
}

Tensor *lc_softsign(Graph *graph, Tensor *x) {
    return lc_binary(graph, MAP_DIVIDE, x, lc_affine(graph, lc_unary(graph, MAP_ABS, x), 1, 1));
}

/* With e = exp(x) and n = e (e + 2), tanh(softplus(x)) is n / (n + 2), and 1 long before x = 40. */
Tensor *lc_mish(Graph *graph, Tensor *x) {
    Tensor *e = lc_unary(graph, MAP_EXP, lc_with_number(graph, MAP_MIN, x, 40));
    Tensor *n = lc_binary(graph, MAP_MULTIPLY, e, lc_with_number(graph, MAP_ADD, e, 2));
    Tensor *gate = lc_binary(graph, MAP_DIVIDE, n, lc_with_number(graph, MAP_ADD, n, 2));
    return lc_binary(graph, MAP_MULTIPLY, x, gate);
}
