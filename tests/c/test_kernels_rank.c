/* The kernels of rank filters and local binary patterns, against their references. */
#include "base/integers.h"
#include "graph/lbp.h"
#include "harness.h"
#include "kernel_trial.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* ---- Images --------------------------------------------------------------------------------- */

static double draw_byte(void) {
    return (double)random_below(UINT8_MAX + 1);
}

static double draw_word(void) {
    return (double)random_below(UINT16_MAX + 1);
}

/* These tie often. */
static double draw_level(void) {
    return (double)(127 * random_below(3));
}

static double draw_real(void) {
    return ldexp(random_float(-1, 1), (int)random_between(-30, 30));
}

static double draw_awkward(void) {
    static const double rare[] = {NAN, -NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX, -0.0};
    return random_below(150) == 0 ? rare[random_below(COUNT_OF(rare))] : draw_real();
}

static Tensor *draw_image(Trial *trial, Shape shape, bool is_tame) {
    static const lichen_type types[] = {LICHEN_U8, LICHEN_U16, LICHEN_F32, LICHEN_F32};
    double (*const draws[])(void) = {draw_byte, draw_word, draw_real,
                                     is_tame ? draw_word : draw_awkward};
    int64_t kind = random_below(COUNT_OF(types));
    return dense_input(trial, types[kind], shape, random_below(3) == 0 ? draw_level : draws[kind]);
}

/* Tiny, tall, wide or deep, with about `most` samples at most. */
static Shape draw_shape(int64_t most) {
    int64_t bands = random_below(2) == 0 ? 1 : random_between(2, 5);
    switch (random_below(5)) {
    case 0:
        return SHAPE(random_between(1, 4), random_between(1, 4), bands);
    case 1:
        return SHAPE(random_between(1, 2), random_between(1, most / 2 / bands + 1), bands);
    case 2:
        return SHAPE(random_between(1, 3), 2, random_between(1, most / 6));
    default: {
        int64_t height = random_between(1, 70);
        return SHAPE(height, random_between(1, most / height / bands + 1), bands);
    }
    }
}

static RankCrop draw_crop(const Shape *shape) {
    int64_t top = random_below(min_i64(shape->dims[0], 3));
    int64_t left = random_below(min_i64(shape->dims[1], 3));
    return (RankCrop){top, left, max_i64(shape->dims[0] - top - random_below(3), 1),
                      max_i64(shape->dims[1] - left - random_below(3), 1)};
}

/* ---- Rank filters --------------------------------------------------------------------------- */

/* Mesa's llvmpipe ends a kernel's loops after 65,535 turns in all. */
static bool has_short_loops(void) {
    return getenv("RUSTICL_ENABLE") != NULL && getenv("LICHEN_TEST_OPENCL_REPEATS") != NULL;
}

static RankWindow draw_window(int64_t radius) {
    const int64_t reaches[] = {2 * radius * radius, radius * radius + 1,
                               radius * radius + random_below(radius * radius)};
    return (RankWindow){radius, reaches[random_below(COUNT_OF(reaches))]};
}

static RankOp draw_extreme(void) {
    return random_below(2) == 0 ? RANK_MINIMUM : RANK_MAXIMUM;
}

/* The larger the window, the smaller the image, since the reference reads all of each window. */
static Tensor *build_filter(Trial *trial, Graph *graph, RankOp op, int64_t radius) {
    radius = has_short_loops() ? min_i64(radius, 4) : radius;
    int64_t most = has_short_loops() ? 40 : min_i64(30000 / (radius * radius), 5000);
    Shape shape = draw_shape(most);
    Tensor *image = draw_image(trial, shape, radius > 5 && random_below(2) == 0);
    RankWindow window = draw_window(radius);
    return lc_rank_filter(graph, op, image, window, draw_crop(&shape));
}

static Tensor *build_small_median(Trial *trial, Graph *graph) {
    return build_filter(trial, graph, RANK_MEDIAN, random_between(1, 2));
}

static Tensor *build_larger_median(Trial *trial, Graph *graph) {
    return build_filter(trial, graph, RANK_MEDIAN, random_between(3, 13));
}

static Tensor *build_extreme(Trial *trial, Graph *graph) {
    RankOp op = draw_extreme();
    return build_filter(trial, graph, op, random_between(1, random_below(2) == 0 ? 3 : 15));
}

/* An extreme of that size takes its bands in groups. */
static Tensor *build_largest(Trial *trial, Graph *graph) {
    RankOp op = random_below(2) == 0 ? RANK_MEDIAN : draw_extreme();
    Shape shape = op == RANK_MEDIAN ? SHAPE(3, 4, 1) : SHAPE(2, 2, 9);
    Tensor *image = draw_image(trial, shape, true);
    return lc_rank_filter(graph, op, image, draw_window(LARGEST_RANK_RADIUS),
                          (RankCrop){0, 0, shape.dims[0], shape.dims[1]});
}

static void small_medians(void) {
    try_case(&(TrialCase){build_small_median, "rank", .repeats = 60});
}

static void larger_medians(void) {
    try_case(&(TrialCase){build_larger_median, "rank", .repeats = 30});
}

static void extremes(void) {
    try_case(&(TrialCase){build_extreme, "rank", .repeats = 50});
}

static void largest_windows(void) {
    if (has_short_loops()) {
        skip_test("the driver cannot loop over so large a window");
        return;
    }
    try_case(&(TrialCase){build_largest, "rank", .repeats = 4});
}

/* ---- Local binary patterns ------------------------------------------------------------------ */

static Tensor *build_lbp(Trial *trial, Graph *graph, LbpMethod method) {
    static const double radii[] = {1, 1, 1, 0.5, 1.5, 2, 3.3, 60};
    LbpAttributes lbp = {.method = method, .radius = radii[random_below(COUNT_OF(radii))]};
    int64_t most_points = method <= LBP_ROR ? MOST_LBP_BITS : MOST_LBP_POINTS;
    lbp.point_count = random_below(2) == 0 ? 8 : random_between(1, most_points);
    /* The largest circle takes its bands in groups. */
    Shape shape = lbp.radius > 10 ? SHAPE(1, 62, 5) : draw_shape(12000 / (lbp.point_count + 4));
    Tensor *image = draw_image(trial, shape, method == LBP_VARIANCE);
    lbp.crop = draw_crop(&shape);
    int64_t highest = lc_lbp_highest_code(method == LBP_VARIANCE ? LBP_DEFAULT : method,
                                          method == LBP_VARIANCE ? MOST_LBP_BITS : lbp.point_count);
    return lc_lbp(graph, image, &lbp,
                  highest <= UINT8_MAX    ? LICHEN_U8
                  : highest <= UINT16_MAX ? LICHEN_U16
                                          : LICHEN_F32);
}

static Tensor *build_codes(Trial *trial, Graph *graph) {
    return build_lbp(trial, graph, (LbpMethod)random_below(LBP_VARIANCE));
}

static Tensor *build_variance(Trial *trial, Graph *graph) {
    return build_lbp(trial, graph, LBP_VARIANCE);
}

static void binary_patterns(void) {
    try_case(&(TrialCase){build_codes, "lbp", .repeats = 60});
    try_case(&(TrialCase){build_variance, "lbp", .repeats = 15, .of_largest = 2e-6});
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {TEST(small_medians), TEST(larger_medians), TEST(extremes),
                                     TEST(largest_windows), TEST(binary_patterns)};
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
