/* Arithmetic on codes, rounded as LiteRT rounds it. A deep network turns one code that is rounded
 * the other way into many, so being within a step is not enough for its common operators. */
#ifndef LICHEN_TFLITE_OPS_CODES_H
#define LICHEN_TFLITE_OPS_CODES_H

#include "tflite/ops/requantize.h"

/* Whether the first `count` inputs and the output are codes of up to 16 bits, with a scale each. */
bool lc_lite_has_codes(const LiteOp *op, int count);

/* An input's codes less its zero point: float32 from 8 bits, and float64 from 16, whose products
 * need the digits. */
Tensor *lc_lite_centred_input(const LiteOp *op, int index);

static inline double lite_input_scale(const LiteOp *op, int index) {
    return lc_lite_declared_input(op, index)->scale;
}

static inline double lite_output_scale(const LiteOp *op) {
    return lc_lite_declared_output(op, 0)->scale;
}

/* A factor of fraction * 2^exponent, whose fraction has 31 bits. */
typedef struct FixedPoint {
    double fraction;
    int exponent;
} FixedPoint;

FixedPoint lc_lite_fixed_point(double factor);

/* Scale whole numbers to whole numbers. LiteRT's own kernels round after the fraction and again
 * after the power of two; XNNPACK's keep only 8 bits of the factor's fraction. */
Tensor *lc_lite_scale_fixed(Graph *graph, Tensor *x, FixedPoint factor);
Tensor *lc_lite_scale_coarsely(Graph *graph, Tensor *x, double factor);

/* Whether XNNPACK takes a factor between the first input's codes and the output's. */
bool lc_lite_scales_coarsely(const LiteOp *op, double factor);

#endif
