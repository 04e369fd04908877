/* Products of matrices. */
#include "tflite/ops/products.h"

enum { DENSE_ACTIVATION, DENSE_WEIGHTS_FORMAT, DENSE_KEEPS_RANK, DENSE_IS_ASYMMETRIC };
enum { FORMAT_DEFAULT, FORMAT_SHUFFLED };
enum { MATMUL_ADJOINT_LEFT, MATMUL_ADJOINT_RIGHT, MATMUL_IS_ASYMMETRIC };
enum { NO_BIAS = 2 };

/* Shuffled weights lie in tiles of 4 by 16, and are uint8 around 128 with the top bit flipped. */
static Quantized unshuffle(Graph *graph, Quantized weights) {
    enum { TILE_ROWS = 4, TILE_COLUMNS = 16 };
    Shape shape = weights.codes->shape;
    if (weights.codes->type != LICHEN_U8 || shape.dims[0] % TILE_ROWS != 0 ||
        shape.dims[1] % TILE_COLUMNS != 0) {
        lc_reject(graph, "the shuffled weights are %s %s; expected uint8 in tiles of 4 by 16",
                  type_name(weights.codes->type), lc_shape_text(&shape).text);
    }
    Shape tiled =
        SHAPE(shape.dims[0] / TILE_ROWS, shape.dims[1] / TILE_COLUMNS, TILE_ROWS, TILE_COLUMNS);
    Tensor *tiles = lc_reshape(graph, lc_cast(graph, weights.codes, LICHEN_I8), tiled);
    return (Quantized){.codes = lc_reshape(graph, lc_move_axis(graph, tiles, 2, 1), shape),
                       .scale = weights.scale};
}

/* The input as rows of `depth` elements, or as it is if the result keeps its rank. */
static Tensor *rows_of(const LiteOp *op, Tensor *input, int64_t depth) {
    if (lite_flag(op, DENSE_KEEPS_RANK)) {
        lc_require_rank(op->graph, input, "the input", 1, MAX_RANK);
        return input;
    }
    if (depth == 0 || tensor_count(input) % depth != 0) {
        lc_reject(op->graph, "the input has the shape %s; expected rows of %" PRId64 " elements",
                  lc_shape_text(&input->shape).text, depth);
    }
    return lc_reshape(op->graph, input, SHAPE(tensor_count(input) / depth, depth));
}

static Tensor *lower_fully_connected(const LiteOp *op) {
    Graph *graph = op->graph;
    LiteProduct product = lc_lite_product_of(op, 0, 1, 2);
    lc_require_rank(graph, product.weights.codes, "the weight tensor", 2, 2);
    int format = lite_byte(op, DENSE_WEIGHTS_FORMAT, FORMAT_DEFAULT);
    if (format == FORMAT_SHUFFLED) {
        product.weights = unshuffle(graph, product.weights);
    } else if (format != FORMAT_DEFAULT) {
        lc_reject(graph, "the format of the weights is %d; expected 0 or 1", format);
    }
    /* With shuffled weights, a second output is LiteRT's scratch space. */
    lite_set_output(op, 1, product.input);

    const LiteScales *scales = lc_lite_declared_input(op, 1)->scales;
    product.input = rows_of(op, product.input, tensor_dim(product.weights.codes, 1));
    product.weights_order = (AxisOrder){{1, 0}};
    product.activation = (FusedActivation)lite_byte(op, DENSE_ACTIVATION, FUSED_NONE);
    product.is_asymmetric =
        lite_flag(op, DENSE_IS_ASYMMETRIC) || (scales != NULL && scales->block != 0);
    return lc_lite_multiply(op, &product);
}

static Tensor *lower_batch_matmul(const LiteOp *op) {
    LiteProduct product = lc_lite_product_of(op, 0, 1, NO_BIAS);
    lc_require_rank(op->graph, product.input, "the left operand", 2, MAX_RANK);
    lc_require_rank(op->graph, product.weights.codes, "the right operand", 2, MAX_RANK);
    if (lite_flag(op, MATMUL_ADJOINT_LEFT)) {
        product.input = lc_move_axis(op->graph, product.input, -1, -2);
    }
    if (lite_flag(op, MATMUL_ADJOINT_RIGHT)) {
        int last = product.weights.codes->shape.rank - 1;
        product.weights_order.axes[last] = last - 1;
        product.weights_order.axes[last - 1] = last;
    }
    product.is_asymmetric = lite_flag(op, MATMUL_IS_ASYMMETRIC);
    return lc_lite_multiply(op, &product);
}

static const LiteOperator rows[] = {
    {"BATCH_MATMUL", {2, 2}, {1, 1}, .lower = lower_batch_matmul},
    {"FULLY_CONNECTED", {2, 3}, {1, 2}, .lower = lower_fully_connected},
};

const LiteFamily lc_lite_linear = {rows, COUNT_OF(rows), "floats, quantised, dynamic range"};
