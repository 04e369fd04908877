/* One loop for each elementwise operation. Bools are the floats 0 and 1. */
#include "cpu/kernels/finish.h"
#include "cpu/kernels/vector_math.h"

ALWAYS_INLINE Vec truth(VecMask mask) {
    return vec_select(mask, vec_splat(1), vec_splat(0));
}

ALWAYS_INLINE Vec vec_saturate(Vec x, Vec low, Vec high) {
    Vec held = vec_min(high, vec_max_of_numbers(x, low));
    return vec_subtract(vec_add(held, vec_splat(ROUNDER)), vec_splat(ROUNDER));
}

ALWAYS_INLINE Vec vec_negate(Vec x) {
    return vec_multiply(x, vec_splat(-1));
}

/* Unused arguments are set to the first, and the compiler drops their loads. */
#define DEFINE_KERNEL(name, op, expression)                                                        \
    ALWAYS_INLINE Vec compute_##name(Vec a, Vec b, Vec c) {                                        \
        (void)b;                                                                                   \
        (void)c;                                                                                   \
        return expression;                                                                         \
    }                                                                                              \
    static void strip_##name(const Strip *shared) {                                                \
        const Strip strip = *shared;                                                               \
        for (int64_t row = 0; row < strip.rows; row++) {                                           \
            const float *a = strip.arguments[0].data + row * strip.arguments[0].pitch;             \
            const float *b = strip.arguments[1].data + row * strip.arguments[1].pitch;             \
            const float *c = strip.arguments[2].data + row * strip.arguments[2].pitch;             \
            float *output = strip.output + row * strip.output_pitch;                               \
            int64_t left = strip.columns;                                                          \
            for (; left >= LANES; left -= LANES, output += LANES) {                                \
                vec_store(output, compute_##name(vec_load(a), vec_load(b), vec_load(c)));          \
                a += strip.arguments[0].step * LANES;                                              \
                b += strip.arguments[1].step * LANES;                                              \
                c += strip.arguments[2].step * LANES;                                              \
            }                                                                                      \
            if (left > 0) {                                                                        \
                Vec tail = compute_##name(vec_load_part(a, left), vec_load_part(b, left),          \
                                          vec_load_part(c, left));                                 \
                vec_store_part(output, tail, left);                                                \
            }                                                                                      \
        }                                                                                          \
    }

#define LIST_KERNEL(name, op, expression) [op] = strip_##name,

#define EACH_KERNEL(KERNEL_FOR)                                                                    \
    KERNEL_FOR(copy, MAP_CAST, a)                                                                  \
    KERNEL_FOR(negate, MAP_NEGATE, vec_negate(a))                                                  \
    KERNEL_FOR(abs, MAP_ABS, vec_abs(a))                                                           \
    KERNEL_FOR(not, MAP_NOT, vec_subtract(vec_splat(1), a))                                        \
    KERNEL_FOR(floor, MAP_FLOOR, vec_floor(a))                                                     \
    KERNEL_FOR(ceil, MAP_CEIL, vec_negate(vec_floor(vec_negate(a))))                               \
    KERNEL_FOR(round, MAP_ROUND, vec_round(a))                                                     \
    KERNEL_FOR(sqrt, MAP_SQRT, vec_sqrt(a))                                                        \
    KERNEL_FOR(exp, MAP_EXP, vec_exp(a))                                                           \
    KERNEL_FOR(expm1, MAP_EXPM1, vec_expm1(a))                                                     \
    KERNEL_FOR(log, MAP_LOG, vec_log(a))                                                           \
    KERNEL_FOR(log1p, MAP_LOG1P, vec_log1p(a))                                                     \
    KERNEL_FOR(sin, MAP_SIN, vec_wave(a, 0))                                                       \
    KERNEL_FOR(cos, MAP_COS, vec_wave(a, 1))                                                       \
    KERNEL_FOR(erf, MAP_ERF, vec_erf(a))                                                           \
    KERNEL_FOR(tanh, MAP_TANH, vec_tanh(a))                                                        \
    KERNEL_FOR(sigmoid, MAP_SIGMOID, vec_scaled_sigmoid(vec_splat(1), a))                          \
    KERNEL_FOR(add, MAP_ADD, vec_add(a, b))                                                        \
    KERNEL_FOR(subtract, MAP_SUBTRACT, vec_subtract(a, b))                                         \
    KERNEL_FOR(multiply, MAP_MULTIPLY, vec_multiply(a, b))                                         \
    KERNEL_FOR(divide, MAP_DIVIDE, vec_divide(a, b))                                               \
    KERNEL_FOR(min, MAP_MIN, vec_min_or_nan(a, b))                                                 \
    KERNEL_FOR(max, MAP_MAX, vec_max_or_nan(a, b))                                                 \
    KERNEL_FOR(and, MAP_AND, vec_multiply(a, b))                                                   \
    KERNEL_FOR(or, MAP_OR, vec_max(a, b))                                                          \
    KERNEL_FOR(xor, MAP_XOR, vec_abs(vec_subtract(a, b)))                                          \
    KERNEL_FOR(equal, MAP_EQUAL, truth(vec_equal(a, b)))                                           \
    KERNEL_FOR(less, MAP_LESS, truth(vec_less(a, b)))                                              \
    KERNEL_FOR(less_equal, MAP_LESS_EQUAL, truth(vec_less_equal(a, b)))                            \
    KERNEL_FOR(select, MAP_SELECT, vec_select(vec_equal(a, vec_splat(0)), c, b))                   \
    KERNEL_FOR(saturate, MAP_SATURATE, vec_saturate(a, b, c))                                      \
    KERNEL_FOR(is_nonzero, STRIP_IS_NONZERO,                                                       \
               vec_select(vec_equal(a, vec_splat(0)), vec_splat(0), vec_splat(1)))                 \
    KERNEL_FOR(multiply_add, STRIP_MULTIPLY_ADD, vec_multiply_add(a, b, c))                        \
    KERNEL_FOR(clamp, STRIP_CLAMP, vec_clamp(a, b, c))                                             \
    KERNEL_FOR(leak, MAP_LEAK, vec_leak(a, b))                                                     \
    KERNEL_FOR(silu, STRIP_SILU, vec_silu(a))                                                      \
    KERNEL_FOR(gelu, STRIP_GELU,                                                                   \
               vec_multiply(a, vec_multiply_add(vec_erf(vec_multiply(a, b)), c, c)))               \
    KERNEL_FOR(rectify, STRIP_RECTIFY, vec_max(vec_splat(0), vec_multiply_add(a, b, c)))           \
    KERNEL_FOR(hard_swish, STRIP_HARD_SWISH,                                                       \
               vec_multiply(a, vec_clamp(vec_multiply_add(a, b, c), vec_splat(0), vec_splat(1))))

EACH_KERNEL(DEFINE_KERNEL)

StripKernel *const KERNEL(lc_strip_kernels)[STRIP_OP_COUNT] = {EACH_KERNEL(LIST_KERNEL)};
