/* The attributes that convolutions and pools share. */
#ifndef LICHEN_ONNX_OPS_WINDOW_ATTRIBUTES_H
#define LICHEN_ONNX_OPS_WINDOW_ATTRIBUTES_H

#include "graph/window.h"
#include "onnx/operator.h"

#define WINDOW_ATTRIBUTES "auto_pad dilations kernel_shape pads strides "

typedef enum AutoPad { AUTO_PAD_NONE, AUTO_PAD_VALID, AUTO_PAD_UPPER, AUTO_PAD_LOWER } AutoPad;

AutoPad lc_op_auto_pad(const Op *op);

/* A list of `count` numbers from `least` to INT32_MAX. If it is absent, each is `least`. */
void lc_op_window_list(const Op *op, const char *name, int count, int64_t least, int64_t *numbers);

/* A window of those sizes, with the node's "strides", "dilations" and "pads". */
Window lc_op_window_of(const Op *op, int rank, const int64_t *sizes);

/* The window over input 0, padded as "pads" says. `weights` is NULL for a pool. */
Window lc_op_explicit_window(const Op *op, const Tensor *weights);

/* The same, but padded as "auto_pad" says where that is set. */
Window lc_op_window(const Op *op, const Tensor *weights);

static inline int64_t window_extent(const WindowAxis *axis) {
    return (axis->size - 1) * axis->dilation + 1;
}

/* An odd element goes to the end for AUTO_PAD_UPPER, and otherwise to the start. */
static inline int64_t leading_share(int64_t padding, AutoPad mode) {
    return mode == AUTO_PAD_UPPER ? padding / 2 : padding - padding / 2;
}

#endif
