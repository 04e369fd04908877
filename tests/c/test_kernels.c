/* Each fast kernel against its reference, on seeded random shapes. */
#include "base/integers.h"
#include "cpu/cpu.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/quantize.h"
#include "graph/resample.h"
#include "graph/steps.h"
#include "graph/views.h"
#include "graph/window.h"
#include "harness.h"
#include "kernel_drawing.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

/* ---- Products ------------------------------------------------------------------------------- */

static Tensor *multiply(Trial *trial, Graph *graph, Shape batch, int64_t rows, int64_t depth,
                        int64_t columns) {
    Shape left = with_some_broadcast(batch);
    Shape right = with_some_broadcast(batch);
    left.dims[left.rank++] = rows;
    left.dims[left.rank++] = depth;
    right.dims[right.rank++] = depth;
    right.dims[right.rank++] = columns;
    Tensor *a = factors(trial, left, depth);
    Tensor *product = lc_matmul(graph, a, factors(trial, right, depth));
    return with_epilogue(trial, graph, product, product->shape.rank - 1);
}

static Tensor *build_matmul(Trial *trial, Graph *graph) {
    Shape batch = draw_shape(0, 2, 3);
    int64_t rows = draw_size(20);
    int64_t depth = draw_size(20);
    return multiply(trial, graph, batch, rows, depth, draw_size(random_below(4) == 0 ? 140 : 35));
}

static Tensor *build_deep_matmul(Trial *trial, Graph *graph) {
    int64_t rows = random_between(1, 7);
    int64_t depth = random_between(1000, 6000);
    return multiply(trial, graph, SCALAR_SHAPE, rows, depth, random_between(1, 20));
}

static Tensor *build_tall_matmul(Trial *trial, Graph *graph) {
    int64_t rows = random_between(100, 400);
    int64_t depth = random_between(1, 16);
    return multiply(trial, graph, SCALAR_SHAPE, rows, depth, random_between(1, 80));
}

static void matmul(void) {
    try_case(&(TrialCase){build_matmul, "matmul", .repeats = 150, .of_largest = 1e-5});
    try_case(&(TrialCase){build_deep_matmul, "matmul", .repeats = 8, .of_largest = 1e-5});
    try_case(&(TrialCase){build_tall_matmul, "matmul", .repeats = 8, .of_largest = 1e-5});
}

/* ---- Windows -------------------------------------------------------------------------------- */

/* Fills in the spatial sizes of an input that the window fits. */
static Tensor *convolve(Trial *trial, Graph *graph, int64_t groups, int64_t inputs,
                        int64_t outputs) {
    Shape shape;
    Window window = draw_window(&shape, groups * inputs);
    Shape weights = {shape.rank, {groups * outputs, inputs}};
    for (int i = 0; i < window.rank; i++) {
        weights.dims[2 + i] = window.axes[i].size;
    }
    int64_t depth = shape_span(&weights, 1, weights.rank);
    Tensor *input = image(trial, graph, shape, depth > LONG_SUM ? draw_half : draw_unit);
    Tensor *result = lc_convolve(graph, input, factors(trial, weights, depth), &window, groups);
    return with_epilogue(trial, graph, result, 1);
}

static Tensor *build_convolution(Trial *trial, Graph *graph) {
    int64_t groups = random_below(4) == 0 ? random_between(2, 3) : 1;
    int64_t inputs = draw_size(random_below(4) == 0 ? 40 : 5);
    return convolve(trial, graph, groups, inputs, draw_size(random_below(6) == 0 ? 70 : 18));
}

static Tensor *build_deep_convolution(Trial *trial, Graph *graph) {
    int64_t inputs = random_between(300, 700);
    return convolve(trial, graph, 1, inputs, random_between(1, 3));
}

static Tensor *build_depthwise(Trial *trial, Graph *graph) {
    return convolve(trial, graph, random_between(2, random_below(4) == 0 ? 150 : 20), 1, 1);
}

/* Long lines, by the windows that have kernels of their own. */
static Tensor *build_depthwise_lines(Trial *trial, Graph *graph) {
    int64_t channels = random_between(16, 41);
    int64_t stride = random_between(1, 2);
    int64_t dilation = stride == 1 && random_below(3) == 0 ? random_between(2, 3) : 1;
    int64_t width = 1 + 2 * random_between(1, 4 - stride);
    int64_t reach = (width - 1) * dilation;
    Window window = {.rank = 2,
                     .axes = {{3, stride, 1, 1, random_between(1, 3)},
                              {width, stride, dilation, random_between(0, reach + 1), reach}}};
    Shape shape = SHAPE(1, channels, random_between(1, 4), 0);
    shape.dims[3] = random_between(1, 60);
    Tensor *input = image(trial, graph, shape, draw_unit);
    Tensor *weights = floats(trial, SHAPE(channels, 1, 3, width));
    return with_epilogue(trial, graph, lc_convolve(graph, input, weights, &window, channels), 1);
}

static Tensor *build_depth_multiplier(Trial *trial, Graph *graph) {
    int64_t groups = random_between(2, 12);
    return convolve(trial, graph, groups, 1, random_between(2, 4));
}

/* Most of its taps fall in the padding. */
static Tensor *build_atrous_convolution(Trial *trial, Graph *graph) {
    int64_t rate = random_between(3, 20);
    Window window = {.rank = 2, .axes = {{3, 1, rate, rate, rate}, {3, 1, rate, rate, rate}}};
    Tensor *input = image(trial, graph, SHAPE(1, 5, 7, random_between(3, 16)), draw_unit);
    Tensor *weights = floats(trial, SHAPE(random_between(1, 40), 5, 3, 3));
    return with_epilogue(trial, graph, lc_convolve(graph, input, weights, &window, 1), 1);
}

static Tensor *build_winograd_of_volumes(Trial *trial, Graph *graph) {
    Shape unused;
    Window window = draw_window(&unused, 1);
    window.rank = 3;
    window.axes[0].size = min_i64(window.axes[0].size, 3);
    window.axes[1] = window.axes[2] = (WindowAxis){3, 1, 1, 1, 1};
    int64_t inputs = random_between(13, 17);
    Tensor *input = image(trial, graph, SHAPE(2, inputs, 5, 7, 8), draw_small);
    Tensor *weights = floats(trial, SHAPE(16, inputs, window.axes[0].size, 3, 3));
    return with_epilogue(trial, graph, lc_convolve(graph, input, weights, &window, 1), 1);
}

static Tensor *build_winograd_of_groups(Trial *trial, Graph *graph) {
    Window window = {.rank = 2, .axes = {{3, 1, 1, 1, 1}, {3, 1, 1, 1, 1}}};
    int64_t groups = random_between(2, 3);
    int64_t inputs = random_between(12, 17);
    Tensor *input = image(trial, graph, SHAPE(1, groups * inputs, 15, 16), draw_small);
    Tensor *weights = floats(trial, SHAPE(groups * random_between(14, 19), inputs, 3, 3));
    return with_epilogue(trial, graph, lc_convolve(graph, input, weights, &window, groups), 1);
}

static Tensor *build_winograd(Trial *trial, Graph *graph) {
    Window window = {.rank = 2};
    for (int i = 0; i < 2; i++) {
        window.axes[i] = (WindowAxis){3, 1, 1, random_between(0, 2), random_between(0, 2)};
    }
    int64_t inputs = random_between(16, 21);
    int64_t outputs = random_between(16, random_below(6) == 0 ? 70 : 19);
    int64_t batch = random_below(5) == 0 ? 2 : 1;
    int64_t height = random_between(13, 22);
    Shape shape = SHAPE(batch, inputs, height, random_between(13, 38));
    Tensor *input = image(trial, graph, shape, draw_small);
    Tensor *weights = floats(trial, SHAPE(outputs, inputs, 3, 3));
    return with_epilogue(trial, graph, lc_convolve(graph, input, weights, &window, 1), 1);
}

static Tensor *build_max_pool(Trial *trial, Graph *graph) {
    Shape shape;
    Window window = draw_window(&shape, draw_size(random_below(4) == 0 ? 150 : 20));
    window.rounds_up = random_below(2) == 0;
    return lc_pool(graph, POOL_MAX, image(trial, graph, shape, draw_with_specials), &window);
}

static Tensor *build_average_pool(Trial *trial, Graph *graph) {
    Shape shape;
    Window window = draw_window(&shape, draw_size(random_below(4) == 0 ? 150 : 20));
    window.rounds_up = random_below(2) == 0;
    PoolOp op = (PoolOp)random_between(POOL_SUM, POOL_AVERAGE_WITH_PADDING);
    Tensor *pooled = lc_pool(graph, op, image(trial, graph, shape, draw_unit), &window);
    return with_epilogue(trial, graph, pooled, 1);
}

static void convolution(void) {
    try_case(
        &(TrialCase){build_atrous_convolution, "conv_gemm", .repeats = 12, .of_largest = 1e-5});
    try_case(&(TrialCase){build_convolution, "conv_gemm", .repeats = 150, .of_largest = 1e-5});
    try_case(&(TrialCase){build_deep_convolution, "conv_gemm", .repeats = 6, .of_largest = 1e-5});
}

static void winograd(void) {
    try_case(
        &(TrialCase){build_winograd_of_volumes, "conv_winograd", .repeats = 5, .of_largest = 1e-5});
    try_case(
        &(TrialCase){build_winograd_of_groups, "conv_winograd", .repeats = 5, .of_largest = 1e-5});
    try_case(&(TrialCase){build_winograd, "conv_winograd", .repeats = 10, .of_largest = 1e-5});
}

static void depthwise(void) {
    try_case(
        &(TrialCase){build_depthwise_lines, "conv_depthwise", .repeats = 50, .of_largest = 1e-5});
    try_case(
        &(TrialCase){build_depth_multiplier, "conv_depthwise", .repeats = 10, .of_largest = 1e-5});
    try_case(&(TrialCase){build_depthwise, "conv_depthwise", .repeats = 80, .of_largest = 1e-5});
}

static void pooling(void) {
    try_case(&(TrialCase){build_max_pool, "max_pool", .repeats = 50});
    try_case(&(TrialCase){build_average_pool, "average_pool", .repeats = 50, .of_largest = 1e-5});
}

static Tensor *build_resize(Trial *trial, Graph *graph) {
    Shape shape = SHAPE(2, random_between(1, 12), 0);
    shape.dims[2] = random_below(4) == 0 ? 1 : random_between(2, 50);
    double coordinates[30];
    int64_t count = random_between(1, COUNT_OF(coordinates));
    for (int64_t i = 0; i < count; i++) {
        coordinates[i] = random_float(-1, 13);
    }
    Interpolation interpolation = {.is_cubic = random_below(2) == 0, .cubic_slope = -0.75};
    interpolation.width = random_below(3) == 0 ? 2.5 : 1;
    Tensor *x = lc_interpolate(graph, floats(trial, shape), 1, coordinates, count, &interpolation);
    return with_epilogue(trial, graph, x, 2);
}

static void resizing(void) {
    try_case(&(TrialCase){build_resize, "resize", .repeats = 50, .of_largest = 1e-5});
}

/* ---- Integer products ----------------------------------------------------------------------- */

static double draw_byte(void) {
    return (double)random_between(0, UINT8_MAX);
}

static double draw_bias(void) {
    int64_t reach = random_below(10) == 0 ? 1 << 30 : 50000;
    return (double)random_between(-reach, reach);
}

/* A power of two, so that scaling rounds alike in any order. */
static double draw_scale(void) {
    return ldexp(1, (int)random_between(-12, -8));
}

static Quantized draw_codes(Trial *trial, Graph *graph, Shape shape) {
    lichen_type type = random_below(2) == 0 ? LICHEN_U8 : LICHEN_I8;
    return (Quantized){strided_input(trial, type, shape, draw_byte),
                       .zero = random_below(3) > 0 ? lc_scalar(graph, type, draw_byte()) : NULL};
}

/* Leaves sums as they are, or scales them, or goes on to codes and perhaps to a residual. */
static Tensor *requantize(Trial *trial, Graph *graph, Tensor *sums, int trailing_axes) {
    static const lichen_type types[] = {LICHEN_U8, LICHEN_I8, LICHEN_I16};
    int64_t steps = random_below(6);
    if (steps == 0) {
        return sums;
    }
    Shape columns = SHAPE(random_below(2) == 0 ? tensor_dim(sums, -1 - trailing_axes) : 1);
    Tensor *scale = dense_input(trial, LICHEN_F32, columns, draw_scale);
    Tensor *x = lc_binary(graph, MAP_MULTIPLY, lc_cast(graph, sums, LICHEN_F32),
                          lc_extend_rank(graph, scale, 1 + trailing_axes));
    if (random_below(2) == 0) {
        Tensor *offset = dense_input(trial, LICHEN_F32, columns, draw_half);
        x = lc_binary(graph, MAP_ADD, x, lc_extend_rank(graph, offset, 1 + trailing_axes));
    }
    x = random_below(3) == 0 ? lc_clamp(graph, x, -20.25, 100.5) : x;
    for (int64_t round = 0; round < steps / 2 && round < 2; round++) {
        if (round > 0) {
            x = lc_binary(graph, MAP_ADD, lc_cast(graph, x, LICHEN_F32),
                          lc_center(graph, draw_codes(trial, graph, x->shape)));
        }
        lichen_type type = types[random_below(COUNT_OF(types))];
        x = lc_quantize(graph, lc_with_number(graph, MAP_DIVIDE, x, 2),
                        lc_scalar(graph, type, (double)random_below(3)), type);
    }
    return x;
}

static Tensor *draw_biases(Trial *trial, int64_t count) {
    return random_below(2) == 0 ? dense_input(trial, LICHEN_I32, SHAPE(count), draw_bias) : NULL;
}

static Tensor *build_integer_matmul(Trial *trial, Graph *graph) {
    int64_t rows = draw_size(random_below(4) == 0 ? 200 : 8);
    int64_t depth = draw_size(random_below(8) == 0 ? 3000 : 30);
    int64_t columns = draw_size(depth > LONG_SUM || rows > LONG_SUM ? 12 : 200);
    Quantized a = draw_codes(trial, graph, SHAPE(depth > LONG_SUM ? 2 : rows, depth));
    Quantized b = draw_codes(trial, graph, SHAPE(depth, columns));
    return requantize(trial, graph, lc_integer_matmul(graph, a, b, draw_biases(trial, columns)), 0);
}

static Tensor *convolve_codes(Trial *trial, Graph *graph, int64_t groups, int64_t inputs,
                              int64_t outputs) {
    Shape shape;
    Window window = draw_window(&shape, groups * inputs);
    Shape sizes = {shape.rank, {groups * outputs, inputs}};
    for (int i = 0; i < window.rank; i++) {
        sizes.dims[2 + i] = window.axes[i].size;
    }
    Quantized input = draw_codes(trial, graph, shape);
    Quantized weights = draw_codes(trial, graph, sizes);
    Tensor *bias = draw_biases(trial, sizes.dims[0]);
    Tensor *sums = lc_integer_convolve(graph, input, weights, &window, groups, bias);
    return requantize(trial, graph, sums, window.rank);
}

static Tensor *build_integer_convolution(Trial *trial, Graph *graph) {
    int64_t groups = random_below(4) == 0 ? 2 : 1;
    int64_t inputs = random_between(2, random_below(6) == 0 ? 70 : 5);
    return convolve_codes(trial, graph, groups, inputs, draw_size(inputs > 5 ? 4 : 40));
}

static Tensor *build_exact_depthwise(Trial *trial, Graph *graph) {
    int64_t channels = random_between(2, random_below(4) == 0 ? 150 : 20);
    return convolve_codes(trial, graph, channels, 1, 1);
}

/* Weights that fit signed bytes, as a dot product needs them. */
static Quantized draw_symmetric_codes(Trial *trial, Graph *graph, Shape shape) {
    bool is_signed = random_below(2) == 0;
    return (Quantized){strided_input(trial, is_signed ? LICHEN_I8 : LICHEN_U8, shape, draw_byte),
                       .zero = is_signed ? NULL : lc_scalar(graph, LICHEN_U8, 128)};
}

static Tensor *build_byte_matmul(Trial *trial, Graph *graph) {
    int64_t rows = random_between(1, 30);
    int64_t depth = random_between(15, 90);
    int64_t columns = random_between(16, 150);
    int64_t batch = random_between(1, 2);
    Quantized a = draw_codes(trial, graph, SHAPE(batch, rows, depth));
    Quantized b =
        draw_symmetric_codes(trial, graph, SHAPE(random_between(1, batch), depth, columns));
    return requantize(trial, graph, lc_integer_matmul(graph, a, b, draw_biases(trial, columns)), 0);
}

/* It ends as a residual block of a QDQ model does. */
static Tensor *build_byte_convolution(Trial *trial, Graph *graph) {
    int64_t groups = random_below(4) == 0 ? 2 : 1;
    int64_t inputs = random_between(15, 22);
    int64_t outputs = random_below(4) == 0 ? 19 : 16;
    Window window = {.rank = 2, .axes = {{3, 1, 1, 1, 1}, {random_between(1, 3), 1, 1, 1, 0}}};
    Quantized input = draw_codes(trial, graph, SHAPE(1, groups * inputs, 4, 9));
    Quantized weights =
        draw_symmetric_codes(trial, graph, SHAPE(groups * outputs, inputs, 3, window.axes[1].size));
    Tensor *x = lc_integer_convolve(graph, input, weights, &window, groups, NULL);
    x = lc_with_number(graph, MAP_MULTIPLY, lc_cast(graph, x, LICHEN_F32), 0x1p-12);
    x = lc_center(graph, (Quantized){.codes = lc_quantize(graph, x, NULL, LICHEN_I8)});
    Shape pixels = lc_move_axis(graph, x, 1, -1)->shape;
    Tensor *residual =
        dense_input(trial, random_below(2) == 0 ? LICHEN_I16 : LICHEN_F32, pixels, draw_byte);
    residual = lc_cast(graph, lc_move_axis(graph, residual, -1, 1), LICHEN_F32);
    x = lc_binary(graph, MAP_ADD, lc_with_number(graph, MAP_MULTIPLY, x, 0.5),
                  lc_with_number(graph, MAP_MULTIPLY, residual, -0.25));
    lichen_type type = random_below(2) == 0 ? LICHEN_I16 : LICHEN_I8;
    return lc_quantize(graph, lc_with_number(graph, MAP_DIVIDE, x, 0.5), lc_scalar(graph, type, 3),
                       type);
}

static void integer_products(void) {
    try_case(&(TrialCase){build_byte_matmul, "matmul_integer", .repeats = 20});
    try_case(&(TrialCase){build_byte_convolution, "conv_integer", .repeats = 16});
    try_case(&(TrialCase){build_integer_matmul, "matmul_integer", .repeats = 60});
    try_case(&(TrialCase){build_integer_convolution, "conv_integer", .repeats = 60});
    try_case(&(TrialCase){build_exact_depthwise, "conv_depthwise", .repeats = 30});
}

/* ---- Recurrent cells ------------------------------------------------------------------------ */

static Tensor *build_recurrent(Trial *trial, Graph *graph) {
    Cell cell = lc_standard_cell((CellKind)random_between(CELL_PLAIN, CELL_LSTM));
    cell.is_reversed = random_below(2) == 0;
    cell.resets_product = random_below(2) == 0;
    int64_t time = random_between(3, 6);
    int64_t batch = draw_size(9);
    int64_t units = random_between(1, 40);
    int64_t width = units;
    int64_t rows = cell_gate_count(&cell) * units;
    RecurrentInputs inputs = {.sequence = floats(trial, SHAPE(time, batch, 3))};
    if (cell.kind == CELL_LSTM && random_below(2) == 0) {
        cell.memory_clip = 0.7;
        inputs.peepholes = floats(trial, SHAPE(3 * units));
    }
    if (cell.kind == CELL_LSTM && random_below(2) == 0) {
        width = random_between(1, 40);
        cell.projection_clip = 0.9;
        inputs.projection = strided_input(trial, LICHEN_F32, SHAPE(width, units), draw_small);
        inputs.projection_bias = floats(trial, SHAPE(width));
    }
    inputs.input_weights = floats(trial, SHAPE(rows, 3));
    inputs.hidden_weights = strided_input(trial, LICHEN_F32, SHAPE(rows, width), draw_small);
    inputs.hidden_bias = random_below(2) == 0 ? floats(trial, SHAPE(rows)) : NULL;
    inputs.hidden = random_below(2) == 0 ? floats(trial, SHAPE(batch, width)) : NULL;
    inputs.memory = random_below(2) == 0 ? floats(trial, SHAPE(batch, units)) : NULL;
    if (random_below(3) == 0) {
        inputs.lengths = strided_input(trial, LICHEN_I64, SHAPE(batch), draw_small_integer);
    }
    RecurrentOutputs outputs = lc_recur(graph, &cell, &inputs);
    Tensor *sequence = lc_reshape(graph, outputs.sequence, SHAPE(batch, time * width));
    return lc_concat(graph, (Tensor *[]){sequence, outputs.hidden, outputs.memory}, 3, 1);
}

static void recurrent_cells(void) {
    try_case(&(TrialCase){build_recurrent, "recurrent_cell", .repeats = 80, .needs_host = true,
                          .of_largest = 1e-5});
}

/* ---- Rows and reductions -------------------------------------------------------------------- */

static Tensor *build_softmax(Trial *trial, Graph *graph) {
    Tensor *input = strided_input(trial, LICHEN_F32, draw_shape(1, 4, 300), draw_with_specials);
    return lc_softmax(graph, input,
                      random_below(2) == 0 ? -1 : (int)random_below(input->shape.rank));
}

static Tensor *build_log_softmax(Trial *trial, Graph *graph) {
    Tensor *input = strided_input(trial, LICHEN_F32, draw_shape(1, 3, 300), draw_wide);
    return with_epilogue(trial, graph, lc_log_softmax(graph, input, -1), input->shape.rank - 1);
}

static Tensor *build_layer_norm(Trial *trial, Graph *graph) {
    Tensor *input = floats(trial, draw_shape(1, 3, 900));
    Tensor *result = lc_normalize(graph, input, (int)random_below(input->shape.rank), 1e-3);
    return with_epilogue(trial, graph, result, input->shape.rank - 1);
}

static Tensor *build_rms_norm(Trial *trial, Graph *graph) {
    return lc_normalize_rms(graph, floats(trial, draw_shape(1, 3, 300)), -1, 1e-3);
}

static Tensor *build_reduction(Trial *trial, Graph *graph) {
    static const ReduceOp ops[] = {REDUCE_SUM,          REDUCE_MEAN,         REDUCE_SUM,
                                   REDUCE_MEAN,         REDUCE_MIN,          REDUCE_MAX,
                                   REDUCE_FIRST_ARGMIN, REDUCE_FIRST_ARGMAX, REDUCE_LAST_ARGMIN,
                                   REDUCE_LAST_ARGMAX};
    Shape shape = draw_shape(1, 4, random_below(8) == 0 ? 3000 : 200);
    ReduceOp op = ops[random_below(COUNT_OF(ops))];
    op = op > REDUCE_MAX && shape_count(&shape) == 0 ? REDUCE_MAX : op;
    int64_t first = random_below(shape.rank);
    int64_t end =
        op > REDUCE_MAX && random_below(4) > 0 ? first + 1 : random_between(first + 1, shape.rank);
    /* A sum over several long axes may cancel to less than its rounding error. Exact terms leave
     * none. */
    double (*draw_term)(void) =
        shape_span(&shape, (int)first, (int)end) > 3000 ? draw_half : draw_unit;
    Tensor *input = (random_below(3) == 0 ? strided_input : dense_input)(
        trial, LICHEN_F32, shape, op >= REDUCE_MIN ? draw_with_ties : draw_term);
    return lc_reduce(graph, op, input, (1U << end) - (1U << first));
}

static void softmax(void) {
    try_case(&(TrialCase){build_softmax, "softmax", .repeats = 50, .of_itself = 1e-5,
                          .absolute = FLT_MIN});
    try_case(&(TrialCase){build_log_softmax, "log_softmax", .repeats = 20, .of_largest = 1e-5});
}

static void normalisation(void) {
    try_case(&(TrialCase){build_layer_norm, "layer_norm", .repeats = 40, .of_largest = 1e-5});
    try_case(&(TrialCase){build_rms_norm, "rms_norm", .repeats = 20, .of_largest = 1e-5});
}

static void reduction(void) {
    try_case(&(TrialCase){build_reduction, "reduce", .repeats = 200, .of_largest = 1e-5});
}

/* ---- Maps and copies ------------------------------------------------------------------------ */

static MapOp tried_op;

static Tensor *build_single_op(Trial *trial, Graph *graph) {
    bool takes_bools = tried_op == MAP_NOT || (tried_op >= MAP_AND && tried_op <= MAP_XOR);
    lichen_type type = takes_bools ? LICHEN_BOOL : LICHEN_F32;
    double (*draw)(void) = takes_bools ? draw_small_integer : draw_any_float;
    Shape shape = SHAPE(random_between(1, 1500));
    Tensor *a = dense_input(trial, type, shape, draw);
    return map_op_arity(tried_op) == 1
               ? lc_unary(graph, tried_op, a)
               : lc_binary(graph, tried_op, a, dense_input(trial, type, shape, draw));
}

static int ulps_in_opencl(MapOp op) {
    if (op == MAP_ERF || op == MAP_POWER) {
        return 16;
    }
    return (op >= MAP_SQRT && op <= MAP_ATANH) || op == MAP_DIVIDE ? 5 : 0;
}

static void each_elementwise_operation(void) {
    for (tried_op = MAP_NEGATE; tried_op < MAP_SELECT; tried_op++) {
        TrialCase single = {build_single_op, "map", .repeats = 8,
                            .opencl_ulps = ulps_in_opencl(tried_op)};
        if (tried_op == MAP_SIN || tried_op == MAP_COS) {
            single.absolute = 3e-7;
        } else if (tried_op == MAP_EXP || tried_op == MAP_EXPM1) {
            single.of_itself = 1e-6;
            single.absolute = 3e-45;
        } else if (tried_op >= MAP_LOG && tried_op <= MAP_LOG1P) {
            single.of_itself = 5e-7;
            single.absolute = FLT_MIN;
        } else {
            single.repeats = 2;
        }
        if (tried_op != MAP_SHIFT_LEFT && tried_op != MAP_SHIFT_RIGHT) {
            try_case(&single);
        }
    }
}

static Tensor *draw_operand(Trial *trial, Graph *graph, Shape shape) {
    static const lichen_type types[] = {LICHEN_BOOL, LICHEN_U8,  LICHEN_I8, LICHEN_I32,
                                        LICHEN_I64,  LICHEN_F16, LICHEN_F64};
    switch (random_below(5)) {
    case 0:
        return lc_scalar(graph, LICHEN_F32, draw_half());
    case 1: {
        Shape broadcast = with_some_broadcast(shape);
        lichen_type type = types[random_below(COUNT_OF(types))];
        return lc_cast(graph, strided_input(trial, type, broadcast, draw_small_integer),
                       LICHEN_F32);
    }
    default:
        return strided_input(trial, LICHEN_F32, with_some_broadcast(shape), draw_half);
    }
}

static Tensor *extend_chain(Trial *trial, Graph *graph, Tensor *x) {
    static const MapOp ops[] = {MAP_ADD, MAP_SUBTRACT, MAP_MULTIPLY, MAP_MIN, MAP_MAX};
    Tensor *other = draw_operand(trial, graph, x->shape);
    switch (random_below(7)) {
    case 0:
        return lc_select(graph, lc_binary(graph, MAP_LESS, x, other), lc_unary(graph, MAP_ABS, x),
                         other);
    case 1:
        return x->shape.rank > 0 ? lc_move_axis(graph, x, 0, -1) : x;
    case 2:
        return lc_reshape(graph, x, random_below(2) == 0 ? SHAPE(tensor_count(x)) : x->shape);
    case 3:
        return lc_binary(graph, MAP_ADD, lc_with_number(graph, MAP_MULTIPLY, x, -1), other);
    default:
        return lc_binary(graph, ops[random_below(COUNT_OF(ops))], x, other);
    }
}

static Tensor *build_chain(Trial *trial, Graph *graph) {
    static const lichen_type results[] = {LICHEN_F32, LICHEN_F32, LICHEN_BOOL, LICHEN_I32,
                                          LICHEN_F16, LICHEN_U8,  LICHEN_I8,   LICHEN_I64};
    Shape shape = draw_shape(0, 4, random_below(8) == 0 ? 1500 : 40);
    Tensor *x = strided_input(trial, LICHEN_F32, shape, draw_half);
    for (int64_t left = random_between(1, 14); left > 0; left--) {
        x = extend_chain(trial, graph, x);
    }
    return lc_cast(graph, x, results[random_below(COUNT_OF(results))]);
}

/* Its factors come in any order. */
static Tensor *build_gelu(Trial *trial, Graph *graph) {
    Tensor *x = dense_input(trial, LICHEN_F32, SHAPE(random_between(1, 500)), draw_wide);
    Tensor *argument = random_below(2) == 0 ? lc_with_number(graph, MAP_DIVIDE, x, sqrt(2))
                                            : lc_with_number(graph, MAP_MULTIPLY, x, sqrt(0.5));
    /* With any other offset it is no GELU, and must not be taken for one. */
    double offset = random_below(5) == 0 ? 1.5 : 1;
    Tensor *terms[] = {x, lc_scalar(graph, LICHEN_F32, 0.5),
                       lc_with_number(graph, MAP_ADD, lc_unary(graph, MAP_ERF, argument), offset)};
    int64_t first = random_below(3);
    return lc_binary(graph, MAP_MULTIPLY,
                     lc_binary(graph, MAP_MULTIPLY, terms[first], terms[(first + 1) % 3]),
                     terms[(first + 2) % 3]);
}

static Tensor *build_silu(Trial *trial, Graph *graph) {
    Tensor *x = dense_input(trial, LICHEN_F32, SHAPE(random_between(1, 1500)), draw_any_float);
    return lc_binary(graph, MAP_MULTIPLY, x, lc_unary(graph, MAP_SIGMOID, x));
}

static Tensor *build_centring(Trial *trial, Graph *graph) {
    Shape shape = SHAPE(random_between(1, 20), random_between(20, 100));
    lichen_type type = random_below(2) == 0 ? LICHEN_U8 : LICHEN_I8;
    Tensor *codes = lc_new_view(graph, dense_input(trial, type, shape, draw_wide));
    codes->shape.dims[1] -= random_below(4);
    Tensor *centred = lc_with_number(graph, MAP_SUBTRACT, lc_cast(graph, codes, LICHEN_F32),
                                     (double)random_between(-128, 255));
    return lc_cast(graph, centred, random_below(2) == 0 ? LICHEN_F32 : LICHEN_I16);
}

static void fused_chains(void) {
    try_case(&(TrialCase){build_centring, "centre", .repeats = 20});
    try_case(&(TrialCase){build_gelu, "map", .repeats = 20, .of_largest = 5e-7});
    try_case(&(TrialCase){build_silu, "map", .repeats = 8, .of_itself = 1e-6,
                          .absolute = 100 * FLT_MIN});
    try_case(&(TrialCase){build_chain, "map", .repeats = 150});
}

static lichen_type draw_width(void) {
    static const lichen_type types[] = {LICHEN_U8, LICHEN_I16, LICHEN_F32, LICHEN_I64};
    return types[random_below(COUNT_OF(types))];
}

static Tensor *build_copy(Trial *trial, Graph *graph) {
    lichen_type type = draw_width();
    return lc_copy(graph, strided_input(trial, type, draw_shape(0, 4, 2000), draw_wide), NULL);
}

static Tensor *build_concat(Trial *trial, Graph *graph) {
    lichen_type type = draw_width();
    Shape shape = draw_shape(1, 4, 1000);
    int axis = (int)random_below(shape.rank);
    Tensor *parts[4];
    int count = (int)random_between(2, COUNT_OF(parts));
    for (int i = 0; i < count; i++) {
        shape.dims[axis] = draw_size(9);
        parts[i] = strided_input(trial, type, shape, draw_wide);
    }
    return lc_concat(graph, parts, count, axis);
}

static Tensor *build_transposition(Trial *trial, Graph *graph) {
    Shape shape = SHAPE(2, random_between(2, random_below(2) == 0 ? 4 : 40), 0);
    shape.dims[2] = random_between(2, 300);
    Tensor *input = dense_input(trial, LICHEN_F32, shape, draw_wide);
    return lc_copy(graph, lc_move_axis(graph, input, 1, -1), NULL);
}

static void copies(void) {
    try_case(&(TrialCase){build_transposition, "copy", .repeats = 20});
    try_case(&(TrialCase){build_copy, "copy", .repeats = 30});
    try_case(&(TrialCase){build_concat, "concat", .repeats = 30});
}

int main(int argc, char **argv) {
    static const TestCase tests[] = {
        TEST(matmul),           TEST(convolution), TEST(depthwise),
        TEST(pooling),          TEST(softmax),     TEST(normalisation),
        TEST(reduction),        TEST(copies),      TEST(each_elementwise_operation),
        TEST(fused_chains),     TEST(winograd),    TEST(recurrent_cells),
        TEST(integer_products), TEST(resizing),
    };
    printf("instruction sets:");
    for (size_t i = 0; lc_cpu_usable_kernels(i) != NULL; i++) {
        printf(" %s", lc_cpu_usable_kernels(i)->name);
    }
    printf("\n");
    return run_tests(argc, argv, tests, COUNT_OF(tests));
}
