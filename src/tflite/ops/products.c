#include "tflite/ops/products.h"

#include "graph/matmul.h"
#include "tflite/ops/dynamic_range.h"
#include "tflite/ops/requantize.h"

LiteProduct lc_lite_product_of(const LiteOp *op, int input, int weights, int bias) {
    LiteProduct product = {.input = lite_input(op, input),
                           .declared_input = lc_lite_declared_input(op, input),
                           .weights = {.codes = lite_input(op, weights)},
                           .weights_order = lc_row_major_order(),
                           .bias = lite_optional(op, bias),
                           .groups = 1};
    const LiteTensor *declared = lc_lite_declared_input(op, weights);
    if (lite_is_quantized(declared)) {
        product.weights = type_is_float(product.input->type)
                              ? lc_lite_dynamic_weights(op, weights)
                              : lc_lite_quantized(op->graph, product.weights.codes, declared);
    }
    return product;
}

/* ---- The sums of each kind ------------------------------------------------------------------ */

static Tensor *channels_first(Graph *graph, Tensor *tensor) {
    return lc_move_axis(graph, tensor, -1, 1);
}

static Tensor *channels_last(Graph *graph, Tensor *tensor) {
    return lc_move_axis(graph, tensor, 1, -1);
}

static Tensor *float_sums(Graph *graph, const LiteProduct *product, Tensor *input,
                          Tensor *weights) {
    if (product->kind == PRODUCT_MATMUL) {
        return lc_matmul(graph, input, weights);
    }
    input = channels_first(graph, input);
    Tensor *sums = product->kind == PRODUCT_CONVOLUTION
                       ? lc_convolve(graph, input, weights, &product->window, product->groups)
                       : lc_convolve_transposed(graph, input, weights, &product->window, 1);
    return channels_last(graph, sums);
}

static Tensor *add_bias(Graph *graph, Tensor *sums, Tensor *bias) {
    return bias == NULL ? sums : lc_binary(graph, MAP_ADD, sums, lc_cast(graph, bias, sums->type));
}

/* Of operands with up to 8 bits, and in int32 except for a transposed convolution. That gives
 * float32, which rounds only a sum past 2^24. */
static Tensor *integer_sums(Graph *graph, const LiteProduct *product, Quantized input,
                            Quantized weights, Tensor *bias) {
    if (product->kind == PRODUCT_MATMUL) {
        return lc_integer_matmul(graph, input, weights, bias);
    }
    if (product->kind == PRODUCT_TRANSPOSED) {
        LiteProduct exact = *product;
        exact.window.is_exact = true;
        Tensor *sums =
            float_sums(graph, &exact, lc_center(graph, input), lc_center(graph, weights));
        return add_bias(graph, sums, bias);
    }
    input.codes = channels_first(graph, input.codes);
    bias = bias == NULL ? NULL : lc_extend_rank(graph, bias, input.codes->shape.rank - 1);
    return channels_last(
        graph, lc_integer_convolve(graph, input, weights, &product->window, product->groups, bias));
}

/* ---- 16 bits -------------------------------------------------------------------------------- */

enum { BYTE_VALUES = 256 };

/* An operand as the sum of its digits times powers of 256, the highest first. */
typedef struct Digits {
    Quantized items[2];
    int count;
} Digits;

static void split_bytes(Graph *graph, Tensor *words, Tensor **high, Tensor **low) {
    Tensor *reals = lc_cast(graph, words, LICHEN_F32);
    Tensor *upper =
        lc_unary(graph, MAP_FLOOR, lc_with_number(graph, MAP_MULTIPLY, reals, 1.0 / BYTE_VALUES));
    Tensor *lower = lc_binary(graph, MAP_SUBTRACT, reals,
                              lc_with_number(graph, MAP_MULTIPLY, upper, BYTE_VALUES));
    *high = lc_with_reals(lc_cast(graph, upper, LICHEN_I8), upper);
    *low = lc_with_reals(lc_cast(graph, lower, LICHEN_U8), lower);
}

static Digits digits_of(Graph *graph, Quantized operand) {
    if (operand.codes->type != LICHEN_I16) {
        return (Digits){{operand}, 1};
    }
    Digits digits = {.count = 2};
    split_bytes(graph, operand.codes, &digits.items[0].codes, &digits.items[1].codes);
    if (operand.zero != NULL) {
        split_bytes(graph, operand.zero, &digits.items[0].zero, &digits.items[1].zero);
    }
    return digits;
}

static Tensor *append_digit(Graph *graph, Tensor *higher_or_null, Tensor *digit) {
    if (higher_or_null == NULL) {
        return digit;
    }
    Tensor *moved = lc_with_number(graph, MAP_MULTIPLY, higher_or_null, BYTE_VALUES);
    return lc_binary(graph, MAP_ADD, moved, digit);
}

/* In int64, by long multiplication. */
static Tensor *wide_sums(Graph *graph, const LiteProduct *product, Quantized input) {
    Digits inputs = digits_of(graph, input);
    Digits weights = digits_of(graph, product->weights);
    Tensor *total = NULL;
    for (int i = 0; i < inputs.count; i++) {
        Tensor *line = NULL;
        for (int j = 0; j < weights.count; j++) {
            Tensor *sums = integer_sums(graph, product, inputs.items[i], weights.items[j], NULL);
            line = append_digit(graph, line, lc_cast(graph, sums, LICHEN_I64));
        }
        total = append_digit(graph, total, line);
    }
    return add_bias(graph, total, product->bias);
}

/* ---- Schemes -------------------------------------------------------------------------------- */

static int channel_axis(const LiteProduct *product) {
    return product->kind == PRODUCT_MATMUL ? -1 : product->kind == PRODUCT_TRANSPOSED;
}

/* The weights' scale as a vector for the result's last axis; NULL if it changes within a sum. */
static Tensor *channel_scale(Graph *graph, const LiteProduct *product) {
    Tensor *scale = product->weights.scale;
    int64_t count = tensor_count(scale);
    bool is_for_channels = count == 1 || tensor_dim(scale, channel_axis(product)) == count;
    return is_for_channels ? lc_reshape(graph, scale, SHAPE(count)) : NULL;
}

static Tensor *dynamic_range_sums(Graph *graph, const LiteProduct *product, Tensor *reals) {
    int first_axis = product->kind == PRODUCT_MATMUL ? reals->shape.rank - 1 : 1;
    Quantized input = lc_lite_quantize_rows(graph, reals, first_axis, product->is_asymmetric);
    Tensor *scale = channel_scale(graph, product);
    Tensor *sums = NULL;
    if (scale == NULL) {
        sums = float_sums(graph, product, lc_center(graph, input),
                          lc_dequantize(graph, product->weights));
    } else {
        sums = integer_sums(graph, product, input, product->weights, NULL);
        sums = lc_binary(graph, MAP_MULTIPLY, lc_cast(graph, sums, LICHEN_F32), scale);
    }
    return lc_binary(graph, MAP_MULTIPLY, sums, input.scale);
}

static Tensor *multiply_reals(const LiteOp *op, const LiteProduct *product) {
    Graph *graph = op->graph;
    Tensor *input = lc_widen(graph, product->input);
    Quantized weights = product->weights;
    Tensor *sums = NULL;
    if (weights.scale == NULL) {
        sums = float_sums(graph, product, input, lc_widen(graph, weights.codes));
    } else if (type_size(weights.codes->type) > 1) {
        sums = float_sums(graph, product, input, lc_dequantize(graph, weights));
    } else {
        sums = dynamic_range_sums(graph, product, input);
    }
    Tensor *result =
        lc_lite_apply_activation(graph, add_bias(graph, sums, product->bias), product->activation);
    return lc_lite_from_reals(graph, result, lc_lite_declared_output(op, 0));
}

static Tensor *multiply_codes(const LiteOp *op, const LiteProduct *product) {
    Graph *graph = op->graph;
    const LiteTensor *declared = product->declared_input;
    Quantized input = {.codes = product->input};
    if (declared->zero_point != 0) {
        input.zero = lc_scalar(graph, declared->type, (double)declared->zero_point);
    }
    if (lc_lite_declared_output(op, 0)->type == LICHEN_I32 && product->kind == PRODUCT_MATMUL) {
        /* This is TensorFlow's own product of integers, which knows no zero points. */
        return integer_sums(graph, product, (Quantized){.codes = input.codes},
                            (Quantized){.codes = product->weights.codes}, product->bias);
    }
    Tensor *scale = product->weights.scale == NULL ? NULL : channel_scale(graph, product);
    if (declared->scale == 0 || scale == NULL) {
        lc_reject(graph, "an integer product needs one scale for its input, and for its weights "
                         "one in all or one for each output channel");
    }
    if (input.codes->type != LICHEN_I16) {
        Tensor *sums = integer_sums(graph, product, input, product->weights, product->bias);
        return lc_lite_requantize(op, sums, declared->scale, scale, product->activation);
    }
    /* LiteRT shortens the factor to leave room for a sum of more than 32 bits, except where it
     * scales in floats: for matrices of 8-bit weights. */
    bool is_short = (product->bias == NULL || product->bias->type != LICHEN_I32) &&
                    (product->kind != PRODUCT_MATMUL || product->weights.codes->type == LICHEN_I16);
    return lc_lite_requantize_wide(op, wide_sums(graph, product, input), declared->scale, scale,
                                   is_short, product->activation);
}

static Tensor *reordered(Graph *graph, Tensor *tensor, const AxisOrder *order) {
    return tensor == NULL || tensor->shape.rank == 0 ? tensor : lc_permute(graph, tensor, order);
}

static Tensor *checked_bias(Graph *graph, const LiteProduct *product) {
    Tensor *bias = product->bias;
    int64_t channels = tensor_dim(product->weights.codes, channel_axis(product));
    if (tensor_count(bias) != channels || !type_is_number(bias->type) ||
        type_is_float(bias->type) != type_is_float(product->input->type)) {
        lc_reject(graph, "the bias is %s %s; expected %" PRId64 " %s", type_name(bias->type),
                  lc_shape_text(&bias->shape).text, channels,
                  type_is_float(product->input->type) ? "floats" : "integers");
    }
    return lc_reshape(graph, bias, SHAPE(channels));
}

Tensor *lc_lite_multiply(const LiteOp *op, const LiteProduct *product) {
    Graph *graph = op->graph;
    LiteProduct ordered = *product;
    Quantized weights = product->weights;
    if (weights.scale != NULL && weights.scale->shape.rank != 0) {
        lc_require_rank(graph, weights.codes, "the weight tensor", weights.scale->shape.rank,
                        weights.scale->shape.rank);
        lc_broadcast(graph, weights.scale, weights.codes->shape);
    }
    ordered.weights = (Quantized){reordered(graph, weights.codes, &product->weights_order),
                                  reordered(graph, weights.scale, &product->weights_order),
                                  reordered(graph, weights.zero, &product->weights_order)};
    if (product->bias != NULL) {
        ordered.bias = checked_bias(graph, &ordered);
    }
    return type_is_float(product->input->type) ? multiply_reals(op, &ordered)
                                               : multiply_codes(op, &ordered);
}
