/* Comparisons, operations on bits, and selection. */
#include "graph/movement.h"
#include "graph/strings.h"
#include "tflite/operator.h"

static Tensor *lower_mirrored(const LiteOp *op) {
    return lc_binary(op->graph, (MapOp)op->variant, lite_input(op, 1), lite_input(op, 0));
}

static Tensor *lower_equal(const LiteOp *op) {
    Tensor *a = lite_input(op, 0);
    Tensor *b = lite_input(op, 1);
    return a->type == LICHEN_STRING ? lc_strings_equal(op->graph, a, b)
                                    : lc_binary(op->graph, MAP_EQUAL, a, b);
}

static Tensor *lower_not_equal(const LiteOp *op) {
    return lc_unary(op->graph, MAP_NOT, lower_equal(op));
}

static Tensor *lower_not(const LiteOp *op) {
    return lc_unary(op->graph, MAP_NOT, lite_input(op, 0));
}

static Tensor *lower_right_shift(const LiteOp *op) {
    Tensor *x = lite_input(op, 0);
    Tensor *distance = lc_clamp(op->graph, lite_input(op, 1), 0, lc_type_info(x->type)->bits - 1);
    return lc_binary(op->graph, MAP_SHIFT_RIGHT, x, distance);
}

/* A list of conditions chooses along the first axis. */
static Tensor *lower_select(const LiteOp *op) {
    Tensor *a = lite_input(op, 1);
    Tensor *condition = lc_extend_rank(op->graph, lite_input(op, 0), a->shape.rank);
    return lc_select_any(op->graph, condition, a, lite_input(op, 2));
}

static Tensor *lower_select_v2(const LiteOp *op) {
    return lc_select_any(op->graph, lite_input(op, 0), lite_input(op, 1), lite_input(op, 2));
}

#define WITH_STRINGS "numbers, quantised, strings"

static const LiteOperator rows[] = {
    {"BITWISE_XOR", {2, 2}, {1, 1}, .lower = lc_lite_binary, MAP_XOR, .types = "integers"},
    {"EQUAL", {2, 2}, {1, 1}, .lower = lower_equal, .takes_reals = true, .types = WITH_STRINGS},
    {"GREATER", {2, 2}, {1, 1}, .lower = lower_mirrored, MAP_LESS, .takes_reals = true},
    {"GREATER_EQUAL", {2, 2}, {1, 1}, .lower = lower_mirrored, MAP_LESS_EQUAL, .takes_reals = true},
    {"LESS", {2, 2}, {1, 1}, .lower = lc_lite_binary, MAP_LESS, .takes_reals = true},
    {"LESS_EQUAL", {2, 2}, {1, 1}, .lower = lc_lite_binary, MAP_LESS_EQUAL, .takes_reals = true},
    {"LOGICAL_AND", {2, 2}, {1, 1}, .lower = lc_lite_binary, MAP_AND, .types = "bool"},
    {"LOGICAL_NOT", {1, 1}, {1, 1}, .lower = lower_not, .types = "bool"},
    {"LOGICAL_OR", {2, 2}, {1, 1}, .lower = lc_lite_binary, MAP_OR, .types = "bool"},
    {"NOT_EQUAL",
     {2, 2},
     {1, 1},
     .lower = lower_not_equal,
     .takes_reals = true,
     .types = WITH_STRINGS},
    {"RIGHT_SHIFT", {2, 2}, {1, 1}, .lower = lower_right_shift, .types = "integers"},
    {"SELECT", {3, 3}, {1, 1}, .lower = lower_select, .types = "all"},
    {"SELECT_V2", {3, 3}, {1, 1}, .lower = lower_select_v2, .types = "all"},
};

const LiteFamily lc_lite_logic = {rows, COUNT_OF(rows), "numbers, quantised"};
