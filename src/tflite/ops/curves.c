/* Smooth functions, and softmax. On 16-bit codes LiteRT interpolates them in tables, and strays
 * from the true value by many steps. Models are judged by its results, so these do the same. */
#include "graph/activations.h"
#include "graph/fixed_point.h"
#include "graph/movement.h"
#include "tflite/ops/codes.h"

#include <math.h>

enum { GELU_APPROXIMATE };
enum { SOFTMAX_BETA };

enum { CURVE_EXP, CURVE_LOG, CURVE_RSQRT, CURVE_GELU };

/* A table for all 16-bit codes has 512 spans. The code for 1 is 2^15 where the range is fixed. */
enum { SPANS = 512, CODES_PER_SPAN = 128, LAST_CODE = 65535, ONE = 32768 };

static bool has_wide_codes(const LiteOp *op) {
    return lc_lite_has_codes(op, 1) && lite_input(op, 0)->type == LICHEN_I16;
}

static Tensor *reciprocal(Graph *graph, Tensor *x) {
    return lc_binary(graph, MAP_DIVIDE, lc_scalar(graph, x->type, 1), x);
}

/* ---- Tables --------------------------------------------------------------------------------- */

/* The ends and the middles of equal spans. */
static Tensor *sample_points(Graph *graph, lichen_type type, double first, double width,
                             int64_t spans) {
    Tensor *halves = lc_cast(graph, lc_iota(graph, 2 * spans + 1), type);
    return lc_affine(graph, halves, width / 2, first);
}

/* From a function's values there, in steps, to a whole number for each end. Each is moved by half
 * of what the straight line after it misses the middle by. */
static Tensor *table_of(Graph *graph, Tensor *values) {
    int64_t spans = tensor_count(values) / 2;
    Tensor *rounded = lc_lite_round_away(graph, values);
    Tensor *starts = lc_slice(graph, rounded, 0, 0, spans, 2);
    Tensor *sums = lc_binary(graph, MAP_ADD, starts, lc_slice(graph, values, 0, 2, spans, 2));
    Tensor *misses =
        lc_binary(graph, MAP_SUBTRACT, lc_lite_round_away(graph, lc_times(graph, sums, 0.5)),
                  lc_slice(graph, rounded, 0, 1, spans, 2));
    Tensor *moves = lc_lite_round_away(graph, lc_times(graph, misses, 0.5));
    Tensor *parts[] = {lc_binary(graph, MAP_SUBTRACT, starts, moves),
                       lc_slice(graph, rounded, 0, 2 * spans, 1, 1)};
    Tensor *ends = lc_cast(graph, lc_concat(graph, parts, 2, 0), LICHEN_F32);
    return lc_cast(graph, lc_quantize(graph, ends, NULL, LICHEN_I16), LICHEN_F32);
}

/* `places` count spans from the table's start, and stop short of its end. */
static Tensor *interpolate(Graph *graph, Tensor *table, Tensor *places) {
    places = lc_cast(graph, places, LICHEN_F32);
    Tensor *whole = lc_unary(graph, MAP_FLOOR, places);
    Tensor *indices = lc_cast(graph, whole, LICHEN_I32);
    int64_t spans = tensor_count(table) - 1;
    Tensor *left = lc_gather(graph, table, indices, 0);
    Tensor *right = lc_gather(graph, lc_slice(graph, table, 0, 1, spans, 1), indices, 0);
    Tensor *rise = lc_binary(graph, MAP_MULTIPLY, lc_binary(graph, MAP_SUBTRACT, right, left),
                             lc_binary(graph, MAP_SUBTRACT, places, whole));
    return lc_binary(graph, MAP_ADD, left, rise);
}

/* For codes that are counted from the lowest. */
static Tensor *look_up(Graph *graph, Tensor *values, Tensor *codes) {
    Tensor *places = lc_times(graph, lc_clamp(graph, codes, 0, LAST_CODE), 1.0 / CODES_PER_SPAN);
    return lc_lite_round_up(graph, interpolate(graph, table_of(graph, values), places));
}

/* ---- Functions with a table of their own ---------------------------------------------------- */

static Tensor *apply_curve(const LiteOp *op, Tensor *x) {
    Graph *graph = op->graph;
    lc_require_float(graph, x);
    switch (op->variant) {
    case CURVE_EXP:
        return lc_unary(graph, MAP_EXP, x);
    case CURVE_LOG:
        return lc_unary(graph, MAP_LOG, x);
    case CURVE_RSQRT:
        return reciprocal(graph, lc_unary(graph, MAP_SQRT, x));
    default:
        return lite_flag(op, GELU_APPROXIMATE) ? lc_gelu_by_tanh(graph, x) : lc_gelu(graph, x);
    }
}

/* Where a function is not defined, its table holds the code nearest to its limit at 0. */
static Tensor *tabulate_curve(const LiteOp *op) {
    Graph *graph = op->graph;
    double scale = lite_input_scale(op, 0);
    Tensor *points =
        sample_points(graph, LICHEN_F32, -ONE * scale, LAST_CODE * scale / SPANS, SPANS);
    double steps_in_one = (LAST_CODE + 1) / (LAST_CODE * lite_output_scale(op));
    Tensor *values = lc_times(graph, apply_curve(op, points), steps_in_one);
    if (op->variant != CURVE_LOG && op->variant != CURVE_RSQRT) {
        return values;
    }
    Tensor *limit = lc_scalar(graph, LICHEN_F32, op->variant == CURVE_LOG ? -ONE : ONE - 1);
    return lc_select(graph, lc_with_number(graph, MAP_LESS_EQUAL, points, 0), limit,
                     lc_with_number(graph, MAP_MAX, values, -ONE));
}

static Tensor *lower_curve(const LiteOp *op) {
    Graph *graph = op->graph;
    if (!has_wide_codes(op)) {
        return lite_stored_result(op, apply_curve(op, lite_real_input(op, 0)));
    }
    Tensor *codes = lc_affine(graph, lc_cast(graph, lite_input(op, 0), LICHEN_F32), 1, ONE);
    return lc_lite_store_steps(op, look_up(graph, tabulate_curve(op), codes), FUSED_NONE);
}

/* ---- Sigmoid and tanh ----------------------------------------------------------------------- */

/* Whether the codes are, very nearly, numbers with that many bits after their point. */
static bool has_fraction_bits(const LiteOp *op, int bits) {
    return fabs(log2(lite_input_scale(op, 0)) + bits) < 1e-3;
}

/* The codes are row-major, and have 12 bits after their point. */
static bool run_fixed_squashing(const Node *node, const Call *call) {
    bool is_tanh = *(const bool *)node->attributes;
    float *reals = call_output(node, call, 0);
    int64_t count = tensor_count(node_output(node, 0));
    for (int64_t i = 0; i < count; i++) {
        int64_t x = lc_load_integer(LICHEN_I16, call->data[0], i);
        reals[i] = (float)(is_tanh ? lc_fixed_tanh(x, GATE_WHOLE_BITS) : lc_fixed_sigmoid(x)) / ONE;
    }
    return true;
}

static Tensor *squash_fixed_point(Graph *graph, Tensor *codes, bool is_tanh) {
    static const Primitive primitive = {.name = "fixed_squash",
                                        .attributes_size = sizeof is_tanh,
                                        .reference = run_fixed_squashing};
    codes = lc_row_major(graph, codes);
    return lc_add_simple_node(graph, &primitive, &is_tanh, &codes, 1,
                              lc_new_tensor(graph, LICHEN_F32, &codes->shape, NULL));
}

/* What turns a code into a multiple of 1 / (3 * 2^12), cut to 15 bits. */
static double squashing_factor(const LiteOp *op) {
    int exponent = 0;
    double digits = floor(frexp(3 * 0x1p12 * lite_input_scale(op, 0), &exponent) * 0x1p15);
    return ldexp(digits, exponent - 15);
}

/* tanh(x / 2) in spans of 1 / 24 from 0, and then a span of the highest code. Its ends are moved as
 * in table_of, but rounded last. */
static Tensor *squashing_table(Graph *graph, int64_t count) {
    Tensor *points = sample_points(graph, LICHEN_F32, 0, 0.5 / 24, count);
    Tensor *values = lc_unary(graph, MAP_TANH, points);
    const double weights[] = {0.75, 0.5, -0.25};
    Tensor *ends = lc_scalar(graph, LICHEN_F32, 0);
    for (int i = 0; i < 3; i++) {
        Tensor *samples = lc_slice(graph, values, 0, i, count, 2);
        ends = lc_binary(graph, MAP_ADD, ends, lc_times(graph, samples, weights[i] * ONE));
    }
    return lc_pad(graph, lc_lite_round_up(graph, ends), (int64_t[]){0}, (int64_t[]){2},
                  PAD_CONSTANT, lc_scalar(graph, LICHEN_F32, ONE - 1));
}

static Tensor *squash_wide_codes(const LiteOp *op) {
    enum { LAST_END = 255 };
    Graph *graph = op->graph;
    bool is_tanh = op->variant == MAP_TANH;
    if (has_fraction_bits(op, 12)) {
        return squash_fixed_point(graph, lite_input(op, 0), is_tanh);
    }
    if (is_tanh && has_fraction_bits(op, 11)) {
        Tensor *doubled = lc_times(graph, lc_cast(graph, lite_input(op, 0), LICHEN_F32), 2);
        return squash_fixed_point(graph, lc_quantize(graph, doubled, NULL, LICHEN_I16), is_tanh);
    }
    Tensor *x = lc_times(graph, lc_lite_centred_input(op, 0), squashing_factor(op));
    x = lc_cast(graph, lc_lite_round_up(graph, x), LICHEN_F32);
    Tensor *places = lc_times(graph, lc_unary(graph, MAP_ABS, x), is_tanh ? 0x1p-8 : 0x1p-9);
    Tensor *height = interpolate(graph, squashing_table(graph, LAST_END),
                                 lc_with_number(graph, MAP_MIN, places, LAST_END));
    height = is_tanh ? height : lc_with_number(graph, MAP_MIN, height, ONE - 2);
    height = lc_lite_round_up(graph, lc_times(graph, height, is_tanh ? 1 : 0.5));
    Tensor *steps = lc_binary(graph, MAP_MULTIPLY, height, lc_unary(graph, MAP_SIGN, x));
    return lc_affine(graph, steps, 1.0 / ONE, is_tanh ? 0 : 0.5);
}

static Tensor *lower_squashing(const LiteOp *op) {
    Tensor *y = has_wide_codes(op)
                    ? squash_wide_codes(op)
                    : lc_unary(op->graph, (MapOp)op->variant, lite_real_input(op, 0));
    return lite_stored_result(op, y);
}

/* ---- Softmax -------------------------------------------------------------------------------- */

/* One table has exp from -10 to 0, and another the reciprocals from 1 to 2. */
static Tensor *softmax_of_wide_codes(const LiteOp *op, double beta) {
    const double reach = 10;
    Graph *graph = op->graph;
    Tensor *x = lc_lite_centred_input(op, 0);
    AxisSet last = 1U << lc_checked_axis(graph, -1, x->shape.rank);
    x = lc_binary(graph, MAP_SUBTRACT, x, lc_reduce(graph, REDUCE_MAX, x, last));
    double unit = lite_input_scale(op, 0) * beta;
    x = lc_lite_scale_fixed(graph, x, lc_lite_fixed_point(unit / (reach / LAST_CODE)));
    Tensor *powers =
        lc_unary(graph, MAP_EXP, sample_points(graph, LICHEN_F64, -reach, reach / SPANS, SPANS));
    powers = look_up(graph, lc_times(graph, powers, ONE), lc_affine(graph, x, 1, LAST_CODE));

    powers = lc_cast(graph, powers, LICHEN_F64);
    Tensor *sums = lc_reduce(graph, REDUCE_SUM, powers, last);
    Tensor *logarithms = lc_unary(graph, MAP_LOG, lc_with_number(graph, MAP_ADD, sums, 0.5));
    Tensor *top_bits =
        lc_binary(graph, MAP_POWER, lc_scalar(graph, LICHEN_F64, 2),
                  lc_unary(graph, MAP_FLOOR, lc_times(graph, logarithms, 1 / log(2))));
    Tensor *fractions =
        lc_affine(graph, lc_binary(graph, MAP_DIVIDE, sums, top_bits), 0x1p16, -0x1p16);
    Tensor *inverses = reciprocal(graph, sample_points(graph, LICHEN_F64, 1, 1.0 / SPANS, SPANS));
    inverses = look_up(graph, lc_times(graph, inverses, ONE), lc_lite_round_up(graph, fractions));
    Tensor *factors = lc_binary(graph, MAP_DIVIDE, lc_cast(graph, inverses, LICHEN_F64), top_bits);
    Tensor *steps = lc_lite_round_up(graph, lc_binary(graph, MAP_MULTIPLY, powers, factors));
    return lc_times(graph, lc_cast(graph, steps, LICHEN_F32), 1.0 / ONE);
}

static Tensor *lower_softmax(const LiteOp *op) {
    double beta = lite_float(op, SOFTMAX_BETA);
    if (has_wide_codes(op) && isfinite(beta * lite_input_scale(op, 0))) {
        return lite_stored_result(op, softmax_of_wide_codes(op, beta));
    }
    Tensor *logits = lc_times(op->graph, lite_real_input(op, 0), beta);
    return lite_stored_result(op, lc_softmax(op->graph, logits, -1));
}

static const LiteOperator rows[] = {
    {"EXP", {1, 1}, {1, 1}, .lower = lower_curve, CURVE_EXP},
    {"GELU", {1, 1}, {1, 1}, .lower = lower_curve, CURVE_GELU},
    {"LOG", {1, 1}, {1, 1}, .lower = lower_curve, CURVE_LOG},
    {"LOGISTIC", {1, 1}, {1, 1}, .lower = lower_squashing, MAP_SIGMOID},
    {"RSQRT", {1, 1}, {1, 1}, .lower = lower_curve, CURVE_RSQRT},
    {"SOFTMAX", {1, 1}, {1, 1}, .lower = lower_softmax},
    {"TANH", {1, 1}, {1, 1}, .lower = lower_squashing, MAP_TANH},
};

const LiteFamily lc_lite_curves = {rows, COUNT_OF(rows), "floats, quantised"};
