#include "tflite/ops/codes.h"

#include "graph/activations.h"

#include <math.h>

static bool holds_codes(const LiteTensor *tensor) {
    return tensor->scale > 0 && type_size(tensor->type) <= 2;
}

bool lc_lite_has_codes(const LiteOp *op, int count) {
    bool has_codes = holds_codes(lc_lite_declared_output(op, 0));
    for (int i = 0; i < count; i++) {
        has_codes &= holds_codes(lc_lite_declared_input(op, i));
    }
    return has_codes;
}

Tensor *lc_lite_centred_input(const LiteOp *op, int index) {
    Graph *graph = op->graph;
    Tensor *codes = lite_input(op, index);
    Tensor *centred =
        lc_center(graph, lc_lite_quantized(graph, codes, lc_lite_declared_input(op, index)));
    return type_size(codes->type) == 1 ? centred : lc_cast(graph, centred, LICHEN_F64);
}

FixedPoint lc_lite_fixed_point(double factor) {
    FixedPoint fixed = {0};
    fixed.fraction = round(frexp(factor, &fixed.exponent) * 0x1p31) * 0x1p-31;
    return fixed;
}

Tensor *lc_lite_scale_fixed(Graph *graph, Tensor *x, FixedPoint factor) {
    if (factor.exponent >= 0) {
        return lc_lite_round_up(graph, lc_times(graph, x, ldexp(factor.fraction, factor.exponent)));
    }
    Tensor *product = lc_lite_round_up(graph, lc_times(graph, x, factor.fraction));
    return lc_lite_round_away(graph, lc_times(graph, product, ldexp(1, factor.exponent)));
}

Tensor *lc_lite_scale_coarsely(Graph *graph, Tensor *x, double factor) {
    return lc_lite_round_up(graph, lc_times(graph, x, rintf((float)factor * 256) / 256));
}

bool lc_lite_scales_coarsely(const LiteOp *op, double factor) {
    lichen_type type = lite_input(op, 0)->type;
    return type_size(type) == 1 && type == lc_lite_declared_output(op, 0)->type &&
           fabs(factor) >= 0x1p-8 && fabs(factor) <= 0x1p7;
}
