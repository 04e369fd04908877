#include "kernel_drawing.h"

#include "base/integers.h"
#include "graph/map.h"
#include "graph/views.h"
#include "harness.h"

#include <float.h>
#include <math.h>

double draw_unit(void) {
    return random_float(-1, 1);
}

double draw_half(void) {
    return (double)random_between(-4, 4) / 2;
}

double draw_small_integer(void) {
    return (double)random_below(4);
}

double draw_small(void) {
    return random_float(-0.125F, 0.125F);
}

double draw_wide(void) {
    return random_float(-20, 20);
}

double draw_with_specials(void) {
    static const double specials[] = {NAN, INFINITY, -INFINITY};
    return random_below(200) == 0 ? specials[random_below(COUNT_OF(specials))] : draw_wide();
}

double draw_with_ties(void) {
    return rint(draw_with_specials());
}

double draw_any_float(void) {
    static const double edges[] = {0,   -0.0, NAN,  INFINITY,  -INFINITY, FLT_MAX, -FLT_MAX, 1e-40,
                                   0.5, -0.5, 2.5,  8388607.5, 3.92,      9,       88.7,     88.8,
                                   -87, -88,  -100, -104,      1,         -1};
    switch (random_below(4)) {
    case 0:
        return edges[random_below(COUNT_OF(edges))];
    case 1:
        return ldexp(draw_unit(), (int)random_between(-40, 40));
    case 2:
        return random_float(-100, 100);
    default:
        return random_float(-5, 5);
    }
}

int64_t draw_size(int64_t most) {
    return random_below(40) == 0 ? 0 : random_between(1, most);
}

Shape draw_shape(int least_rank, int most_rank, int64_t longest) {
    Shape shape = {(int)random_between(least_rank, most_rank), {0}};
    int64_t long_axis = random_below(2) == 0 ? shape.rank - 1 : random_below(MAX_RANK / 3);
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = draw_size(axis == long_axis ? longest : 5);
    }
    return shape;
}

Shape with_some_broadcast(Shape shape) {
    for (int axis = 0; axis < shape.rank; axis++) {
        shape.dims[axis] = random_below(3) == 0 ? 1 : shape.dims[axis];
    }
    return shape;
}

Tensor *floats(Trial *trial, Shape shape) {
    return strided_input(trial, LICHEN_F32, shape, draw_unit);
}

Tensor *factors(Trial *trial, Shape shape, int64_t depth) {
    return strided_input(trial, LICHEN_F32, shape, depth > LONG_SUM ? draw_half : draw_unit);
}

static Tensor *column_term(Trial *trial, Graph *graph, Shape shape) {
    return random_below(3) == 0 ? lc_scalar(graph, LICHEN_F32, draw_unit()) : floats(trial, shape);
}

Tensor *with_epilogue(Trial *trial, Graph *graph, Tensor *x, int channel_axis) {
    Shape per_channel = x->shape;
    for (int axis = 0; axis < x->shape.rank; axis++) {
        per_channel.dims[axis] = axis == channel_axis ? x->shape.dims[axis] : 1;
    }
    if (random_below(6) == 0) {
        x = lc_binary(graph, MAP_MULTIPLY, x, floats(trial, with_some_broadcast(x->shape)));
    }
    if (random_below(3) > 0) {
        x = lc_binary(graph, MAP_ADD, x, floats(trial, per_channel));
    }
    if (random_below(4) == 0) {
        x = lc_binary(graph, MAP_MULTIPLY, x, column_term(trial, graph, per_channel));
        x = random_below(2) == 0
                ? x
                : lc_binary(graph, MAP_ADD, x, column_term(trial, graph, per_channel));
    }
    if (random_below(3) == 0) {
        AxisOrder order = lc_tensor_order(x);
        Tensor *residual = floats(trial, lc_permute(graph, x, &order)->shape);
        x = lc_binary(graph, MAP_ADD, lc_unpermute(graph, residual, &order), x);
    }
    switch (random_below(8)) {
    case 5:
        return lc_binary(graph, MAP_LEAK, x, column_term(trial, graph, per_channel));
    case 4: {
        Tensor *gate =
            lc_with_number(graph, MAP_ADD, lc_with_number(graph, MAP_MULTIPLY, x, 0.25), 0.5);
        gate = lc_with_number(graph, MAP_MIN, lc_with_number(graph, MAP_MAX, gate, 0), 1);
        return lc_binary(graph, MAP_MULTIPLY, x, gate);
    }
    case 0:
        return lc_with_number(graph, MAP_MAX, x, 0);
    case 1:
        return lc_with_number(graph, MAP_MIN, lc_with_number(graph, MAP_MAX, x, -0.5), 0.75);
    case 2:
        return lc_binary(graph, MAP_MULTIPLY, x, lc_unary(graph, MAP_SIGMOID, x));
    case 3:
        return lc_row_major(graph, lc_move_axis(graph, x, 0, x->shape.rank > 1 ? -2 : 0));
    default:
        return x;
    }
}

Window draw_window(Shape *input, int64_t channels) {
    static const int ranks[] = {1, 2, 2, 2, 3};
    Window window = {.rank = ranks[random_below(COUNT_OF(ranks))]};
    *input = (Shape){2 + window.rank, {draw_size(2), channels}};
    for (int i = 0; i < window.rank; i++) {
        WindowAxis *axis = &window.axes[i];
        bool is_last = i == window.rank - 1;
        axis->size = random_between(1, is_last ? 5 : 3);
        axis->stride = random_below(2) == 0 ? 1 : random_between(1, 3);
        axis->dilation = random_below(5) == 0 ? 2 : 1;
        axis->pad_before = random_below(2) == 0 ? 0 : random_between(0, 3);
        axis->pad_after = random_below(2) == 0 ? 0 : random_between(0, 3);
        int64_t least = (axis->size - 1) * axis->dilation + 1 - axis->pad_before - axis->pad_after;
        input->dims[2 + i] = max_i64(least, 1) + random_below(is_last ? 13 : 3);
    }
    return window;
}

Tensor *image(Trial *trial, Graph *graph, Shape shape, double (*draw)(void)) {
    if (random_below(4) == 0) {
        return strided_input(trial, LICHEN_F32, shape, draw);
    }
    Shape channels_last = shape;
    for (int axis = 1; axis < shape.rank; axis++) {
        channels_last.dims[axis] = shape.dims[axis + 1 < shape.rank ? axis + 1 : 1];
    }
    return lc_move_axis(graph, strided_input(trial, LICHEN_F32, channels_last, draw), -1, 1);
}
