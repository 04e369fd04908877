#include "graph/fixed_point.h"

#include "graph/views.h"

#include <math.h>

/* ---- Multipliers ---------------------------------------------------------------------------- */

Multiplier lc_multiplier(Graph *graph, double ratio) {
    bool is_valid = ratio > 0 && ratio < INT32_MAX;
    if (!is_valid) {
        lc_reject(graph, "the scales have the ratio %g; expected a positive one below 2^31", ratio);
    }
    int exponent;
    double fraction = round(frexp(ratio, &exponent) * 0x1p31);
    if (fraction == 0x1p31) {
        fraction /= 2;
        exponent++;
    }
    return exponent < -31 ? (Multiplier){0, 0} : (Multiplier){(int32_t)fraction, exponent};
}

static int64_t times_32(int64_t a, int64_t b) {
    return shift_ties_up(a * b, 31);
}

/* Newton's method, on numbers with 28 bits after the point. */
Multiplier lc_inverse_root(int64_t value) {
    const int64_t one = INT64_C(1) << 28;
    const int64_t root_of_half = 1518500250;
    if (value <= 1) {
        return (Multiplier){INT32_MAX, 0};
    }
    int exponent = -11;
    for (; value >= 2 * one; value /= 4) {
        exponent--;
    }
    for (; value < one / 2; value *= 4) {
        exponent++;
    }
    int64_t half = shift_ties_up(value / 2, 1);
    int64_t root = one;
    for (int i = 0; i < 5; i++) {
        int64_t cube = saturate(times_32(times_32(root, root), root) * 64, 32);
        root = (times_32(one + one / 2, root) - times_32(half, cube)) * 8;
    }
    int64_t fraction = times_32(root, root_of_half) << max_i64(exponent, 0);
    return (Multiplier){(int32_t)fraction, (int32_t)min_i64(exponent, 0)};
}

/* ---- Functions of 16-bit numbers, which have 15 bits after the point unless they say -------- */

enum { ONE = INT16_MAX, HALF = 1 << 14, EIGHTH = 1 << 12, THIRD = 10923 };

static int64_t times(int64_t a, int64_t b) {
    return shift_ties_up(a * b, 15);
}

/* For x from -1/4 to 0: five terms of the series around -1/8. */
static int64_t exp_near_zero(int64_t x) {
    const int64_t at_centre = 28918;
    int64_t offset = x + EIGHTH;
    int64_t square = times(offset, offset);
    int64_t higher = times(square, offset) + shift_ties_away(times(square, square), 2);
    int64_t terms = offset + shift_ties_away(square + times(higher, THIRD), 1);
    return saturate(at_centre + times(at_centre, terms), 16);
}

/* exp(-x), for a positive x. Each bit of its whole quarters contributes a factor. */
static int64_t decay(int64_t x, int whole_bits) {
    static const int16_t factors[] = {25520, 19875, 12055, 4435, 600, 11};
    int64_t quarter = INT64_C(1) << (13 - whole_bits);
    int64_t quarters = (x - 1) >> (13 - whole_bits);
    if (quarters >> COUNT_OF(factors) != 0) {
        return 0;
    }
    int64_t result = exp_near_zero((quarters * quarter - x) * (INT64_C(1) << whole_bits));
    for (size_t bit = 0; bit < COUNT_OF(factors); bit++) {
        result = quarters >> bit & 1 ? times(result, factors[bit]) : result;
    }
    return result;
}

enum { ONE_IN_13_BITS = 1 << 13 };

/* 2 / (1 + x), with 13 bits after the point: Newton's method, from 48/17 - 32/17 * half. */
static int64_t twice_reciprocal(int64_t x) {
    int64_t half = shift_ties_up(x + ONE, 1);
    int64_t guess = 23130 + times(half, -15420);
    for (int i = 0; i < 3; i++) {
        guess += 4 * times(guess, ONE_IN_13_BITS - times(half, guess));
    }
    return guess;
}

int64_t lc_fixed_sigmoid(int64_t x) {
    if (x == 0) {
        return HALF;
    }
    int64_t upper = saturate(2 * twice_reciprocal(decay(x < 0 ? -x : x, GATE_WHOLE_BITS)), 16);
    return x < 0 ? ONE - upper : upper;
}

int64_t lc_fixed_tanh(int64_t x, int whole_bits) {
    /* The method takes from 0 to 6. */
    if (whole_bits < 0) {
        return lc_fixed_tanh(shift_ties_away(x, -whole_bits), 0);
    }
    if (whole_bits > 6) {
        return lc_fixed_tanh(saturate(x * (INT64_C(1) << (whole_bits - 6)), 16), 6);
    }
    if (x == 0) {
        return 0;
    }
    /* One more bit before the point doubles it. */
    int64_t twice = twice_reciprocal(decay(x < 0 ? -x : x, whole_bits + 1));
    int64_t upper = saturate(4 * (twice - ONE_IN_13_BITS), 16);
    return x < 0 ? -upper : upper;
}

/* ---- Rescaling tensors ---------------------------------------------------------------------- */

typedef struct Rescaling {
    Multiplier by;
    int64_t zero;
} Rescaling;

enum { STRIP = 256 };

static bool run_rescale(const Node *node, const Call *call) {
    const Rescaling *rescaling = node->attributes;
    const Tensor *output = node_output(node, 0);
    int64_t size = type_size(output->type);
    int64_t total = tensor_count(output);
    for (int64_t first = 0; first < total; first += STRIP) {
        int64_t count = min_i64(STRIP, total - first);
        Number strip[STRIP];
        lc_load_numbers(LICHEN_I32, (char *)call->data[0] + first * sizeof(int32_t), 1, count,
                        strip);
        for (int64_t i = 0; i < count; i++) {
            int64_t code = rescale(strip[i].integer, rescaling->by) + rescaling->zero;
            strip[i].integer = saturate(code, 8 * (int)size);
        }
        lc_store_numbers(output->type, (char *)call_output(node, call, 0) + first * size, 1, count,
                         strip);
    }
    return true;
}

Tensor *lc_rescale(Graph *graph, Tensor *sums, Multiplier by, int64_t zero, lichen_type type) {
    static const Primitive primitive = {
        .name = "rescale", .attributes_size = sizeof(Rescaling), .reference = run_rescale};
    if (type != LICHEN_I8 && type != LICHEN_I16 && type != LICHEN_I32) {
        lc_reject(graph, "a result is %s; expected int8, int16 or int32", type_name(type));
    }
    sums = lc_row_major(graph, sums);
    return lc_add_simple_node(graph, &primitive, &(Rescaling){by, saturate(zero, 32)}, &sums, 1,
                              lc_new_tensor(graph, type, &sums->shape, NULL));
}
