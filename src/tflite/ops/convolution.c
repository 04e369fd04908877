/* Convolutions. Their options list the width before the height. */
#include "tflite/ops/products.h"
#include "tflite/ops/windows.h"

enum { STRIDE_WIDTH = 1, STRIDE_HEIGHT };
enum { CONV_ACTIVATION = 3, CONV_DILATION_WIDTH, CONV_DILATION_HEIGHT };
enum { DEPTHWISE_ACTIVATION = 4, DEPTHWISE_DILATION_WIDTH, DEPTHWISE_DILATION_HEIGHT };
enum { TRANSPOSE_ACTIVATION = 3 };
enum {
    VOLUME_STRIDE_DEPTH = 1,
    VOLUME_STRIDE_WIDTH,
    VOLUME_STRIDE_HEIGHT,
    VOLUME_ACTIVATION,
    VOLUME_DILATION_DEPTH,
    VOLUME_DILATION_WIDTH,
    VOLUME_DILATION_HEIGHT
};
enum { NO_FIELD = -1 };

/* Where an operator's options keep the numbers for each spatial axis, and how its weights lie. */
typedef struct Layout {
    int rank;
    int strides[3];
    int dilations[3];
    int activation;
    AxisOrder weights_order;
} Layout;

enum { PLAIN, DEPTHWISE, TRANSPOSED, VOLUME };

static const Layout layouts[] = {
    /* The weights are [outputs, height, width, inputs], */
    [PLAIN] = {2,
               {STRIDE_HEIGHT, STRIDE_WIDTH},
               {CONV_DILATION_HEIGHT, CONV_DILATION_WIDTH},
               CONV_ACTIVATION,
               {{0, 3, 1, 2}}},
    /* [1, height, width, outputs], */
    [DEPTHWISE] = {2,
                   {STRIDE_HEIGHT, STRIDE_WIDTH},
                   {DEPTHWISE_DILATION_HEIGHT, DEPTHWISE_DILATION_WIDTH},
                   DEPTHWISE_ACTIVATION,
                   {{3, 0, 1, 2}}},
    /* [outputs, height, width, inputs], */
    [TRANSPOSED] = {2,
                    {STRIDE_HEIGHT, STRIDE_WIDTH},
                    {NO_FIELD, NO_FIELD},
                    TRANSPOSE_ACTIVATION,
                    {{3, 0, 1, 2}}},
    /* and [depth, height, width, inputs, outputs], with the last two exchanged if transposed. */
    [VOLUME] = {3,
                {VOLUME_STRIDE_DEPTH, VOLUME_STRIDE_HEIGHT, VOLUME_STRIDE_WIDTH},
                {VOLUME_DILATION_DEPTH, VOLUME_DILATION_HEIGHT, VOLUME_DILATION_WIDTH},
                VOLUME_ACTIVATION,
                {{4, 3, 0, 1, 2}}},
};

static void read_layout(const LiteOp *op, const Layout *layout, LiteProduct *product) {
    Tensor *weights = product->weights.codes;
    int rank = layout->rank + 2;
    lc_require_rank(op->graph, product->input, "the input", rank, rank);
    lc_require_rank(op->graph, weights, "the weight tensor", rank, rank);
    product->weights_order = layout->weights_order;
    product->activation = (FusedActivation)lite_byte(op, layout->activation, FUSED_NONE);
    product->window.rank = layout->rank;
    for (int i = 0; i < layout->rank; i++) {
        int dilation = layout->dilations[i];
        product->window.axes[i] =
            (WindowAxis){.size = tensor_dim(weights, layout->weights_order.axes[2 + i]),
                         .stride = lite_int(op, layout->strides[i], 0),
                         .dilation = dilation == NO_FIELD ? 1 : lite_int(op, dilation, 1)};
    }
}

/* The channels give the groups, and so the depth multiplier, which some converters leave as 0. */
static Tensor *lower_convolution(const LiteOp *op) {
    LiteProduct product = lc_lite_product_of(op, 0, 1, 2);
    product.kind = PRODUCT_CONVOLUTION;
    read_layout(op, &layouts[op->variant], &product);
    lc_lite_pad_window(op->graph, &product.window, lc_lite_padding(op), &product.input->shape);

    int64_t channels = tensor_dim(product.input, -1);
    int64_t group_channels = tensor_dim(product.weights.codes, product.weights_order.axes[1]);
    if (group_channels == 0 || channels == 0 || channels % group_channels != 0) {
        lc_reject(op->graph,
                  "the input has %" PRId64 " channels; expected a multiple of %" PRId64
                  ", which the weights have",
                  channels, group_channels);
    }
    product.groups = channels / group_channels;
    product.is_asymmetric = op->variant == DEPTHWISE || product.groups > 1 ||
                            lc_lite_declared_input(op, 1)->scales != NULL;
    return lc_lite_multiply(op, &product);
}

static Tensor *lower_transposed(const LiteOp *op) {
    Graph *graph = op->graph;
    Integers sizes = lc_lite_input_integers(op, 0);
    Shape wanted = lc_checked_shape(graph, sizes.items, sizes.count);
    LiteProduct product = lc_lite_product_of(op, 2, 1, 3);
    product.kind = PRODUCT_TRANSPOSED;
    product.is_asymmetric = true;
    read_layout(op, &layouts[op->variant], &product);
    lc_lite_pad_transposed(graph, &product.window, lc_lite_padding(op), &product.input->shape,
                           &wanted);
    /* The batch is the input's, since converters save its size at the time here. */
    int64_t channels = tensor_dim(product.weights.codes, product.weights_order.axes[1]);
    if (wanted.dims[wanted.rank - 1] != channels) {
        lc_reject(graph, "the output's shape is %s; expected %" PRId64 " channels",
                  lc_shape_text(&wanted).text, channels);
    }
    return lc_lite_multiply(op, &product);
}

static const LiteOperator rows[] = {
    {"CONV_2D", {2, 3}, {1, 1}, .lower = lower_convolution, PLAIN},
    {"CONV_3D", {2, 3}, {1, 1}, .lower = lower_convolution, VOLUME},
    {"CONV_3D_TRANSPOSE", {3, 4}, {1, 1}, .lower = lower_transposed, VOLUME},
    {"DEPTHWISE_CONV_2D", {2, 3}, {1, 1}, .lower = lower_convolution, DEPTHWISE},
    {"TRANSPOSE_CONV", {3, 4}, {1, 1}, .lower = lower_transposed, TRANSPOSED},
};

const LiteFamily lc_lite_convolution = {rows, COUNT_OF(rows), "floats, quantised, dynamic range"};
