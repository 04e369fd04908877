/* The reference kernels of convolution and pooling. */
#include "base/integers.h"
#include "graph/matmul.h"
#include "graph/reduce.h"
#include "graph/window.h"

TapRange lc_window_taps(const WindowAxis *axis, int64_t position, int64_t low, int64_t high) {
    int64_t start = position * axis->stride - axis->pad_before;
    int64_t first = low - start;
    int64_t end = high - start;
    if (axis->dilation > 1) {
        first = divide_up(first, axis->dilation);
        end = divide_up(end, axis->dilation);
    }
    first = clamp_i64(first, 0, axis->size);
    return (TapRange){first, clamp_i64(end, first, axis->size)};
}

/* The part of a window that lies on the input. */
typedef struct Overlap {
    Shape taps;
    int64_t first_tap[MAX_WINDOW_RANK];
    int64_t start; /* Where the first of them is in the input. */
    double count_with_padding;
} Overlap;

static Overlap overlap_at(const WindowAttributes *window, const Tensor *input, int64_t batch,
                          int64_t position) {
    Overlap overlap = {.taps = {.rank = window->rank}, .start = batch * input->strides[0]};
    overlap.count_with_padding = 1;
    for (int i = window->rank - 1; i >= 0; i--) {
        const WindowAxis *axis = &window->axes[i];
        int64_t place = position % window->positions[i];
        int64_t size = tensor_dim(input, 1 + i);
        TapRange inside = lc_window_taps(axis, place, 0, size);
        TapRange padded = lc_window_taps(axis, place, -axis->pad_before, size + axis->pad_after);
        overlap.taps.dims[i] = inside.end - inside.first;
        overlap.first_tap[i] = inside.first;
        if (inside.end > inside.first) {
            int64_t first = place * axis->stride - axis->pad_before + inside.first * axis->dilation;
            overlap.start += first * input->strides[1 + i];
        }
        overlap.count_with_padding *= (double)(padded.end - padded.first);
        position /= window->positions[i];
    }
    return overlap;
}

static int64_t locate_tap(const WindowAttributes *window, const Tensor *input,
                          const Overlap *overlap, const int64_t *tap) {
    int64_t position = overlap->start;
    for (int i = 0; i < window->rank; i++) {
        position += tap[i] * window->axes[i].dilation * input->strides[1 + i];
    }
    return position;
}

static Number convolve_one(const Node *node, const Call *call, const Overlap *overlap,
                           int64_t channel) {
    const WindowAttributes *window = node->attributes;
    const Tensor *input = node->operands[0];
    const Tensor *weights = node->operands[1];
    int64_t size = type_size(input->type);
    int64_t depth = tensor_dim(weights, -2);
    int64_t group = channel / (tensor_dim(weights, -1) / window->groups);
    int64_t tap[MAX_WINDOW_RANK] = {0};
    Number sum = {0};
    int64_t count = depth > 0 ? shape_count(&overlap->taps) : 0;
    for (int64_t done = 0; done < count && !call_is_cancelled(call); done++) {
        int64_t source = locate_tap(window, input, overlap, tap) + group * depth;
        int64_t weight = channel * tensor_stride(weights, -1);
        for (int i = 0; i < window->rank; i++) {
            weight += (overlap->first_tap[i] + tap[i]) * weights->strides[i];
        }
        lc_accumulate_products(input->type, (char *)call->data[0] + source * size, 1,
                               (char *)call->data[1] + weight * size, tensor_stride(weights, -2),
                               depth, &sum);
        lc_shape_advance(&overlap->taps, tap);
    }
    return sum;
}

static Number pool_one(const Node *node, const Call *call, const Overlap *overlap,
                       int64_t channel) {
    const WindowAttributes *window = node->attributes;
    const Tensor *input = node->operands[0];
    int64_t count = shape_count(&overlap->taps);
    int64_t tap[MAX_WINDOW_RANK] = {0};
    Number result = window->pool_op == POOL_MAX ? lc_lowest_number(input->type) : (Number){0};
    for (int64_t i = 0; i < count && !call_is_cancelled(call); i++) {
        int64_t source = locate_tap(window, input, overlap, tap) + channel;
        Number number = lc_load_number(input->type, call->data[0], source);
        if (window->pool_op != POOL_MAX) {
            result.real += number.real;
        } else if (lc_number_is_less(input->type, result, number)) {
            result = number;
        }
        lc_shape_advance(&overlap->taps, tap);
    }
    if (window->pool_op == POOL_AVERAGE) {
        result.real /= (double)max_i64(count, 1);
    } else if (window->pool_op == POOL_AVERAGE_WITH_PADDING) {
        result.real /= overlap->count_with_padding;
    }
    return result;
}

static bool run_reference(const Node *node, const Call *call) {
    const Tensor *output = node_output(node, 0);
    Shape pixels = SHAPE(tensor_dim(output, 0), tensor_dim(output, 1));
    int64_t index[3] = {0};
    do {
        Overlap overlap = overlap_at(node->attributes, node->operands[0], index[0], index[1]);
        for (index[2] = 0; index[2] < tensor_dim(output, 2); index[2]++) {
            Number result = node->primitive == &lc_pool_primitive
                                ? pool_one(node, call, &overlap, index[2])
                                : convolve_one(node, call, &overlap, index[2]);
            lc_store_sum(node, call, index, result);
        }
    } while (lc_shape_advance(&pixels, index) && !call_is_cancelled(call));
    return true;
}

const Primitive lc_convolve_primitive = {.name = "convolve",
                                         .attributes_size = sizeof(WindowAttributes),
                                         .reference = run_reference,
                                         .takes_epilogue = true};

const Primitive lc_pool_primitive = {.name = "pool",
                                     .attributes_size = sizeof(WindowAttributes),
                                     .reference = run_reference,
                                     .takes_epilogue = true};
