#include "onnx/ops/window_attributes.h"

static Tensor *add_bias(const Op *op, Tensor *y) {
    Tensor *bias = op_optional(op, 2);
    if (bias == NULL) {
        return y;
    }
    lc_require_rank(op->graph, bias, "the bias", 1, 1);
    return lc_binary(op->graph, MAP_ADD, y, lc_per_channel(op->graph, bias, y));
}

static Tensor *lower_conv(const Op *op) {
    Tensor *weights = op_input(op, 1);
    Window window = lc_op_window(op, weights);
    int64_t groups = lc_op_integer(op, "group", 1);
    return add_bias(op, lc_convolve(op->graph, op_input(op, 0), weights, &window, groups));
}

/* Pads an axis of `size` elements so that it gives `wanted`. Any shortfall is zeros at the end. */
static void pad_to_fit(const Op *op, WindowAxis *axis, int64_t size, int64_t wanted,
                       int64_t extra) {
    int64_t spread = multiply_saturating(max_i64(size - 1, 0), axis->stride);
    if (wanted < 0 || wanted > MAX_ELEMENTS || spread > MAX_ELEMENTS) {
        lc_reject(op->graph, "an axis of size %" PRId64 " cannot give %" PRId64 " elements", size,
                  wanted);
    }
    int64_t padding = spread + window_extent(axis) + extra - wanted;
    axis->pad_before = leading_share(max_i64(padding, 0), lc_op_auto_pad(op));
    axis->pad_after = padding - axis->pad_before;
}

static Tensor *lower_conv_transpose(const Op *op) {
    Tensor *x = op_input(op, 0);
    Tensor *weights = op_input(op, 1);
    Window window = lc_op_explicit_window(op, weights);
    AutoPad mode = lc_op_auto_pad(op);
    int64_t extra[MAX_WINDOW_RANK];
    lc_op_window_list(op, "output_padding", window.rank, 0, extra);
    /* Some exporters put the batch and the channels in front. */
    Integers wanted = lc_op_integers(op, "output_shape");
    if (wanted.count > 0 && wanted.count != x->shape.rank) {
        lc_op_require_count(op, "output_shape", wanted.count, window.rank);
    }
    for (int i = 0; i < window.rank; i++) {
        WindowAxis *axis = &window.axes[i];
        int64_t size = tensor_dim(x, 2 + i);
        if (wanted.count > 0) {
            pad_to_fit(op, axis, size, wanted.items[wanted.count - window.rank + i], extra[i]);
        } else if (mode == AUTO_PAD_UPPER || mode == AUTO_PAD_LOWER) {
            pad_to_fit(op, axis, size, multiply_saturating(size, axis->stride), extra[i]);
        }
        axis->pad_after -= extra[i];
    }
    int64_t groups = lc_op_integer(op, "group", 1);
    return add_bias(op, lc_convolve_transposed(op->graph, x, weights, &window, groups));
}

#define CONV WINDOW_ATTRIBUTES "group"
#define CONV_TRANSPOSE CONV " output_padding output_shape"

static const Operator rows[] = {
    {"Conv", 1, {2, 3}, {1, 1}, CONV, .lower = lower_conv},
    {"ConvTranspose", 1, {2, 3}, {1, 1}, CONV_TRANSPOSE, .lower = lower_conv_transpose},
};

const OperatorFamily lc_onnx_convolution = {rows, COUNT_OF(rows), .domain = "", .types = "floats",
                                            .widens = true};
