/* Local binary patterns, a vector of pixels at a time. Bits and codes are floats.
 *
 * A point's level is estimated in floats. Only where that is too near the centre's to trust does
 * exact arithmetic decide. */
#include "cpu/kernels/rank_set.h"
#include "cpu/kernels/vector_exact.h"

#include <float.h>

/* How far the point lies above `origin`. It takes no fused step, so that all devices agree. */
ALWAYS_INLINE Vec interpolate(const LbpTap *tap, const float *centres, Vec origin, Vec *rises) {
    Vec terms[LBP_CORNERS];
    UNROLL_8
    for (int i = 0; i < LBP_CORNERS; i++) {
        rises[i] = vec_subtract(vec_load(centres + tap->offsets[i]), origin);
        terms[i] = vec_multiply(rises[i], vec_splat(tap->weights[i]));
    }
    return vec_add(vec_add(terms[0], terms[1]), vec_add(terms[2], terms[3]));
}

/* ---- Bits ----------------------------------------------------------------------------------- */

/* An estimate is within 1/32. If it is below 1/8, the exact sum of parts fits 32 bits, and is right
 * although its terms wrap. */
ALWAYS_INLINE Vec settle_integers(const LbpTap *tap, const Vec *rises, Vec estimate) {
    Ints sum = ints_splat(0);
    UNROLL_8
    for (int i = 0; i < LBP_CORNERS; i++) {
        Ints parts = ints_splat((int32_t)tap->parts[i]);
        sum = ints_add(sum, ints_multiply(ints_from_vec(rises[i]), parts));
    }
    return vec_select(vec_less(vec_abs(estimate), vec_splat(0.125F)), vec_from_ints(sum), estimate);
}

static NEVER_INLINE void settle_lanes(const LbpTap *tap, const float *centres, uint32_t doubts,
                                      float *signs) {
    for (int lane = 0; doubts != 0; lane++, doubts >>= 1) {
        if (doubts & 1) {
            float corners[LBP_CORNERS];
            for (int i = 0; i < LBP_CORNERS; i++) {
                corners[i] = centres[lane + tap->offsets[i]];
            }
            signs[lane] = lc_lbp_reaches(tap->parts, corners, centres[lane]) ? 1 : -1;
        }
    }
}

/* A flat patch is in no doubt, nor is a NaN. */
ALWAYS_INLINE Vec settle_floats(const LbpTap *tap, const float *centres, const Vec *rises,
                                Vec estimate) {
    Vec spread = vec_add(vec_add(vec_abs(rises[0]), vec_abs(rises[1])),
                         vec_add(vec_abs(rises[2]), vec_abs(rises[3])));
    Vec error = vec_multiply_add(spread, vec_splat(4 * FLT_EPSILON), vec_splat(FLT_MIN));
    uint32_t doubts = vec_mask_bits(vec_less(vec_splat(0), spread)) &
                      ~vec_mask_bits(vec_less(error, vec_abs(estimate)));
    if (doubts == 0) {
        return estimate;
    }
    float signs[LANES];
    vec_store(signs, estimate);
    settle_lanes(tap, centres, doubts, signs);
    return vec_load(signs);
}

ALWAYS_INLINE Vec find_bits(const LbpCircle *circle, int point, const float *centres, Vec centre) {
    const LbpTap *tap = &circle->taps[point];
    Vec zero = vec_splat(0);
    if (tap->is_on_pixel) {
        Vec level = vec_load(centres + tap->offsets[0]);
        return vec_select(vec_less_equal(centre, level), vec_splat(1), zero);
    }
    Vec rises[LBP_CORNERS];
    Vec estimate = interpolate(tap, centres, centre, rises);
    Vec sign = circle->has_integers ? settle_integers(tap, rises, estimate)
                                    : settle_floats(tap, centres, rises, estimate);
    return vec_select(vec_less_equal(zero, sign), vec_splat(1), zero);
}

/* ---- Codes ---------------------------------------------------------------------------------- */

ALWAYS_INLINE Vec find_plain_codes(const LbpCircle *circle, const float *centres) {
    Vec centre = vec_load(centres);
    Vec code = vec_splat(0);
    for (int point = circle->count - 1; point >= 0; point--) {
        code = vec_multiply_add(code, vec_splat(2), find_bits(circle, point, centres, centre));
    }
    return code;
}

ALWAYS_INLINE Vec lowest_rotation(Vec code, int count) {
    Vec all_ones = vec_splat((float)((1 << count) - 1));
    Vec lowest = code;
    for (int turn = 1; turn < count; turn++) {
        Vec doubled = vec_add(code, code);
        code = vec_select(vec_less(all_ones, doubled), vec_subtract(doubled, all_ones), doubled);
        lowest = vec_min(lowest, code);
    }
    return lowest;
}

ALWAYS_INLINE Vec find_uniform_codes(const LbpCircle *circle, const float *centres, float others) {
    Vec centre = vec_load(centres);
    Vec zero = vec_splat(0);
    Vec count = vec_splat((float)circle->count);
    Vec previous = find_bits(circle, 0, centres, centre);
    Vec ones = previous;
    Vec changes = zero;
    Vec turn = zero; /* Which brings the run of ones to the first point. */
    for (int point = 1; point < circle->count; point++) {
        Vec bit = find_bits(circle, point, centres, centre);
        ones = vec_add(ones, bit);
        changes = vec_add(changes, vec_abs(vec_subtract(bit, previous)));
        turn = vec_select(vec_less(previous, bit), vec_splat((float)(circle->count - point)), turn);
        previous = bit;
    }
    Vec code = ones;
    if (circle->method == LBP_NRI_UNIFORM) {
        code = vec_multiply_add(vec_subtract(ones, vec_splat(1)), count, turn);
        code = vec_max(vec_add(code, vec_splat(1)), zero);
    }
    return vec_select(vec_less(vec_splat(2), changes), vec_splat(others), code);
}

ALWAYS_INLINE Vec find_variances(const LbpCircle *circle, const float *centres) {
    Vec share = vec_splat(1 / (float)circle->count);
    Vec origin = vec_load(centres + circle->taps[0].offsets[0]);
    Vec levels[MOST_LBP_POINTS];
    Vec sum = vec_splat(0);
    for (int point = 0; point < circle->count; point++) {
        Vec rises[LBP_CORNERS];
        levels[point] = interpolate(&circle->taps[point], centres, origin, rises);
        sum = vec_add(sum, levels[point]);
    }
    Vec mean = vec_multiply(sum, share);
    Vec squares = vec_splat(0);
    for (int point = 0; point < circle->count; point++) {
        Vec deviation = vec_subtract(levels[point], mean);
        squares = vec_add(squares, vec_multiply(deviation, deviation));
    }
    return vec_multiply(squares, share);
}

void KERNEL(lc_lbp_run)(const LbpCircle *circle, const float *centres, int64_t count,
                        float *results) {
    LbpMethod method = circle->method;
    if (method == LBP_VARIANCE) {
        for (int64_t i = 0; i < count; i += LANES) {
            vec_store(results + i, find_variances(circle, centres + i));
        }
    } else if (method == LBP_UNIFORM || method == LBP_NRI_UNIFORM) {
        float others = (float)lc_lbp_highest_code(method, circle->count);
        for (int64_t i = 0; i < count; i += LANES) {
            vec_store(results + i, find_uniform_codes(circle, centres + i, others));
        }
    } else {
        for (int64_t i = 0; i < count; i += LANES) {
            Vec code = find_plain_codes(circle, centres + i);
            vec_store(results + i, method == LBP_ROR ? lowest_rotation(code, circle->count) : code);
        }
    }
}
