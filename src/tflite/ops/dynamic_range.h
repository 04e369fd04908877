/* Dynamic-range quantisation: float activations meet 8-bit weights, so each run quantises them. */
#ifndef LICHEN_TFLITE_OPS_DYNAMIC_RANGE_H
#define LICHEN_TFLITE_OPS_DYNAMIC_RANGE_H

#include "tflite/operator.h"

/* int8 codes for float32. The axes from `first_axis` on make a row, and each row gets a scale, and
 * if `is_asymmetric` a zero point, that just cover it. These keep the rank. */
Quantized lc_lite_quantize_rows(Graph *graph, Tensor *reals, int first_axis, bool is_asymmetric);

/* Before the format had int8, converters declared the signed weights of a float operator as uint8
 * without a zero point. This corrects that. */
Quantized lc_lite_signed_weights(Graph *graph, Quantized weights);

/* The quantised input that such rows are multiplied by, so corrected. */
Quantized lc_lite_dynamic_weights(const LiteOp *op, int input);

#endif
