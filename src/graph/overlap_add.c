/* Adding up windows that overlap: the reverse of cutting a picture into them. */
#include "base/integers.h"
#include "graph/blend.h"
#include "graph/views.h"
#include "graph/window.h"

/* The input is [batch, channels * taps, positions] and the output [batch, channels, spatial...].
 * Both are row-major. A line is a run along the last axis. */
typedef struct Job {
    const Node *node;
    const Call *call;
    const WindowAttributes *window;
    Shape taps;
    Shape positions;
} Job;

static void add_line(lichen_type type, const char *source, int64_t count, void *target,
                     int64_t stride) {
    if (type == LICHEN_F32) {
        for (int64_t i = 0; i < count; i++) {
            ((float *)target)[i * stride] += load_float(source, i);
        }
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        Number sum = lc_load_number(type, target, i * stride);
        Number term = lc_load_number(type, source, i);
        if (type_is_float(type)) {
            sum.real += term.real;
        } else {
            sum.integer = (int64_t)((uint64_t)sum.integer + (uint64_t)term.integer);
        }
        lc_store_number(type, target, i * stride, sum);
    }
}

/* Adds one tap of every window. Along an axis it is itself a window, whose taps are positions. */
static void add_tap(const Job *job, const int64_t *tap, const char *source, char *plane) {
    const Tensor *output = node_output(job->node, 0);
    int64_t size = type_size(output->type);
    int last = job->window->rank - 1;
    Shape inside = job->positions;
    int64_t source_steps[MAX_WINDOW_RANK];
    int64_t target_steps[MAX_WINDOW_RANK];
    for (int i = 0; i <= last; i++) {
        const WindowAxis *axis = &job->window->axes[i];
        WindowAxis dual = {inside.dims[i], axis->dilation, axis->stride, axis->pad_before, 0};
        TapRange range = lc_window_taps(&dual, tap[i], 0, tensor_dim(output, 2 + i));
        if (range.first == range.end) {
            return;
        }
        int64_t at = tap[i] * axis->dilation + range.first * axis->stride - axis->pad_before;
        inside.dims[i] = range.end - range.first;
        source_steps[i] = shape_span(&job->positions, i + 1, last + 1) * size;
        target_steps[i] = inside.dims[i] > 1 ? axis->stride * output->strides[2 + i] * size : 0;
        source += range.first * source_steps[i];
        plane += at * output->strides[2 + i] * size;
    }
    int64_t line[MAX_WINDOW_RANK] = {0};
    inside.rank = last;
    do {
        const char *from = source;
        char *to = plane;
        for (int i = 0; i < last; i++) {
            from += line[i] * source_steps[i];
            to += line[i] * target_steps[i];
        }
        add_line(output->type, from, inside.dims[last], to, job->window->axes[last].stride);
    } while (lc_shape_advance(&inside, line));
}

static void add_plane(const void *context, int64_t index, int thread) {
    (void)thread;
    const Job *job = context;
    const Tensor *output = node_output(job->node, 0);
    int64_t size = type_size(output->type);
    int64_t plane_bytes = output->strides[1] * size;
    int64_t tap_bytes = shape_count(&job->positions) * size;
    char *plane = (char *)call_output(job->node, job->call, 0) + index * plane_bytes;
    const char *source =
        (const char *)job->call->data[0] + index * shape_count(&job->taps) * tap_bytes;
    memset(plane, 0, (size_t)plane_bytes);
    int64_t tap[MAX_WINDOW_RANK] = {0};
    do {
        add_tap(job, tap, source, plane);
        source += tap_bytes;
    } while (lc_shape_advance(&job->taps, tap) && !call_is_cancelled(job->call));
}

static bool run_reference(const Node *node, const Call *call) {
    const WindowAttributes *window = node->attributes;
    Job job = {node, call, window, {.rank = window->rank}, {.rank = window->rank}};
    for (int i = 0; i < window->rank; i++) {
        job.taps.dims[i] = window->axes[i].size;
        job.positions.dims[i] = window->positions[i];
    }
    lc_pool_run(call->team, shape_span(&node_output(node, 0)->shape, 0, 2), add_plane, &job);
    return true;
}

static const Primitive overlap_add_primitive = {
    .name = "overlap-add", .attributes_size = sizeof(WindowAttributes), .reference = run_reference};

Tensor *lc_overlap_add(Graph *graph, Tensor *input, const Window *window, const Shape *spatial) {
    lc_require_number(graph, input);
    lc_require_rank(graph, input, "the input", 3, 3);
    WindowAttributes attributes = {.rank = window->rank};
    Shape shape = {2 + window->rank, {tensor_dim(input, 0)}};
    int64_t taps = 1;
    int64_t positions = 1;
    for (int i = 0; i < window->rank; i++) {
        attributes.axes[i] = window->axes[i];
        attributes.positions[i] = lc_window_positions(graph, window, i, spatial->dims[i]);
        shape.dims[2 + i] = spatial->dims[i];
        taps = multiply_saturating(taps, window->axes[i].size);
        positions = multiply_saturating(positions, attributes.positions[i]);
    }
    if (tensor_dim(input, 1) % taps != 0 || tensor_dim(input, 2) != positions) {
        lc_reject(graph,
                  "the input has shape %s; expected %" PRId64 " blocks of %" PRId64
                  " elements in each channel",
                  lc_shape_text(&input->shape).text, positions, taps);
    }
    shape.dims[1] = tensor_dim(input, 1) / taps;
    input = lc_row_major(graph, input);
    return lc_add_simple_node(graph, &overlap_add_primitive, &attributes, &input, 1,
                              lc_new_tensor(graph, input->type, &shape, NULL));
}
