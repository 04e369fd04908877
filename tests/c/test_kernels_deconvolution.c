/* Deconvolution by FFT against the reference, which sums tap by tap. */
#include "graph/deconvolution.h"
#include "harness.h"
#include "kernel_trial.h"

#include "graph/map.h"

/* Of the case that is being tried. */
static bool is_weighted;

static double draw_light(void) {
    return random_float(0.2F, 2);
}

static double draw_mark(void) {
    return random_below(5) > 0;
}

static Tensor *build(Trial *trial, Graph *graph, Shape shape, Shape taps, int64_t iterations) {
    static const PadMode edges[] = {PAD_CONSTANT, PAD_REFLECT, PAD_WRAP};
    Deconvolution settings = {iterations, .variation = random_below(2) == 0 ? 0.02F : 0};
    for (int axis = 0; axis < VOLUME_AXES; axis++) {
        int64_t size = shape.dims[1 + axis];
        bool is_cropped = random_below(3) == 0;
        settings.centre[axis] = (taps.dims[axis] - random_below(2)) / 2;
        settings.edges[axis] = edges[random_below(COUNT_OF(edges))];
        settings.count[axis] = is_cropped ? random_between(1, size) : size;
        settings.first[axis] = random_between(0, size - settings.count[axis]);
    }
    Tensor *observed = strided_input(trial, LICHEN_F32, shape, draw_light);
    Tensor *start =
        dense_input(trial, LICHEN_F32, random_below(2) == 0 ? shape : SCALAR_SHAPE, draw_light);
    Tensor *marks = is_weighted ? dense_input(trial, LICHEN_F32, shape, draw_mark) : NULL;
    Tensor *psf =
        lc_with_number(graph, MAP_DIVIDE, dense_input(trial, LICHEN_F32, taps, draw_light),
                       (double)shape_count(&taps));
    observed = marks != NULL ? lc_binary(graph, MAP_MULTIPLY, observed, marks) : observed;
    return lc_copy(graph, lc_deconvolve(graph, observed, start, marks, psf, &settings), NULL);
}

/* An initialiser's order of evaluation is not fixed. */
static Shape draw_sizes(Shape most) {
    for (int axis = 0; axis < most.rank; axis++) {
        most.dims[axis] = random_between(1, most.dims[axis]);
    }
    return most;
}

static Tensor *build_within(Trial *trial, Graph *graph, Shape most, Shape most_taps) {
    Shape shape = draw_sizes(most);
    Shape taps = draw_sizes(most_taps);
    return build(trial, graph, shape, taps, random_between(1, 3));
}

static Tensor *build_plane(Trial *trial, Graph *graph) {
    bool is_wide = random_below(2) == 0;
    return build_within(trial, graph, is_wide ? SHAPE(2, 1, 8, 600) : SHAPE(2, 1, 600, 8),
                        SHAPE(1, 4, 4));
}

static Tensor *build_volume(Trial *trial, Graph *graph) {
    return build_within(trial, graph, SHAPE(2, 50, 6, 20), SHAPE(4, 3, 3));
}

static Tensor *build_within_psf(Trial *trial, Graph *graph) {
    return build_within(trial, graph, SHAPE(2, 3, 4, 4), SHAPE(7, 20, 20));
}

/* Its block is too large for a thread to have alone. */
static Tensor *build_large_psf(Trial *trial, Graph *graph) {
    return build(trial, graph, SHAPE(1, 1, 1, 2), SHAPE(54, 65, 65), 1);
}

static void try_builder(Tensor *(*builder)(Trial *, Graph *), int repeats) {
    is_weighted = false;
    try_case(&(TrialCase){builder, "deconvolve", .repeats = repeats, .of_largest = 4e-6});
    /* Dividing by a small weight magnifies the rounding of its transforms. */
    is_weighted = true;
    try_case(&(TrialCase){builder, "deconvolve", .repeats = repeats / 2,
                          .of_largest = 1e-6 / LEAST_WEIGHT});
}

static void planes(void) {
    try_builder(build_plane, 14);
}

static void volumes(void) {
    try_builder(build_volume, 10);
}

static void psfs_larger_than_the_image(void) {
    try_builder(build_within_psf, 8);
    try_builder(build_large_psf, 1);
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {TEST(planes), TEST(volumes), TEST(psfs_larger_than_the_image)};
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
