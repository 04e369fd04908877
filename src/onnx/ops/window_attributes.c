#include "onnx/ops/window_attributes.h"

AutoPad lc_op_auto_pad(const Op *op) {
    return (AutoPad)lc_op_choice(op, "auto_pad", "NOTSET VALID SAME_UPPER SAME_LOWER");
}

static int64_t checked_number(const Op *op, const char *name, int64_t number, int64_t least) {
    if (number < least || number > INT32_MAX) {
        lc_reject(op->graph, "\"%s\" holds %" PRId64 "; expected %" PRId64 " to %d", name, number,
                  least, INT32_MAX);
    }
    return number;
}

void lc_op_window_list(const Op *op, const char *name, int count, int64_t least, int64_t *numbers) {
    Integers list = lc_op_integers(op, name);
    if (list.count > 0) {
        lc_op_require_count(op, name, list.count, count);
    }
    for (int i = 0; i < count; i++) {
        numbers[i] = list.count > 0 ? checked_number(op, name, list.items[i], least) : least;
    }
}

static void read_sizes(const Op *op, const Tensor *weights, int rank, int64_t *sizes) {
    int64_t given = lc_op_integers(op, "kernel_shape").count;
    if (weights == NULL || given > 0) {
        lc_op_require_count(op, "kernel_shape", given, rank);
        lc_op_window_list(op, "kernel_shape", rank, 1, sizes);
        return;
    }
    lc_require_rank(op->graph, weights, "the weight tensor", 2 + rank, 2 + rank);
    for (int i = 0; i < rank; i++) {
        sizes[i] = checked_number(op, "kernel_shape", tensor_dim(weights, 2 + i), 1);
    }
}

Window lc_op_window_of(const Op *op, int rank, const int64_t *sizes) {
    int64_t strides[MAX_WINDOW_RANK];
    int64_t dilations[MAX_WINDOW_RANK];
    int64_t pads[2 * MAX_WINDOW_RANK];
    lc_op_window_list(op, "strides", rank, 1, strides);
    lc_op_window_list(op, "dilations", rank, 1, dilations);
    lc_op_window_list(op, "pads", 2 * rank, 0, pads);
    Window window = {.rank = rank};
    for (int i = 0; i < rank; i++) {
        window.axes[i] = (WindowAxis){sizes[i], strides[i], dilations[i], pads[i], pads[rank + i]};
    }
    return window;
}

Window lc_op_explicit_window(const Op *op, const Tensor *weights) {
    const Tensor *x = op_input(op, 0);
    lc_require_rank(op->graph, x, "the input", 3, 2 + MAX_WINDOW_RANK);
    int rank = x->shape.rank - 2;
    int64_t sizes[MAX_WINDOW_RANK];
    read_sizes(op, weights, rank, sizes);
    return lc_op_window_of(op, rank, sizes);
}

Window lc_op_window(const Op *op, const Tensor *weights) {
    Window window = lc_op_explicit_window(op, weights);
    AutoPad mode = lc_op_auto_pad(op);
    for (int i = 0; i < window.rank && mode != AUTO_PAD_NONE; i++) {
        WindowAxis *axis = &window.axes[i];
        int64_t size = tensor_dim(op_input(op, 0), 2 + i);
        int64_t covered = (divide_up(size, axis->stride) - 1) * axis->stride + window_extent(axis);
        int64_t padding = mode == AUTO_PAD_VALID ? 0 : max_i64(covered - size, 0);
        axis->pad_before = leading_share(padding, mode);
        axis->pad_after = padding - axis->pad_before;
    }
    return window;
}
