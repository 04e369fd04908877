/* Elementwise mathematics, comparisons and logic. */
#include "graph/movement.h"
#include "graph/strings.h"
#include "onnx/operator.h"

#include <math.h>

static Tensor *lower_unary(const Op *op) {
    return lc_unary(op->graph, (MapOp)op->variant, op_input(op, 0));
}

/* Before opset 7, "axis" says where the second operand's axes begin among the first's. */
static Tensor *second_operand(const Op *op) {
    Tensor *b = op_input(op, 1);
    if (op->opset >= 7 || !lc_op_flag(op, "broadcast", false) ||
        lc_node_attribute(op->node, "axis") == NULL || tensor_count(b) == 1) {
        return b;
    }
    int rank = op_input(op, 0)->shape.rank;
    return lc_extend_rank(op->graph, b, rank - lc_op_axis(op, 0, rank));
}

static Tensor *lower_binary(const Op *op) {
    return lc_binary(op->graph, (MapOp)op->variant, op_input(op, 0), second_operand(op));
}

static Tensor *lower_equal(const Op *op) {
    if (op_input(op, 0)->type == LICHEN_STRING) {
        return lc_strings_equal(op->graph, op_input(op, 0), second_operand(op));
    }
    return lc_binary(op->graph, MAP_EQUAL, op_input(op, 0), second_operand(op));
}

static Tensor *lower_mirrored(const Op *op) {
    return lc_binary(op->graph, (MapOp)op->variant, second_operand(op), op_input(op, 0));
}

static Tensor *lower_variadic(const Op *op) {
    Tensor *result = op_input(op, 0);
    for (int i = 1; i < op->input_count; i++) {
        result = lc_binary(op->graph, (MapOp)op->variant, result, op_input(op, i));
    }
    return result;
}

static Tensor *lower_mean(const Op *op) {
    return lc_with_number(op->graph, MAP_DIVIDE, lower_variadic(op), op->input_count);
}

static Tensor *lower_pow(const Op *op) {
    Graph *graph = op->graph;
    Tensor *base = op_input(op, 0);
    Tensor *exponent = second_operand(op);
    lichen_type common = base->type;
    if (exponent->type != base->type && base->type != LICHEN_F32) {
        bool has_float = type_is_float(base->type) || type_is_float(exponent->type);
        common = has_float ? LICHEN_F64 : LICHEN_I64;
    }
    Tensor *power =
        lc_binary(graph, MAP_POWER, lc_cast(graph, base, common), lc_cast(graph, exponent, common));
    return lc_cast(graph, power, base->type);
}

static Tensor *lower_mod(const Op *op) {
    MapOp kind = lc_op_flag(op, "fmod", false) ? MAP_REMAINDER : MAP_MODULO;
    return lc_binary(op->graph, kind, op_input(op, 0), op_input(op, 1));
}

static Tensor *lower_bit_shift(const Op *op) {
    lc_op_require(op, "direction");
    bool is_right = lc_op_choice(op, "direction", "LEFT RIGHT") == 1;
    return lc_binary(op->graph, is_right ? MAP_SHIFT_RIGHT : MAP_SHIFT_LEFT, op_input(op, 0),
                     op_input(op, 1));
}

static Tensor *lower_reciprocal(const Op *op) {
    Tensor *x = op_input(op, 0);
    return lc_binary(op->graph, MAP_DIVIDE, lc_scalar(op->graph, x->type, 1), x);
}

static Tensor *lower_is_nan(const Op *op) {
    Tensor *x = op_input(op, 0);
    return lc_is_nan(op->graph, x);
}

static Tensor *lower_is_inf(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    lc_require_float(graph, x);
    /* Some narrow types have no infinity to compare with, and nothing equals NaN. */
    x = x->type == LICHEN_F64 ? x : lc_cast(graph, x, LICHEN_F32);
    double high = lc_op_flag(op, "detect_positive", true) ? INFINITY : NAN;
    double low = lc_op_flag(op, "detect_negative", true) ? -INFINITY : NAN;
    return lc_binary(graph, MAP_OR, lc_with_number(graph, MAP_EQUAL, x, high),
                     lc_with_number(graph, MAP_EQUAL, x, low));
}

static Tensor *lower_where(const Op *op) {
    return lc_select_any(op->graph, op_input(op, 0), op_input(op, 1), op_input(op, 2));
}

static Tensor *apply_bound(const Op *op, MapOp kind, Tensor *x, const char *name, int index) {
    if (op_optional(op, index) != NULL) {
        return lc_binary(op->graph, kind, x, lc_op_scalar(op, index));
    }
    const OnnxAttribute *bound = lc_op_attribute(op, name, ATTRIBUTE_REAL);
    return bound != NULL ? lc_with_number(op->graph, kind, x, bound->real) : x;
}

static Tensor *lower_clip(const Op *op) {
    Tensor *raised = apply_bound(op, MAP_MAX, op_input(op, 0), "min", 1);
    return apply_bound(op, MAP_MIN, raised, "max", 2);
}

#define OLD_BROADCAST "axis<7 broadcast<7"

static const Operator rows[] = {
    {"Abs", 1, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_ABS},
    {"Acos", 7, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_ACOS},
    {"Acosh", 9, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_ACOSH},
    {"Add", 1, {2, 2}, {1, 1}, OLD_BROADCAST, .lower = lower_binary, MAP_ADD},
    {"And", 1, {2, 2}, {1, 1}, OLD_BROADCAST, .lower = lower_binary, MAP_AND},
    {"Asin", 7, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_ASIN},
    {"Asinh", 9, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_ASINH},
    {"Atan", 7, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_ATAN},
    {"Atanh", 9, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_ATANH},
    {"BitShift", 11, {2, 2}, {1, 1}, "direction", .lower = lower_bit_shift},
    {"BitwiseAnd", 18, {2, 2}, {1, 1}, "", .lower = lower_binary, MAP_AND},
    {"BitwiseNot", 18, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_NOT},
    {"BitwiseOr", 18, {2, 2}, {1, 1}, "", .lower = lower_binary, MAP_OR},
    {"BitwiseXor", 18, {2, 2}, {1, 1}, "", .lower = lower_binary, MAP_XOR},
    {"Ceil", 1, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_CEIL},
    {"Clip", 1, {1, 3}, {1, 1}, "max<11 min<11", .lower = lower_clip},
    {"Cos", 7, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_COS},
    {"Cosh", 9, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_COSH},
    {"Div", 1, {2, 2}, {1, 1}, OLD_BROADCAST, .lower = lower_binary, MAP_DIVIDE},
    {"Equal",
     1,
     {2, 2},
     {1, 1},
     OLD_BROADCAST,
     .lower = lower_equal,
     .types = "numbers and strings"},
    {"Erf", 9, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_ERF},
    {"Exp", 1, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_EXP},
    {"Expm1", 29, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_EXPM1},
    {"Floor", 1, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_FLOOR},
    {"Greater", 1, {2, 2}, {1, 1}, OLD_BROADCAST, .lower = lower_mirrored, MAP_LESS},
    {"GreaterOrEqual", 12, {2, 2}, {1, 1}, "", .lower = lower_mirrored, MAP_LESS_EQUAL},
    {"IsInf", 10, {1, 1}, {1, 1}, "detect_negative detect_positive", .lower = lower_is_inf},
    {"IsNaN", 9, {1, 1}, {1, 1}, "", .lower = lower_is_nan},
    {"Less", 1, {2, 2}, {1, 1}, OLD_BROADCAST, .lower = lower_binary, MAP_LESS},
    {"LessOrEqual", 12, {2, 2}, {1, 1}, "", .lower = lower_binary, MAP_LESS_EQUAL},
    {"Log", 1, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_LOG},
    {"Log1p", 29, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_LOG1P},
    {"Max", 1, {1, MANY}, {1, 1}, "", .lower = lower_variadic, MAP_MAX},
    {"Mean", 1, {1, MANY}, {1, 1}, "", .lower = lower_mean, MAP_ADD},
    {"Min", 1, {1, MANY}, {1, 1}, "", .lower = lower_variadic, MAP_MIN},
    {"Mod", 10, {2, 2}, {1, 1}, "fmod", .lower = lower_mod},
    {"Mul", 1, {2, 2}, {1, 1}, OLD_BROADCAST, .lower = lower_binary, MAP_MULTIPLY},
    {"Neg", 1, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_NEGATE},
    {"Not", 1, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_NOT},
    {"Or", 1, {2, 2}, {1, 1}, OLD_BROADCAST, .lower = lower_binary, MAP_OR},
    {"Pow", 1, {2, 2}, {1, 1}, OLD_BROADCAST, .lower = lower_pow},
    {"Reciprocal", 1, {1, 1}, {1, 1}, "", .lower = lower_reciprocal},
    {"Round", 11, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_ROUND},
    {"Sigmoid", 1, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_SIGMOID},
    {"Sign", 9, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_SIGN},
    {"Sin", 7, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_SIN},
    {"Sinh", 9, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_SINH},
    {"Sqrt", 1, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_SQRT},
    {"Sub", 1, {2, 2}, {1, 1}, OLD_BROADCAST, .lower = lower_binary, MAP_SUBTRACT},
    {"Sum", 1, {1, MANY}, {1, 1}, "", .lower = lower_variadic, MAP_ADD},
    {"Tan", 7, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_TAN},
    {"Tanh", 1, {1, 1}, {1, 1}, "", .lower = lower_unary, MAP_TANH},
    {"Where", 9, {3, 3}, {1, 1}, "", .lower = lower_where, .types = "all"},
    {"Xor", 1, {2, 2}, {1, 1}, OLD_BROADCAST, .lower = lower_binary, MAP_XOR},
};

const OperatorFamily lc_onnx_arithmetic = {rows, COUNT_OF(rows), .domain = "", .types = "numbers",
                                           .widens = true};
