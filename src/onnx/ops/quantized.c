#include "onnx/ops/quantized.h"

#include "graph/matmul.h"
#include "onnx/ops/window_attributes.h"

/* ---- Scales and zero points ----------------------------------------------------------------- */

Tensor *lc_op_parameter(const Op *op, int index, int axes_after) {
    Tensor *parameter = op_optional(op, index);
    if (parameter != NULL && tensor_count(parameter) == 1) {
        return lc_op_scalar(op, index);
    }
    bool is_list = parameter != NULL && parameter->shape.rank == 1;
    return is_list ? lc_extend_rank(op->graph, parameter, 1 + axes_after) : parameter;
}

Quantized lc_op_quantized(const Op *op, int index, int axes_after) {
    lc_require_float(op->graph, op_input(op, index + 1));
    return (Quantized){op_input(op, index), lc_op_parameter(op, index + 1, axes_after),
                       lc_op_parameter(op, index + 2, axes_after)};
}

Tensor *lc_for_each_in_block(Graph *graph, Tensor *parameter, const Shape *shape, int axis,
                             int64_t block) {
    Shape expected = *shape;
    expected.dims[axis] = divide_up(shape->dims[axis], block);
    if (!lc_shape_equal(&parameter->shape, &expected)) {
        lc_reject(graph,
                  "the scales or zero points have shape %s; expected %s, for blocks of %" PRId64,
                  lc_shape_text(&parameter->shape).text, lc_shape_text(&expected).text, block);
    }
    return lc_repeat_blocks(graph, parameter, axis, block, shape->dims[axis]);
}

/* An optional parameter of the whole of input 0, of each place on its axis, or of each block. */
static Tensor *spread(const Op *op, int index) {
    Tensor *parameter = op_optional(op, index);
    if (parameter == NULL || tensor_count(parameter) == 1) {
        return lc_op_parameter(op, index, 0);
    }
    const Shape *shape = &op_input(op, 0)->shape;
    int axis = lc_op_axis(op, shape->rank == 1 ? 0 : 1, shape->rank);
    if (lc_op_integer(op, "block_size", 0) != 0) {
        return lc_for_each_in_block(op->graph, parameter, shape, axis,
                                    lc_op_size(op, "block_size"));
    }
    if (!lc_shape_equal(&parameter->shape, &SHAPE(shape->dims[axis]))) {
        lc_reject(op->graph,
                  "input %d has shape %s; expected one element, or %" PRId64 " for axis %d", index,
                  lc_shape_text(&parameter->shape).text, shape->dims[axis], axis);
    }
    return lc_extend_rank(op->graph, parameter, shape->rank - axis);
}

/* ---- To and from reals ---------------------------------------------------------------------- */

/* A type attribute for which 0 means the default. */
static lichen_type type_or(const Op *op, const char *name, lichen_type otherwise) {
    return lc_op_integer(op, name, 0) == 0 ? otherwise : lc_op_type(op, name, otherwise);
}

/* Scales may also be integers or bare exponents, which are no types to compute in. */
static lichen_type precision_of(const Tensor *scale) {
    return type_is_float(scale->type) && type_size(scale->type) > 1 ? scale->type : LICHEN_F32;
}

/* The quotient as that precision gives it, in float32. */
static Tensor *divide_in(Graph *graph, lichen_type precision, Tensor *x, Tensor *scale) {
    lichen_type working = precision == LICHEN_F64 ? LICHEN_F64 : LICHEN_F32;
    x = lc_cast(graph, x, precision);
    scale = lc_cast(graph, scale, precision);
    lc_require_float(graph, x);
    Tensor *steps =
        lc_binary(graph, MAP_DIVIDE, lc_cast(graph, x, working), lc_cast(graph, scale, working));
    return lc_cast(graph, lc_cast(graph, steps, precision), LICHEN_F32);
}

Tensor *lc_lower_quantize_linear(const Op *op) {
    Graph *graph = op->graph;
    lichen_type precision = type_or(op, "precision", precision_of(op_input(op, 1)));
    Tensor *steps = divide_in(graph, precision, op_input(op, 0), spread(op, 1));
    Tensor *zero = spread(op, 2);
    lichen_type type = type_or(op, "output_dtype", zero != NULL ? zero->type : LICHEN_U8);
    if (zero != NULL && zero->type != type) {
        lc_reject(graph, "the zero point is %s, but \"output_dtype\" is %s", type_name(zero->type),
                  type_name(type));
    }
    if (type_is_float(type) && !lc_op_flag(op, "saturate", true)) {
        if (zero != NULL) {
            steps = lc_binary(graph, MAP_ADD, steps, lc_cast(graph, zero, LICHEN_F32));
        }
        return lc_cast(graph, steps, type);
    }
    return lc_quantize(graph, steps, zero, type);
}

Tensor *lc_lower_dequantize_linear(const Op *op) {
    Graph *graph = op->graph;
    lichen_type type = type_or(op, "output_dtype", precision_of(op_input(op, 1)));
    Quantized x = {op_input(op, 0), spread(op, 1), spread(op, 2)};
    if (x.zero != NULL) {
        lc_require_same_type(graph, x.codes, x.zero);
    }
    Tensor *y = lc_cast(graph, lc_dequantize(graph, x), type);
    lc_require_float(graph, y);
    return y;
}

static Tensor *lower_dynamic_quantize_linear(const Op *op) {
    Quantized y = lc_quantize_dynamically(op->graph, op_input(op, 0));
    op_set_output(op, 1, y.scale);
    op_set_output(op, 2, y.zero);
    return y.codes;
}

/* ---- Products ------------------------------------------------------------------------------- */

Tensor *lc_scale_sums(Graph *graph, Tensor *sums, Tensor *scale) {
    return lc_dequantize(graph, (Quantized){.codes = sums, .scale = scale});
}

Tensor *lc_joint_scale(Graph *graph, Tensor *a, Tensor *b) {
    return lc_binary(graph, MAP_MULTIPLY, lc_cast(graph, a, LICHEN_F32),
                     lc_cast(graph, b, LICHEN_F32));
}

Tensor *lc_op_requantize(const Op *op, Tensor *sums, Tensor *scale, int index) {
    Graph *graph = op->graph;
    Tensor *y_scale = lc_cast(graph, lc_op_scalar(op, index), LICHEN_F32);
    Tensor *y_zero = lc_op_scalar(op, index + 1);
    Tensor *steps = lc_scale_sums(graph, sums, lc_binary(graph, MAP_DIVIDE, scale, y_scale));
    return lc_quantize(graph, steps, y_zero, y_zero->type);
}

Tensor *lc_op_add_bias(const Op *op, Tensor *y, int index, const Tensor *like) {
    Graph *graph = op->graph;
    Tensor *bias = op_optional(op, index);
    if (bias != NULL) {
        y = lc_binary(graph, MAP_ADD, y, lc_broadcast(graph, lc_widen(graph, bias), y->shape));
    }
    lc_require_float(graph, like);
    return lc_narrow(graph, y, like->type);
}

static Tensor *lower_matmul_integer(const Op *op) {
    Quantized a = {.codes = op_input(op, 0), .zero = lc_op_parameter(op, 2, 1)};
    Quantized b = {.codes = op_input(op, 1), .zero = lc_op_parameter(op, 3, 0)};
    return lc_integer_matmul(op->graph, a, b, NULL);
}

static Tensor *lower_qlinear_matmul(const Op *op) {
    Graph *graph = op->graph;
    Quantized a = lc_op_quantized(op, 0, 1);
    Quantized b = lc_op_quantized(op, 3, 0);
    Tensor *sums = type_is_float(a.codes->type) || type_is_float(b.codes->type)
                       ? lc_matmul(graph, lc_center(graph, a), lc_center(graph, b))
                       : lc_integer_matmul(graph, a, b, NULL);
    return lc_op_requantize(op, sums, lc_joint_scale(graph, a.scale, b.scale), 6);
}

static Tensor *lower_conv_integer(const Op *op) {
    Window window = lc_op_window(op, op_input(op, 1));
    Quantized x = {op_input(op, 0), .zero = op_optional(op, 2) ? lc_op_scalar(op, 2) : NULL};
    Quantized w = {op_input(op, 1), .zero = lc_op_parameter(op, 3, window.rank + 1)};
    return lc_integer_convolve(op->graph, x, w, &window, lc_op_integer(op, "group", 1), NULL);
}

static Tensor *lower_qlinear_conv(const Op *op) {
    Graph *graph = op->graph;
    Window window = lc_op_window(op, op_input(op, 3));
    Quantized x = {op_input(op, 0), lc_op_scalar(op, 1), lc_op_scalar(op, 2)};
    Quantized w = lc_op_quantized(op, 3, window.rank + 1);
    Tensor *bias = lc_op_parameter(op, 8, window.rank);
    Tensor *sums = lc_integer_convolve(graph, x, w, &window, lc_op_integer(op, "group", 1), bias);
    Tensor *scale = lc_joint_scale(graph, x.scale, lc_op_parameter(op, 4, window.rank));
    return lc_op_requantize(op, sums, scale, 6);
}

#define CONV WINDOW_ATTRIBUTES "group"
#define DEQUANTIZE "axis block_size output_dtype"
#define QUANTIZE DEQUANTIZE " precision saturate"
#define CODES "floats, and codes of 2 to 16 bits: integers, float4, float6 and float8"

static const Operator rows[] = {
    {"ConvInteger", 10, {2, 4}, {1, 1}, CONV, .lower = lower_conv_integer},
    {"DequantizeLinear",
     10,
     {2, 3},
     {1, 1},
     DEQUANTIZE,
     .lower = lc_lower_dequantize_linear,
     .types = CODES "; also int32"},
    {"DynamicQuantizeLinear",
     11,
     {1, 1},
     {3, 3},
     "",
     .lower = lower_dynamic_quantize_linear,
     .types = "float32 to uint8"},
    {"MatMulInteger", 10, {2, 4}, {1, 1}, "", .lower = lower_matmul_integer},
    {"QLinearConv", 10, {8, 9}, {1, 1}, CONV, .lower = lower_qlinear_conv},
    {"QLinearMatMul",
     10,
     {8, 8},
     {1, 1},
     "",
     .lower = lower_qlinear_matmul,
     .types = "int8, uint8 and float8"},
    {"QuantizeLinear",
     10,
     {2, 3},
     {1, 1},
     QUANTIZE,
     .lower = lc_lower_quantize_linear,
     .types = CODES},
};

const OperatorFamily lc_onnx_quantized = {rows, COUNT_OF(rows), .domain = "",
                                          .types = "int8 and uint8"};
