/* Finding where a pool's maxima came from, and putting them back. The pool's own kernel has already
 * found their values. */
#include "base/integers.h"
#include "graph/blend.h"
#include "graph/map.h"
#include "graph/views.h"
#include "graph/window.h"

enum { ELEMENTS_PER_TASK = 1 << 12 };

/* The inputs are [batch, spatial..., channels] and the maxima, [batch, positions..., channels],
 * both with adjacent channels. The output is row-major, in the shape of the maxima. */
typedef struct ArgmaxAttributes {
    WindowAxis axes[MAX_WINDOW_RANK];
    int64_t steps[MAX_WINDOW_RANK]; /* What a step along each axis adds to an index. */
} ArgmaxAttributes;

typedef struct Job {
    const Node *node;
    const Call *call;
    Shape pixels; /* The output without its channels. */
    int64_t pixels_per_task;
} Job;

static void mark_equal(const Tensor *input, const char *pixel, const char *maxima, int64_t index,
                       int64_t *indices) {
    int64_t channels = tensor_dim(input, -1);
    if (input->type == LICHEN_F32) {
        for (int64_t i = 0; i < channels; i++) {
            /* A mask, since a branch here could not be predicted. */
            int64_t is_equal = -(int64_t)(load_float(pixel, i) == load_float(maxima, i));
            indices[i] ^= (indices[i] ^ index) & is_equal;
        }
        return;
    }
    for (int64_t i = 0; i < channels; i++) {
        Number a = lc_load_number(input->type, pixel, i);
        Number b = lc_load_number(input->type, maxima, i);
        if (type_is_float(input->type) ? a.real == b.real : a.integer == b.integer) {
            indices[i] = index;
        }
    }
}

static void find_in_window(const Job *job, const int64_t *position, int64_t *indices) {
    const ArgmaxAttributes *window = job->node->attributes;
    const Tensor *input = job->node->operands[0];
    int64_t size = type_size(input->type);
    int64_t channels = tensor_dim(input, -1);
    const char *maxima =
        (const char *)job->call->data[1] + tensor_locate(job->node->operands[1], position) * size;
    Shape taps = {.rank = input->shape.rank - 2};
    int64_t last[MAX_WINDOW_RANK];
    for (int i = 0; i < taps.rank; i++) {
        const WindowAxis *axis = &window->axes[i];
        TapRange inside = lc_window_taps(axis, position[1 + i], 0, tensor_dim(input, 1 + i));
        taps.dims[i] = inside.end - inside.first;
        last[i] =
            position[1 + i] * axis->stride - axis->pad_before + (inside.end - 1) * axis->dilation;
    }
    for (int64_t channel = 0; channel < channels; channel++) {
        indices[channel] = -1;
    }
    /* Backwards, so that the first of equal elements is marked last. */
    int64_t tap[MAX_WINDOW_RANK] = {0};
    int64_t index = -1;
    for (int64_t left = shape_count(&taps); left > 0 && !call_is_cancelled(job->call); left--) {
        int64_t offset = position[0] * input->strides[0];
        index = 0;
        for (int i = 0; i < taps.rank; i++) {
            int64_t at = last[i] - tap[i] * window->axes[i].dilation;
            offset += at * input->strides[1 + i];
            index += at * window->steps[i];
        }
        mark_equal(input, (const char *)job->call->data[0] + offset * size, maxima, index, indices);
        lc_shape_advance(&taps, tap);
    }
    int64_t area = shape_span(&input->shape, 1, 1 + taps.rank);
    for (int64_t channel = 0; channel < channels && index >= 0; channel++) {
        int64_t found = indices[channel] < 0 ? index : indices[channel];
        indices[channel] = (position[0] * channels + channel) * area + found;
    }
}

static void find_in_windows(const void *context, int64_t task, int thread) {
    (void)thread;
    const Job *job = context;
    int64_t first = task * job->pixels_per_task;
    int64_t end = min_i64(first + job->pixels_per_task, shape_count(&job->pixels));
    int64_t position[MAX_RANK] = {0};
    for (int64_t axis = job->pixels.rank - 1, rest = first; axis >= 0; axis--) {
        position[axis] = rest % job->pixels.dims[axis];
        rest /= job->pixels.dims[axis];
    }
    int64_t *indices = call_output(job->node, job->call, 0);
    for (int64_t pixel = first; pixel < end && !call_is_cancelled(job->call); pixel++) {
        find_in_window(job, position, indices + pixel * tensor_dim(job->node->operands[0], -1));
        lc_shape_advance(&job->pixels, position);
    }
}

static bool run_reference(const Node *node, const Call *call) {
    const Tensor *output = node_output(node, 0);
    Job job = {node, call, output->shape, divide_up(ELEMENTS_PER_TASK, tensor_dim(output, -1))};
    job.pixels.rank--;
    lc_pool_run(call->team, divide_up(shape_count(&job.pixels), job.pixels_per_task),
                find_in_windows, &job);
    return true;
}

static const Primitive argmax_primitive = {.name = "pool indices",
                                           .attributes_size = sizeof(ArgmaxAttributes),
                                           .reference = run_reference};

Tensor *lc_pool_indices(Graph *graph, Tensor *input, Tensor *maxima, const Window *window,
                        bool is_column_major) {
    int rank = input->shape.rank;
    ArgmaxAttributes attributes = {0};
    AxisOrder channels_last = lc_row_major_order();
    channels_last.axes[rank - 1] = 1;
    for (int i = 0; i < window->rank; i++) {
        channels_last.axes[1 + i] = 2 + i;
        attributes.axes[i] = window->axes[i];
        attributes.steps[i] = is_column_major ? shape_span(&input->shape, 2, 2 + i)
                                              : shape_span(&input->shape, 3 + i, rank);
    }
    /* This finds the copy that the pool made, if it made one. */
    input = tensor_stride(input, 1) == 1 ? input : lc_arrange(graph, input, &channels_last);
    Tensor *inputs[] = {lc_move_axis(graph, input, 1, -1),
                        lc_with_adjacent_columns(graph, lc_move_axis(graph, maxima, 1, -1))};
    Tensor *indices = lc_add_simple_node(graph, &argmax_primitive, &attributes, inputs, 2,
                                         lc_new_tensor(graph, LICHEN_I64, &inputs[1]->shape, NULL));
    return lc_move_axis(graph, indices, -1, 1);
}

/* All operands are row-major. */
static bool run_unpool(const Node *node, const Call *call) {
    const Tensor *output = node_output(node, 0);
    int64_t size = type_size(output->type);
    int64_t room = tensor_count(output);
    const char *values = call->data[0];
    char *target = call_output(node, call, 0);
    memset(target, 0, (size_t)(room * size));
    for (int64_t i = 0, count = tensor_count(node->operands[0]); i < count; i++) {
        int64_t index;
        memcpy(&index, (const char *)call->data[1] + i * (int64_t)sizeof index, sizeof index);
        if (index < 0 || index >= room) {
            return lc_fail(call->error, LICHEN_ERROR_INPUT,
                           "index %" PRId64 " is out of range for %" PRId64 " elements", index,
                           room);
        }
        if (output->type == LICHEN_F32) {
            ((float *)target)[index] = load_float(values, i);
        } else {
            memcpy(target + index * size, values + i * size, (size_t)size);
        }
    }
    return true;
}

static const Primitive unpool_primitive = {.name = "unpool", .reference = run_unpool};

Tensor *lc_unpool(Graph *graph, Tensor *values, Tensor *indices, const Shape *shape) {
    lc_require_number(graph, values);
    if (!type_is_integer(indices->type) || !lc_shape_equal(&indices->shape, &values->shape)) {
        lc_reject(graph, "the indices are %s of shape %s; expected integers of shape %s",
                  type_name(indices->type), lc_shape_text(&indices->shape).text,
                  lc_shape_text(&values->shape).text);
    }
    Tensor *inputs[] = {lc_row_major(graph, values),
                        lc_row_major(graph, lc_cast(graph, indices, LICHEN_I64))};
    return lc_add_simple_node(graph, &unpool_primitive, NULL, inputs, 2,
                              lc_new_tensor(graph, values->type, shape, NULL));
}
