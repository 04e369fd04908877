/* The stencils' kernels, against their reference. */
#include "base/integers.h"
#include "graph/stencil.h"
#include "harness.h"
#include "kernel_drawing.h"

static double draw_byte(void) {
    return (double)random_below(UINT8_MAX + 1);
}

/* Their gradients seldom saturate. */
static double draw_dim_byte(void) {
    return (double)random_below(100);
}

static double draw_word(void) {
    return (double)random_below(20000);
}

/* Sums of bytes times these are exact in floats, and so are their ties. */
static double draw_exact_weight(void) {
    return (double)random_between(-2, 3) / 8;
}

static lichen_type draw_type(void) {
    static const lichen_type types[] = {LICHEN_U8, LICHEN_U16, LICHEN_F32};
    return types[random_below(COUNT_OF(types))];
}

static lichen_type draw_result_type(lichen_type type) {
    return random_below(3) == 0 ? LICHEN_F32 : type;
}

/* Narrower than a vector, ordinary, or wider than a strip. */
static Shape draw_image_shape(void) {
    int64_t bands = random_below(2) == 0 ? 1 : random_between(2, 6);
    switch (random_below(8)) {
    case 0:
        return SHAPE(random_between(1, 2), random_between(2100, 2400) / bands, bands);
    case 1:
    case 2:
        return SHAPE(random_between(1, 30), random_between(1, 5), bands);
    default:
        return SHAPE(random_between(1, 19), random_between(6, 200) / bands, bands);
    }
}

static int64_t draw_margin(int64_t size) {
    return random_below(2) == 0 ? 0 : random_below(min_i64(size, 12));
}

static Tensor *apply(Trial *trial, Graph *graph, Tensor *samples, const Stencil *stencil,
                     double (*draw_weight)(void)) {
    StencilCrop crop = {draw_margin(tensor_dim(samples, 0)), draw_margin(tensor_dim(samples, 1)),
                        tensor_dim(samples, 0), tensor_dim(samples, 1)};
    crop.height -= crop.top;
    crop.height -= draw_margin(crop.height);
    crop.width -= crop.left;
    crop.width -= draw_margin(crop.width);
    int64_t count = lc_stencil_weight_count(stencil);
    Tensor *weights = count > 0 ? dense_input(trial, LICHEN_F32, SHAPE(count), draw_weight) : NULL;
    return lc_stencil(graph, samples, stencil, &crop, weights);
}

static Tensor *draw_any_image(Trial *trial) {
    lichen_type type = draw_type();
    double (*draw_integer)(void) = type == LICHEN_U8 ? draw_dim_byte : draw_word;
    return dense_input(trial, type, draw_image_shape(),
                       type == LICHEN_F32 ? draw_with_specials : draw_integer);
}

/* ---- Sobel ---------------------------------------------------------------------------------- */

static Tensor *build_sobel(Trial *trial, Graph *graph) {
    Tensor *samples = draw_any_image(trial);
    Stencil stencil = {STENCIL_SOBEL, draw_result_type(samples->type), .down = {1, 1},
                       .across = {1, 1}};
    return apply(trial, graph, samples, &stencil, NULL);
}

/* The tolerance is far below one level of an integer. */
static void sobel(void) {
    try_case(&(TrialCase){build_sobel, "sobel", .repeats = 80, .of_largest = 1e-6});
}

/* ---- Weighted sums -------------------------------------------------------------------------- */

static StencilReach draw_reach(int64_t most) {
    int32_t before = (int32_t)random_between(0, most);
    return (StencilReach){before, before + (int32_t)random_below(2)};
}

static Tensor *build_sums(Trial *trial, Graph *graph, StencilOp op) {
    lichen_type type = draw_type();
    Tensor *samples = dense_input(trial, type, draw_image_shape(),
                                  type == LICHEN_F32 ? draw_with_ties : draw_byte);
    /* The reference takes the product of the two, so only one is long. */
    bool is_tall = random_below(2) == 0;
    Stencil stencil = {op, draw_result_type(type), .down = draw_reach(is_tall ? 12 : 1)};
    stencil.across = draw_reach(is_tall ? 1 : 40);
    return apply(trial, graph, samples, &stencil, draw_exact_weight);
}

static Tensor *build_matrix(Trial *trial, Graph *graph) {
    return build_sums(trial, graph, STENCIL_MATRIX);
}

static Tensor *build_separable(Trial *trial, Graph *graph) {
    return build_sums(trial, graph, STENCIL_SEPARABLE);
}

static void weighted_sums(void) {
    try_case(&(TrialCase){build_matrix, "stencil_matrix", .repeats = 40});
    try_case(&(TrialCase){build_separable, "stencil_separable", .repeats = 80});
}

static Tensor *build_waves(Trial *trial, Graph *graph) {
    Tensor *samples = dense_input(trial, draw_type(), draw_image_shape(), draw_byte);
    Stencil stencil = {STENCIL_WAVES, LICHEN_F32, .part_count = (int32_t)random_between(1, 2)};
    stencil.wave_count = (int32_t)random_between(1, 3);
    for (int wave = 0; wave < stencil.wave_count; wave++) {
        stencil.radii[wave] = (int32_t)random_between(1, 3);
        if (stencil.radii[wave] > stencil.down.before) {
            stencil.down = wave_reach(&stencil, wave);
        }
    }
    stencil.across = stencil.down;
    return apply(trial, graph, samples, &stencil, draw_exact_weight);
}

static void waves(void) {
    try_case(&(TrialCase){build_waves, "stencil_waves", .repeats = 20, .of_itself = 1e-6});
}

/* ---- Moments -------------------------------------------------------------------------------- */

static Tensor *build_moment(Trial *trial, Graph *graph, StencilOp op) {
    Tensor *samples = draw_any_image(trial);
    int32_t radius = (int32_t)random_between(1, 5);
    Stencil stencil = {op, op == STENCIL_MEAN ? draw_result_type(samples->type) : LICHEN_F32,
                       .down = {radius, radius}, .across = {radius, radius}};
    stencil.is_disc = (int32_t)random_below(2);
    return apply(trial, graph, samples, &stencil, NULL);
}

static Tensor *build_mean(Trial *trial, Graph *graph) {
    return build_moment(trial, graph, STENCIL_MEAN);
}

static Tensor *build_variance(Trial *trial, Graph *graph) {
    return build_moment(trial, graph, STENCIL_VARIANCE);
}

static void moments(void) {
    try_case(&(TrialCase){build_mean, "local_mean", .repeats = 40, .of_largest = 1e-6});
    try_case(&(TrialCase){build_variance, "local_variance", .repeats = 40, .of_itself = 1e-5});
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {TEST(sobel), TEST(weighted_sums), TEST(waves), TEST(moments)};
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
