/* Operators that change only how numbers are stored. */
#include "tflite/operator.h"

/* The reader has already made sparse tensors dense, and the table converts reals. */
static Tensor *lower_identity(const LiteOp *op) {
    return lite_input(op, 0);
}

static const LiteOperator rows[] = {
    {"DENSIFY", {1, 1}, {1, 1}, .lower = lower_identity, .types = "all"},
    {"DEQUANTIZE", {1, 1}, {1, 1}, .lower = lower_identity, .takes_reals = true},
    {"QUANTIZE", {1, 1}, {1, 1}, .lower = lower_identity, .takes_reals = true},
};

const LiteFamily lc_lite_conversion = {rows, COUNT_OF(rows), "floats, quantised"};
