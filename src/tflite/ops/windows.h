/* The windows of convolution and pooling, from their options. Tensors here are channels-last. */
#ifndef LICHEN_TFLITE_OPS_WINDOWS_H
#define LICHEN_TFLITE_OPS_WINDOWS_H

#include "tflite/operator.h"

typedef enum LitePadding { PADDING_SAME, PADDING_VALID } LitePadding;

/* Every builtin operator with a window has this as its first option. */
LitePadding lc_lite_padding(const LiteOp *op);

/* Checks a window that has all but its padding, and pads it for an input of that shape. */
void lc_lite_pad_window(Graph *graph, Window *window, LitePadding padding, const Shape *input);

/* Likewise for a transposed convolution, so that it gives the shape `output`. */
void lc_lite_pad_transposed(Graph *graph, Window *window, LitePadding padding, const Shape *input,
                            const Shape *output);

/* lc_pool, channels-last. */
Tensor *lc_lite_pool(Graph *graph, PoolOp kind, Tensor *input, const Window *window);

#endif
