/* Local means and variances. Sets of samples are merged by Chan's rule, which adds only squares:
 * nothing cancels, and no variance is negative. */
#include "cpu/kernels/stencil.h"

void KERNEL(lc_add_pair)(float *sums, const float *first, const float *second, int64_t count) {
    for (int64_t i = 0; i < count; i += LANES) {
        Vec pair = vec_add(vec_load(first + i), vec_load(second + i));
        vec_store(sums + i, vec_add(vec_load(sums + i), pair));
    }
}

void KERNEL(lc_finish_mean)(float *sums, const float *last, float size, int64_t count) {
    for (int64_t i = 0; i < count; i += LANES) {
        Vec sum = vec_add(vec_load(sums + i), vec_load(last + i));
        vec_store(sums + i, vec_divide(sum, vec_splat(size)));
    }
}

ALWAYS_INLINE Vec add_square(Vec sum, Vec gap, Vec weight) {
    return vec_multiply_add(vec_multiply(gap, weight), gap, sum);
}

/* Merges two sets of one size with each other, and then with a line's. */
typedef struct Merger {
    float *means;
    float *squares;
    Vec pair_weight;
    Vec share; /* The pair's, of all the samples. */
    Vec weight;
} Merger;

ALWAYS_INLINE Merger begin_merging(Moments *target, float size_of_each) {
    float old_size = target->size;
    target->size += 2 * size_of_each;
    float share = 2 * size_of_each / target->size;
    return (Merger){target->means, target->squares, vec_splat(size_of_each / 2), vec_splat(share),
                    vec_splat(share * old_size)};
}

/* `squares` is the sum of all three sets'. */
ALWAYS_INLINE void merge(const Merger *merger, int64_t place, Vec first_mean, Vec second_mean,
                         Vec squares) {
    Vec mean = vec_load(merger->means + place);
    Vec gap = vec_subtract(vec_multiply(vec_add(first_mean, second_mean), vec_splat(0.5F)), mean);
    squares = add_square(squares, vec_subtract(first_mean, second_mean), merger->pair_weight);
    vec_store(merger->squares + place, add_square(squares, gap, merger->weight));
    vec_store(merger->means + place, vec_multiply_add(gap, merger->share, mean));
}

void KERNEL(lc_merge_rows)(Moments *columns, const float *middle, const float *above,
                           const float *below, int64_t count) {
    Merger merger = begin_merging(columns, 1);
    for (int64_t i = 0; i < count; i += LANES) {
        Vec origin = vec_load(middle + i);
        merge(&merger, i, vec_subtract(vec_load(above + i), origin),
              vec_subtract(vec_load(below + i), origin), vec_load(merger.squares + i));
    }
}

void KERNEL(lc_merge_columns)(Moments *windows, const Moments *columns, const float *middle,
                              int64_t distance, int64_t count) {
    Merger merger = begin_merging(windows, columns->size);
    const float *means = columns->means;
    const float *squares = columns->squares;
    for (int64_t i = 0; i < count; i += LANES) {
        Vec origin = vec_load(middle + i);
        Vec left = vec_subtract(vec_load(middle + i - distance), origin);
        Vec right = vec_subtract(vec_load(middle + i + distance), origin);
        Vec both = vec_add(vec_load(squares + i - distance), vec_load(squares + i + distance));
        merge(&merger, i, vec_add(left, vec_load(means + i - distance)),
              vec_add(right, vec_load(means + i + distance)),
              vec_add(both, vec_load(merger.squares + i)));
    }
}

void KERNEL(lc_finish_variance)(const Moments *windows, const Moments *columns, int64_t count) {
    float size = windows->size + columns->size;
    Vec weight = vec_splat(windows->size * columns->size / size);
    Vec scale = vec_splat(1 / size);
    for (int64_t i = 0; i < count; i += LANES) {
        Vec gap = vec_subtract(vec_load(columns->means + i), vec_load(windows->means + i));
        Vec squares = vec_add(vec_load(windows->squares + i), vec_load(columns->squares + i));
        /* An infinite sample gives NaN, wherever it lies in the window. */
        Vec zero_or_nan = vec_multiply(gap, vec_splat(0));
        vec_store(windows->squares + i,
                  vec_multiply_add(add_square(squares, gap, weight), scale, zero_or_nan));
    }
}
