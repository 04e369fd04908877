/* Co-occurrence's sliding sums against its reference, which builds each window's matrix anew. */
#include "graph/cooccurrence.h"
#include "graph/map.h"
#include "graph/views.h"
#include "harness.h"
#include "kernel_trial.h"

#include <math.h>

/* How levels are drawn. Each is the one before it again, but for a chance of one in `run`. */
static struct {
    int64_t bins;
    int64_t run;
    int64_t gaps; /* In a hundred. */
    bool is_extreme;
    int64_t level;
} drawing;

static double draw_level(void) {
    if (random_below(100) < drawing.gaps) {
        return (double)random_between(LEVEL_NO_DATA, LEVEL_LEFT_OUT);
    }
    if (random_below(drawing.run) == 0) {
        drawing.level = drawing.is_extreme ? 1 + random_below(2) * (drawing.bins - 1)
                                           : random_between(1, drawing.bins);
    }
    return (double)drawing.level;
}

static Tensor *draw_levels(Trial *trial, Shape shape, int64_t bins) {
    static const int64_t runs[] = {1, 1, 3, 40, 5000};
    static const int64_t gaps[] = {0, 0, 5, 70};
    drawing.bins = bins;
    drawing.run = runs[random_below(COUNT_OF(runs))];
    drawing.gaps = gaps[random_below(COUNT_OF(gaps))];
    drawing.is_extreme = random_below(4) == 0;
    drawing.level = bins;
    return strided_input(trial, LICHEN_I16, shape, draw_level);
}

static Cooccurrence draw_texture(int64_t least_radius, int64_t most_radius, int64_t most_offsets) {
    static const int32_t bins[] = {2, 3, 8, 8, 16, 17, 32, 64, 100, 256};
    Cooccurrence texture = {0};
    texture.bins = bins[random_below(COUNT_OF(bins))];
    texture.radius_x = (int32_t)random_between(least_radius, most_radius);
    texture.radius_y = (int32_t)random_between(least_radius, most_radius);
    texture.takes_mean = (int32_t)random_below(2);
    texture.has_no_data = (int32_t)random_below(2);
    texture.offset_count = (int32_t)random_between(1, most_offsets);
    for (int i = 0; i < texture.offset_count; i++) {
        texture.offsets[i].x = (int32_t)random_between(-3, 3);
        texture.offsets[i].y = (int32_t)random_between(-3, 3);
    }
    for (int32_t feature = 0; feature < TEXTURE_FEATURE_COUNT; feature++) {
        int64_t place = random_below(feature + 1);
        texture.features[feature] = texture.features[place];
        texture.features[place] = feature;
    }
    texture.feature_count =
        random_below(2) == 0 ? TEXTURE_FEATURE_COUNT : (int32_t)random_between(1, 4);
    return texture;
}

/* The shade is a difference of cubes of the levels, so its error is in proportion to those. */
static Tensor *describe(Graph *graph, Tensor *levels, const Cooccurrence *texture, int64_t height,
                        int64_t width) {
    Tensor *features = lc_cooccurrence(graph, levels, texture, height, width);
    int64_t count = tensor_dim(features, 2);
    float *units = ALLOCATE(graph->attempt, float, (size_t)count);
    for (int64_t i = 0; i < count; i++) {
        bool is_shade = texture->features[i % texture->feature_count] == TEXTURE_SHADE;
        units[i] = is_shade ? powf((float)texture->bins, 3) / 64 : 1;
    }
    return lc_binary(graph, MAP_DIVIDE, features,
                     lc_constant(graph, LICHEN_F32, SHAPE(count), units));
}

static Tensor *describe_part(Trial *trial, Graph *graph, Cooccurrence texture, int64_t bands,
                             int64_t height, int64_t width) {
    texture.top = (int32_t)random_below(2 * texture.radius_y + 1);
    texture.left = (int32_t)random_below(2 * texture.radius_x + 1);
    int64_t rows = texture.top + height + random_below(2 * texture.radius_y + 1);
    int64_t columns = texture.left + width + random_below(2 * texture.radius_x + 1);
    Tensor *levels = draw_levels(trial, SHAPE(bands, rows, columns), texture.bins);
    return describe(graph, levels, &texture, height, width);
}

static Tensor *build_small(Trial *trial, Graph *graph) {
    Cooccurrence texture = draw_texture(0, 4, 3);
    int64_t bands = random_between(1, 2);
    int64_t height = random_between(1, 8);
    return describe_part(trial, graph, texture, bands, height, random_between(1, 40));
}

static Tensor *build_several_strips(Trial *trial, Graph *graph) {
    Cooccurrence texture = draw_texture(1, 5, 1);
    return describe_part(trial, graph, texture, 1, 3, random_between(245, 600));
}

static Tensor *build_tall(Trial *trial, Graph *graph) {
    Cooccurrence texture = draw_texture(1, 3, 2);
    return describe_part(trial, graph, texture, 1, random_between(60, 100), 9);
}

static Tensor *build_medium(Trial *trial, Graph *graph) {
    Cooccurrence texture = draw_texture(3, 20, 2);
    return describe_part(trial, graph, texture, 1, 4, random_between(1, 20));
}

/* Every sum is near its limit, and the entropy ignores rare entries. */
static Tensor *build_largest(Trial *trial, Graph *graph) {
    enum { SIDE = 2 * MOST_TEXTURE_RADIUS + 6 };
    Cooccurrence texture = draw_texture(MOST_TEXTURE_RADIUS, MOST_TEXTURE_RADIUS, 1);
    texture.top = MOST_TEXTURE_RADIUS + 1;
    texture.left = MOST_TEXTURE_RADIUS + 1;
    return describe(graph, draw_levels(trial, SHAPE(1, SIDE, SIDE), texture.bins), &texture, 2, 2);
}

static void try_windows(Tensor *(*build)(Trial *, Graph *), int repeats) {
    try_case(&(TrialCase){build, "cooccurrence", .repeats = repeats, .of_itself = 1e-5,
                          .absolute = 2e-5});
}

static void small_windows(void) {
    try_windows(build_small, 60);
    try_windows(build_several_strips, 8);
    try_windows(build_tall, 6);
}

static void large_windows(void) {
    try_windows(build_medium, 20);
    try_windows(build_largest, 16);
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {TEST(small_windows), TEST(large_windows)};
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
