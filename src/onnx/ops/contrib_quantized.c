/* The operators that ONNX Runtime's quantiser and optimiser write into quantised models. */
#include "graph/movement.h"
#include "onnx/ops/quantized.h"
#include "onnx/ops/window_attributes.h"
#include "onnx/table.h"

#include <string.h>

#define CONTRIB "com.microsoft"

/* ---- Float operators between a dequantising and a quantising step --------------------------- */

/* The last in which ReduceMean's axes are an attribute. */
enum { STANDARD_OPSET = 17 };

/* Lowers the node, with its own attributes and outputs, as another operator on other inputs. */
static Tensor *lower_as(const Op *op, const char *domain, const char *name, Tensor *const *inputs,
                        int count) {
    OnnxNode node = *op->node;
    node.domain = domain;
    node.operator_name = name;
    node.opset = domain[0] == '\0' ? STANDARD_OPSET : 1;
    node.row = NULL;
    lc_onnx_find_row(&node);
    Op other = *op;
    other.node = &node;
    other.opset = node.opset;
    other.variant = node.row->variant;
    other.inputs = inputs;
    other.input_count = count;
    other.prepared = node.row->prepare != NULL ? node.row->prepare(&other) : NULL;
    return node.row->lower(&other);
}

/* The codes at `index`, with the scale and the zero point that follow them, as reals. */
static Tensor *reals_at(const Op *op, int index) {
    return lc_dequantize(op->graph, lc_op_quantized(op, index, 0));
}

/* Codes of the type of `like`, with the scale at `index` and the zero point after it. */
static Tensor *codes_at(const Op *op, int index, Tensor *reals, const Tensor *like) {
    Graph *graph = op->graph;
    Tensor *steps = lc_binary(graph, MAP_DIVIDE, reals, lc_op_scalar(op, index));
    return lc_quantize(graph, steps, lc_op_parameter(op, index + 1, 0), like->type);
}

/* Moves an axis if the attribute "channels_last" is set. */
static Tensor *move_channels(const Op *op, Tensor *tensor, int from, int to) {
    bool is_moved = lc_op_flag(op, "channels_last", false);
    return is_moved ? lc_move_axis(op->graph, tensor, from, to) : tensor;
}

static Tensor *lower_unary(const Op *op) {
    const char *name = op->node->operator_name + strlen("QLinear");
    Tensor *x = move_channels(op, reals_at(op, 0), -1, 1);
    Tensor *y = move_channels(op, lower_as(op, "", name, &x, 1), 1, -1);
    return codes_at(op, 3, y, op_input(op, 0));
}

static Tensor *lower_binary(const Op *op) {
    Tensor *y = lc_binary(op->graph, (MapOp)op->variant, reals_at(op, 0), reals_at(op, 3));
    return codes_at(op, 6, y, op_input(op, 0));
}

static Tensor *lower_where(const Op *op) {
    Tensor *y = lc_select(op->graph, op_input(op, 0), reals_at(op, 1), reals_at(op, 4));
    return codes_at(op, 7, y, op_input(op, 1));
}

static Tensor *lower_softmax(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = reals_at(op, 0);
    int axis = lc_op_axis(op, -1, x->shape.rank);
    Tensor *y = lc_op_size(op, "opset") >= 13
                    ? lc_softmax(graph, x, axis)
                    : lc_reshape(graph, lc_softmax(graph, lc_flatten(graph, x, axis), 1), x->shape);
    return codes_at(op, 3, y, op_input(op, 0));
}

static Tensor *lower_concat(const Op *op) {
    Graph *graph = op->graph;
    int count = (op->input_count - 2) / 3;
    if (op->input_count != 2 + 3 * count) {
        lc_reject(graph, "it has %d inputs; expected 2, and 3 for each tensor", op->input_count);
    }
    lc_op_require(op, "axis");
    Tensor **parts = ALLOCATE(graph->attempt, Tensor *, (size_t)count);
    for (int i = 0; i < count; i++) {
        parts[i] = reals_at(op, 2 + 3 * i);
    }
    Tensor *y = lc_concat(graph, parts, count, lc_op_axis(op, 0, parts[0]->shape.rank));
    return codes_at(op, 0, y, op_input(op, 2));
}

static Tensor *lower_nhwc_max_pool(const Op *op) {
    Tensor *x = lc_move_axis(op->graph, op_input(op, 0), -1, 1);
    return lc_move_axis(op->graph, lower_as(op, "", "MaxPool", &x, 1), 1, -1);
}

/* ---- Integer products ----------------------------------------------------------------------- */

static Tensor *lower_conv(const Op *op) {
    Tensor *inputs[9];
    for (int i = 0; i < (int)COUNT_OF(inputs); i++) {
        inputs[i] = i == 0 ? move_channels(op, op_input(op, 0), -1, 1) : op_optional(op, i);
    }
    return move_channels(op, lower_as(op, "", "QLinearConv", inputs, COUNT_OF(inputs)), 1, -1);
}

static Tensor *matrix(const Op *op, Tensor *tensor, const char *transposing_flag) {
    lc_require_rank(op->graph, tensor, "an operand", 2, 2);
    return lc_op_flag(op, transposing_flag, false) ? lc_move_axis(op->graph, tensor, 0, 1) : tensor;
}

static Tensor *lower_gemm(const Op *op) {
    Graph *graph = op->graph;
    Quantized a = lc_op_quantized(op, 0, 1);
    Quantized b = lc_op_quantized(op, 3, 0);
    a.codes = matrix(op, a.codes, "transA");
    b.codes = matrix(op, b.codes, "transB");
    Tensor *sums = lc_integer_matmul(graph, a, b, op_optional(op, 6));
    Tensor *a_scale = lc_with_number(graph, MAP_MULTIPLY, a.scale, lc_op_real(op, "alpha", 1));
    Tensor *scale = lc_joint_scale(graph, a_scale, b.scale);
    return op_optional(op, 7) != NULL ? lc_op_requantize(op, sums, scale, 7)
                                      : lc_scale_sums(graph, sums, scale);
}

static Tensor *real_product(Graph *graph, Quantized a, Quantized b) {
    Tensor *sums = lc_integer_matmul(graph, a, b, NULL);
    return lc_scale_sums(graph, sums, lc_joint_scale(graph, a.scale, b.scale));
}

static Tensor *lower_dynamic_matmul(const Op *op) {
    Quantized a = lc_quantize_dynamically(op->graph, op_input(op, 0));
    return lc_op_add_bias(op, real_product(op->graph, a, lc_op_quantized(op, 1, 0)), 4,
                          op_input(op, 0));
}

/* The codes at `index`, whose scale and optional zero point lie elsewhere. */
static Quantized scattered(const Op *op, int index, int scale, int zero) {
    lc_require_float(op->graph, op_input(op, scale));
    return (Quantized){op_input(op, index), lc_op_parameter(op, scale, 0),
                       lc_op_parameter(op, zero, 0)};
}

static Tensor *lower_matmul_to_float(const Op *op) {
    Tensor *y = real_product(op->graph, scattered(op, 0, 2, 4), scattered(op, 1, 3, 5));
    return lc_op_add_bias(op, y, 6, op_input(op, 2));
}

/* ---- Whole layers, as their float operators on dequantised weights -------------------------- */

/* From codes of [directions, depth, gates], with parameters for each direction or each gate. */
static Tensor *lstm_weights(const Op *op, int index, int scale_index) {
    Graph *graph = op->graph;
    Tensor *parameters[2];
    for (int i = 0; i < 2; i++) {
        Tensor *parameter = op_input(op, scale_index + i);
        lc_require_rank(graph, parameter, "a scale or zero point", 1, 2);
        parameters[i] = lc_unsqueeze(graph, lc_extend_rank(graph, parameter, 2), 1);
    }
    Quantized weights = {op_input(op, index), parameters[0], parameters[1]};
    return lc_move_axis(graph, lc_dequantize(graph, weights), 1, 2);
}

/* The hidden state stays float32, where ONNX Runtime rounds it to 8 bits at each step. */
static Tensor *lower_dynamic_lstm(const Op *op) {
    Tensor *inputs[8];
    for (int i = 0; i < (int)COUNT_OF(inputs); i++) {
        inputs[i] = op_optional(op, i);
    }
    inputs[0] = lc_dequantize(op->graph, lc_quantize_dynamically(op->graph, op_input(op, 0)));
    inputs[1] = lstm_weights(op, 1, 8);
    inputs[2] = lstm_weights(op, 2, 10);
    return lower_as(op, "", "LSTM", inputs, COUNT_OF(inputs));
}

static Tensor *lower_attention(const Op *op) {
    enum { INPUT, WEIGHTS, BIAS, INPUT_SCALE, WEIGHT_SCALE, MASK, INPUT_ZERO, WEIGHT_ZERO, PAST };
    Graph *graph = op->graph;
    Tensor *x = lc_dequantize(graph, scattered(op, INPUT, INPUT_SCALE, INPUT_ZERO));
    Tensor *weights = lc_dequantize(graph, scattered(op, WEIGHTS, WEIGHT_SCALE, WEIGHT_ZERO));
    Tensor *inputs[] = {lc_narrow(graph, x, op_input(op, INPUT_SCALE)->type), weights,
                        op_input(op, BIAS), op_optional(op, MASK), op_optional(op, PAST)};
    return lower_as(op, CONTRIB, "Attention", inputs, COUNT_OF(inputs));
}

/* Three tables and the normalisation's two vectors are codes; their scales follow, then zeros. */
static Tensor *lower_embed_layer_norm(const Op *op) {
    enum { FIRST_CODES = 2, MASK = 7, FIRST_SCALE = 8, FIRST_ZERO = 13 };
    Tensor *inputs[MASK + 1] = {op_input(op, 0), op_optional(op, 1),
                                [MASK] = op_optional(op, MASK)};
    for (int i = 0; FIRST_CODES + i < MASK; i++) {
        if (op_optional(op, FIRST_CODES + i) != NULL) {
            Quantized table = scattered(op, FIRST_CODES + i, FIRST_SCALE + i, FIRST_ZERO + i);
            inputs[FIRST_CODES + i] = lc_dequantize(op->graph, table);
        }
    }
    return lower_as(op, CONTRIB, "EmbedLayerNormalization", inputs, COUNT_OF(inputs));
}

#define ATTENTION                                                                                  \
    "do_rotary mask_filter_value num_heads past_present_share_buffer scale unidirectional"
#define CONV WINDOW_ATTRIBUTES "channels_last group"
#define POOL WINDOW_ATTRIBUTES "ceil_mode"
#define AVERAGE_POOL POOL " channels_last count_include_pad"
#define LSTM "activation_alpha activation_beta activations clip direction hidden_size input_forget"
#define CODES "floats, and integers of 4 to 16 bits"

static const Operator rows[] = {
    {"DequantizeLinear",
     1,
     {2, 3},
     {1, 1},
     "axis",
     .lower = lc_lower_dequantize_linear,
     .types = CODES},
    {"DynamicQuantizeLSTM", 1, {3, 12}, {0, 3}, LSTM, .lower = lower_dynamic_lstm},
    {"DynamicQuantizeMatMul", 1, {3, 5}, {1, 1}, "", .lower = lower_dynamic_matmul},
    {"MatMulIntegerToFloat", 1, {4, 7}, {1, 1}, "", .lower = lower_matmul_to_float},
    {"NhwcMaxPool", 1, {1, 1}, {1, 1}, POOL, .lower = lower_nhwc_max_pool},
    {"QAttention", 1, {5, 9}, {1, 2}, ATTENTION, .lower = lower_attention},
    {"QEmbedLayerNormalization", 1, {1, 18}, {1, 2}, "epsilon", .lower = lower_embed_layer_norm},
    {"QGemm", 1, {6, 9}, {1, 1}, "alpha transA transB", .lower = lower_gemm},
    {"QLinearAdd", 1, {2, 8}, {1, 1}, "", .lower = lower_binary, MAP_ADD},
    {"QLinearAveragePool", 1, {2, 5}, {1, 1}, AVERAGE_POOL, .lower = lower_unary},
    {"QLinearConcat", 1, {5, MANY}, {1, 1}, "axis", .lower = lower_concat},
    {"QLinearConv", 1, {8, 9}, {1, 1}, CONV, .lower = lower_conv},
    {"QLinearGlobalAveragePool", 1, {5, 5}, {1, 1}, "channels_last", .lower = lower_unary},
    {"QLinearLeakyRelu", 1, {2, 5}, {1, 1}, "alpha", .lower = lower_unary},
    {"QLinearMul", 1, {2, 8}, {1, 1}, "", .lower = lower_binary, MAP_MULTIPLY},
    {"QLinearReduceMean", 1, {2, 5}, {1, 1}, "axes keepdims", .lower = lower_unary},
    {"QLinearSigmoid", 1, {2, 5}, {1, 1}, "", .lower = lower_unary},
    {"QLinearSoftmax", 1, {2, 5}, {1, 1}, "axis opset", .lower = lower_softmax},
    {"QLinearWhere", 1, {9, 9}, {1, 1}, "", .lower = lower_where},
    {"QuantizeLinear",
     1,
     {2, 3},
     {1, 1},
     "axis",
     .lower = lc_lower_quantize_linear,
     .types = CODES},
};

const OperatorFamily lc_onnx_contrib_quantized = {rows, COUNT_OF(rows), .domain = CONTRIB,
                                                  .types = "int8 and uint8"};
