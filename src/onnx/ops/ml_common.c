#include "onnx/ops/ml_common.h"

#include "base/hash.h"
#include "graph/movement.h"

Items lc_ml_items(const Op *op, const char *name) {
    const OnnxAttribute *attribute = lc_node_attribute(op->node, name);
    switch (attribute != NULL ? attribute->type : ATTRIBUTE_UNDEFINED) {
    case ATTRIBUTE_UNDEFINED:
        return (Items){.type = LICHEN_F64};
    case ATTRIBUTE_REALS:
        return (Items){LICHEN_F64, attribute->reals.items, (int64_t)attribute->reals.count};
    case ATTRIBUTE_INTEGERS:
        return (Items){LICHEN_I64, attribute->integers.items, (int64_t)attribute->integers.count};
    case ATTRIBUTE_STRINGS:
        return (Items){LICHEN_STRING, attribute->strings.items, (int64_t)attribute->strings.count};
    case ATTRIBUTE_TENSOR: {
        const StoredTensor *tensor = &attribute->tensor->stored;
        return (Items){tensor->type, tensor->data, shape_count(&tensor->shape)};
    }
    default:
        lc_reject(op->graph, "the attribute \"%s\" is neither a list nor a tensor", name);
    }
}

Items lc_ml_either(const Op *op, const char *integers_name, const char *strings_name) {
    Integers integers = lc_op_integers(op, integers_name);
    const OnnxAttribute *strings = lc_op_attribute(op, strings_name, ATTRIBUTE_STRINGS);
    if ((integers.count > 0) == (strings != NULL && strings->strings.count > 0)) {
        lc_reject(op->graph, "exactly one of \"%s\" and \"%s\" must have items", integers_name,
                  strings_name);
    }
    return lc_ml_items(op, integers.count > 0 ? integers_name : strings_name);
}

Tensor *lc_ml_vector(Graph *graph, Items items) {
    Tensor *vector = lc_new_tensor(graph, items.type, &SHAPE(items.count), NULL);
    Buffer *buffer = vector->buffer;
    vector->dependence = DEPENDS_ON_WEIGHTS;
    buffer->dependence = DEPENDS_ON_WEIGHTS;
    buffer->data = items.count > 0 ? items.data : "";
    buffer->recipe = hash_word((uintptr_t)items.data, (uint64_t)buffer->bytes);
    buffer->is_lasting = true;
    return vector;
}

Tensor *lc_ml_floats(const Op *op, const char *name) {
    Reals reals = lc_op_reals(op, name);
    Tensor *wide = lc_ml_vector(op->graph, (Items){LICHEN_F64, reals.items, reals.count});
    return lc_cast(op->graph, wide, LICHEN_F32);
}

Tensor *lc_ml_rows(const Op *op) {
    Tensor *x = op_input(op, 0);
    lc_require_number(op->graph, x);
    lc_require_rank(op->graph, x, "the input", 1, 2);
    return lc_flatten(op->graph, x, x->shape.rank - 1);
}

static Tensor *label_at(Graph *graph, Items labels, Tensor *column) {
    return lc_gather(graph, lc_ml_vector(graph, labels), lc_squeeze(graph, column, 1), 0);
}

/* Many rows that are each too short to fill a vector are faster taken a column at a time. */
static bool is_tall(const Tensor *scores) {
    return scores->type == LICHEN_F32 && tensor_dim(scores, 0) >= 64 && tensor_dim(scores, 1) <= 16;
}

static Tensor *column_major(Graph *graph, Tensor *matrix) {
    return lc_arrange(graph, matrix, &(AxisOrder){{1, 0}});
}

static Tensor *reduce_rows(Graph *graph, ReduceOp op, Tensor *matrix) {
    return lc_reduce(graph, op, matrix, 1U << 1);
}

static Tensor *best_column(Graph *graph, Tensor *scores) {
    if (!is_tall(scores)) {
        return reduce_rows(graph, REDUCE_FIRST_ARGMAX, scores);
    }
    scores = column_major(graph, scores);
    int64_t count = tensor_dim(scores, 1);
    Tensor *is_highest =
        lc_binary(graph, MAP_EQUAL, scores, reduce_rows(graph, REDUCE_MAX, scores));
    Tensor *is_nan = lc_is_nan(graph, scores);
    Tensor *candidates = lc_select(graph, lc_binary(graph, MAP_OR, is_highest, is_nan),
                                   lc_cast(graph, lc_iota(graph, count), LICHEN_F32),
                                   lc_scalar(graph, LICHEN_F32, (double)count));
    return lc_cast(graph, reduce_rows(graph, REDUCE_MIN, candidates), LICHEN_I32);
}

static Tensor *softmax(Graph *graph, Tensor *scores) {
    if (!is_tall(scores)) {
        return lc_softmax(graph, scores, 1);
    }
    scores = column_major(graph, scores);
    Tensor *highest = reduce_rows(graph, REDUCE_MAX, scores);
    Tensor *powers = lc_unary(graph, MAP_EXP, lc_binary(graph, MAP_SUBTRACT, scores, highest));
    return lc_binary(graph, MAP_DIVIDE, powers, reduce_rows(graph, REDUCE_SUM, powers));
}

Tensor *lc_ml_best_label(Graph *graph, Items labels, Tensor *scores) {
    return label_at(graph, labels, best_column(graph, scores));
}

Tensor *lc_ml_binary_label(Graph *graph, Items labels, Tensor *score, double threshold) {
    Tensor *is_second = lc_binary(graph, MAP_LESS, lc_scalar(graph, score->type, threshold), score);
    return label_at(graph, labels, lc_cast(graph, is_second, LICHEN_I32));
}

PostTransform lc_ml_post_transform(const Op *op) {
    return lc_op_choice(op, "post_transform", "NONE SOFTMAX LOGISTIC SOFTMAX_ZERO PROBIT");
}

/* Scores of about zero are left out, and stay zero. */
static Tensor *softmax_of_nonzero(Graph *graph, Tensor *scores) {
    Tensor *is_zero = lc_with_number(graph, MAP_LESS_EQUAL, lc_unary(graph, MAP_ABS, scores), 1e-7);
    Tensor *lowest = lc_scalar(graph, scores->type, lc_lowest_number(scores->type).real);
    return softmax(graph, lc_select(graph, is_zero, lowest, scores));
}

/* Winitzki's approximation of the inverse error function, which ONNX's reference also takes. */
static Tensor *probit(Graph *graph, Tensor *probability) {
    const double a = 0.147;
    const double pi = 3.14159;
    Tensor *one = lc_scalar(graph, probability->type, 1);
    Tensor *x =
        lc_binary(graph, MAP_SUBTRACT, lc_with_number(graph, MAP_MULTIPLY, probability, 2), one);
    Tensor *logarithm =
        lc_unary(graph, MAP_LOG,
                 lc_binary(graph, MAP_MULTIPLY, lc_binary(graph, MAP_SUBTRACT, one, x),
                           lc_binary(graph, MAP_ADD, one, x)));
    Tensor *shift = lc_with_number(
        graph, MAP_ADD, lc_with_number(graph, MAP_MULTIPLY, logarithm, 0.5), 2 / (pi * a));
    Tensor *radicand = lc_binary(graph, MAP_SUBTRACT, lc_binary(graph, MAP_MULTIPLY, shift, shift),
                                 lc_with_number(graph, MAP_DIVIDE, logarithm, a));
    Tensor *square = lc_binary(graph, MAP_SUBTRACT, lc_unary(graph, MAP_SQRT, radicand), shift);
    square = lc_with_number(graph, MAP_MULTIPLY, lc_with_number(graph, MAP_MAX, square, 0), 2);
    return lc_binary(graph, MAP_MULTIPLY, lc_unary(graph, MAP_SIGN, x),
                     lc_unary(graph, MAP_SQRT, square));
}

Tensor *lc_ml_transform(Graph *graph, PostTransform transform, Tensor *scores) {
    if (transform == POST_PROBIT) {
        return probit(graph, scores);
    }
    if (transform == POST_NONE || tensor_dim(scores, 1) == 1) {
        return scores;
    }
    if (transform == POST_LOGISTIC) {
        return lc_unary(graph, MAP_SIGMOID, scores);
    }
    return transform == POST_SOFTMAX ? softmax(graph, scores) : softmax_of_nonzero(graph, scores);
}

Tensor *lc_ml_binary_scores(Graph *graph, PostTransform transform, Tensor *score, ScoreKind kind) {
    Tensor *first = lc_unary(graph, MAP_NEGATE, score);
    if (kind == SCORE_IS_PROBABILITY && transform != POST_LOGISTIC) {
        first = lc_with_number(graph, MAP_ADD, first, 1);
    }
    Tensor *columns[] = {first, score};
    Tensor *both = lc_concat(graph, columns, 2, 1);
    bool applies = transform == POST_LOGISTIC || transform == POST_PROBIT;
    return applies ? lc_ml_transform(graph, transform, both) : both;
}
