/* MediaPipe's custom operators, and the pair from TensorFlow Addons that shares a name with one.
 * Their options are mostly LiteRT's own C structs, as they lie in memory. */
#include "graph/movement.h"
#include "tflite/ops/named_options.h"
#include "tflite/ops/products.h"
#include "tflite/ops/windows.h"

#include <math.h>
#include <string.h>

/* The structs' fields, which are all int32. */
enum { PADDING, STRIDE_WIDTH, STRIDE_HEIGHT, FILTER_WIDTH, FILTER_HEIGHT, ACTIVATION };
enum { STRUCT_SAME = 1, STRUCT_VALID };
enum { MOST_TAPS = 1024 };

static int64_t field_of(const LiteOp *op, int field) {
    lichen_string options = op->node->custom_options;
    size_t needed = (size_t)(field + 1) * sizeof(int32_t);
    if (options.size < needed) {
        lc_reject(op->graph, "its options have %d bytes; expected at least %d", (int)options.size,
                  (int)needed);
    }
    return lc_load_integer(LICHEN_I32, options.bytes, field);
}

static LitePadding padding_of(const LiteOp *op) {
    int64_t padding = field_of(op, PADDING);
    if (padding != STRUCT_SAME && padding != STRUCT_VALID) {
        lc_reject(op->graph, "the padding is %" PRId64 "; expected 1 for SAME or 2 for VALID",
                  padding);
    }
    return padding == STRUCT_SAME ? PADDING_SAME : PADDING_VALID;
}

static Window window_of(const LiteOp *op, int64_t height, int64_t width) {
    Window window = {.rank = 2,
                     .axes = {{height, field_of(op, STRIDE_HEIGHT), .dilation = 1},
                              {width, field_of(op, STRIDE_WIDTH), .dilation = 1}}};
    lc_check_window_axes(op->graph, &window, 0);
    lc_require_rank(op->graph, lite_input(op, 0), "the input", 4, 4);
    return window;
}

static Window pool_window(const LiteOp *op) {
    return window_of(op, field_of(op, FILTER_HEIGHT), field_of(op, FILTER_WIDTH));
}

/* The shape from which the window would give that of the first input. */
static Shape enlarged_shape(const LiteOp *op, const Window *window) {
    Shape shape = lite_input(op, 0)->shape;
    for (int i = 0; i < window->rank; i++) {
        const WindowAxis *axis = &window->axes[i];
        int64_t spread =
            min_i64(multiply_saturating(shape.dims[1 + i], axis->stride), 2 * MAX_ELEMENTS);
        shape.dims[1 + i] =
            spread + (padding_of(op) == PADDING_VALID ? axis->size - axis->stride : 0);
    }
    return lc_checked_shape(op->graph, shape.dims, shape.rank);
}

static Tensor *lower_transposed_convolution(const LiteOp *op) {
    LiteProduct product = lc_lite_product_of(op, 0, 1, 2);
    Tensor *weights = product.weights.codes;
    lc_require_rank(op->graph, weights, "the weight tensor", 4, 4);
    product.kind = PRODUCT_TRANSPOSED;
    product.weights_order = (AxisOrder){{3, 0, 1, 2}};
    product.window = window_of(op, tensor_dim(weights, 1), tensor_dim(weights, 2));
    /* Several sizes shrink to the same input. The file says which, for the size it was saved at. */
    Shape wanted = lc_lite_declared_output(op, 0)->shape;
    if (wanted.rank != 4 ||
        !lc_shape_equal(&product.input->shape, &product.declared_input->shape)) {
        wanted = enlarged_shape(op, &product.window);
    }
    lc_lite_pad_transposed(op->graph, &product.window, padding_of(op), &product.input->shape,
                           &wanted);
    return lc_lite_multiply(op, &product);
}

/* ---- Places within a window, as float32 numbers in row-major order -------------------------- */

static int64_t tap_count(Graph *graph, const Window *window) {
    int64_t count = window->axes[0].size * window->axes[1].size;
    if (count > MOST_TAPS) {
        lc_abandon(graph->attempt, LICHEN_ERROR_LIMIT,
                   "a window of %" PRId64 " elements is past the limit of %d", count, MOST_TAPS);
    }
    return count;
}

/* Of equal maxima XNNPACK takes the first in column-major order, so that is tried last. */
static Tensor *places_of(Graph *graph, Tensor *input, Tensor *maxima, const Window *window) {
    const WindowAxis *down = &window->axes[0];
    const WindowAxis *across = &window->axes[1];
    int64_t before[MAX_RANK] = {0, down->pad_before, across->pad_before};
    int64_t after[MAX_RANK] = {0, down->pad_after, across->pad_after};
    input = lc_pad(graph, input, before, after, PAD_CONSTANT, lc_scalar(graph, LICHEN_F32, NAN));
    Tensor *places = lc_scalar(graph, LICHEN_F32, 0);
    for (int64_t tap = tap_count(graph, window) - 1; tap >= 0; tap--) {
        int64_t y = tap % down->size;
        int64_t x = tap / down->size;
        Tensor *lines = lc_slice(graph, input, 1, y, tensor_dim(maxima, 1), down->stride);
        Tensor *elements = lc_slice(graph, lines, 2, x, tensor_dim(maxima, 2), across->stride);
        places = lc_select(graph, lc_binary(graph, MAP_EQUAL, elements, maxima),
                           lc_scalar(graph, LICHEN_F32, (double)(y * across->size + x)), places);
    }
    return places;
}

static Tensor *lower_pool_with_places(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *input = lite_input(op, 0);
    Window window = pool_window(op);
    lc_lite_pad_window(graph, &window, padding_of(op), &input->shape);
    Tensor *maxima = lc_lite_pool(graph, POOL_MAX, input, &window);
    Tensor *places = tensor_count(maxima) == 0 ? maxima : places_of(graph, input, maxima, &window);
    lite_set_output(op, 1, lc_cast(graph, places, lc_lite_declared_output(op, 1)->type));
    return lc_lite_apply_activation(graph, maxima, (FusedActivation)field_of(op, ACTIVATION));
}

/* [batch, height, 1, width, 1, channels], to broadcast over each window. */
static Tensor *for_each_tap(Graph *graph, Tensor *tensor) {
    return lc_unsqueeze(graph, lc_unsqueeze(graph, tensor, 3), 2);
}

static Tensor *unpool_at_places(const LiteOp *op, const Window *window, Tensor *places) {
    Graph *graph = op->graph;
    const WindowAxis *axes = window->axes;
    if (axes[0].size != axes[0].stride || axes[1].size != axes[1].stride) {
        lc_lite_refuse(op, "unpooling with a stride that differs from the window's size");
    }
    Shape shape = enlarged_shape(op, window);
    Tensor *taps = lc_cast(graph, lc_iota(graph, tap_count(graph, window)), LICHEN_F32);
    taps = lc_reshape(graph, taps, SHAPE(axes[0].size, 1, axes[1].size, 1));
    Tensor *is_place = lc_binary(graph, MAP_EQUAL, for_each_tap(graph, places), taps);
    Tensor *spread = lc_select(graph, is_place, for_each_tap(graph, lite_input(op, 0)),
                               lc_scalar(graph, LICHEN_F32, 0));
    return lc_reshape(graph, spread, shape);
}

/* ---- Indices into one flattened picture, as TensorFlow has them ----------------------------- */

static Window named_window(const LiteOp *op, const FlexMap *options) {
    const FlexEntry *sizes = lite_named_numbers(op, options, "ksize", 4);
    const FlexEntry *strides = lite_named_numbers(op, options, "strides", 4);
    const FlexEntry *padding = lc_flex_find(options, "padding");
    const lichen_string *name =
        padding != NULL && padding->type == LICHEN_STRING && padding->shape.rank == 0
            ? padding->data
            : &(lichen_string){"", 0};
    bool is_same = name->size == strlen("SAME") && memcmp(name->bytes, "SAME", name->size) == 0;
    bool is_valid = name->size == strlen("VALID") && memcmp(name->bytes, "VALID", name->size) == 0;
    if (!is_same && !is_valid) {
        lc_reject(op->graph, "the option \"padding\" is missing or wrong; expected SAME or VALID");
    }
    WindowAxis axes[4];
    for (int i = 0; i < 4; i++) {
        axes[i] = (WindowAxis){lc_load_integer(sizes->type, sizes->data, i),
                               lc_load_integer(strides->type, strides->data, i), .dilation = 1};
    }
    if (axes[0].size != 1 || axes[0].stride != 1 || axes[3].size != 1 || axes[3].stride != 1) {
        lc_lite_refuse(op, "pooling across the batch or the channels");
    }
    Window window = {.rank = 2, .axes = {axes[1], axes[2]}};
    lc_lite_pad_window(op->graph, &window, is_same ? PADDING_SAME : PADDING_VALID,
                       &lite_input(op, 0)->shape);
    return window;
}

/* Where each picture of a batch with that shape begins. */
static Tensor *picture_starts(Graph *graph, const Shape *shape) {
    Tensor *size = lc_integers(graph, (int64_t[]){shape_span(shape, 1, shape->rank)}, 1);
    return lc_binary(graph, MAP_MULTIPLY, lc_positions(graph, shape, 0), size);
}

static Tensor *lower_pool_with_indices(const LiteOp *op) {
    Graph *graph = op->graph;
    FlexMap options = lite_named_options(op);
    Window window = named_window(op, &options);
    Tensor *input = lc_move_axis(graph, lite_input(op, 0), -1, 1);
    Tensor *maxima = lc_pool(graph, POOL_MAX, input, &window);
    /* These count through the planes of all pictures. */
    Tensor *flat =
        lc_move_axis(graph, lc_pool_indices(graph, input, maxima, &window, false), 1, -1);
    Tensor *area = lc_integers(graph, (int64_t[]){shape_span(&input->shape, 2, 4)}, 1);
    Tensor *channels = lc_integers(graph, &input->shape.dims[1], 1);
    Tensor *indices =
        lc_binary(graph, MAP_MULTIPLY, lc_binary(graph, MAP_MODULO, flat, area), channels);
    indices = lc_binary(graph, MAP_ADD, indices, lc_positions(graph, &flat->shape, 3));
    if (lite_named_flag(op, &options, "include_batch_in_index")) {
        indices = lc_binary(graph, MAP_ADD, indices, picture_starts(graph, &input->shape));
    }
    lite_set_output(op, 1, lc_cast(graph, indices, lc_lite_declared_output(op, 1)->type));
    return lc_move_axis(graph, maxima, 1, -1);
}

static Tensor *lower_unpool(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *values = lite_input(op, 0);
    Tensor *indices = lite_input(op, 1);
    Window window = pool_window(op);
    if (!lc_shape_equal(&values->shape, &indices->shape)) {
        lc_reject(graph, "the indices have the shape %s; expected %s",
                  lc_shape_text(&indices->shape).text, lc_shape_text(&values->shape).text);
    }
    /* MediaPipe's own kernel adds a tenth to each place. */
    if (type_is_float(indices->type)) {
        return unpool_at_places(op, &window, lc_unary(graph, MAP_FLOOR, indices));
    }
    Shape shape = enlarged_shape(op, &window);
    indices = lc_binary(graph, MAP_ADD, lc_cast(graph, indices, LICHEN_I64),
                        picture_starts(graph, &shape));
    return lc_unpool(graph, values, indices, &shape);
}

#define CUSTOM .takes_reals = true, .is_custom = true

static const LiteOperator rows[] = {
    {"Convolution2DTransposeBias",
     {2, 3},
     {1, 1},
     .lower = lower_transposed_convolution,
     .is_custom = true},
    {"MaxPoolWithArgmax", {1, 1}, {2, 2}, .lower = lower_pool_with_indices, CUSTOM},
    {"MaxPoolingWithArgmax2D", {1, 1}, {2, 2}, .lower = lower_pool_with_places, CUSTOM},
    {"MaxUnpooling2D", {2, 2}, {1, 1}, .lower = lower_unpool, CUSTOM},
};

const LiteFamily lc_lite_mediapipe = {rows, COUNT_OF(rows), "floats"};
