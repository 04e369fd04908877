#include "dl4j/steps.h"

#include "base/integers.h"
#include "graph/indexing.h"
#include "graph/map.h"
#include "graph/matmul.h"
#include "graph/views.h"

enum { MOST_UNROLLED_STEPS = 1 << 15 };

Tensor *lc_dl4j_project(Graph *graph, Tensor *x, Tensor *weights, Tensor *bias) {
    Tensor *product = lc_matmul(graph, x, lc_move_axis(graph, weights, 0, 1));
    return bias != NULL ? lc_binary(graph, MAP_ADD, product, bias) : product;
}

Tensor *lc_dl4j_add_bias(Graph *graph, Tensor *x, Tensor *bias) {
    return bias != NULL ? lc_binary(graph, MAP_ADD, x, lc_per_channel(graph, bias, x)) : x;
}

/* Deeplearning4j has no epsilon, but gives zeros for a constant row. */
Tensor *lc_dl4j_standardize(Graph *graph, Tensor *x, Tensor *gain) {
    return lc_binary(graph, MAP_MULTIPLY, lc_normalize(graph, x, x->shape.rank - 1, 1e-24), gain);
}

Tensor *lc_dl4j_reverse(Graph *graph, Tensor *x, int axis) {
    int64_t size = tensor_dim(x, axis);
    return size > 1 ? lc_slice(graph, x, axis, size - 1, size, -1) : x;
}

Tensor *lc_dl4j_reverse_axes(Graph *graph, Tensor *x) {
    AxisOrder order = {{0}};
    for (int axis = 0; axis < x->shape.rank; axis++) {
        order.axes[axis] = x->shape.rank - 1 - axis;
    }
    return lc_permute(graph, x, &order);
}

Tensor *lc_dl4j_pick(Graph *graph, Tensor *x, int axis, int64_t index) {
    return lc_squeeze(graph, lc_slice(graph, x, axis, index, 1, 1), axis);
}

Shape lc_dl4j_complete_shape(Graph *graph, const Tensor *x, Integers sizes) {
    int64_t *dims = ALLOCATE(graph->attempt, int64_t, (size_t)sizes.count);
    int64_t known = 1;
    for (int64_t i = 0; i < sizes.count; i++) {
        known = multiply_saturating(known, max_i64(sizes.items[i], 1));
    }
    for (int64_t i = 0; i < sizes.count; i++) {
        dims[i] = sizes.items[i] < 0 ? tensor_count(x) / known : sizes.items[i];
    }
    return lc_checked_shape(graph, dims, sizes.count);
}

Tensor *lc_dl4j_norm(Graph *graph, Tensor *x, AxisSet axes) {
    Tensor *squares = lc_binary(graph, MAP_MULTIPLY, x, x);
    return lc_unary(graph, MAP_SQRT, lc_reduce(graph, REDUCE_SUM, squares, axes));
}

Tensor *lc_dl4j_time_mask(Graph *graph, Tensor *mask, const Tensor *sequence) {
    Shape expected = SHAPE(tensor_dim(sequence, 0), tensor_dim(sequence, -1));
    if (!lc_shape_equal(&mask->shape, &expected)) {
        lc_reject(graph, "the mask has shape %s; expected %s, the batch and the time steps",
                  lc_shape_text(&mask->shape).text, lc_shape_text(&expected).text);
    }
    return lc_unsqueeze(graph, mask, 1);
}

Tensor *lc_dl4j_mask_as_column(Graph *graph, Tensor *mask) {
    lc_require_rank(graph, mask, "the mask", 2, 2);
    return lc_reshape(graph, lc_move_axis(graph, mask, 0, 1), SHAPE(tensor_count(mask), 1));
}

int64_t lc_dl4j_unrolled_steps(Graph *graph, const Tensor *sequence) {
    int64_t time = tensor_dim(sequence, 2);
    if (time < 1 || time > MOST_UNROLLED_STEPS) {
        lc_abandon(graph->attempt, time < 1 ? LICHEN_ERROR_INPUT : LICHEN_ERROR_LIMIT,
                   "the sequence has %" PRId64 " time steps; expected 1 to %d", time,
                   MOST_UNROLLED_STEPS);
    }
    return time;
}

Tensor *lc_dl4j_last_step(Graph *graph, Tensor *sequence, Tensor *mask) {
    int64_t time = tensor_dim(sequence, 2);
    if (time == 0) {
        lc_reject(graph, "the sequence has no time steps");
    }
    if (mask == NULL) {
        return lc_dl4j_pick(graph, sequence, 2, time - 1);
    }
    Tensor *is_shown = lc_unary(graph, MAP_SIGN, lc_dl4j_time_mask(graph, mask, sequence));
    Tensor *last = lc_reduce(graph, REDUCE_LAST_ARGMAX, is_shown, 1U << 2);
    Addresses addresses = {.shape = SHAPE(tensor_dim(sequence, 0)), .axis_count = 2};
    addresses.indices[1] = lc_reshape(graph, last, addresses.shape);
    return lc_gather_at(graph, lc_move_axis(graph, sequence, 2, 1), &addresses);
}
