/* Sums, means and extremes of a matrix's rows or columns. */
#include "cpu/kernels/fold.h"

void KERNEL(lc_reduce_rows)(ReduceOp op, const Matrix *input, float *output,
                            int64_t output_stride) {
    float divisor = op == REDUCE_MEAN ? (float)input->columns : 1;
    for (int64_t i = 0; i < input->rows; i++) {
        const float *row = input->data + i * input->pitch;
        float *result = output + i * output_stride;
        if (op == REDUCE_MIN) {
            *result = fold_row(FOLD_MIN, row, input->columns, 0);
        } else if (op == REDUCE_MAX) {
            *result = fold_row(FOLD_MAX, row, input->columns, 0);
        } else {
            *result = fold_row(FOLD_SUM, row, input->columns, 0) / divisor;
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

void KERNEL(lc_reduce_columns)(ReduceOp op, const Matrix *input, float *output) {
    if (op == REDUCE_MIN) {
        fold_columns(FOLD_MIN, input, output);
    } else if (op == REDUCE_MAX) {
        fold_columns(FOLD_MAX, input, output);
    } else {
        fold_columns(FOLD_SUM, input, output);
    }
    Vec share = vec_splat(1 / (float)input->rows);
    for (int64_t i = 0; i < input->columns && op == REDUCE_MEAN; i += LANES) {
        int64_t left = input->columns - i;
        vec_store_up_to(output + i, vec_multiply(vec_load_up_to(output + i, left), share), left);
    }
}
