#include "tflite/ops/requantize.h"

#include <math.h>

static const LiteTensor *quantized_output(const LiteOp *op) {
    const LiteTensor *output = lc_lite_declared_output(op, 0);
    if (!(output->scale > 0) || type_size(output->type) > 2) {
        lc_reject(op->graph, "'%.200s' is %s; expected up to 16 bits, with one positive scale",
                  output->name, type_name(output->type));
    }
    return output;
}

static double code_of(const LiteOp *op, float real) {
    const LiteTensor *output = quantized_output(op);
    return (double)output->zero_point + roundf(real / (float)output->scale);
}

static Tensor *store(const LiteOp *op, Tensor *steps, int64_t zero_point,
                     FusedActivation activation) {
    Graph *graph = op->graph;
    lichen_type type = lc_lite_declared_output(op, 0)->type;
    if (!type_is_integer(type) || type_size(type) > 2) {
        lc_reject(graph, "the output is %s; expected integers of up to 16 bits", type_name(type));
    }
    double lowest = (double)lc_lowest_number(type).integer;
    double highest = (double)lc_highest_number(type).integer;
    double low = lowest;
    double high = highest;
    if (activation == FUSED_RELU || activation == FUSED_RELU6) {
        low = code_of(op, 0);
        high = activation == FUSED_RELU6 ? code_of(op, 6) : highest;
    } else if (activation == FUSED_RELU_N1_TO_1) {
        low = code_of(op, -1);
        high = code_of(op, 1);
    } else if (activation != FUSED_NONE) {
        lc_lite_refuse(op, "a fused TANH or SIGN_BIT on a quantised result");
    }
    return lc_quantize_within(graph, steps, lc_scalar(graph, type, (double)zero_point), type,
                              fmin(fmax(low, lowest), highest), fmax(fmin(high, highest), lowest));
}

Tensor *lc_lite_store_codes(const LiteOp *op, Tensor *codes, FusedActivation activation) {
    return store(op, codes, 0, activation);
}

Tensor *lc_lite_store_steps(const LiteOp *op, Tensor *steps, FusedActivation activation) {
    steps = lc_cast(op->graph, steps, LICHEN_F32);
    return store(op, steps, quantized_output(op)->zero_point, activation);
}

Tensor *lc_lite_requantize(const LiteOp *op, Tensor *sums, double input_scale,
                           Tensor *weights_scale, FusedActivation activation) {
    Graph *graph = op->graph;
    Tensor *unit = lc_with_number(graph, MAP_MULTIPLY, weights_scale, input_scale);
    Tensor *factor = lc_with_number(graph, MAP_DIVIDE, unit, quantized_output(op)->scale);
    Tensor *steps = lc_binary(graph, MAP_MULTIPLY, lc_cast(graph, sums, LICHEN_F32), factor);
    return lc_lite_store_steps(op, steps, activation);
}

/* LiteRT rounds a factor's fraction to 31 bits, and then to 15. */
static double shortened(double factor) {
    int exponent = 0;
    double fraction = round(frexp(factor, &exponent) * 0x1p31) * 0x1p-31;
    return ldexp(fmin(round(fraction * 0x1p15), INT16_MAX) * 0x1p-15, exponent);
}

Tensor *lc_lite_requantize_wide(const LiteOp *op, Tensor *sums, double input_scale,
                                Tensor *weights_scale, bool is_short, FusedActivation activation) {
    Graph *graph = op->graph;
    int64_t count = tensor_count(weights_scale);
    const double *scales = lc_read_reals(graph, weights_scale);
    double *factors = ALLOCATE(graph->attempt, double, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        double factor = input_scale * scales[i] / quantized_output(op)->scale;
        factors[i] = is_short && isfinite(factor) ? shortened(factor) : factor;
    }
    Tensor *steps = lc_binary(graph, MAP_MULTIPLY, lc_cast(graph, sums, LICHEN_F64),
                              lc_constant(graph, LICHEN_F64, SHAPE(count), factors));
    steps = is_short ? lc_lite_round_up(graph, steps) : lc_lite_round_away(graph, steps);
    return lc_lite_store_steps(op, steps, activation);
}

Tensor *lc_lite_round_up(Graph *graph, Tensor *x) {
    return lc_unary(graph, MAP_FLOOR, lc_with_number(graph, MAP_ADD, x, 0.5));
}

Tensor *lc_lite_round_away(Graph *graph, Tensor *x) {
    Tensor *size = lc_with_number(graph, MAP_ADD, lc_unary(graph, MAP_ABS, x), 0.5);
    Tensor *rounded = lc_binary(graph, MAP_MULTIPLY, lc_unary(graph, MAP_FLOOR, size),
                                lc_unary(graph, MAP_SIGN, x));
    return lc_with_number(graph, MAP_ADD, rounded, 0);
}
