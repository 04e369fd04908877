/* Arithmetic on two or more operands, which broadcast. */
#include "graph/activations.h"
#include "graph/movement.h"
#include "tflite/operator.h"

#include <math.h>

enum { OPTION_ACTIVATION };

static const double PI = 3.14159265358979323846;

static Tensor *lower_binary(const LiteOp *op) {
    return lc_binary(op->graph, (MapOp)op->variant, lite_input(op, 0), lite_input(op, 1));
}

/* ---- Eight-bit codes, rounded as XNNPACK does ------------------------------------------------ */

/* A deep network turns one code that is rounded the other way into many, so being within a step is
 * not enough for the operators that join its branches. */

static bool has_byte_codes(const LiteOp *op) {
    const LiteTensor *output = lc_lite_declared_output(op, 0);
    return type_size(output->type) == 1 && output->scale > 0 &&
           lc_lite_declared_input(op, 0)->scale > 0 && lc_lite_declared_input(op, 1)->scale > 0;
}

static Tensor *centred_input(const LiteOp *op, int index) {
    const LiteTensor *declared = lc_lite_declared_input(op, index);
    return lc_center(op->graph, lc_lite_quantized(op->graph, lite_input(op, index), declared));
}

static float input_scale(const LiteOp *op, int index) {
    return (float)lc_lite_declared_input(op, index)->scale;
}

/* The sum in steps of the output. Each scale becomes a 21-bit integer over a common power of two,
 * and halves round up. Those integers are cut in two, which keeps the sums exact in float32. */
static Tensor *add_codes(const LiteOp *op, float output_scale) {
    enum { FACTOR_BITS = 21, LOW_BITS = 10 };
    Graph *graph = op->graph;
    float ratios[] = {input_scale(op, 0) / output_scale, input_scale(op, 1) / output_scale};
    int exponent = 0;
    (void)frexpf(fmaxf(ratios[0], ratios[1]), &exponent);
    ratios[1] *= op->variant == MAP_SUBTRACT ? -1.0F : 1.0F;
    Tensor *high[2];
    Tensor *low[2];
    for (int i = 0; i < 2; i++) {
        double factor = ldexp(rint(ldexp(ratios[i], FACTOR_BITS - exponent)), -LOW_BITS);
        Tensor *codes = centred_input(op, i);
        high[i] = lc_times(graph, codes, floor(factor));
        low[i] = lc_times(graph, codes, factor - floor(factor));
    }
    Tensor *carry = lc_unary(graph, MAP_FLOOR, lc_binary(graph, MAP_ADD, low[0], low[1]));
    Tensor *sum = lc_binary(graph, MAP_ADD, high[0], lc_binary(graph, MAP_ADD, high[1], carry));
    double unit = ldexp(1, LOW_BITS + exponent - FACTOR_BITS);
    return lc_unary(graph, MAP_FLOOR, lc_affine(graph, sum, unit, 0.5));
}

static Tensor *multiply_codes(const LiteOp *op, float output_scale) {
    Graph *graph = op->graph;
    float product_scale = input_scale(op, 0) * input_scale(op, 1);
    Tensor *product = lc_binary(graph, MAP_MULTIPLY, centred_input(op, 0), centred_input(op, 1));
    return lc_unary(graph, MAP_ROUND, lc_times(graph, product, product_scale / output_scale));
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

static Tensor *combine(const LiteOp *op) {
    Graph *graph = op->graph;
    MapOp kind = (MapOp)op->variant;
    if (kind != MAP_DIVIDE && has_byte_codes(op)) {
        float scale = (float)lc_lite_declared_output(op, 0)->scale;
        Tensor *steps = kind == MAP_MULTIPLY ? multiply_codes(op, scale) : add_codes(op, scale);
        return lc_times(graph, steps, scale);
    }
    Tensor *a = lite_real_input(op, 0);
    Tensor *b = lite_real_input(op, 1);
    if (kind == MAP_MULTIPLY && a->type == LICHEN_COMPLEX64) {
        return multiply_complex(graph, a, b);
    }
    return lc_binary(graph, kind, a, b);
}

static Tensor *lower_activated(const LiteOp *op) {
    return lite_stored_result(op, lc_lite_activate(op, combine(op), OPTION_ACTIVATION));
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
    {"FLOOR_MOD", {2, 2}, {1, 1}, .lower = lower_binary, MAP_MODULO, .takes_reals = true},
    {"MAXIMUM", {2, 2}, {1, 1}, .lower = lower_binary, MAP_MAX, .takes_reals = true},
    {"MINIMUM", {2, 2}, {1, 1}, .lower = lower_binary, MAP_MIN, .takes_reals = true},
    {"MUL",
     {2, 2},
     {1, 1},
     .lower = lower_activated,
     MAP_MULTIPLY,
     .types = "numbers, quantised, complex64"},
    {"POW", {2, 2}, {1, 1}, .lower = lower_binary, MAP_POWER, .takes_reals = true},
    {"SQUARED_DIFFERENCE", {2, 2}, {1, 1}, .lower = lower_squared_difference, .takes_reals = true},
    {"SUB", {2, 2}, {1, 1}, .lower = lower_activated, MAP_SUBTRACT},
};

const LiteFamily lc_lite_arithmetic = {rows, COUNT_OF(rows), "numbers, quantised"};
