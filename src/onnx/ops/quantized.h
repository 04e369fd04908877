/* What the standard's quantised operators share with ONNX Runtime's. */
#ifndef LICHEN_ONNX_OPS_QUANTIZED_H
#define LICHEN_ONNX_OPS_QUANTIZED_H

#include "graph/quantize.h"
#include "onnx/operator.h"

/* An optional scale or zero point, ready to broadcast: one element as a scalar, and a list with
 * `axes_after` axes after it. */
Tensor *lc_op_parameter(const Op *op, int index, int axes_after);

/* The codes at `index`, with the scale and the optional zero point that follow them. */
Quantized lc_op_quantized(const Op *op, int index, int axes_after);

/* Multiplies sums of products by `scale`. The result is float32, of the sums' shape. */
Tensor *lc_scale_sums(Graph *graph, Tensor *sums, Tensor *scale);

/* The product of two scales, in float32. */
Tensor *lc_joint_scale(Graph *graph, Tensor *a, Tensor *b);

/* Sums in units of `scale`, as codes with the scale at `index` and the zero point after it. */
Tensor *lc_op_requantize(const Op *op, Tensor *sums, Tensor *scale, int index);

/* Adds the optional bias at `index` to float32, and gives the type of `like`. */
Tensor *lc_op_add_bias(const Op *op, Tensor *y, int index, const Tensor *like);

/* One scale or zero point for each block along an axis, repeated for each element. */
Tensor *lc_for_each_in_block(Graph *graph, Tensor *parameter, const Shape *shape, int axis,
                             int64_t block);

Tensor *lc_lower_quantize_linear(const Op *op);
Tensor *lc_lower_dequantize_linear(const Op *op);

#endif
