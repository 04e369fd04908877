/* Transcendental functions of vectors. Each keeps NaN, and is within 1e-6 of the true value:
 * relatively, or for the sine and cosine absolutely. Coefficients that are not Taylor's are minimax
 * fits of the relative error over the ranges named. */
#ifndef LICHEN_CPU_KERNELS_VECTOR_MATH_H
#define LICHEN_CPU_KERNELS_VECTOR_MATH_H

#include "base/waves.h"
#include "cpu/kernels/vector.h"

#include <math.h>

/* Adding this to a float below 2^22 rounds it to an integer, which is left in the low bits. */
#define ROUNDER 12582912.0F

ALWAYS_INLINE Vec horner(Vec sum, Vec x, float coefficient) {
    return vec_multiply_add(sum, x, vec_splat(coefficient));
}

/* x = n ln(2) + r, with |r| <= ln(2) / 2. For x from -88, where 2^n is 0, to 89, where it is
 * infinite. */
ALWAYS_INLINE Vec split_exponent(Vec x, Vec *two_to_the_n) {
    const float rounder = ROUNDER + 127; /* With the exponent's bias. */
    Vec biased = horner(x, vec_splat(1.44269504F), rounder);
    Vec n = vec_subtract(biased, vec_splat(rounder));
    *two_to_the_n = vec_bits_to_exponent(biased);
    /* The first part of ln(2) is short enough for its product to be exact. */
    Vec r = vec_multiply_add(n, vec_splat(-0.693359375F), x);
    return vec_multiply_add(n, vec_splat(2.12194440e-4F), r);
}

/* It gives 0 below -87.7, and infinity above 88.4. */
ALWAYS_INLINE Vec vec_exp_up_to_89(Vec x) {
    Vec power;
    Vec r = split_exponent(vec_max(vec_splat(-88), x), &power);
    Vec sum = horner(vec_splat(0.00829030835F), r, 0.0418979655F);
    sum = horner(sum, r, 0.166676365F);
    sum = horner(sum, r, 0.499991493F);
    sum = horner(sum, r, 0.999999707F);
    return vec_multiply(horner(sum, r, 1), power);
}

/* The square reaches the denormals and the largest floats. */
ALWAYS_INLINE Vec vec_exp(Vec x) {
    Vec root = vec_exp_up_to_89(vec_min(vec_splat(89), vec_multiply(x, vec_splat(0.5F))));
    return vec_multiply(root, root);
}

ALWAYS_INLINE Vec vec_expm1(Vec x) {
    Vec sum = horner(vec_splat(1.0F / 3628800), x, 1.0F / 362880);
    sum = horner(horner(sum, x, 1.0F / 40320), x, 1.0F / 5040);
    sum = horner(horner(sum, x, 1.0F / 720), x, 1.0F / 120);
    sum = horner(horner(sum, x, 1.0F / 24), x, 1.0F / 6);
    sum = horner(horner(sum, x, 0.5F), x, 1);
    return vec_select(vec_less(vec_abs(x), vec_splat(1)), vec_multiply(sum, x),
                      vec_subtract(vec_exp(x), vec_splat(1)));
}

ALWAYS_INLINE Vec vec_nearest_integer(Vec x) {
    return vec_subtract(vec_add(x, vec_splat(ROUNDER)), vec_splat(ROUNDER));
}

/* x = 2^n m with m near 1, and log(m) = 2 atanh((m - 1) / (m + 1)). */
ALWAYS_INLINE Vec vec_log(Vec x) {
    const Vec one = vec_splat(1);
    /* This keeps n in the range of normal exponents, from the denormals to the largest floats. */
    VecMask is_small = vec_less(x, one);
    Vec scaled = vec_multiply(x, vec_select(is_small, vec_splat(0x1p32F), vec_splat(0x1p-32F)));
    Vec n = vec_nearest_integer(horner(vec_bits_as_number(scaled), vec_splat(0x1p-23F), -127));
    Vec m = vec_multiply(scaled, vec_bits_to_exponent(vec_subtract(vec_splat(ROUNDER + 127), n)));
    n = vec_add(n, vec_select(is_small, vec_splat(-32), vec_splat(32)));

    Vec ratio = vec_divide(vec_subtract(m, one), vec_add(m, one));
    Vec square = vec_multiply(ratio, ratio);
    Vec sum = horner(horner(vec_splat(2.0F / 9), square, 2.0F / 7), square, 2.0F / 5);
    sum = horner(horner(sum, square, 2.0F / 3), square, 2);
    Vec result = vec_multiply_add(n, vec_splat(0.693147181F), vec_multiply(sum, ratio));

    result = vec_select(vec_less(x, vec_splat(INFINITY)), result, x);
    result = vec_select(vec_equal(x, vec_splat(0)), vec_splat(-INFINITY), result);
    return vec_select(vec_less(x, vec_splat(0)), vec_splat(NAN), result);
}

/* Puts back what rounding took from 1 + x. */
ALWAYS_INLINE Vec vec_log1p(Vec x) {
    Vec sum = vec_add(vec_splat(1), x);
    Vec lost = vec_divide(vec_subtract(x, vec_subtract(sum, vec_splat(1))), sum);
    return vec_add(vec_log(sum), vec_select(vec_equal(lost, lost), lost, vec_splat(0)));
}

/* The sine of x + quarter_turns * pi / 2, for 0 or 1 quarter turns. */
ALWAYS_INLINE Vec vec_wave(Vec x, const int quarter_turns) {
    /* x = k pi + r, with k a whole number for the sine and a half for the cosine. */
    Vec turns =
        vec_nearest_integer(horner(x, vec_splat(0.318309886F), 0.5F * (float)quarter_turns));
    Vec k = vec_subtract(turns, vec_splat(0.5F * (float)quarter_turns));
    Vec r = vec_multiply_add(k, vec_splat(-3.140625F), x);
    r = vec_multiply_add(k, vec_splat(-9.67502593994140625e-4F), r);
    r = vec_multiply_add(k, vec_splat(-1.509957990978376432e-7F), r);
    Vec square = vec_multiply(r, r);
    Vec sum =
        horner(horner(vec_splat(-1.0F / 39916800.0F), square, 1.0F / 362880), square, -1.0F / 5040);
    sum = horner(horner(horner(sum, square, 1.0F / 120), square, -1.0F / 6), square, 1);
    Vec half = vec_multiply(turns, vec_splat(0.5F));
    Vec sign = vec_select(vec_equal(half, vec_nearest_integer(half)), vec_splat(1), vec_splat(-1));
    Vec wave = vec_multiply(vec_multiply(sum, r), sign);

    /* Further out, the products with pi's parts are no longer exact. */
    float lanes[LANES];
    float angles[LANES];
    vec_store(lanes, wave);
    vec_store(angles, x);
    bool is_near = true;
    for (int i = 0; i < LANES; i++) {
        is_near &= fabsf(angles[i]) < 8192;
    }
    for (int i = 0; i < LANES && !is_near; i++) {
        if (!(fabsf(angles[i]) < 8192)) {
            lanes[i] = (float)(quarter_turns == 0 ? sine_of(angles[i]) : cosine_of(angles[i]));
        }
    }
    return vec_load(lanes);
}

/* numerator * sigmoid(x) */
ALWAYS_INLINE Vec vec_scaled_sigmoid(Vec numerator, Vec x) {
    Vec power = vec_exp_up_to_89(vec_min(vec_splat(89), vec_subtract(vec_splat(0), x)));
    return vec_divide(numerator, vec_add(vec_splat(1), power));
}

/* x sigmoid(x). With exp(r) as (even + r) / (even - r), one division serves for both. */
ALWAYS_INLINE Vec vec_silu(Vec x) {
    Vec power;
    Vec r = split_exponent(vec_clamp(vec_subtract(vec_splat(0), x), vec_splat(-88), vec_splat(89)),
                           &power);
    Vec even = horner(vec_multiply(r, r), vec_splat(0.166249F), 2.00001264F);
    Vec below = vec_subtract(even, r);
    return vec_multiply(x, vec_divide(below, vec_multiply_add(power, vec_add(even, r), below)));
}

/* x P / Q, which is valid up to `limit`; beyond that the function is 1 or -1, to a float. */
ALWAYS_INLINE Vec saturating_ratio(Vec x, Vec p, Vec q, float limit) {
    Vec ratio = vec_divide(vec_multiply(x, p), q);
    ratio = vec_select(vec_less(vec_splat(limit), vec_abs(x)), x, ratio);
    return vec_clamp(ratio, vec_splat(-1), vec_splat(1));
}

ALWAYS_INLINE Vec vec_erf(Vec x) {
    Vec square = vec_multiply(x, x);
    Vec p = horner(vec_splat(2.05009093e-06F), square, 0.000284881256F);
    p = horner(p, square, 0.00376556636F);
    p = horner(p, square, 0.0527485621F);
    p = horner(p, square, 0.190405337F);
    p = horner(p, square, 1.12837915F);
    Vec q = horner(vec_splat(3.80916776e-05F), square, 0.00116252271F);
    q = horner(q, square, 0.0149691141F);
    q = horner(q, square, 0.114108635F);
    q = horner(q, square, 0.502075078F);
    return saturating_ratio(x, p, horner(q, square, 1), 3.92F);
}

ALWAYS_INLINE Vec vec_tanh(Vec x) {
    Vec square = vec_multiply(x, x);
    Vec p = horner(vec_splat(1.33543881e-08F), square, 2.060888e-05F);
    p = horner(p, square, 0.00349557577F);
    p = horner(p, square, 0.133810153F);
    Vec q = horner(vec_splat(7.77644469e-07F), square, 0.000328561462F);
    q = horner(q, square, 0.0258769353F);
    q = horner(q, square, 0.467143309F);
    return saturating_ratio(x, horner(p, square, 1), horner(q, square, 1), 9);
}

#endif
