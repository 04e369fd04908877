/* Convolutions. Each has its bias first, and then weights in an order of its own. */
#include "dl4j/layers/sliding.h"

typedef struct Convolution {
    Sliding sliding;
    int64_t inputs;
    int64_t outputs;
    bool is_transposed;
    bool is_shifted; /* See shift_window. */
    AxisOrder order; /* Which of the stored weights' axes each of the primitive's is. */
} Convolution;

/* The stored axes in order: o for outputs or a multiplier, i for inputs, and k for the kernel's. */
typedef const char *WeightLayout;

static Convolution begin(Layer *layer, int rank, int64_t outputs) {
    Convolution convolution = {.sliding = lc_layer_sliding(layer, rank),
                               .inputs = lc_field_size(layer, "nIn"),
                               .outputs = outputs};
    lc_layer_claim_if(layer, lc_field_flag(layer, "hasBias", true), SHAPE(outputs));
    return convolution;
}

/* Notes the order that brings them to [outputs, inputs, kernel...]. */
static void claim_weights(Layer *layer, Convolution *convolution, WeightLayout layout,
                          int64_t outputs) {
    const Window *window = &convolution->sliding.window;
    Shape shape = {0};
    for (; *layout != '\0'; layout++) {
        if (*layout == 'k') {
            for (int i = 0; i < window->rank; i++) {
                convolution->order.axes[2 + i] = shape.rank;
                shape.dims[shape.rank++] = window->axes[i].size;
            }
        } else {
            bool is_inputs = *layout == 'i';
            convolution->order.axes[is_inputs ? 1 : 0] = shape.rank;
            shape.dims[shape.rank++] = is_inputs ? convolution->inputs : outputs;
        }
    }
    lc_layer_claim(layer, shape);
}

static void finish(Layer *layer, const Convolution *convolution, Tensor *(*lower)(Step *step)) {
    int rank = 2 + convolution->sliding.window.rank;
    Operation operation = {lower, KEEP(layer, *convolution),
                           .takes = layer_form(layer, rank, convolution->inputs),
                           .changes = CHANNELS, .gives.channels = convolution->outputs};
    lc_sliding_describe(&convolution->sliding, convolution->is_transposed, &operation);
    lc_layer_add(layer, &operation);
    lc_layer_activate(layer);
}

static Tensor *weights_of(const Step *step) {
    const Convolution *convolution = step->settings;
    return lc_permute(step->graph, step->weights[1], &convolution->order);
}

static Tensor *slide(Step *step, Tensor *weights, int64_t groups) {
    const Convolution *convolution = step->settings;
    Tensor *x = step->x;
    Window window = lc_sliding_fit(step->graph, &convolution->sliding, &x);
    lc_sliding_reduce_mask(step, &convolution->sliding);
    return lc_convolve(step->graph, x, weights, &window, groups);
}

static Tensor *lower_convolution(Step *step) {
    return lc_dl4j_add_bias(step->graph, slide(step, weights_of(step), 1), step->weights[0]);
}

/* From 1.0.0-M1 on, the weights of a 1-D convolution are used as if their axes were reversed. */
static WeightLayout layout_over_time(const Layer *layer, const Convolution *convolution) {
    int long_axes = (convolution->outputs > 1) + (convolution->inputs > 1) +
                    (convolution->sliding.window.axes[0].size > 1);
    bool is_old = long_axes < 2 ||
                  lc_layer_predates(layer, RELEASE_M1, RELEASE_BETA7, "the order of the weights");
    return is_old ? "oik" : "kio";
}

static void compile_convolution(Layer *layer) {
    int rank = layer->row->variant;
    Convolution convolution = begin(layer, rank, lc_field_size(layer, "nOut"));
    WeightLayout layout = rank == 1 ? layout_over_time(layer, &convolution) : "oik";
    claim_weights(layer, &convolution, layout, convolution.outputs);
    finish(layer, &convolution, lower_convolution);
}

/* Older releases work out the padding of the mode Same with the input and the output exchanged,
 * which moves the result towards its start. */
static void shift_window(Window *window, const Tensor *x) {
    for (int i = 0; i < window->rank; i++) {
        WindowAxis *axis = &window->axes[i];
        int64_t padding = axis->pad_before + axis->pad_after;
        int64_t surplus =
            multiply_saturating(tensor_dim(x, 2 + i), axis->stride * axis->stride - 1);
        axis->pad_before = (min_i64(surplus, MAX_ELEMENTS) + padding) / 2;
        axis->pad_after = padding - axis->pad_before;
    }
}

static Tensor *lower_deconvolution(Step *step) {
    const Convolution *convolution = step->settings;
    Window window = lc_sliding_transposed(&convolution->sliding);
    if (convolution->is_shifted) {
        shift_window(&window, step->x);
    }
    Tensor *weights = lc_move_axis(step->graph, weights_of(step), 0, 1);
    Tensor *y = lc_convolve_transposed(step->graph, step->x, weights, &window, 1);
    return lc_dl4j_add_bias(step->graph, y, step->weights[0]);
}

static void compile_deconvolution(Layer *layer) {
    int rank = layer->row->variant;
    Convolution convolution = begin(layer, rank, lc_field_size(layer, "nOut"));
    convolution.is_transposed = true;
    convolution.is_shifted =
        convolution.sliding.mode == SLIDING_SAME && lc_sliding_has_stride(&convolution.sliding) &&
        lc_layer_predates(layer, RELEASE_BETA6, RELEASE_BETA6, "the padding of the mode Same");
    claim_weights(layer, &convolution, rank == 2 ? "iok" : "koi", convolution.outputs);
    finish(layer, &convolution, lower_deconvolution);
}

/* Input channel i gives the outputs from i * multiplier on. */
static Tensor *slide_depthwise(Step *step) {
    Tensor *weights = lc_move_axis(step->graph, weights_of(step), 0, 1);
    const int64_t *dims = weights->shape.dims;
    Shape grouped = SHAPE(dims[0] * dims[1], 1, dims[2], dims[3]);
    return slide(step, lc_reshape(step->graph, weights, grouped), dims[0]);
}

static Tensor *lower_depthwise(Step *step) {
    return lc_dl4j_add_bias(step->graph, slide_depthwise(step), step->weights[0]);
}

static void compile_depthwise(Layer *layer) {
    int64_t multiplier = lc_field_size(layer, "depthMultiplier");
    Convolution convolution = begin(layer, 2, multiplier * lc_field_size(layer, "nIn"));
    bool is_old =
        lc_layer_predates(layer, RELEASE_BETA3, RELEASE_BETA3, "the order of the weights");
    claim_weights(layer, &convolution, is_old ? "oik" : "kio", multiplier);
    finish(layer, &convolution, lower_depthwise);
}

static Tensor *lower_separable(Step *step) {
    static const Window point = {.rank = 2, .axes = {{1, 1, 1, 0, 0}, {1, 1, 1, 0, 0}}};
    Tensor *y = lc_convolve(step->graph, slide_depthwise(step), step->weights[2], &point, 1);
    return lc_dl4j_add_bias(step->graph, y, step->weights[0]);
}

static void compile_separable(Layer *layer) {
    int64_t multiplier = lc_field_size(layer, "depthMultiplier");
    Convolution convolution = begin(layer, 2, lc_field_size(layer, "nOut"));
    claim_weights(layer, &convolution, "oik", multiplier);
    lc_layer_claim(layer, SHAPE(convolution.outputs, convolution.inputs * multiplier, 1, 1));
    finish(layer, &convolution, lower_separable);
}

#define OVER_TIME "rnnDataFormat", 1
#define OVER_PICTURES "cnn2dDataFormat", 2
#define OVER_VOLUMES "dataFormat", 3

static const LayerClass rows[] = {
    {"Convolution1D", .compile = compile_convolution, OVER_TIME},
    {"Convolution1DLayer", .compile = compile_convolution, OVER_TIME},
    {"Convolution2D", .compile = compile_convolution, OVER_PICTURES},
    {"Convolution3D", .compile = compile_convolution, OVER_VOLUMES},
    {"ConvolutionLayer", "convolution", .compile = compile_convolution, OVER_PICTURES},
    {"Deconvolution2D", .compile = compile_deconvolution, OVER_PICTURES},
    {"Deconvolution3D", .compile = compile_deconvolution, OVER_VOLUMES},
    {"DepthwiseConvolution2D", .compile = compile_depthwise, OVER_PICTURES},
    {"SeparableConvolution2D", .compile = compile_separable, OVER_PICTURES},
};

const LayerFamily lc_dl4j_convolution = {rows, COUNT_OF(rows), ROLE_LAYER};
