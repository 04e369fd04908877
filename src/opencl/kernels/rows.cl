/* Softmax and normalisation. A group takes one row. */

enum { ROW_SOFTMAX, ROW_LOG_SOFTMAX, ROW_NORMALIZE, ROW_NORMALIZE_RMS };

/* A long sum is a sum of sums this long, which keeps its rounding error small. */
#define PART (64 * GROUP)

#define SUM_OVER_ROW(total, term)                                                                  \
    float total = 0.0f;                                                                            \
    for (int first = item; first < length; first += PART) {                                        \
        float part = 0.0f;                                                                         \
        for (int i = first; i < min(length, first + PART); i += GROUP) {                           \
            part += (term);                                                                        \
        }                                                                                          \
        total += part;                                                                             \
    }                                                                                              \
    total = fold_group(total, false, shared)

/* Gives every item the sum of all their values, or the greatest. */
float fold_group(float value, bool takes_greatest, __local float *shared) {
#if GROUP > 1
    int item = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[item] = value;
    for (int width = GROUP / 2; width > 0; width /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < width) {
            float other = shared[item + width];
            shared[item] = takes_greatest ? fmax(shared[item], other) : shared[item] + other;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    value = shared[0];
#endif
    return value;
}

IN_GROUPS_OF(GROUP)
__kernel void run_0(int first_group, int length, float epsilon, __global const float *input,
                    int8 input_layout, EMITTED) {
    __local float shared[GROUP];
    const int item = get_local_id(0);
    int8 place = (int8)(0);
    place.s5 = GROUP_INDEX;
    __global const float *row = input + locate(input_layout, place);
    float centre = 0.0f;
    float factor = 1.0f;
    float offset = 0.0f;
    if (ROW_OP == ROW_SOFTMAX || ROW_OP == ROW_LOG_SOFTMAX) {
        centre = -INFINITY;
        for (int i = item; i < length; i += GROUP) {
            centre = fmax(centre, row[i]);
        }
        centre = fold_group(centre, true, shared);
    }
    if (ROW_OP == ROW_SOFTMAX) {
        SUM_OVER_ROW(sum, exp(row[i] - centre));
        factor = 1.0f / sum;
    } else if (ROW_OP == ROW_LOG_SOFTMAX) {
        /* Summing without the peak's 1 keeps the digits of a probability near 1. */
        SUM_OVER_ROW(peaks, row[i] - centre == 0.0f ? 1.0f : 0.0f);
        SUM_OVER_ROW(others, row[i] - centre == 0.0f ? 0.0f : exp(row[i] - centre));
        offset = log1p(others + (peaks - 1.0f));
    } else {
        if (ROW_OP == ROW_NORMALIZE) {
            SUM_OVER_ROW(sum, row[i]);
            centre = sum / length;
        }
        SUM_OVER_ROW(squares, (row[i] - centre) * (row[i] - centre));
        factor = 1.0f / sqrt(squares / length + epsilon);
    }
    for (int i = item; i < length; i += GROUP) {
        float x = row[i] - centre;
        emit(PASSED, place, i, (ROW_OP == ROW_SOFTMAX ? exp(x) : x) * factor - offset);
    }
}
