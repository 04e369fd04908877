/* Transcendental functions of vectors. Each keeps NaN, and is within 5e-7 of the true value,
 * relatively. The coefficients are minimax fits of the relative error over the ranges named. */
#ifndef LICHEN_CPU_KERNELS_VECTOR_MATH_H
#define LICHEN_CPU_KERNELS_VECTOR_MATH_H

#include "cpu/kernels/vector.h"

ALWAYS_INLINE Vec horner(Vec sum, Vec x, float coefficient) {
    return vec_multiply_add(sum, x, vec_splat(coefficient));
}

/* exp(x) = 2^n exp(r), with |r| <= ln(2) / 2. It gives 0 below -87.7 and infinity above 88.4. */
ALWAYS_INLINE Vec vec_exp_normal(Vec x) {
    /* Adding this rounds to an integer, and leaves that with the exponent's bias in the low bits.
     */
    const float rounder = 12582912.0F + 127;
    x = vec_clamp(x, vec_splat(-88), vec_splat(89));
    Vec biased = horner(x, vec_splat(1.44269504F), rounder);
    Vec n = vec_subtract(biased, vec_splat(rounder));
    /* The first part of ln(2) is short enough for its product to be exact. */
    Vec r = vec_multiply_add(n, vec_splat(-0.693359375F), x);
    r = vec_multiply_add(n, vec_splat(2.12194440e-4F), r);
    Vec sum = horner(vec_splat(0.00829030835F), r, 0.0418979655F);
    sum = horner(sum, r, 0.166676365F);
    sum = horner(sum, r, 0.499991493F);
    sum = horner(sum, r, 0.999999707F);
    return vec_multiply(horner(sum, r, 1), vec_bits_to_exponent(biased));
}

/* The square reaches the denormals and the largest floats. */
ALWAYS_INLINE Vec vec_exp(Vec x) {
    Vec root = vec_exp_normal(vec_multiply(x, vec_splat(0.5F)));
    return vec_multiply(root, root);
}

/* numerator * sigmoid(x) */
ALWAYS_INLINE Vec vec_scaled_sigmoid(Vec numerator, Vec x) {
    Vec power = vec_exp_normal(vec_subtract(vec_splat(0), x));
    return vec_divide(numerator, vec_add(vec_splat(1), power));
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
