/* Fourier transforms of as many sequences as there are lanes. The forward one decimates in
 * frequency and the inverse in time, so neither reorders anything. */
#include "cpu/kernels/spectrum.h"

#include "cpu/kernels/vector_quads.h"

enum { PAIR = 2 * LANES, LARGEST_RADIX = 5 };

typedef struct Pair {
    Vec re;
    Vec im;
} Pair;

/* With the parts swapped before and after, any step of a forward transform is its own inverse. */
ALWAYS_INLINE Pair load_pair(const float *source, bool swaps) {
    return (Pair){vec_load(source + (swaps ? LANES : 0)), vec_load(source + (swaps ? 0 : LANES))};
}

ALWAYS_INLINE void store_pair(float *target, Pair pair, bool swaps) {
    vec_store(target, swaps ? pair.im : pair.re);
    vec_store(target + LANES, swaps ? pair.re : pair.im);
}

ALWAYS_INLINE Pair add(Pair a, Pair b) {
    return (Pair){vec_add(a.re, b.re), vec_add(a.im, b.im)};
}

ALWAYS_INLINE Pair subtract(Pair a, Pair b) {
    return (Pair){vec_subtract(a.re, b.re), vec_subtract(a.im, b.im)};
}

ALWAYS_INLINE Pair scale(Pair a, float factor) {
    return (Pair){vec_multiply(a.re, vec_splat(factor)), vec_multiply(a.im, vec_splat(factor))};
}

ALWAYS_INLINE Pair add_scaled(Pair sum, Pair a, float factor) {
    return (Pair){vec_multiply_add(a.re, vec_splat(factor), sum.re),
                  vec_multiply_add(a.im, vec_splat(factor), sum.im)};
}

ALWAYS_INLINE Pair turn(Pair a, const Root *root) {
    Pair scaled = scale(a, root->cosine);
    return (Pair){vec_multiply_add(a.im, vec_splat(root->minus_sine), scaled.re),
                  vec_multiply_add(a.re, vec_splat(root->sine), scaled.im)};
}

/* Gives a - ib and a + ib. */
ALWAYS_INLINE void cross(Pair a, Pair b, Pair *minus, Pair *plus) {
    *minus = (Pair){vec_add(a.re, b.im), vec_subtract(a.im, b.re)};
    *plus = (Pair){vec_subtract(a.re, b.im), vec_add(a.im, b.re)};
}

/* ---- Transforms ----------------------------------------------------------------------------- */

ALWAYS_INLINE void butterfly_2(Pair *x) {
    Pair sum = add(x[0], x[1]);
    x[1] = subtract(x[0], x[1]);
    x[0] = sum;
}

ALWAYS_INLINE void butterfly_3(Pair *x) {
    const float sine = 0.866025403784F;
    Pair sum = add(x[1], x[2]);
    cross(add_scaled(x[0], sum, -0.5F), scale(subtract(x[1], x[2]), sine), &x[1], &x[2]);
    x[0] = add(x[0], sum);
}

ALWAYS_INLINE void butterfly_4(Pair *x) {
    Pair even = add(x[0], x[2]);
    Pair odd = add(x[1], x[3]);
    cross(subtract(x[0], x[2]), subtract(x[1], x[3]), &x[1], &x[3]);
    x[0] = add(even, odd);
    x[2] = subtract(even, odd);
}

ALWAYS_INLINE void butterfly_5(Pair *x) {
    const float cosine_1 = 0.309016994375F;
    const float cosine_2 = -0.809016994375F;
    const float sine_1 = 0.951056516295F;
    const float sine_2 = 0.587785252292F;
    Pair outer_sum = add(x[1], x[4]);
    Pair inner_sum = add(x[2], x[3]);
    Pair outer_difference = subtract(x[1], x[4]);
    Pair inner_difference = subtract(x[2], x[3]);
    cross(add_scaled(add_scaled(x[0], outer_sum, cosine_1), inner_sum, cosine_2),
          add_scaled(scale(outer_difference, sine_1), inner_difference, sine_2), &x[1], &x[4]);
    cross(add_scaled(add_scaled(x[0], outer_sum, cosine_2), inner_sum, cosine_1),
          add_scaled(scale(outer_difference, sine_2), inner_difference, -sine_1), &x[2], &x[3]);
    x[0] = add(x[0], add(outer_sum, inner_sum));
}

/* If it `turns`, then pair k by root k * `step`. */
ALWAYS_INLINE void butterfly(int radix, bool is_inverse, bool turns, float *pairs, int64_t pitch,
                             const Root *roots, int64_t step) {
    Pair x[LARGEST_RADIX];
    UNROLL_8
    for (int k = 0; k < radix; k++) {
        x[k] = load_pair(pairs + k * pitch, is_inverse);
        if (is_inverse && turns && k > 0) {
            x[k] = turn(x[k], &roots[k * step]);
        }
    }
    if (radix == 2) {
        butterfly_2(x);
    } else if (radix == 3) {
        butterfly_3(x);
    } else if (radix == 4) {
        butterfly_4(x);
    } else {
        butterfly_5(x);
    }
    UNROLL_8
    for (int k = 0; k < radix; k++) {
        if (!is_inverse && turns && k > 0) {
            x[k] = turn(x[k], &roots[k * step]);
        }
        store_pair(pairs + k * pitch, x[k], is_inverse);
    }
}

/* Splits, or joins, each of `count` transforms, whose parts are `span` long. */
ALWAYS_INLINE void run_pass(int radix, bool is_inverse, float *line, int64_t count, int64_t span,
                            const Root *roots) {
    int64_t pitch = span * PAIR;
    for (int64_t i = 0; i < count; i++, line += radix * pitch) {
        butterfly(radix, is_inverse, false, line, pitch, roots, 0);
        for (int64_t j = 1; j < span; j++) {
            butterfly(radix, is_inverse, true, line + j * PAIR, pitch, roots, j * count);
        }
    }
}

/* The radices come in the order 5, 3, 2, 4, with 2 at most once. */
static void transform(float *line, int64_t length, const Root *roots) {
    const int64_t powers_of_four = 0x5555555555555555;
    for (int64_t span = length, count = 1; span > 1; count = length / span) {
        if (span % 5 == 0) {
            span /= 5;
            run_pass(5, false, line, count, span, roots);
        } else if (span % 3 == 0) {
            span /= 3;
            run_pass(3, false, line, count, span, roots);
        } else if ((span & powers_of_four) == 0) {
            span /= 2;
            run_pass(2, false, line, count, span, roots);
        } else {
            span /= 4;
            run_pass(4, false, line, count, span, roots);
        }
    }
}

static void transform_back(float *line, int64_t length, const Root *roots) {
    for (int64_t span = 1, count = length; count > 1; span = length / count) {
        if (count % 4 == 0) {
            count /= 4;
            run_pass(4, true, line, count, span, roots);
        } else if (count % 2 == 0) {
            count /= 2;
            run_pass(2, true, line, count, span, roots);
        } else if (count % 3 == 0) {
            count /= 3;
            run_pass(3, true, line, count, span, roots);
        } else {
            count /= 5;
            run_pass(5, true, line, count, span, roots);
        }
    }
}

/* ---- Between the transforms ----------------------------------------------------------------- */

static void fold(const Folding *shared, SourceRow upper, SourceRow lower) {
    const Folding job = *shared;
    for (int64_t i = 0; i < job.count; i++) {
        prefetch(step_address(upper.later, i * LANES));
        prefetch(step_address(lower.later, i * LANES));
        Pair pair = {vec_load(upper.floats + i * LANES), vec_load(lower.floats + i * LANES)};
        store_pair(job.pairs + i * job.pitch, turn(pair, &job.turn), false);
    }
}

static void unfold(const Folding *shared, float *upper, float *lower) {
    const Folding job = *shared;
    for (int64_t i = 0; i < job.count; i++) {
        Pair swapped = turn(load_pair(job.pairs + i * job.pitch, true), &job.turn);
        vec_store(upper + i * LANES, swapped.im);
        vec_store(lower + i * LANES, swapped.re);
    }
}

static void multiply(float *line, const float *spectrum, int64_t length, bool conjugates) {
    int64_t real = conjugates ? LANES : 0;
    int64_t imaginary = LANES - real;
    for (int64_t i = 0; i < length; i++, line += PAIR, spectrum += PAIR) {
        prefetch(step_address((uintptr_t)spectrum, length * PAIR));
        prefetch(step_address((uintptr_t)spectrum, length * PAIR + LANES));
        Pair a = {vec_load(line + real), vec_load(line + imaginary)};
        Pair b = load_pair(spectrum, false);
        vec_store(line + real, vec_subtract(vec_multiply(a.re, b.re), vec_multiply(a.im, b.im)));
        vec_store(line + imaginary, vec_multiply_add(a.re, b.im, vec_multiply(a.im, b.re)));
    }
}

static void transpose(float *target, int64_t target_pitch, const float *source,
                      int64_t source_pitch, int64_t count) {
    for (int64_t i = 0; i < count; i++, target += target_pitch, source += source_pitch) {
        for (int part = 0; part < PAIR; part += LANES) {
            transpose_vectors(target + part, source + part, PAIR);
        }
    }
}

/* What follows each run is usually wanted next. */
static void copy(float *target, int64_t target_pitch, const float *source, int64_t source_pitch,
                 int64_t count, int64_t length) {
    for (int64_t i = 0; i < count; i++, target += target_pitch, source += source_pitch) {
        for (int64_t j = 0; j < length * PAIR; j += LANES) {
            prefetch(step_address((uintptr_t)(source + j), length * PAIR));
            vec_store(target + j, vec_load(source + j));
        }
    }
}

const SpectrumKernels KERNEL(lc_spectrum_kernels) = {
    .fold = fold,
    .unfold = unfold,
    .transform = transform,
    .transform_back = transform_back,
    .multiply = multiply,
    .transpose = transpose,
    .copy = copy,
    .store_weights = KERNEL(lc_store_weights),
    .store_ratios = KERNEL(lc_store_ratios),
    .correct_estimate = KERNEL(lc_correct_estimate),
    .damp = KERNEL(lc_damp_estimate),
};
