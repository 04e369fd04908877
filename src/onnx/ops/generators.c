/* Operators whose results come from shapes and positions. */
#include "graph/movement.h"
#include "onnx/operator.h"

static Tensor *lower_constant_of_shape(const Op *op) {
    Graph *graph = op->graph;
    Integers dims = lc_op_input_integers(op, 0);
    Shape shape = lc_checked_shape(graph, dims.items, dims.count);
    const OnnxAttribute *value = lc_op_attribute(op, "value", ATTRIBUTE_TENSOR);
    if (value == NULL) {
        return lc_broadcast(graph, lc_scalar(graph, LICHEN_F32, 0), shape);
    }
    const StoredTensor *fill = &value->tensor->stored;
    lc_op_require_count(op, "value", shape_count(&fill->shape), 1);
    return lc_broadcast(graph, lc_constant(graph, fill->type, SCALAR_SHAPE, fill->data), shape);
}

static Tensor *lower_range(const Op *op) {
    return lc_range(op->graph, lc_op_scalar(op, 0), lc_op_scalar(op, 1), lc_op_scalar(op, 2),
                    LICHEN_F64);
}

/* The column minus the row, over the last two axes. */
static Tensor *diagonal_numbers(Graph *graph, const Shape *shape) {
    return lc_binary(graph, MAP_SUBTRACT, lc_positions(graph, shape, shape->rank - 1),
                     lc_positions(graph, shape, shape->rank - 2));
}

static Tensor *lower_eye_like(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    lc_require_rank(graph, x, "the input", 2, 2);
    Tensor *is_on_diagonal = lc_with_number(graph, MAP_EQUAL, diagonal_numbers(graph, &x->shape),
                                            (double)lc_op_integer(op, "k", 0));
    return lc_cast(graph, is_on_diagonal, lc_op_type(op, "dtype", x->type));
}

/* Strings and complex numbers can only be moved. An element past the end is their zero. */
static Tensor *keep_by_gathering(Graph *graph, Tensor *is_kept, Tensor *x) {
    int64_t count = tensor_count(x);
    Tensor *elements = lc_pad(graph, lc_reshape(graph, x, SHAPE(count)), (int64_t[]){0},
                              (int64_t[]){1}, PAD_CONSTANT, NULL);
    Tensor *places = lc_select(graph, is_kept, lc_reshape(graph, lc_iota(graph, count), x->shape),
                               lc_scalar(graph, LICHEN_I64, -1));
    return lc_gather(graph, elements, places, 0);
}

static Tensor *lower_trilu(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    lc_require_rank(graph, x, "the input", 2, MAX_RANK);
    Tensor *edge = op_optional(op, 1) ? lc_op_scalar(op, 1) : lc_scalar(graph, LICHEN_I64, 0);
    Tensor *diagonals = diagonal_numbers(graph, &x->shape);
    Tensor *is_kept = lc_op_flag(op, "upper", true)
                          ? lc_binary(graph, MAP_LESS_EQUAL, edge, diagonals)
                          : lc_binary(graph, MAP_LESS_EQUAL, diagonals, edge);
    if (!type_is_number(x->type)) {
        return keep_by_gathering(graph, is_kept, x);
    }
    return lc_select(graph, is_kept, x, lc_scalar(graph, x->type, 0));
}

static Tensor *lower_one_hot(const Op *op) {
    Graph *graph = op->graph;
    int64_t depth = lc_read_integer(graph, op_input(op, 1));
    Tensor *values = op_input(op, 2);
    lc_require_rank(graph, values, "\"values\"", 1, 1);
    lc_op_require_count(op, "values", tensor_count(values), 2);
    Tensor *indices = lc_cast(graph, op_input(op, 0), LICHEN_I64);
    int axis = lc_op_axis(op, -1, indices->shape.rank + 1);
    indices = lc_unsqueeze(graph, indices, axis);

    Shape shape = indices->shape;
    shape.dims[axis] = depth;
    Tensor *classes = lc_positions(graph, &shape, axis);
    Tensor *from_end = lc_binary(graph, MAP_SUBTRACT, classes, lc_integers(graph, &depth, 1));
    Tensor *is_hot = lc_binary(graph, MAP_OR, lc_binary(graph, MAP_EQUAL, indices, classes),
                               lc_binary(graph, MAP_EQUAL, indices, from_end));
    if (!type_is_number(values->type)) {
        return lc_gather(graph, values, lc_cast(graph, is_hot, LICHEN_I64), 0);
    }
    return lc_select(graph, is_hot, lc_slice(graph, values, 0, 1, 1, 1),
                     lc_slice(graph, values, 0, 0, 1, 1));
}

static const Operator rows[] = {
    {"ConstantOfShape", 9, {1, 1}, {1, 1}, "value", .lower = lower_constant_of_shape},
    {"EyeLike", 9, {1, 1}, {1, 1}, "dtype k", .lower = lower_eye_like},
    {"OneHot", 9, {3, 3}, {1, 1}, "axis", .lower = lower_one_hot},
    {"Range", 11, {3, 3}, {1, 1}, "stash_type", .lower = lower_range},
    {"Trilu", 14, {1, 2}, {1, 1}, "upper", .lower = lower_trilu},
};

const OperatorFamily lc_onnx_generators = {rows, COUNT_OF(rows), .domain = "", .types = "numbers"};
