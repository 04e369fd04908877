/* Operators that ask for a shape, or view the same elements in another. */
#include "graph/movement.h"
#include "tflite/operator.h"

enum { RESHAPE_NEW_SHAPE };
enum { SQUEEZE_DIMS };

static Tensor *declared_integers(const LiteOp *op, const int64_t *integers, int64_t count) {
    return lc_cast(op->graph, lc_integers(op->graph, integers, count),
                   lc_lite_declared_output(op, 0)->type);
}

static Tensor *lower_shape(const LiteOp *op) {
    const Shape *shape = &lite_input(op, 0)->shape;
    return declared_integers(op, shape->dims, shape->rank);
}

static Tensor *lower_rank(const LiteOp *op) {
    int64_t rank = lite_input(op, 0)->shape.rank;
    return lc_squeeze(op->graph, declared_integers(op, &rank, 1), 0);
}

static Tensor *lower_broadcast_args(const LiteOp *op) {
    Shape a = lc_lite_input_shape(op, 0);
    Shape b = lc_lite_input_shape(op, 1);
    Shape both = lc_broadcast_shapes(op->graph, &a, &b);
    return declared_integers(op, both.dims, both.rank);
}

/* Old files have the sizes in the options, where a scalar's are [0]. */
static Integers asked_sizes(const LiteOp *op) {
    const Tensor *list = lite_optional(op, 1);
    if (list != NULL && list->shape.rank == 1 && type_is_integer(list->type)) {
        return lc_lite_input_integers(op, 1);
    }
    Integers sizes = lc_lite_integers(op, RESHAPE_NEW_SHAPE, LICHEN_I32);
    return sizes.count == 1 && sizes.items[0] == 0 ? (Integers){0} : sizes;
}

static int64_t count_without_empty_axes(const Shape *shape) {
    int64_t count = 1;
    for (int axis = 0; axis < shape->rank; axis++) {
        count = multiply_saturating(count, max_i64(shape->dims[axis], 1));
    }
    return count;
}

/* Where both shapes have an empty axis, the other axes decide what -1 stands for. */
static Tensor *lower_reshape(const LiteOp *op) {
    Tensor *x = lite_input(op, 0);
    Integers asked = asked_sizes(op);
    int64_t sizes[2 * MAX_RANK];
    int64_t open_axis = -1;
    for (int64_t axis = 0; axis < asked.count; axis++) {
        open_axis = open_axis < 0 && asked.items[axis] == -1 ? axis : open_axis;
        sizes[axis] = axis == open_axis ? 1 : asked.items[axis];
    }
    Shape shape = lc_checked_shape(op->graph, sizes, asked.count);
    if (open_axis >= 0) {
        int64_t count =
            shape_count(&shape) > 0 ? tensor_count(x) : count_without_empty_axes(&x->shape);
        shape.dims[open_axis] = count / count_without_empty_axes(&shape);
    }
    return lc_reshape(op->graph, x, shape);
}

static Tensor *lower_squeeze(const LiteOp *op) {
    Integers axes = lc_lite_integers(op, SQUEEZE_DIMS, LICHEN_I32);
    return lc_squeeze_listed(op->graph, lite_input(op, 0), axes);
}

static Tensor *lower_expand_dims(const LiteOp *op) {
    Tensor *x = lite_input(op, 0);
    return lc_unsqueeze(op->graph, x, lc_lite_input_axis(op, 1, x->shape.rank + 1));
}

static Tensor *lower_transpose(const LiteOp *op) {
    Integers permutation = lc_lite_input_integers(op, 1);
    return lc_transpose(op->graph, lite_input(op, 0), permutation.items, permutation.count);
}

static Tensor *lower_broadcast_to(const LiteOp *op) {
    return lc_broadcast(op->graph, lite_input(op, 0), lc_lite_input_shape(op, 1));
}

static Tensor *lower_tile(const LiteOp *op) {
    Tensor *x = lite_input(op, 0);
    const int64_t *times = lc_lite_counted_integers(op, 1, x->shape.rank);
    for (int axis = x->shape.rank - 1; axis >= 0; axis--) {
        x = lc_tile(op->graph, x, axis, times[axis]);
    }
    return x;
}

static Tensor *lower_reverse(const LiteOp *op) {
    Tensor *x = lite_input(op, 0);
    Axes axes = lc_checked_axes(op->graph, lc_lite_input_integers(op, 1), x->shape.rank);
    for (int i = 0; i < axes.count; i++) {
        int64_t size = tensor_dim(x, axes.items[i]);
        x = lc_slice(op->graph, x, axes.items[i], size - 1, size, -1);
    }
    return x;
}

static const LiteOperator rows[] = {
    {"BROADCAST_ARGS", {2, 2}, {1, 1}, .lower = lower_broadcast_args, .types = "integers"},
    {"BROADCAST_TO", {2, 2}, {1, 1}, .lower = lower_broadcast_to},
    {"EXPAND_DIMS", {2, 2}, {1, 1}, .lower = lower_expand_dims},
    {"RANK", {1, 1}, {1, 1}, .lower = lower_rank},
    {"RESHAPE", {1, 2}, {1, 1}, .lower = lower_reshape},
    {"REVERSE_V2", {2, 2}, {1, 1}, .lower = lower_reverse},
    {"SHAPE", {1, 1}, {1, 1}, .lower = lower_shape},
    {"SQUEEZE", {1, 1}, {1, 1}, .lower = lower_squeeze},
    {"TILE", {2, 2}, {1, 1}, .lower = lower_tile},
    {"TRANSPOSE", {2, 2}, {1, 1}, .lower = lower_transpose},
};

const LiteFamily lc_lite_shapes = {rows, COUNT_OF(rows), "all"};
