/* Reductions, and the softmax and normalisation of rows. */
#include "base/integers.h"
#include "cpu/kernels/set.h"
#include "cpu/kernels/vector_math.h"

#include <math.h>

/* A long sum is a sum of sums this long, which keeps its rounding error small. */
enum { PARTIAL_SUM_LENGTH = 64 };

typedef enum Fold { FOLD_SUM, FOLD_SQUARES, FOLD_MIN, FOLD_MAX } Fold;

ALWAYS_INLINE Vec identity_of(Fold fold) {
    if (fold == FOLD_MIN || fold == FOLD_MAX) {
        return vec_splat(fold == FOLD_MIN ? INFINITY : -INFINITY);
    }
    return vec_splat(0);
}

ALWAYS_INLINE Vec merge(Fold fold, Vec a, Vec b) {
    if (fold == FOLD_MIN || fold == FOLD_MAX) {
        return fold == FOLD_MIN ? vec_min_or_nan(a, b) : vec_max_or_nan(a, b);
    }
    return vec_add(a, b);
}

ALWAYS_INLINE Vec term_of(Fold fold, Vec element, Vec centre) {
    Vec difference = vec_subtract(element, centre);
    return fold == FOLD_SQUARES ? vec_multiply(difference, difference) : element;
}

ALWAYS_INLINE float merge_lanes(Fold fold, Vec vector) {
    float lanes[LANES];
    vec_store(lanes, vector);
    for (int width = LANES / 2; width > 0; width /= 2) {
        for (int i = 0; i < width; i++) {
            float other = lanes[i + width];
            if (fold == FOLD_SUM || fold == FOLD_SQUARES) {
                lanes[i] += other;
            } else if (isnan(other) || (fold == FOLD_MIN ? other < lanes[i] : other > lanes[i])) {
                lanes[i] = other;
            }
        }
    }
    return lanes[0];
}

/* FOLD_SQUARES sums the squared distances from `centre`. */
ALWAYS_INLINE float fold_row(const Fold fold, const float *row, int64_t length, float centre) {
    const Vec centres = vec_splat(centre);
    Vec total = identity_of(fold);
    int64_t i = 0;
    while (i + (int64_t)2 * LANES <= length) {
        Vec even = identity_of(fold);
        Vec odd = identity_of(fold);
        int64_t end = min_i64(length, i + (int64_t)2 * LANES * PARTIAL_SUM_LENGTH);
        for (; i + (int64_t)2 * LANES <= end; i += (int64_t)2 * LANES) {
            even = merge(fold, even, term_of(fold, vec_load(row + i), centres));
            odd = merge(fold, odd, term_of(fold, vec_load(row + i + LANES), centres));
        }
        total = merge(fold, total, merge(fold, even, odd));
    }
    for (; i < length; i += LANES) {
        Vec terms = term_of(fold, vec_load_up_to(row + i, length - i), centres);
        total = merge(fold, total, vec_first_lanes(terms, length - i, identity_of(fold)));
    }
    return merge_lanes(fold, total);
}

static float sum_of(const float *row, int64_t length) {
    return fold_row(FOLD_SUM, row, length, 0);
}

static float maximum_of(const float *row, int64_t length) {
    return fold_row(FOLD_MAX, row, length, 0);
}

void KERNEL(lc_reduce_rows)(ReduceOp op, const Matrix *input, float *output,
                            int64_t output_stride) {
    float divisor = op == REDUCE_MEAN ? (float)input->columns : 1;
    for (int64_t i = 0; i < input->rows; i++) {
        const float *row = input->data + i * input->pitch;
        float *result = output + i * output_stride;
        if (op == REDUCE_MIN) {
            *result = fold_row(FOLD_MIN, row, input->columns, 0);
        } else if (op == REDUCE_MAX) {
            *result = maximum_of(row, input->columns);
        } else {
            *result = sum_of(row, input->columns) / divisor;
        }
    }
}

/* Folds `rows` rows of one vector's columns into the output. */
ALWAYS_INLINE void fold_column(const Fold fold, const float *top, int64_t pitch, int64_t rows,
                               int64_t count, float *output, bool is_first) {
    Vec even = identity_of(fold);
    Vec odd = identity_of(fold);
    for (int64_t row = 0; row + 1 < rows; row += 2) {
        even = merge(fold, even, vec_load_up_to(top + row * pitch, count));
        odd = merge(fold, odd, vec_load_up_to(top + (row + 1) * pitch, count));
    }
    if (rows % 2 != 0) {
        even = merge(fold, even, vec_load_up_to(top + (rows - 1) * pitch, count));
    }
    Vec earlier = is_first ? identity_of(fold) : vec_load_up_to(output, count);
    vec_store_up_to(output, merge(fold, earlier, merge(fold, even, odd)), count);
}

ALWAYS_INLINE void fold_columns(const Fold fold, const Matrix *input, float *output) {
    for (int64_t first = 0; first < input->rows; first += PARTIAL_SUM_LENGTH) {
        int64_t rows = min_i64(PARTIAL_SUM_LENGTH, input->rows - first);
        const float *top = input->data + first * input->pitch;
        int64_t i = 0;
        for (; i + LANES <= input->columns; i += LANES) {
            fold_column(fold, top + i, input->pitch, rows, LANES, output + i, first == 0);
        }
        if (i < input->columns) {
            fold_column(fold, top + i, input->pitch, rows, input->columns - i, output + i,
                        first == 0);
        }
    }
}

/* output = (input - shift) * scale - bias */
static void rescale(const float *input, float *output, int64_t length, float shift, float scale,
                    float bias) {
    for (int64_t i = 0; i < length; i += LANES) {
        Vec shifted = vec_subtract(vec_load_up_to(input + i, length - i), vec_splat(shift));
        vec_store_up_to(output + i, vec_multiply_add(shifted, vec_splat(scale), vec_splat(-bias)),
                        length - i);
    }
}

void KERNEL(lc_reduce_columns)(ReduceOp op, const Matrix *input, float *output) {
    if (op == REDUCE_MIN) {
        fold_columns(FOLD_MIN, input, output);
    } else if (op == REDUCE_MAX) {
        fold_columns(FOLD_MAX, input, output);
    } else {
        fold_columns(FOLD_SUM, input, output);
    }
    if (op == REDUCE_MEAN) {
        rescale(output, output, input->columns, 0, 1 / (float)input->rows, 0);
    }
}

static void softmax(const float *input, float *output, int64_t length, bool takes_log) {
    float greatest = maximum_of(input, length);
    for (int64_t i = 0; i < length; i += LANES) {
        Vec shifted = vec_subtract(vec_load_up_to(input + i, length - i), vec_splat(greatest));
        vec_store_up_to(output + i, vec_exp_normal(shifted), length - i);
    }
    if (takes_log) {
        /* Summing without the peak's 1 keeps the digits of a probability near 1. */
        int64_t peak = 0;
        while (peak < length - 1 && input[peak] != greatest) {
            peak++;
        }
        output[peak] -= 1;
        rescale(input, output, length, greatest, 1, log1pf(sum_of(output, length)));
    } else {
        rescale(output, output, length, 0, 1 / sum_of(output, length), 0);
    }
}

static void normalize(const float *input, float *output, int64_t length, bool centres,
                      float epsilon) {
    float mean = centres ? sum_of(input, length) / (float)length : 0;
    float variance = fold_row(FOLD_SQUARES, input, length, mean) / (float)length;
    rescale(input, output, length, mean, 1 / sqrtf(variance + epsilon), 0);
}

void KERNEL(lc_rescale_rows)(const RowAttributes *attributes, const Matrix *input, float *output,
                             int64_t output_pitch) {
    for (int64_t i = 0; i < input->rows; i++) {
        const float *row = input->data + i * input->pitch;
        float *result = output + i * output_pitch;
        if (attributes->op == ROW_SOFTMAX || attributes->op == ROW_LOG_SOFTMAX) {
            softmax(row, result, input->columns, attributes->op == ROW_LOG_SOFTMAX);
        } else {
            normalize(row, result, input->columns, attributes->op == ROW_NORMALIZE,
                      (float)attributes->epsilon);
        }
    }
}
