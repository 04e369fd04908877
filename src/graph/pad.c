/* Padding, one axis at a time, as a concatenation of views: it needs no kernel of its own. */
#include "base/integers.h"
#include "graph/map.h"
#include "graph/movement.h"
#include "graph/views.h"

static int64_t floor_modulo(int64_t value, int64_t period) {
    return (value % period + period) % period;
}

/* Which element of an axis shows at `position`, which may lie outside it. */
static int64_t source_of(PadMode mode, int64_t position, int64_t size) {
    if (mode == PAD_EDGE || size == 1) {
        return clamp_i64(position, 0, size - 1);
    }
    if (mode == PAD_WRAP) {
        return floor_modulo(position, size);
    }
    int64_t period = mode == PAD_REFLECT ? 2 * size - 2 : 2 * size;
    int64_t phase = floor_modulo(position, period);
    return phase < size ? phase : period - phase - (mode == PAD_SYMMETRIC);
}

/* The `count` elements of the padded axis from position `first`. */
static Tensor *margin(Graph *graph, Tensor *input, int axis, int64_t first, int64_t count,
                      PadMode mode, Tensor *fill) {
    Shape shape = input->shape;
    int64_t size = shape.dims[axis];
    shape.dims[axis] = count;
    if (mode == PAD_CONSTANT || count == 0) {
        return lc_broadcast(graph, fill, shape);
    }
    if (size == 0) {
        lc_reject(graph, "axis %d is empty, so it has no elements to pad with", axis);
    }
    int64_t start = source_of(mode, first, size);
    if (mode == PAD_EDGE || size == 1) {
        return lc_broadcast(graph, lc_slice(graph, input, axis, start, 1, 1), shape);
    }
    if (count < size) {
        return lc_slice(graph, input, axis, start, count, mode == PAD_WRAP ? 1 : -1);
    }
    /* A margin this wide turns round or starts over. */
    int64_t *sources = ALLOCATE(graph->attempt, int64_t, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        sources[i] = source_of(mode, first + i, size);
    }
    return lc_gather(graph, input, lc_constant(graph, LICHEN_I64, SHAPE(count), sources), axis);
}

static Tensor *crop(Graph *graph, Tensor *input, int axis, int64_t *before, int64_t *after) {
    int64_t size = tensor_dim(input, axis);
    if (*before < -MAX_ELEMENTS || *before > MAX_ELEMENTS || *after < -MAX_ELEMENTS ||
        *after > MAX_ELEMENTS || size + *before + *after < 0) {
        lc_reject(graph, "cannot pad axis %d of shape %s by %" PRId64 " and %" PRId64, axis,
                  lc_shape_text(&input->shape).text, *before, *after);
    }
    if (*before >= 0 && *after >= 0) {
        return input;
    }
    int64_t total = size + *before + *after;
    int64_t start = clamp_i64(-*before, 0, size);
    int64_t kept = clamp_i64(size + *after, start, size) - start;
    *before = clamp_i64(*before, 0, total);
    *after = total - kept - *before;
    return lc_slice(graph, input, axis, start, kept, 1);
}

static void note_margins(Graph *graph, Tensor *inner, Tensor *padded, const int64_t *before,
                         const int64_t *after) {
    Margins *margins = ALLOCATE(graph->attempt, Margins, 1);
    margins->inner = inner;
    margins->padded = padded;
    for (int axis = 0; axis < inner->shape.rank; axis++) {
        if (before[axis] < 0 || after[axis] < 0) {
            return;
        }
        margins->before[axis] = before[axis];
        margins->after[axis] = after[axis];
    }
    if (tensor_count(inner) > 0 && padded->buffer != inner->buffer) {
        padded->buffer->margins = margins;
    }
}

bool lc_find_margins(Graph *graph, Tensor *tensor, Margins *margins) {
    const Margins *noted = tensor->buffer->margins;
    if (noted == NULL || tensor->offset != noted->padded->offset ||
        tensor->type != noted->padded->type ||
        tensor_count(tensor) != tensor_count(noted->padded)) {
        return false;
    }
    const Tensor *padded = noted->padded;
    *margins = (Margins){.inner = lc_new_view(graph, noted->inner), .padded = tensor};
    margins->inner->shape = tensor->shape;
    for (int axis = 0; axis < tensor->shape.rank; axis++) {
        int source = 0;
        while (source < padded->shape.rank &&
               (tensor_dim(padded, source) != tensor_dim(tensor, axis) ||
                padded->strides[source] != tensor->strides[axis])) {
            source++;
        }
        if (source < padded->shape.rank) {
            margins->inner->shape.dims[axis] = tensor_dim(noted->inner, source);
            margins->inner->strides[axis] = noted->inner->strides[source];
            margins->before[axis] = noted->before[source];
            margins->after[axis] = noted->after[source];
        } else if (tensor_dim(tensor, axis) != 1) {
            return false;
        }
    }
    return true;
}

Tensor *lc_pad(Graph *graph, Tensor *input, const int64_t *before, const int64_t *after,
               PadMode mode, Tensor *fill) {
    static const int64_t zeros[2] = {0};
    if (fill == NULL) {
        fill = type_is_number(input->type) ? lc_scalar(graph, input->type, 0)
                                           : lc_constant(graph, input->type, SCALAR_SHAPE, zeros);
    }
    lc_require_same_type(graph, input, fill);
    fill = lc_reshape(graph, fill, SCALAR_SHAPE);

    /* In memory order, the result keeps the input's whichever part is the largest. */
    AxisOrder order = lc_tensor_order(input);
    Tensor *result = lc_permute(graph, input, &order);
    for (int place = input->shape.rank - 1; place >= 0; place--) {
        int64_t leading = before[order.axes[place]];
        int64_t trailing = after[order.axes[place]];
        result = crop(graph, result, place, &leading, &trailing);
        if (leading > 0 || trailing > 0) {
            Tensor *parts[] = {
                margin(graph, result, place, -leading, leading, mode, fill), result,
                margin(graph, result, place, tensor_dim(result, place), trailing, mode, fill)};
            result = lc_concat(graph, parts, 3, place);
        }
    }
    result = lc_unpermute(graph, result, &order);
    double number = 0;
    if (mode == PAD_CONSTANT && lc_is_known_number(fill, &number) && number == 0) {
        note_margins(graph, input, result, before, after);
    }
    return result;
}

Tensor *lc_dilate(Graph *graph, Tensor *input, const int64_t *dilations, Tensor *fill) {
    for (int axis = 0; axis < input->shape.rank; axis++) {
        if (dilations[axis] == 1) {
            continue;
        }
        Tensor *column = lc_unsqueeze(graph, input, axis + 1);
        int64_t none[MAX_RANK] = {0};
        int64_t gaps[MAX_RANK] = {0};
        gaps[axis + 1] = dilations[axis] - 1;
        Tensor *spaced = lc_pad(graph, column, none, gaps, PAD_CONSTANT, fill);
        Shape joined = input->shape;
        joined.dims[axis] *= dilations[axis];
        int64_t size = max_i64(joined.dims[axis] - gaps[axis + 1], 0);
        input = lc_slice(graph, lc_reshape(graph, spaced, joined), axis, 0, size, 1);
    }
    return input;
}
