/* Exact integer products.
 *
 * Codes less their zero point fit an int16, and processors multiply those in pairs. Padding is then
 * plain zeros, and no sum needs a correction. A convolution with one channel in each group has no
 * pairs, but its sums are short: float32 holds every integer up to 2^24, so it is exact as well. */
#include "graph/quantize.h"

#include "graph/map.h"
#include "graph/movement.h"
#include "graph/steps.h"
#include "graph/views.h"

enum {
    LARGEST_PRODUCT = UINT8_MAX * UINT8_MAX,
    BIAS_UNIT = 1 << 12,
    MOST_FLOAT_DEPTH = ((1 << 24) - BIAS_UNIT) / LARGEST_PRODUCT
};

static bool has_small_codes(Quantized operand) {
    lichen_type type = operand.codes->type;
    return type_is_integer(type) && lc_type_info(type)->bits <= 8 &&
           (operand.zero == NULL || operand.zero->type == type);
}

static void require_small_codes(Graph *graph, Quantized operand) {
    if (operand.zero != NULL) {
        lc_require_same_type(graph, operand.codes, operand.zero);
    }
    if (!has_small_codes(operand)) {
        lc_reject(graph, "an operand is %s; expected integers of up to 8 bits",
                  type_name(operand.codes->type));
    }
}

/* The bias as adjacent int32s, one for each column; or NULL. */
static Tensor *bias_of(Graph *graph, Tensor *bias, int64_t columns) {
    if (bias == NULL) {
        return NULL;
    }
    if (bias->type != LICHEN_I32 || (tensor_count(bias) != 1 && tensor_count(bias) != columns)) {
        lc_reject(graph, "the bias is %s %s; expected int32 [%" PRId64 "]", type_name(bias->type),
                  lc_shape_text(&bias->shape).text, columns);
    }
    bias = lc_reshape(graph, bias, SHAPE(tensor_count(bias)));
    return lc_row_major(graph, lc_broadcast(graph, bias, SHAPE(columns)));
}

/* ---- Pairs ---------------------------------------------------------------------------------- */

static Tensor *centred_words(Graph *graph, Quantized operand) {
    Tensor *reals = lc_center(graph, operand);
    if (reals->buffer->words != NULL) {
        return lc_twin(graph, reals, reals->buffer->words, LICHEN_I16);
    }
    Tensor *words = lc_cast(graph, reals, LICHEN_I16);
    if (lc_are_twins(reals, words)) {
        reals->buffer->words = words->buffer;
    }
    return words;
}

static bool fits_signed_bytes(Quantized operand) {
    lichen_type type = operand.codes->type;
    const Tensor *zero = operand.zero;
    int64_t middle = type == LICHEN_U8 ? -INT8_MIN : 0;
    if (lc_type_info(type)->bits < 8 || zero == NULL) {
        return middle == 0;
    }
    /* A broadcast could be too long to read. */
    bool fits = zero->buffer->data != NULL && tensor_count(zero) <= zero->buffer->bytes;
    int64_t index[MAX_RANK] = {0};
    for (int64_t left = tensor_count(zero); left > 0 && fits; left--) {
        fits = lc_load_integer(type, zero->buffer->data,
                               zero->offset + tensor_locate(zero, index)) == middle;
        lc_shape_advance(&zero->shape, index);
    }
    return fits;
}

static bool spans_bytes(Quantized left, Quantized right) {
    return (left.zero == NULL || tensor_count(left.zero) == 1) && fits_signed_bytes(right);
}

/* Makes the operand what IntegerSums asks for, where `axis` is the depths of so many groups. */
static Tensor *in_pairs(Graph *graph, Quantized operand, int axis, int64_t groups) {
    Tensor *words = lc_move_axis(graph, centred_words(graph, operand), axis, -1);
    int64_t depth = tensor_dim(words, -1) / groups;
    if (depth % 2 != 0) {
        int64_t before[MAX_RANK] = {0};
        int64_t after[MAX_RANK] = {0, 1};
        Shape padded = words->shape;
        padded.dims[padded.rank - 1] += groups;
        Tensor *rows = lc_reshape(graph, words, SHAPE(tensor_count(words) / depth, depth));
        words = lc_reshape(graph, lc_pad(graph, rows, before, after, PAD_CONSTANT, NULL), padded);
    }
    words = lc_row_major(graph, words);
    if (words->offset % 2 != 0) {
        words = lc_copy(graph, words, NULL);
    }
    return lc_move_axis(graph, words, -1, axis);
}

Tensor *lc_integer_matmul(Graph *graph, Quantized a, Quantized b, Tensor *bias) {
    require_small_codes(graph, a);
    require_small_codes(graph, b);
    lc_check_matmul(graph, a.codes, b.codes);
    bool is_vector = b.codes->shape.rank == 1;
    bool are_bytes = spans_bytes(a, b);
    Tensor *left = in_pairs(graph, a, -1, 1);
    Tensor *right = in_pairs(graph, b, is_vector ? -1 : -2, 1);
    if (bias != NULL && bias->shape.rank > 1 && tensor_count(bias) != tensor_dim(bias, -1)) {
        Tensor *sums =
            lc_matmul_summing(graph, left, right, &(IntegerSums){NULL, LICHEN_I32, are_bytes});
        return lc_binary(graph, MAP_ADD, sums, lc_broadcast(graph, bias, sums->shape));
    }
    bias = bias_of(graph, bias, is_vector ? 1 : tensor_dim(right, -1));
    /* Pruning drops whichever of the two nothing reads. */
    return lc_with_reals(
        lc_matmul_summing(graph, left, right, &(IntegerSums){bias, LICHEN_I32, are_bytes}),
        lc_matmul_summing(graph, left, right, &(IntegerSums){bias, LICHEN_F32, are_bytes}));
}

/* ---- Convolutions --------------------------------------------------------------------------- */

/* A dead channel's bias can be far past 2^24, so a bias is added in two parts. Each is exact, and
 * the last addition rounds once, just as casting the integer would. */
static Tensor *convolve_as_floats(Graph *graph, Quantized input, Quantized weights, Window window,
                                  int64_t groups, Tensor *bias) {
    window.is_exact = true;
    Tensor *sums = lc_convolve_summing(graph, lc_center(graph, input), lc_center(graph, weights),
                                       &window, groups, NULL);
    if (bias == NULL) {
        return lc_with_reals(lc_cast(graph, sums, LICHEN_I32), sums);
    }
    bias = lc_extend_rank(graph, bias, sums->shape.rank - 1);
    Tensor *low = lc_with_number(graph, MAP_AND, bias, BIAS_UNIT - 1);
    Tensor *high = lc_with_number(graph, MAP_AND, bias, -BIAS_UNIT);
    Tensor *reals = lc_binary(graph, MAP_ADD, sums, lc_cast(graph, low, LICHEN_F32));
    reals = lc_binary(graph, MAP_ADD, reals, lc_cast(graph, high, LICHEN_F32));
    return lc_with_reals(lc_binary(graph, MAP_ADD, lc_cast(graph, sums, LICHEN_I32), bias), reals);
}

Tensor *lc_integer_convolve(Graph *graph, Quantized input, Quantized weights, const Window *window,
                            int64_t groups, Tensor *bias) {
    require_small_codes(graph, input);
    require_small_codes(graph, weights);
    lc_check_convolution(graph, input.codes, weights.codes, window, groups);
    bias = bias_of(graph, bias, tensor_dim(weights.codes, 0));
    int64_t depth = shape_span(&weights.codes->shape, 1, weights.codes->shape.rank);
    if (tensor_dim(weights.codes, 1) == 1 && depth <= MOST_FLOAT_DEPTH) {
        return convolve_as_floats(graph, input, weights, *window, groups, bias);
    }
    bool are_bytes = spans_bytes(input, weights);
    Tensor *left = in_pairs(graph, input, 1, groups);
    Tensor *right = in_pairs(graph, weights, 1, 1);
    return lc_with_reals(lc_convolve_summing(graph, left, right, window, groups,
                                             &(IntegerSums){bias, LICHEN_I32, are_bytes}),
                         lc_convolve_summing(graph, left, right, window, groups,
                                             &(IntegerSums){bias, LICHEN_F32, are_bytes}));
}

/* ---- Products of dequantised tensors -------------------------------------------------------- */

/* Whether int32 holds each sum, and one scale serves it: the weights' may vary along one axis. */
static bool find_operands(Graph *graph, Tensor *input, Tensor *weights, int axis, int64_t depth,
                          Quantized operands[2]) {
    return lc_find_codes(graph, input, &operands[0]) &&
           lc_find_codes(graph, weights, &operands[1]) && has_small_codes(operands[0]) &&
           has_small_codes(operands[1]) && depth <= INT32_MAX / LARGEST_PRODUCT &&
           tensor_count(operands[0].scale) == 1 &&
           tensor_count(operands[1].scale) == tensor_dim(operands[1].scale, axis);
}

/* One for all columns, or one for each. */
static Tensor *joint_scales(Graph *graph, const Quantized operands[2]) {
    Tensor *first = lc_reshape(graph, operands[0].scale, SCALAR_SHAPE);
    Tensor *second = lc_reshape(graph, operands[1].scale, SHAPE(tensor_count(operands[1].scale)));
    return lc_binary(graph, MAP_MULTIPLY, lc_cast(graph, first, LICHEN_F32),
                     lc_cast(graph, second, LICHEN_F32));
}

Tensor *lc_try_dequantized_matmul(Graph *graph, Tensor *a, Tensor *b) {
    Quantized operands[2];
    if (b->shape.rank < 2 || !find_operands(graph, a, b, -1, tensor_dim(a, -1), operands)) {
        return NULL;
    }
    Tensor *sums = lc_integer_matmul(graph, operands[0], operands[1], NULL);
    return lc_binary(graph, MAP_MULTIPLY, lc_cast(graph, sums, LICHEN_F32),
                     joint_scales(graph, operands));
}

Tensor *lc_try_dequantized_convolve(Graph *graph, Tensor *input, Tensor *weights,
                                    const Window *window, int64_t groups) {
    Quantized operands[2];
    int64_t depth = shape_span(&weights->shape, 1, weights->shape.rank);
    if (!find_operands(graph, input, weights, 0, depth, operands)) {
        return NULL;
    }
    Tensor *sums = lc_integer_convolve(graph, operands[0], operands[1], window, groups, NULL);
    return lc_binary(graph, MAP_MULTIPLY, lc_cast(graph, sums, LICHEN_F32),
                     lc_per_channel(graph, joint_scales(graph, operands), sums));
}
