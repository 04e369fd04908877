/* Convolution with the user's kernel, which is centred as SciPy centres it. */
#include "filters/stencil_stage.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { LONGEST_SIDE = 1024 };

/* It is turned round, to be used as a correlation. */
typedef struct Weights {
    float *items;
    int64_t height;
    int64_t width;
} Weights;

static Weights read_kernel(const ImageStage *stage) {
    const Setting *kernel = lc_stage_setting(stage, "kernel");
    if (kernel->shape.rank > 2) {
        lc_stage_refuse(stage, "'kernel' has %d axes; expected two", kernel->shape.rank);
    }
    int64_t height = kernel->shape.rank == 2 ? kernel->shape.dims[0] : 1;
    int64_t width = kernel->count / height;
    if (height > LONGEST_SIDE || width > LONGEST_SIDE) {
        lc_abandon(stage->attempt, LICHEN_ERROR_LIMIT,
                   "'kernel' is %" PRId64 "x%" PRId64 "; the limit is %d a side", width, height,
                   LONGEST_SIDE);
    }
    float *items = ALLOCATE(stage->attempt, float, (size_t)kernel->count);
    for (int64_t i = 0; i < kernel->count; i++) {
        if (!(fabs(kernel->numbers[i]) <= FLT_MAX)) {
            lc_stage_refuse(stage,
                            "'kernel' is not a finite float32 in row %" PRId64 ", column %" PRId64,
                            i / width, i % width);
        }
        items[kernel->count - 1 - i] = lc_stencil_weight(kernel->numbers[i]);
    }
    return (Weights){items, height, width};
}

/* Euclid's method is exact on floats too. */
static double common_divisor(double a, double b) {
    while (b != 0) {
        double remainder = fmod(a, b);
        a = b;
        b = remainder;
    }
    return fabs(a);
}

/* Takes the column and the row through the largest weight. The column loses its common divisor, so
 * that a kernel such as a binomial has exact factors, and its ties round as they should. */
static void guess_factors(const Weights *kernel, float *column, float *row) {
    int64_t largest = 0;
    for (int64_t i = 0; i < kernel->height * kernel->width; i++) {
        largest = fabsf(kernel->items[i]) > fabsf(kernel->items[largest]) ? i : largest;
    }
    double pivot = kernel->items[largest];
    if (pivot == 0) {
        return;
    }
    const float *pivot_column = kernel->items + largest % kernel->width;
    const float *pivot_row = kernel->items + largest - largest % kernel->width;
    double divisor = 0;
    for (int64_t y = 0; y < kernel->height; y++) {
        divisor = common_divisor(pivot_column[y * kernel->width], divisor);
    }
    /* A power of two brings the column back to about 1. */
    divisor = ldexp(divisor, ilogb(pivot / divisor));
    for (int64_t y = 0; y < kernel->height; y++) {
        column[y] = lc_stencil_weight(pivot_column[y * kernel->width] / divisor);
    }
    for (int64_t x = 0; x < kernel->width; x++) {
        row[x] = lc_stencil_weight(pivot_row[x] / (pivot / divisor));
    }
}

/* Whether their product is the kernel, but for the rounding of floats. */
static bool are_factors(const Weights *kernel, const float *column, const float *row) {
    double error = 0;
    double magnitude = 0;
    for (int64_t y = 0; y < kernel->height; y++) {
        for (int64_t x = 0; x < kernel->width; x++) {
            double weight = kernel->items[y * kernel->width + x];
            error += fabs(weight - (double)column[y] * row[x]);
            magnitude += fabs(weight);
        }
    }
    return error <= 2 * FLT_EPSILON * magnitude;
}

static StencilReach reach_of(int64_t taps) {
    return (StencilReach){(int32_t)((taps - 1) / 2), (int32_t)(taps / 2)};
}

static void prepare(ImageStage *stage) {
    Weights kernel = read_kernel(stage);
    float *factors = ALLOCATE(stage->attempt, float, (size_t)(kernel.height + kernel.width));
    guess_factors(&kernel, factors, factors + kernel.height);
    bool is_separable = are_factors(&kernel, factors, factors + kernel.height);
    Stencil stencil = {is_separable ? STENCIL_SEPARABLE : STENCIL_MATRIX,
                       lc_stage_result_type(stage), .down = reach_of(kernel.height),
                       .across = reach_of(kernel.width)};
    memcpy(lc_plan_stencil(stage, &stencil), is_separable ? factors : kernel.items,
           (size_t)lc_stencil_weight_count(&stencil) * sizeof(float));
    stage->plan.fixed_bytes += kernel.height * kernel.width * (int64_t)sizeof(float);
}

const StageKind lc_convolve_filter = {
    {"convolve", "Convolves with a kernel",
     SETTINGS(TENSOR_SETTING("kernel", NULL, "the weights, which are used as they are"),
              RESULT_TYPE_SETTING),
     0},
    prepare,
    .build = lc_build_stencil};
