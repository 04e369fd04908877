/* Arithmetic on two or more operands, which broadcast. */
#include "graph/activations.h"
#include "graph/movement.h"
#include "tflite/ops/codes.h"

#include <math.h>

enum { OPTION_ACTIVATION };

static const double PI = 3.14159265358979323846;

/* ---- Codes, to steps of the output ---------------------------------------------------------- */

/* As XNNPACK adds. Each scale becomes a 21-bit integer over a common power of two,
 * and halves round up. Those integers are cut in two, which keeps the sums exact in float32. */
static Tensor *add_bytes(const LiteOp *op) {
    enum { FACTOR_BITS = 21, LOW_BITS = 10 };
    Graph *graph = op->graph;
    double scale = lite_output_scale(op);
    float ratios[] = {(float)(lite_input_scale(op, 0) / scale),
                      (float)(lite_input_scale(op, 1) / scale)};
    int exponent = 0;
    (void)frexpf(fmaxf(ratios[0], ratios[1]), &exponent);
    ratios[1] *= op->variant == MAP_SUBTRACT ? -1.0F : 1.0F;
    Tensor *high[2];
    Tensor *low[2];
    for (int i = 0; i < 2; i++) {
        double factor = ldexp(rint(ldexp(ratios[i], FACTOR_BITS - exponent)), -LOW_BITS);
        Tensor *codes = lc_lite_centred_input(op, i);
        high[i] = lc_times(graph, codes, floor(factor));
        low[i] = lc_times(graph, codes, factor - floor(factor));
    }
    Tensor *carry = lc_unary(graph, MAP_FLOOR, lc_binary(graph, MAP_ADD, low[0], low[1]));
    Tensor *sum = lc_binary(graph, MAP_ADD, high[0], lc_binary(graph, MAP_ADD, high[1], carry));
    return lc_lite_round_up(graph,
                            lc_times(graph, sum, ldexp(1, LOW_BITS + exponent - FACTOR_BITS)));
}

/* As LiteRT's own kernel adds: in a common unit, 2^14 times finer than the coarser step. */
static Tensor *add_wide_codes(const LiteOp *op) {
    Graph *graph = op->graph;
    double unit = fmax(lite_input_scale(op, 0), lite_input_scale(op, 1)) * 0x1p-14;
    Tensor *terms[2];
    for (int i = 0; i < 2; i++) {
        FixedPoint ratio = lc_lite_fixed_point(lite_input_scale(op, i) / unit * 0x1p-15);
        terms[i] = lc_lite_scale_fixed(graph, lc_times(graph, lc_lite_centred_input(op, i), 0x1p15),
                                       ratio);
    }
    Tensor *sum = lc_binary(graph, (MapOp)op->variant, terms[0], terms[1]);
    return lc_lite_scale_fixed(graph, sum, lc_lite_fixed_point(unit / lite_output_scale(op)));
}

static Tensor *combine_codes(const LiteOp *op) {
    Graph *graph = op->graph;
    bool has_bytes = type_size(lite_input(op, 0)->type) == 1;
    if (op->variant != MAP_MULTIPLY) {
        return has_bytes ? add_bytes(op) : add_wide_codes(op);
    }
    double unit = lite_input_scale(op, 0) * lite_input_scale(op, 1);
    double ratio = (has_bytes ? (float)unit : unit) / lite_output_scale(op);
    Tensor *product =
        lc_binary(graph, MAP_MULTIPLY, lc_lite_centred_input(op, 0), lc_lite_centred_input(op, 1));
    return has_bytes ? lc_unary(graph, MAP_ROUND, lc_times(graph, product, ratio))
                     : lc_lite_scale_fixed(graph, product, lc_lite_fixed_point(ratio));
}

/* ---- Operators ------------------------------------------------------------------------------ */

static Tensor *multiply_complex(Graph *graph, Tensor *a, Tensor *b) {
    lc_require_same_type(graph, a, b);
    Tensor *x = lc_bit_cast(graph, a, LICHEN_F32);
    Tensor *y = lc_bit_cast(graph, b, LICHEN_F32);
    Tensor *straight = lc_binary(graph, MAP_MULTIPLY, x, y);
    Tensor *crossed = lc_binary(graph, MAP_MULTIPLY, x, lc_slice(graph, y, -1, 1, 2, -1));
    Tensor *parts[] = {lc_binary(graph, MAP_SUBTRACT, lc_slice(graph, straight, -1, 0, 1, 1),
                                 lc_slice(graph, straight, -1, 1, 1, 1)),
                       lc_reduce(graph, REDUCE_SUM, crossed, 1U << (crossed->shape.rank - 1))};
    return lc_bit_cast(graph, lc_concat(graph, parts, 2, -1), LICHEN_COMPLEX64);
}

static Tensor *lower_activated(const LiteOp *op) {
    Graph *graph = op->graph;
    MapOp kind = (MapOp)op->variant;
    FusedActivation activation = (FusedActivation)lite_byte(op, OPTION_ACTIVATION, FUSED_NONE);
    if (kind != MAP_DIVIDE && lc_lite_has_codes(op, 2)) {
        return lc_lite_store_steps(op, combine_codes(op), activation);
    }
    Tensor *a = lite_real_input(op, 0);
    Tensor *b = lite_real_input(op, 1);
    Tensor *y = kind == MAP_MULTIPLY && a->type == LICHEN_COMPLEX64 ? multiply_complex(graph, a, b)
                                                                    : lc_binary(graph, kind, a, b);
    return lite_stored_result(op, lc_lite_apply_activation(graph, y, activation));
}

static Tensor *lower_add_n(const LiteOp *op) {
    Tensor *sum = lite_input(op, 0);
    for (int i = 1; i < op->input_count; i++) {
        sum = lc_binary(op->graph, MAP_ADD, sum, lite_input(op, i));
    }
    return sum;
}

static Tensor *lower_squared_difference(const LiteOp *op) {
    Tensor *difference = lc_binary(op->graph, MAP_SUBTRACT, lite_input(op, 0), lite_input(op, 1));
    return lc_binary(op->graph, MAP_MULTIPLY, difference, difference);
}

static Tensor *lower_floor_div(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *a = lite_input(op, 0);
    Tensor *b = lite_input(op, 1);
    Tensor *quotient = lc_binary(graph, MAP_DIVIDE, a, b);
    if (type_is_float(a->type)) {
        return lc_unary(graph, MAP_FLOOR, quotient);
    }
    Tensor *was_rounded_down = lc_binary(graph, MAP_EQUAL, lc_binary(graph, MAP_REMAINDER, a, b),
                                         lc_binary(graph, MAP_MODULO, a, b));
    return lc_select(graph, was_rounded_down, quotient,
                     lc_with_number(graph, MAP_SUBTRACT, quotient, 1));
}

/* Tells -0 from 0, by its reciprocal. */
static Tensor *has_minus_sign(Graph *graph, Tensor *x) {
    Tensor *reciprocal = lc_binary(graph, MAP_DIVIDE, lc_scalar(graph, x->type, 1), x);
    return lc_with_number(graph, MAP_LESS, lc_binary(graph, MAP_MIN, x, reciprocal), 0);
}

/* The angle in the first quadrant, mirrored by each sign. */
static Tensor *lower_atan2(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *y = lite_input(op, 0);
    Tensor *x = lite_input(op, 1);
    Tensor *height = lc_unary(graph, MAP_ABS, y);
    Tensor *width = lc_unary(graph, MAP_ABS, x);
    /* Dividing fails for two zeros and for two infinities. */
    Tensor *slope =
        lc_select(graph, lc_binary(graph, MAP_EQUAL, height, width),
                  lc_unary(graph, MAP_SIGN, height), lc_binary(graph, MAP_DIVIDE, height, width));
    Tensor *angle = lc_unary(graph, MAP_ATAN, slope);
    angle = lc_select(graph, has_minus_sign(graph, x), lc_affine(graph, angle, -1, PI), angle);
    return lc_select(graph, has_minus_sign(graph, y), lc_unary(graph, MAP_NEGATE, angle), angle);
}

static const LiteOperator rows[] = {
    {"ADD", {2, 2}, {1, 1}, .lower = lower_activated, MAP_ADD},
    {"ADD_N", {1, ANY_NUMBER}, {1, 1}, .lower = lower_add_n, .takes_reals = true},
    {"ATAN2", {2, 2}, {1, 1}, .lower = lower_atan2, .takes_reals = true, .types = "floats"},
    {"DIV", {2, 2}, {1, 1}, .lower = lower_activated, MAP_DIVIDE},
    {"FLOOR_DIV", {2, 2}, {1, 1}, .lower = lower_floor_div, .takes_reals = true},
    {"FLOOR_MOD", {2, 2}, {1, 1}, .lower = lc_lite_binary, MAP_MODULO, .takes_reals = true},
    {"MAXIMUM", {2, 2}, {1, 1}, .lower = lc_lite_binary, MAP_MAX, .takes_reals = true},
    {"MINIMUM", {2, 2}, {1, 1}, .lower = lc_lite_binary, MAP_MIN, .takes_reals = true},
    {"MUL",
     {2, 2},
     {1, 1},
     .lower = lower_activated,
     MAP_MULTIPLY,
     .types = "numbers, quantised, complex64"},
    {"POW", {2, 2}, {1, 1}, .lower = lc_lite_binary, MAP_POWER, .takes_reals = true},
    {"SQUARED_DIFFERENCE", {2, 2}, {1, 1}, .lower = lower_squared_difference, .takes_reals = true},
    {"SUB", {2, 2}, {1, 1}, .lower = lower_activated, MAP_SUBTRACT},
};

const LiteFamily lc_lite_arithmetic = {rows, COUNT_OF(rows), "numbers, quantised"};
