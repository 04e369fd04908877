/* Layers that carry a state of fixed size from one call to the next, in place of a growing cache.
 */
#include "graph/linear_attention.h"

#include "graph/attention.h"
#include "graph/movement.h"
#include "graph/window.h"
#include "onnx/operator.h"

/* An input that the update rule either needs or forbids. */
static Tensor *rule_input(const Op *op, int index, const char *name, bool is_needed) {
    Tensor *input = op_optional(op, index);
    if ((input != NULL) != is_needed) {
        lc_reject(op->graph, "the update rule %s the input \"%s\"",
                  is_needed ? "needs" : "does not take", name);
    }
    if (is_needed) {
        lc_require_rank(op->graph, input, name, 3, 3);
    }
    return input;
}

static Tensor *lower_linear_attention(const Op *op) {
    enum { GATED_DELTA, GATED, DELTA };
    Graph *graph = op->graph;
    int rule = lc_op_choice(op, "update_rule", "gated_delta gated delta linear");
    bool has_value_heads = lc_op_integer(op, "v_num_heads", 0) != 0;
    int64_t heads = lc_op_size(op, has_value_heads ? "v_num_heads" : "kv_num_heads");
    LinearAttention attention = {
        .queries = lc_split_heads(graph, op_input(op, 0), lc_op_size(op, "q_num_heads")),
        .keys = lc_split_heads(graph, op_input(op, 1), lc_op_size(op, "kv_num_heads")),
        .values = lc_split_heads(graph, op_input(op, 2), heads),
        .state = op_optional(op, 3),
        .keeps_history = op_wants(op, 2)};
    Tensor *decay = rule_input(op, 4, "decay", rule == GATED_DELTA || rule == GATED);
    if (decay != NULL) {
        attention.retention = lc_split_heads(graph, lc_unary(graph, MAP_EXP, decay), heads);
    }
    Tensor *beta = rule_input(op, 5, "beta", rule == GATED_DELTA || rule == DELTA);
    if (beta != NULL) {
        attention.rates = lc_split_heads(graph, beta, tensor_dim(beta, -1));
    }
    LinearAttentionResult result = lc_linear_attention(graph, &attention);

    lichen_type state_type = op->lowering->inputs[attention.state != NULL ? 3 : 0]->type;
    op_set_output(op, 1, lc_narrow(graph, result.state, state_type));
    op_set_output(op, 2, lc_narrow(graph, result.history, state_type));
    double scale = lc_op_real(op, "scale", 0);
    return lc_with_number(graph, MAP_MULTIPLY, lc_merge_heads(graph, result.output),
                          scale != 0 ? scale : lc_attention_scale(attention.queries));
}

static Tensor *lower_causal_conv(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    Tensor *weights = op_input(op, 1);
    lc_require_rank(graph, x, "the input", 3, 3);
    lc_require_rank(graph, weights, "the filter", 3, 3);
    int64_t channels = tensor_dim(x, 1);
    int64_t length = tensor_dim(x, 2);
    int64_t taps = tensor_dim(weights, 2);
    int64_t dilation = lc_op_integer(op, "dilation", 1) == 1 ? 1 : lc_op_size(op, "dilation");
    int64_t remembered = multiply_saturating(max_i64(taps - 1, 0), dilation);

    Tensor *past = op_optional(op, 3) != NULL ? op_input(op, 3) : lc_scalar(graph, x->type, 0);
    past = lc_broadcast(graph, past, SHAPE(tensor_dim(x, 0), channels, remembered));
    Tensor *whole = lc_concat(graph, (Tensor *[]){past, x}, 2, 2);
    Tensor *present = lc_slice(graph, whole, 2, length, remembered, 1);
    op_set_output(op, 1, lc_cast(graph, present, op->lowering->inputs[0]->type));
    if (length == 0) {
        return x;
    }
    lc_op_require_count(op, "weight", tensor_dim(weights, 0), channels);
    Window window = {.rank = 1, .axes = {{.size = taps, .stride = 1, .dilation = dilation}}};
    Tensor *y = lc_convolve(graph, whole, weights, &window, channels);
    if (op_optional(op, 2) != NULL) {
        y = lc_binary(graph, MAP_ADD, y, lc_per_channel(graph, op_input(op, 2), y));
    }
    bool is_gated = lc_op_choice(op, "activation", "none silu swish") != 0;
    return is_gated ? lc_binary(graph, MAP_MULTIPLY, y, lc_unary(graph, MAP_SIGMOID, y)) : y;
}

#define LINEAR "chunk_size kv_num_heads q_num_heads scale update_rule"

static const Operator rows[] = {
    {"CausalConvWithState", 27, {2, 4}, {1, 2}, "activation", .lower = lower_causal_conv},
    {"CausalConvWithState", 29, {2, 4}, {1, 2}, "activation dilation", .lower = lower_causal_conv},
    {"LinearAttention", 27, {3, 6}, {1, 2}, LINEAR, .lower = lower_linear_attention},
    {"LinearAttention", 29, {3, 6}, {1, 3}, LINEAR " v_num_heads", .lower = lower_linear_attention},
};

const OperatorFamily lc_onnx_linear_attention = {rows, COUNT_OF(rows), .domain = "",
                                                 .types = "floats up to float32", .widens = true};
