/* Operators that read a picture between its pixels, and the grids that say where. */
#include "graph/sample.h"
#include "onnx/ops/window_attributes.h"

/* Coordinates need more digits than the narrow floats have. */
static Tensor *coordinate_input(const Op *op, int index) {
    Tensor *input = op_input(op, index);
    lc_require_float(op->graph, input);
    return input->type == LICHEN_F64 ? input : lc_widen(op->graph, input);
}

/* Removes an axis, by taking one position on it. */
static Tensor *pick(Graph *graph, Tensor *tensor, int axis, int64_t position) {
    return lc_squeeze(graph, lc_slice(graph, tensor, axis, position, 1, 1), axis);
}

static Tensor *multiply_add(Graph *graph, Tensor *x, double factor, double term) {
    return lc_with_number(graph, MAP_ADD, lc_with_number(graph, MAP_MULTIPLY, x, factor), term);
}

/* From -1 and 1 at the ends. The steps are the specification's, so that ties round as they do. */
static Tensor *to_pixels(Graph *graph, Tensor *unit, int64_t size, bool aligns_corners) {
    Tensor *from_start = lc_with_number(graph, MAP_ADD, unit, 1);
    return aligns_corners ? lc_with_number(graph, MAP_MULTIPLY, from_start, (double)(size - 1) / 2)
                          : multiply_add(graph, from_start, (double)size / 2, -0.5);
}

static Tensor *lower_grid_sample(const Op *op) {
    static const SampleMode modes[] = {SAMPLE_LINEAR, SAMPLE_NEAREST, SAMPLE_CUBIC};
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    Tensor *grid = coordinate_input(op, 1);
    lc_require_rank(graph, x, "the input", 3, MAX_RANK);
    lc_require_rank(graph, grid, "the grid", x->shape.rank, x->shape.rank);
    int rank = x->shape.rank - 2;
    if (tensor_dim(grid, -1) != rank) {
        lc_reject(graph, "the grid has shape %s; expected %d coordinates on its last axis",
                  lc_shape_text(&grid->shape).text, rank);
    }
    bool aligns_corners = lc_op_flag(op, "align_corners", false);
    Tensor *coordinates[MAX_RANK];
    for (int i = 0; i < rank; i++) {
        Tensor *unit = pick(graph, grid, -1, rank - 1 - i);
        coordinates[i] = to_pixels(graph, unit, tensor_dim(x, 2 + i), aligns_corners);
    }
    const char *names = op->opset < 20 ? "bilinear nearest bicubic" : "linear nearest cubic";
    PadMode paddings[] = {PAD_CONSTANT, PAD_EDGE, aligns_corners ? PAD_REFLECT : PAD_SYMMETRIC};
    return lc_sample(graph, x, coordinates, modes[lc_op_choice(op, "mode", names)],
                     paddings[lc_op_choice(op, "padding_mode", "zeros border reflection")]);
}

/* Where each element along an axis lies, from -1 to 1. */
static Tensor *unit_positions(const Op *op, const Shape *shape, int axis, lichen_type type) {
    Graph *graph = op->graph;
    bool aligns_corners = lc_op_flag(op, "align_corners", false);
    double step = 2 / (double)max_i64(shape->dims[axis] - aligns_corners, 1);
    Tensor *positions = lc_cast(graph, lc_positions(graph, shape, axis), LICHEN_F64);
    return lc_cast(graph, multiply_add(graph, positions, step, aligns_corners ? -1 : step / 2 - 1),
                   type);
}

/* Each coordinate is a plane of its own, which is how GridSample reads them. */
static Tensor *lower_affine_grid(const Op *op) {
    Graph *graph = op->graph;
    Integers size = lc_op_input_integers(op, 1);
    Shape shape = lc_checked_shape(graph, size.items, size.count);
    Tensor *theta = coordinate_input(op, 0);
    int rank = shape.rank - 2;
    if (rank < 1 || !lc_shape_equal(&theta->shape, &SHAPE(shape.dims[0], rank, rank + 1))) {
        lc_reject(graph, "\"theta\" has shape %s, which does not fit the size %s",
                  lc_shape_text(&theta->shape).text, lc_shape_text(&shape).text);
    }
    Tensor *grid = lc_extend_rank(graph, pick(graph, theta, 2, rank), shape.rank);
    for (int i = 0; i < rank; i++) {
        Tensor *slope = lc_extend_rank(graph, pick(graph, theta, 2, rank - 1 - i), shape.rank);
        Tensor *positions = unit_positions(op, &shape, 2 + i, theta->type);
        grid = lc_binary(graph, MAP_ADD, grid, lc_binary(graph, MAP_MULTIPLY, slope, positions));
    }
    return lc_move_axis(graph, grid, 1, -1);
}

/* ---- DeformConv -------------------------------------------------------------------------------
 *
 * Sampling gives the taps of each position as a row, over which an ordinary convolution runs. */

/* [batch, channels, positions...]. */
static Shape deformed_shape(Graph *graph, const Tensor *x, const Window *window, int64_t channels) {
    Shape shape = x->shape;
    shape.dims[1] = channels;
    for (int i = 0; i < window->rank; i++) {
        shape.dims[2 + i] = lc_window_positions(graph, window, i, tensor_dim(x, 2 + i));
    }
    return lc_checked_shape(graph, shape.dims, shape.rank);
}

static void require_shape(Graph *graph, const Tensor *tensor, const char *name, Shape shape) {
    if (!lc_shape_equal(&tensor->shape, &shape)) {
        lc_reject(graph, "\"%s\" has shape %s; expected %s", name,
                  lc_shape_text(&tensor->shape).text, lc_shape_text(&shape).text);
    }
}

/* Where on one axis the taps lie without their offsets. `shape` is [taps..., positions...]. */
static Tensor *undeformed(Graph *graph, const Window *window, const Shape *shape, int i,
                          lichen_type type) {
    const WindowAxis *axis = &window->axes[i];
    Tensor *taps = lc_cast(graph, lc_positions(graph, shape, i), type);
    Tensor *positions = lc_cast(graph, lc_positions(graph, shape, window->rank + i), type);
    Tensor *sum =
        lc_binary(graph, MAP_ADD, multiply_add(graph, taps, (double)axis->dilation, 0),
                  multiply_add(graph, positions, (double)axis->stride, (double)-axis->pad_before));
    return lc_broadcast(graph, sum, *shape);
}

/* Gives [batch, channels, positions, taps]. */
static Tensor *sample_taps(const Op *op, const Window *window, int64_t taps) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    int64_t channels = tensor_dim(x, 1);
    int64_t groups = lc_op_integer(op, "offset_group", 1);
    if (groups < 1 || groups > channels || channels % groups != 0) {
        lc_reject(graph, "%" PRId64 " offset groups do not divide %" PRId64 " channels", groups,
                  channels);
    }
    Shape per_tap = deformed_shape(graph, x, window, multiply_saturating(groups, taps));
    Tensor *offsets = coordinate_input(op, 2);
    require_shape(graph, offsets, "offset",
                  deformed_shape(graph, x, window, per_tap.dims[1] * window->rank));

    int64_t batch = tensor_dim(x, 0);
    int64_t positions = shape_span(&per_tap, 2, per_tap.rank);
    Shape lattice = {.rank = 2 * window->rank};
    for (int i = 0; i < window->rank; i++) {
        lattice.dims[i] = window->axes[i].size;
        lattice.dims[window->rank + i] = per_tap.dims[2 + i];
    }
    offsets = lc_reshape(graph, offsets, SHAPE(batch * groups, taps, window->rank, positions));
    Tensor *coordinates[MAX_WINDOW_RANK];
    for (int i = 0; i < window->rank; i++) {
        Tensor *base = lc_reshape(graph, undeformed(graph, window, &lattice, i, offsets->type),
                                  SHAPE(taps, positions));
        Tensor *moved = lc_binary(graph, MAP_ADD, pick(graph, offsets, 2, i), base);
        coordinates[i] = lc_move_axis(graph, moved, 1, 2);
    }
    Shape grouped = x->shape;
    grouped.dims[0] = batch * groups;
    grouped.dims[1] = channels / groups;
    Tensor *rows =
        lc_sample(graph, lc_reshape(graph, x, grouped), coordinates, SAMPLE_LINEAR, PAD_CONSTANT);

    Tensor *mask = op_optional(op, 4);
    if (mask != NULL) {
        require_shape(graph, mask, "mask", per_tap);
        mask = lc_reshape(graph, mask, SHAPE(batch * groups, 1, taps, positions));
        rows = lc_binary(graph, MAP_MULTIPLY, rows, lc_move_axis(graph, mask, 2, 3));
    }
    rows = lc_reshape(graph, rows, SHAPE(batch, groups, channels / groups, positions, taps));
    rows = lc_transpose(graph, rows, (int64_t[]){0, 3, 4, 1, 2}, 5);
    return lc_move_axis(graph, lc_reshape(graph, rows, SHAPE(batch, positions, taps, channels)), -1,
                        1);
}

static Tensor *lower_deform_conv(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    Tensor *weights = op_input(op, 1);
    lc_require_float(graph, x);
    lc_require_rank(graph, weights, "the weight tensor", x->shape.rank, x->shape.rank);
    Window window = lc_op_explicit_window(op, weights);
    Shape kernel = weights->shape;
    for (int i = 0; i < window.rank; i++) {
        kernel.dims[2 + i] = window.axes[i].size;
    }
    require_shape(graph, weights, "W", kernel);

    int64_t taps = shape_span(&kernel, 2, kernel.rank);
    Window row = {.rank = 2, .axes = {{1, 1, 1, 0, 0}, {taps, 1, 1, 0, 0}}};
    weights = lc_reshape(graph, weights, SHAPE(kernel.dims[0], kernel.dims[1], 1, taps));
    Tensor *y = lc_convolve(graph, sample_taps(op, &window, taps), weights, &row,
                            lc_op_integer(op, "group", 1));
    y = lc_reshape(graph, y, deformed_shape(graph, x, &window, kernel.dims[0]));
    Tensor *bias = op_optional(op, 3);
    if (bias == NULL) {
        return y;
    }
    require_shape(graph, bias, "B", SHAPE(kernel.dims[0]));
    return lc_binary(graph, MAP_ADD, y, lc_per_channel(graph, bias, y));
}

#define DEFORM_CONV "dilations group kernel_shape offset_group pads strides"
#define GRID_SAMPLE "align_corners mode padding_mode"

static const Operator rows[] = {
    {"AffineGrid", 20, {2, 2}, {1, 1}, "align_corners", .lower = lower_affine_grid},
    {"DeformConv", 19, {3, 5}, {1, 1}, DEFORM_CONV, .lower = lower_deform_conv},
    {"GridSample", 16, {2, 2}, {1, 1}, GRID_SAMPLE, .lower = lower_grid_sample, .types = "numbers"},
};

const OperatorFamily lc_onnx_sampling = {rows, COUNT_OF(rows), .domain = "", .types = "floats",
                                         .widens = true};
