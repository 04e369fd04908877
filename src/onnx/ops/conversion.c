/* Operators that keep their input's numbers or bits, and at most change its type. */
#include "graph/movement.h"
#include "graph/quantize.h"
#include "graph/strings.h"
#include "onnx/operator.h"

static Tensor *lower_identity(const Op *op) {
    return op_input(op, 0);
}

/* A cast gives the nearest power of two, which is at most one step from the one asked for. */
static Tensor *cast_to_power_of_two(const Op *op, Tensor *input) {
    enum { ROUND_UP, ROUND_DOWN, ROUND_NEAREST };
    Graph *graph = op->graph;
    int mode = lc_op_choice(op, "round_mode", "up down nearest");
    Tensor *x = lc_cast(graph, input, LICHEN_F64);
    if (lc_op_flag(op, "saturate", true)) {
        x = lc_clamp(graph, x, 0x1p-127, 0x1p127);
    }
    if (mode != ROUND_NEAREST) {
        Tensor *nearest = lc_cast(graph, lc_cast(graph, x, LICHEN_F8_E8M0), LICHEN_F64);
        Tensor *next = lc_with_number(graph, MAP_MULTIPLY, nearest, mode == ROUND_UP ? 2 : 0.5);
        Tensor *misses = mode == ROUND_UP ? lc_binary(graph, MAP_LESS, nearest, x)
                                          : lc_binary(graph, MAP_LESS, x, nearest);
        x = lc_select(graph, misses, next, nearest);
    }
    return lc_cast(graph, x, LICHEN_F8_E8M0);
}

/* The standard leaves this undefined. Its reference implementation gives zero for the integers
 * that are narrower than a byte. */
static Tensor *zero_if_out_of_range(Graph *graph, Tensor *input, lichen_type type) {
    Tensor *x = lc_cast(graph, input, LICHEN_F64);
    Tensor *below = lc_scalar(graph, x->type, (double)lc_lowest_number(type).integer - 1);
    Tensor *above = lc_scalar(graph, x->type, (double)lc_highest_number(type).integer + 1);
    Tensor *fits = lc_binary(graph, MAP_AND, lc_binary(graph, MAP_LESS, below, x),
                             lc_binary(graph, MAP_LESS, x, above));
    return lc_select(graph, fits, x, lc_scalar(graph, x->type, 0));
}

/* The type that a string is read as, on its way to `type`. */
static lichen_type widest_like(lichen_type type) {
    if (!type_is_integer(type)) {
        return LICHEN_F64;
    }
    return type == LICHEN_U64 ? LICHEN_U64 : LICHEN_I64;
}

static Tensor *cast(const Op *op, lichen_type type) {
    Tensor *x = op_input(op, 0);
    if (x->type == type) {
        return x;
    }
    if (type == LICHEN_STRING) {
        return lc_strings_from_numbers(op->graph, x);
    }
    if (x->type == LICHEN_STRING) {
        x = lc_strings_to_numbers(op->graph, x, widest_like(type));
    }
    if (type == LICHEN_F8_E8M0) {
        return cast_to_power_of_two(op, x);
    }
    if (type_is_float(x->type) && type_is_integer(type) && lc_type_info(type)->bits < 8) {
        x = zero_if_out_of_range(op->graph, x, type);
    }
    double bound = lc_saturation_bound(type);
    if (bound != 0 && lc_op_flag(op, "saturate", true)) {
        x = lc_clamp(op->graph, lc_cast(op->graph, x, LICHEN_F64), -bound, bound);
    }
    return lc_cast(op->graph, x, type);
}

static Tensor *lower_cast(const Op *op) {
    lc_op_require(op, "to");
    if (op->opset < 6 && lc_node_attribute(op->node, "to")->type == ATTRIBUTE_STRING) {
        const char *names_in_order = "FLOAT UINT8 INT8 UINT16 INT16 INT32 INT64 STRING BOOL "
                                     "FLOAT16 DOUBLE UINT32 UINT64";
        return cast(op, LICHEN_F32 + lc_op_choice(op, "to", names_in_order));
    }
    return cast(op, lc_op_type(op, "to", LICHEN_TYPE_UNKNOWN));
}

static Tensor *lower_cast_like(const Op *op) {
    return cast(op, op_input(op, 1)->type);
}

static int stored_bits(lichen_type type) {
    return type == LICHEN_BOOL ? 8 : lc_type_info(type)->bits;
}

static Tensor *lower_bit_cast(const Op *op) {
    lc_op_require(op, "to");
    lichen_type type = lc_op_type(op, "to", LICHEN_TYPE_UNKNOWN);
    Tensor *x = op_input(op, 0);
    if (stored_bits(type) != stored_bits(x->type)) {
        lc_reject(op->graph, "cannot read the bits of %s as %s; expected numbers of the same width",
                  type_name(x->type), type_name(type));
    }
    return lc_bit_cast(op->graph, x, type);
}

static const Operator rows[] = {
    {"BitCast", 26, {1, 1}, {1, 1}, "to", .lower = lower_bit_cast},
    {"Cast", 1, {1, 1}, {1, 1}, "round_mode saturate to", .lower = lower_cast},
    {"CastLike", 15, {2, 2}, {1, 1}, "round_mode saturate", .lower = lower_cast_like},
    {"Identity", 1, {1, 1}, {1, 1}, "", .lower = lower_identity, .takes_any_kind = true},
};

const OperatorFamily lc_onnx_conversion = {rows, COUNT_OF(rows), .domain = "", .types = "all"};
