#include "tflite/ops/windows.h"

LitePadding lc_lite_padding(const LiteOp *op) {
    int padding = lite_byte(op, 0, PADDING_SAME);
    if (padding != PADDING_SAME && padding != PADDING_VALID) {
        lc_reject(op->graph, "the padding is %d; expected 0 for SAME or 1 for VALID", padding);
    }
    return (LitePadding)padding;
}

static int64_t extent_of(const WindowAxis *axis) {
    return (axis->size - 1) * axis->dilation + 1;
}

void lc_lite_pad_window(Graph *graph, Window *window, LitePadding padding, const Shape *input) {
    if (input->rank != window->rank + 2) {
        lc_reject(graph, "the shape %s has %d axes; expected %d", lc_shape_text(input).text,
                  input->rank, window->rank + 2);
    }
    lc_check_window_axes(graph, window, 0);
    window->may_not_fit = true;
    for (int i = 0; i < window->rank && padding == PADDING_SAME; i++) {
        WindowAxis *axis = &window->axes[i];
        int64_t size = input->dims[1 + i];
        int64_t last_start = (divide_up(size, axis->stride) - 1) * axis->stride;
        int64_t total = max_i64(last_start + extent_of(axis) - size, 0);
        axis->pad_before = total / 2;
        axis->pad_after = total - axis->pad_before;
    }
}

/* It is the gradient of a convolution from `output` to `input`, and starts where that does. */
void lc_lite_pad_transposed(Graph *graph, Window *window, LitePadding padding, const Shape *input,
                            const Shape *output) {
    lc_lite_pad_window(graph, window, padding, output);
    for (int i = 0; i < window->rank; i++) {
        WindowAxis *axis = &window->axes[i];
        /* The work grows with the stride, and all that step past the output give the same. */
        axis->stride = min_i64(axis->stride, axis->pad_before + output->dims[1 + i] + 1);
        int64_t spread =
            min_i64(multiply_saturating(input->dims[1 + i], axis->stride), MAX_ELEMENTS);
        axis->pad_after =
            spread - axis->stride + extent_of(axis) - axis->pad_before - output->dims[1 + i];
    }
}

Tensor *lc_lite_pool(Graph *graph, PoolOp kind, Tensor *input, const Window *window) {
    Tensor *pooled = lc_pool(graph, kind, lc_move_axis(graph, input, -1, 1), window);
    return lc_move_axis(graph, pooled, 1, -1);
}
