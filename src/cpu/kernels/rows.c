/* Softmax and normalisation. Each pass over a row ends in one number that the next waits for, so a
 * few rows take each pass in turn. */
#include "cpu/kernels/fold.h"
#include "cpu/kernels/vector_math.h"

/* A row's result is (source - centre) * factor + offset. */
typedef struct Rescaling {
    const float *source;
    float centre;
    float factor;
    float offset;
} Rescaling;

ALWAYS_INLINE void rescale_vector(const Finish *finish, const Rescaling *row, float *output,
                                  int64_t column, int64_t count, const bool scales) {
    Vec x = vec_subtract(vec_load_up_to(row->source + column, count), vec_splat(row->centre));
    x = vec_multiply_add(x, vec_splat(row->factor), vec_splat(row->offset));
    if (scales) {
        x = vec_multiply_add(x, vec_load_up_to(finish->scales + column, count),
                             vec_load_up_to(finish->shifts + column, count));
    }
    vec_store_up_to(output + column, x, count);
}

ALWAYS_INLINE void rescale(const Finish *shared, Rescaling row, float *output, int64_t length,
                           const bool scales) {
    const Finish finish = *shared;
    int64_t column = 0;
    for (; column + LANES <= length; column += LANES) {
        rescale_vector(&finish, &row, output, column, LANES, scales);
    }
    if (column < length) {
        rescale_vector(&finish, &row, output, column, length - column, scales);
    }
}

/* Stores exp(input - peak), and returns its sum. */
static float exponentiate(const float *input, float peak, float *output, int64_t length) {
    const Vec peaks = vec_splat(peak);
    Vec total = vec_splat(0);
    int64_t i = 0;
    while (i + LANES <= length) {
        Vec sum = vec_splat(0);
        int64_t end = min_i64(length, i + (int64_t)LANES * PARTIAL_SUM_LENGTH);
        for (; i + LANES <= end; i += LANES) {
            Vec power = vec_exp_up_to_89(vec_subtract(vec_load(input + i), peaks));
            vec_store(output + i, power);
            sum = vec_add(sum, power);
        }
        total = vec_add(total, sum);
    }
    if (i < length) {
        Vec power = vec_exp_up_to_89(vec_subtract(vec_load_part(input + i, length - i), peaks));
        vec_store_part(output + i, power, length - i);
        total = vec_add(total, vec_first_lanes(power, length - i, vec_splat(0)));
    }
    return vec_sum_of_lanes(total);
}

/* Summing without the peak's 1 keeps the digits of a probability near 1. */
static float log_of_sum(const Rescaling *row, float *powers, int64_t length) {
    int64_t peak = 0;
    while (peak < length - 1 && row->source[peak] != row->centre) {
        peak++;
    }
    powers[peak] -= 1;
    return log1pf(fold_row(FOLD_SUM, powers, length, 0));
}

static void measure_softmax(const Rows *job, Rescaling *row, float *output) {
    int64_t length = job->input.columns;
    float sum = exponentiate(row->source, row->centre, output, length);
    if (job->op == ROW_LOG_SOFTMAX) {
        row->offset = -log_of_sum(row, output, length);
        return;
    }
    /* One NaN makes the whole row NaN. */
    if (job->zeroes_nan && isnan(sum)) {
        memset(output, 0, (size_t)length * sizeof *output);
        sum = 1;
    }
    *row = (Rescaling){output, 0, 1 / sum, 0};
}

static float find_centre(RowOp op, const float *row, int64_t length) {
    if (op == ROW_SOFTMAX || op == ROW_LOG_SOFTMAX) {
        return fold_row(FOLD_PEAK, row, length, 0);
    }
    return op == ROW_NORMALIZE ? fold_row(FOLD_SUM, row, length, 0) / (float)length : 0;
}

void KERNEL(lc_rescale_rows)(const Rows *job) {
    enum { MOST_ROWS = 8, MOST_ELEMENTS = 2048 };
    const Finish *finish = &job->finish;
    const int64_t length = job->input.columns;
    const int64_t at_once = clamp_i64(MOST_ELEMENTS / length, 1, MOST_ROWS);
    for (int64_t first = 0; first < job->input.rows; first += at_once) {
        Rescaling rows[MOST_ROWS];
        int64_t count = min_i64(at_once, job->input.rows - first);
        float *output = finish->output + first * finish->output_pitch;
        for (int64_t i = 0; i < count; i++) {
            const float *source = job->input.data + (first + i) * job->input.pitch;
            rows[i] = (Rescaling){source, find_centre(job->op, source, length), 1, 0};
        }
        for (int64_t i = 0; i < count; i++) {
            if (job->op == ROW_SOFTMAX || job->op == ROW_LOG_SOFTMAX) {
                measure_softmax(job, &rows[i], output + i * finish->output_pitch);
            } else {
                float squares = fold_row(FOLD_SQUARES, rows[i].source, length, rows[i].centre);
                rows[i].factor = 1 / sqrtf(squares / (float)length + job->epsilon);
            }
        }
        for (int64_t i = 0; i < count; i++) {
            if (finish->scales != NULL) {
                rescale(finish, rows[i], output + i * finish->output_pitch, length, true);
            } else {
                rescale(finish, rows[i], output + i * finish->output_pitch, length, false);
            }
        }
    }
}
