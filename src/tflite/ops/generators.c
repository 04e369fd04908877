/* Operators whose results come from shapes and positions. */
#include "graph/movement.h"
#include "tflite/operator.h"

enum { ONE_HOT_AXIS };

static Tensor *lower_fill(const LiteOp *op) {
    return lc_broadcast(op->graph, lite_scalar_input(op, 1), lc_lite_input_shape(op, 0));
}

static Tensor *lower_zeros_like(const LiteOp *op) {
    const Tensor *x = lite_input(op, 0);
    return lc_broadcast(op->graph, lc_scalar(op->graph, x->type, 0), x->shape);
}

static Tensor *lower_range(const LiteOp *op) {
    return lc_range(op->graph, lite_scalar_input(op, 0), lite_scalar_input(op, 1),
                    lite_scalar_input(op, 2), LICHEN_F32);
}

static Tensor *lower_one_hot(const LiteOp *op) {
    Graph *graph = op->graph;
    int64_t depth = lc_read_integer(graph, lite_input(op, 1));
    Tensor *indices = lc_cast(graph, lite_input(op, 0), LICHEN_I64);
    int axis = lc_checked_axis(graph, lite_int(op, ONE_HOT_AXIS, 0), indices->shape.rank + 1);
    indices = lc_unsqueeze(graph, indices, axis);
    Tensor *classes = lc_extend_rank(graph, lc_iota(graph, depth), indices->shape.rank - axis);
    return lc_select_any(graph, lc_binary(graph, MAP_EQUAL, indices, classes),
                         lite_scalar_input(op, 2), lite_scalar_input(op, 3));
}

static Tensor *with_diagonals(Graph *graph, Tensor *matrices, Tensor *diagonals) {
    lc_require_rank(graph, matrices, "the input", 2, MAX_RANK);
    const Shape *shape = &matrices->shape;
    int last = shape->rank - 1;
    /* Each element is spread along the longer side. */
    int longer = shape->dims[last - 1] > shape->dims[last] ? last - 1 : last;
    Tensor *spread = lc_broadcast(graph, lc_unsqueeze(graph, diagonals, longer), *shape);
    Tensor *is_on_diagonal = lc_binary(graph, MAP_EQUAL, lc_positions(graph, shape, last - 1),
                                       lc_positions(graph, shape, last));
    return lc_select_any(graph, is_on_diagonal, spread, matrices);
}

static Tensor *lower_matrix_diag(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *diagonals = lite_input(op, 0);
    lc_require_rank(graph, diagonals, "the input", 1, MAX_RANK - 1);
    Shape shape = diagonals->shape;
    shape.dims[shape.rank++] = tensor_dim(diagonals, -1);
    Tensor *zeros = lc_broadcast(graph, lc_scalar(graph, diagonals->type, 0), shape);
    return with_diagonals(graph, zeros, diagonals);
}

static Tensor *lower_matrix_set_diag(const LiteOp *op) {
    return with_diagonals(op->graph, lite_input(op, 0), lite_input(op, 1));
}

static const LiteOperator rows[] = {
    {"FILL", {2, 2}, {1, 1}, .lower = lower_fill, .types = "all"},
    {"MATRIX_DIAG", {1, 1}, {1, 1}, .lower = lower_matrix_diag},
    {"MATRIX_SET_DIAG", {2, 2}, {1, 1}, .lower = lower_matrix_set_diag, .types = "all"},
    {"ONE_HOT", {4, 4}, {1, 1}, .lower = lower_one_hot, .types = "all"},
    {"RANGE", {3, 3}, {1, 1}, .lower = lower_range},
    {"ZEROS_LIKE", {1, 1}, {1, 1}, .lower = lower_zeros_like},
};

const LiteFamily lc_lite_generators = {rows, COUNT_OF(rows), "numbers"};
