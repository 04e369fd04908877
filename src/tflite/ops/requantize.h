/* From integer results to the codes of an operator's first output, rounded as LiteRT rounds them.
 * Each function applies the fused activation. */
#ifndef LICHEN_TFLITE_OPS_REQUANTIZE_H
#define LICHEN_TFLITE_OPS_REQUANTIZE_H

#include "tflite/operator.h"

/* From float32 that holds whole codes. */
Tensor *lc_lite_store_codes(const LiteOp *op, Tensor *codes, FusedActivation activation);

/* From floats that count whole steps from the zero point. */
Tensor *lc_lite_store_steps(const LiteOp *op, Tensor *steps, FusedActivation activation);

/* Sums in units of the input's scale times `weights_scale`, which is one number or a vector for the
 * last axis. They are scaled in float32, as XNNPACK does for 8 bits. */
Tensor *lc_lite_requantize(const LiteOp *op, Tensor *sums, double input_scale,
                           Tensor *weights_scale, FusedActivation activation);

/* The same for int64 sums, in float64, and if `is_short` by factors of 15 bits. Only LiteRT's own
 * kernels take 16 bits, whose steps are so fine that later layers magnify any other rounding. */
Tensor *lc_lite_requantize_wide(const LiteOp *op, Tensor *sums, double input_scale,
                                Tensor *weights_scale, bool is_short, FusedActivation activation);

/* These round floats: with ties upwards, and with ties away from zero. */
Tensor *lc_lite_round_up(Graph *graph, Tensor *x);
Tensor *lc_lite_round_away(Graph *graph, Tensor *x);

#endif
