/* Steps that are joined or that share a buffer, against their references run one by one. */
#include "graph/map.h"
#include "graph/movement.h"
#include "graph/reduce.h"
#include "graph/views.h"
#include "harness.h"
#include "kernel_drawing.h"

#include <math.h>

/* ---- Chains --------------------------------------------------------------------------------- */

/* Its terms are exact, so rounding errors do not build up along a chain. */
static Tensor *add_link(Trial *trial, Graph *graph, Tensor *x) {
    Shape unused;
    Window window = draw_window(&unused, 1);
    window.rank = x->shape.rank - 2;
    Shape weights = x->shape;
    for (int i = 0; i < window.rank; i++) {
        WindowAxis *axis = &window.axes[i];
        bool fits = axis->size > 0 && tensor_dim(x, 2 + i) >= axis->size * axis->dilation;
        *axis = fits ? *axis : (WindowAxis){1, 1, 1, 0, 0};
        weights.dims[2 + i] = axis->size;
    }
    if (random_below(5) == 0) {
        return lc_pool(graph, POOL_SUM, x, &window);
    }
    int64_t groups = random_below(2) == 0 ? tensor_dim(x, 1) : 1;
    weights.dims[0] = groups > 1 ? groups : random_between(2, 18);
    weights.dims[1] /= groups;
    x = lc_convolve(graph, x, dense_input(trial, LICHEN_F32, weights, draw_half), &window, groups);
    return lc_with_number(graph, MAP_MIN, lc_with_number(graph, MAP_MAX, x, -4), 4);
}

static Tensor *build_windows_in_a_row(Trial *trial, Graph *graph) {
    Shape shape = SHAPE(random_between(1, 2), random_between(2, 5), 0, 0);
    shape.dims[2] = random_between(60, 120);
    shape.dims[3] = random_between(10, 24);
    Tensor *x = image(trial, graph, shape, draw_half);
    for (int64_t left = random_between(2, 4); left > 0; left--) {
        x = add_link(trial, graph, x);
    }
    return with_epilogue(trial, graph, x, 1);
}

/* A gate for each image and channel, or a batch norm and its activation. */
static Tensor *build_map_and_windows(Trial *trial, Graph *graph) {
    Shape shape = SHAPE(random_between(1, 2), random_between(60, 90), 14, 0);
    shape.dims[3] = random_between(6, 9);
    Tensor *x = lc_move_axis(graph, dense_input(trial, LICHEN_F32, shape, draw_half), -1, 1);
    Shape gates = SHAPE(random_between(1, shape.dims[0]), shape.dims[3], 1, 1);
    x = lc_binary(graph, MAP_MULTIPLY, x, dense_input(trial, LICHEN_F32, gates, draw_half));
    if (random_below(2) == 0) {
        x = lc_binary(graph, MAP_ADD, x, dense_input(trial, LICHEN_F32, gates, draw_half));
        x = lc_with_number(graph, MAP_MAX, x, 0);
    }
    x = add_link(trial, graph, x);
    return random_below(3) == 0 ? add_link(trial, graph, x) : x;
}

static void chains(void) {
    try_case(&(TrialCase){build_windows_in_a_row, "conv_chain", .repeats = 16, .of_largest = 1e-5,
                          .cache_bytes = 40 << 10});
    try_case(&(TrialCase){build_map_and_windows, "conv_chain", .repeats = 16, .of_largest = 1e-5,
                          .cache_bytes = 32 << 10});
}

/* ---- Attention ------------------------------------------------------------------------------ */

/* With few keys, it now and then hides them all. */
static double draw_mask(void) {
    return random_below(2) == 0 ? -INFINITY : draw_half();
}

static Tensor *build_attention(Trial *trial, Graph *graph) {
    int64_t heads = random_between(1, 4);
    int64_t queries = random_between(2, 110);
    int64_t keys = random_between(2, random_below(3) == 0 ? 3 : 50);
    int64_t features = random_between(2, 20);
    Tensor *left = floats(trial, SHAPE(heads, queries, features));
    Tensor *x = lc_matmul(graph, left, floats(trial, SHAPE(heads, features, keys)));
    if (random_below(2) == 0) {
        x = lc_with_number(graph, random_below(2) == 0 ? MAP_DIVIDE : MAP_MULTIPLY, x, 1.7);
    }
    if (random_below(3) > 0) {
        Shape mask = with_some_broadcast(SHAPE(heads, queries, keys));
        x = lc_binary(graph, MAP_ADD, x, dense_input(trial, LICHEN_F32, mask, draw_mask));
    }
    x = lc_softmax(graph, x, -1);
    if (random_below(2) == 0) {
        Tensor *is_nan = lc_unary(graph, MAP_NOT, lc_binary(graph, MAP_EQUAL, x, x));
        x = lc_select(graph, is_nan, lc_scalar(graph, LICHEN_F32, random_below(4) == 0), x);
    }
    x = lc_matmul(graph, x, floats(trial, SHAPE(heads, keys, features)));
    return with_epilogue(trial, graph, x, 2);
}

static void attention(void) {
    try_case(&(TrialCase){build_attention, "attention", .repeats = 60, .of_largest = 1e-5});
}

/* ---- Concatenation in place ----------------------------------------------------------------- */

static Tensor *add_branch(Trial *trial, Graph *graph, Tensor *x) {
    Window window = {.rank = 2, .axes = {{1, 1, 1, 0, 0}, {1, 1, 1, 0, 0}}};
    if (random_below(2) == 0) {
        window.axes[1] = (WindowAxis){3, 1, 1, 1, 1};
    }
    int64_t kind = random_below(5);
    if (kind == 0 && tensor_dim(x, 1) < 40) {
        return lc_pool(graph, POOL_MAX, x, &window);
    }
    Shape weights = SHAPE(random_between(14, 24), tensor_dim(x, 1), 1, window.axes[1].size);
    x = lc_convolve(graph, x, dense_input(trial, LICHEN_F32, weights, draw_half), &window, 1);
    return lc_unary(graph, MAP_FLOOR,
                    lc_with_number(graph, MAP_MIN, lc_unary(graph, MAP_ABS, x), 3));
}

/* Each layer reads all before it, which are joined at once or one by one. */
static Tensor *build_dense_block(Trial *trial, Graph *graph) {
    Shape shape = SHAPE(random_between(1, 2), 17, 3, 5);
    Tensor *layers[4] = {add_branch(trial, graph, image(trial, graph, shape, draw_half))};
    Tensor *joined = layers[0];
    for (int count = 1; count < 4; count++) {
        layers[count] = add_branch(trial, graph, joined);
        Tensor *pair[] = {joined, layers[count]};
        joined = random_below(2) == 0 ? lc_concat(graph, pair, 2, 1)
                                      : lc_concat(graph, layers, count + 1, 1);
    }
    switch (random_below(4)) {
    case 0:
        return lc_concat(graph, (Tensor *[]){joined, joined}, 2, (int)random_below(4));
    case 1:
        return lc_binary(graph, MAP_ADD, joined, lc_reduce(graph, REDUCE_SUM, layers[1], 7 << 1));
    default:
        return joined;
    }
}

static void concatenation(void) {
    try_case(&(TrialCase){build_dense_block, "conv_gemm", .repeats = 40});
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {TEST(chains), TEST(attention), TEST(concatenation)};
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
