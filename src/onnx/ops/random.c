/* Operators that draw random numbers. */
#include "graph/random.h"
#include "onnx/operator.h"

static Tensor *draw(const Op *op, Distribution distribution, lichen_type type, const Shape *shape) {
    const OnnxAttribute *attribute = lc_op_attribute(op, "seed", ATTRIBUTE_REAL);
    if (attribute == NULL) {
        return lc_draw(op->graph, distribution, type, shape, NULL);
    }
    uint64_t bits = (uint64_t)(Number){.real = attribute->real}.integer;
    return lc_draw(op->graph, distribution, type, shape, &bits);
}

static lichen_type computing_type(lichen_type type) {
    return type == LICHEN_F64 ? LICHEN_F64 : LICHEN_F32;
}

static Tensor *draw_scaled(const Op *op, lichen_type type, const Shape *shape) {
    Graph *graph = op->graph;
    if (!type_is_float(type)) {
        lc_reject(graph, "the result would be %s; expected a float type", type_name(type));
    }
    bool is_normal = op->variant == DISTRIBUTION_NORMAL;
    double offset = lc_op_real(op, is_normal ? "mean" : "low", 0);
    double scale = is_normal ? lc_op_real(op, "scale", 1) : lc_op_real(op, "high", 1) - offset;
    Tensor *numbers = draw(op, (Distribution)op->variant, computing_type(type), shape);
    if (scale != 1) {
        numbers = lc_with_number(graph, MAP_MULTIPLY, numbers, scale);
    }
    if (offset != 0) {
        numbers = lc_with_number(graph, MAP_ADD, numbers, offset);
    }
    return lc_cast(graph, numbers, type);
}

static Tensor *lower_random(const Op *op) {
    lc_op_require(op, "shape");
    Integers dims = lc_op_integers(op, "shape");
    Shape shape = lc_checked_shape(op->graph, dims.items, dims.count);
    return draw_scaled(op, lc_op_type(op, "dtype", LICHEN_F32), &shape);
}

static Tensor *lower_random_like(const Op *op) {
    const Tensor *like = op_input(op, 0);
    return draw_scaled(op, lc_op_type(op, "dtype", like->type), &like->shape);
}

static Tensor *lower_bernoulli(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    lc_require_float(graph, x);
    Tensor *chances = lc_cast(graph, x, computing_type(x->type));
    Tensor *uniforms = draw(op, DISTRIBUTION_UNIFORM, chances->type, &x->shape);
    Tensor *hits = lc_binary(graph, MAP_LESS, uniforms, chances);
    return lc_cast(graph, hits, lc_op_type(op, "dtype", x->type));
}

static Tensor *lower_multinomial(const Op *op) {
    Graph *graph = op->graph;
    Tensor *logits = op_input(op, 0);
    lc_require_rank(graph, logits, "the input", 2, 2);
    lichen_type type = lc_op_type(op, "dtype", LICHEN_I32);
    if (type != LICHEN_I32 && type != LICHEN_I64) {
        lc_reject(graph, "dtype is %s; expected int32 or int64", type_name(type));
    }
    Shape shape = SHAPE(tensor_dim(logits, 0), lc_op_integer(op, "sample_size", 1));
    Tensor *uniforms = draw(op, DISTRIBUTION_UNIFORM, LICHEN_F64, &shape);
    return lc_cast(graph, lc_pick_classes(graph, logits, uniforms), type);
}

/* 0 unless it is training, which it can be only from opset 12. */
static double dropout_ratio(const Op *op) {
    Tensor *is_training = op_optional(op, 2);
    if (is_training == NULL || lc_read_integer(op->graph, is_training) == 0) {
        return 0;
    }
    double ratio = op_optional(op, 1) != NULL ? lc_read_real(op->graph, op_input(op, 1)) : 0.5;
    bool is_valid = ratio >= 0 && ratio < 1;
    if (!is_valid) {
        lc_reject(op->graph, "the ratio is %g; expected at least 0 and less than 1", ratio);
    }
    return ratio;
}

/* The standard's reference defines a seeded mask by NumPy's generator. */
static Tensor *draw_mask(const Op *op, const Shape *shape, double ratio) {
    Graph *graph = op->graph;
    const OnnxAttribute *seed = lc_op_attribute(op, "seed", ATTRIBUTE_INTEGER);
    Tensor *uniforms = seed != NULL ? lc_draw(graph, DISTRIBUTION_NUMPY_UNIFORM, LICHEN_F64, shape,
                                              &(uint64_t){(uint64_t)seed->integer})
                                    : lc_draw(graph, DISTRIBUTION_UNIFORM, LICHEN_F32, shape, NULL);
    return lc_binary(graph, MAP_LESS_EQUAL, lc_scalar(graph, uniforms->type, ratio), uniforms);
}

static Tensor *lower_dropout(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    double ratio = dropout_ratio(op);
    if (ratio == 0) {
        if (op_wants(op, 1)) {
            Tensor *kept = lc_scalar(graph, op->opset < 10 ? x->type : LICHEN_BOOL, 1);
            op_set_output(op, 1, lc_broadcast(graph, kept, x->shape));
        }
        return x;
    }
    lc_require_float(graph, x);
    Tensor *mask = draw_mask(op, &x->shape, ratio);
    op_set_output(op, 1, mask);
    Tensor *wide = lc_cast(graph, x, computing_type(x->type));
    Tensor *kept = lc_binary(graph, MAP_MULTIPLY, wide, lc_cast(graph, mask, wide->type));
    return lc_cast(graph, lc_with_number(graph, MAP_DIVIDE, kept, 1 - ratio), x->type);
}

#define NORMAL .variant = DISTRIBUTION_NORMAL, .is_random = true
#define UNIFORM .variant = DISTRIBUTION_UNIFORM, .is_random = true

static const Operator rows[] = {
    {"Bernoulli", 15, {1, 1}, {1, 1}, "dtype seed", .lower = lower_bernoulli, UNIFORM},
    {"Dropout", 1, {1, 1}, {1, 2}, "is_test<7 ratio seed", .lower = lower_dropout},
    {"Dropout", 12, {1, 3}, {1, 2}, "seed", .lower = lower_dropout, UNIFORM},
    {"Multinomial",
     7,
     {1, 1},
     {1, 1},
     "dtype sample_size seed",
     .lower = lower_multinomial,
     UNIFORM},
    {"RandomNormal",
     1,
     {0, 0},
     {1, 1},
     "dtype mean scale seed shape",
     .lower = lower_random,
     NORMAL},
    {"RandomNormalLike",
     1,
     {1, 1},
     {1, 1},
     "dtype mean scale seed",
     .lower = lower_random_like,
     NORMAL},
    {"RandomUniform",
     1,
     {0, 0},
     {1, 1},
     "dtype high low seed shape",
     .lower = lower_random,
     UNIFORM},
    {"RandomUniformLike",
     1,
     {1, 1},
     {1, 1},
     "dtype high low seed",
     .lower = lower_random_like,
     UNIFORM},
};

const OperatorFamily lc_onnx_random = {rows, COUNT_OF(rows), .domain = "", .types = "floats"};
