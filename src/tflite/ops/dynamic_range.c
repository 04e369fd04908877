#include "tflite/ops/dynamic_range.h"

/* The least or the greatest of each row and zero. */
static Tensor *extreme_of(Graph *graph, Tensor *reals, int first_axis, ReduceOp reduction) {
    AxisSet row = lc_axis_range(first_axis, reals->shape.rank).set;
    Tensor *extreme = lc_reduce(graph, reduction, reals, row);
    return lc_with_number(graph, reduction == REDUCE_MIN ? MAP_MIN : MAP_MAX, extreme, 0);
}

Quantized lc_lite_quantize_rows(Graph *graph, Tensor *reals, int first_axis, bool is_asymmetric) {
    Tensor *low = extreme_of(graph, reals, first_axis, REDUCE_MIN);
    Tensor *high = extreme_of(graph, reals, first_axis, REDUCE_MAX);
    Tensor *below_zero = lc_unary(graph, MAP_NEGATE, low);
    Tensor *range = lc_binary(graph, is_asymmetric ? MAP_ADD : MAP_MAX, high, below_zero);
    Tensor *levels = lc_scalar(graph, LICHEN_F32, is_asymmetric ? UINT8_MAX : INT8_MAX);
    range = lc_select(graph, lc_with_number(graph, MAP_EQUAL, range, 0), levels, range);

    Quantized rows = {.scale = lc_binary(graph, MAP_DIVIDE, range, levels)};
    Tensor *inverse = lc_binary(graph, MAP_DIVIDE, levels, range);
    if (is_asymmetric) {
        rows.zero = lc_quantize(graph, lc_binary(graph, MAP_MULTIPLY, below_zero, inverse),
                                lc_scalar(graph, LICHEN_I8, INT8_MIN), LICHEN_I8);
    }
    Tensor *steps = lc_binary(graph, MAP_MULTIPLY, reals, inverse);
    rows.codes = lc_quantize(graph, steps, rows.zero, LICHEN_I8);
    return rows;
}

Quantized lc_lite_signed_weights(Graph *graph, Quantized weights) {
    if (weights.codes->type == LICHEN_U8 && weights.zero == NULL) {
        weights.codes = lc_cast(graph, weights.codes, LICHEN_I8);
    }
    return weights;
}

Quantized lc_lite_dynamic_weights(const LiteOp *op, int input) {
    Quantized weights =
        lc_lite_quantized(op->graph, lite_input(op, input), lc_lite_declared_input(op, input));
    return lc_lite_signed_weights(op->graph, weights);
}
