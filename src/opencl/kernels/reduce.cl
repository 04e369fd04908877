/* Reductions. A group takes `width` outputs, and its items share out the terms of each. */

enum {
    REDUCE_SUM,
    REDUCE_MEAN,
    REDUCE_PRODUCT,
    REDUCE_MIN,
    REDUCE_MAX,
    REDUCE_FIRST_ARGMIN,
    REDUCE_FIRST_ARGMAX,
    REDUCE_LAST_ARGMIN,
    REDUCE_LAST_ARGMAX
};

/* A long sum is a sum of sums this long, which keeps its rounding error small. */
#define PART 64

typedef struct {
    float value;
    int position; /* Negative if it has no terms yet. */
} Result;

Result merge(int op, Result a, Result b) {
    if (a.position < 0 || b.position < 0) {
        return a.position < 0 ? b : a;
    }
    if (op <= REDUCE_PRODUCT) {
        a.value = op == REDUCE_PRODUCT ? a.value * b.value : a.value + b.value;
        return a;
    }
    if (a.value == b.value || (isnan(a.value) && isnan(b.value))) {
        return (a.position < b.position) == (op < REDUCE_LAST_ARGMIN) ? a : b;
    }
    bool seeks_least = op == REDUCE_MIN || op == REDUCE_FIRST_ARGMIN || op == REDUCE_LAST_ARGMIN;
    return isnan(a.value) || (seeks_least ? a.value < b.value : a.value > b.value) ? a : b;
}

/* The last of each set of sizes is their product. */
IN_GROUPS_OF(GROUP)
__kernel void run_0(int first_group, int op, int width, int8 kept_sizes, int8 reduced_sizes,
                    __global const float *input, int8 kept_layout, int8 reduced_layout, EMITTED) {
    const int item = get_local_id(0);
    const int height = GROUP / width;
    const int index = GROUP_INDEX * width + item % width;
    const int8 place = place_of(min(index, kept_sizes.s7 - 1), kept_sizes);
    const int start = locate(kept_layout, place);
    Result total = {0.0f, -1};
    for (int first = item / width; first < reduced_sizes.s7; first += PART * height) {
        Result part = {0.0f, -1};
        for (int i = first; i < min(reduced_sizes.s7, first + PART * height); i += height) {
            Result term = {input[start + locate(reduced_layout, place_of(i, reduced_sizes))], i};
            part = merge(op, part, term);
        }
        total = merge(op, total, part);
    }
#if GROUP > 1
    __local Result shared[GROUP];
    shared[item] = total;
    for (int distance = GROUP / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < distance && distance >= width) {
            total = merge(op, total, shared[item + distance]);
            shared[item] = total;
        }
    }
#endif
    if (item < width && index < kept_sizes.s7) {
        float value = op == REDUCE_MEAN ? total.value / reduced_sizes.s7 : total.value;
        emit(PASSED, place, 0, op > REDUCE_MAX ? (Value)total.position : (Value)value);
    }
}
