/* ONNX Runtime's Attention and MultiHeadAttention, in the domain com.microsoft. */
#include "graph/matmul.h"
#include "graph/movement.h"
#include "onnx/ops/heads.h"

static Tensor *take(Graph *graph, Tensor *x, int axis, int64_t index) {
    return lc_squeeze(graph, lc_slice(graph, x, axis, index, 1, 1), axis);
}

/* A list has the end of each sequence, and then its start if it is just twice as long. */
static Tensor *unpadded_keys(Graph *graph, Tensor *bounds, int64_t batch, int64_t key_count) {
    int64_t count = tensor_count(bounds);
    if (count != batch && count != 2 * batch && count != 3 * batch + 2) {
        lc_reject(graph, "the mask has %" PRId64 " lengths, for a batch of %" PRId64, count, batch);
    }
    Tensor *column = lc_extend_rank(graph, lc_cast(graph, bounds, LICHEN_I64), 4);
    Tensor *keys = lc_iota(graph, key_count);
    Tensor *kept = lc_binary(graph, MAP_LESS, keys, lc_slice(graph, column, 0, 0, batch, 1));
    if (count != 2 * batch) {
        return kept;
    }
    Tensor *starts = lc_slice(graph, column, 0, batch, batch, 1);
    return lc_binary(graph, MAP_AND, kept, lc_binary(graph, MAP_LESS_EQUAL, starts, keys));
}

static Tensor *unmasked_keys(Graph *graph, const Attention *attention, Tensor *mask) {
    lc_require_rank(graph, mask, "the mask", 1, 4);
    int64_t query_count = tensor_dim(attention->queries, 2);
    int64_t key_count = tensor_dim(attention->keys, 2);
    if (mask->shape.rank == 1) {
        return unpadded_keys(graph, mask, tensor_dim(attention->queries, 0), key_count);
    }
    /* One of rank 4 is a square for the longest sequence. */
    if (mask->shape.rank == 4) {
        mask = lc_slice(graph, mask, 2, key_count - query_count, query_count, 1);
        mask = lc_slice(graph, mask, 3, 0, key_count, 1);
    }
    while (mask->shape.rank < 4) {
        mask = lc_unsqueeze(graph, mask, 1);
    }
    return lc_binary(graph, MAP_LESS, lc_scalar(graph, LICHEN_F32, 0),
                     lc_cast(graph, mask, LICHEN_F32));
}

/* Here a mask only lowers the scores, so a query whose keys are all masked still sees them. */
static void set_options(const Op *op, Attention *attention, Tensor *mask, Tensor *bias) {
    Graph *graph = op->graph;
    attention->scale = lc_op_contrib_scale(op, attention->queries);
    attention->is_causal =
        lc_op_flag(op, "unidirectional", false) && tensor_dim(attention->queries, 2) > 1;
    attention->bias = bias;
    if (mask == NULL) {
        return;
    }
    Tensor *open = bias != NULL ? widened(graph, bias) : lc_scalar(graph, LICHEN_F32, 0);
    Tensor *shut = lc_with_number(graph, MAP_ADD, open, lc_op_real(op, "mask_filter_value", -1e4));
    attention->bias = lc_select(graph, unmasked_keys(graph, attention, mask), open, shut);
}

static Tensor *add_bias(Graph *graph, Tensor *x, Tensor *bias) {
    Tensor *addend = lc_broadcast(graph, widened(graph, bias), x->shape);
    return lc_binary(graph, MAP_ADD, widened(graph, x), addend);
}

/* Cuts the last axis into the queries, the keys and the values. */
static void cut_in_three(Graph *graph, Tensor *packed, const int64_t *widths, Tensor **parts) {
    int64_t start = 0;
    for (int i = 0; i < 3; i++) {
        parts[i] = lc_slice(graph, packed, -1, start, widths[i], 1);
        start += widths[i];
    }
    if (start != tensor_dim(packed, -1)) {
        lc_reject(graph, "the queries, keys and values take %" PRId64 " of %" PRId64 " features",
                  start, tensor_dim(packed, -1));
    }
}

static Attention project(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    lc_require_rank(graph, x, "the input", 3, 3);
    lc_require_rank(graph, op_input(op, 1), "the matrix of weights", 2, 2);
    Tensor *packed = lc_matmul(graph, widened(graph, x), widened(graph, op_input(op, 1)));
    if (op_optional(op, 2) != NULL) {
        packed = add_bias(graph, packed, op_input(op, 2));
    }
    int64_t third = tensor_dim(packed, -1) / 3;
    const int64_t equal[] = {third, third, third};
    Integers widths = lc_op_integers(op, "qkv_hidden_sizes");
    if (widths.count > 0) {
        lc_op_require_count(op, "qkv_hidden_sizes", widths.count, 3);
    }
    Tensor *parts[3];
    cut_in_three(graph, lc_narrow(graph, packed, x->type), widths.count > 0 ? widths.items : equal,
                 parts);
    return (Attention){.queries = lc_op_heads(op, parts[0], "num_heads"),
                       .keys = lc_op_heads(op, parts[1], "num_heads"),
                       .values = lc_op_heads(op, parts[2], "num_heads")};
}

static Tensor *lower_attention(const Op *op) {
    Graph *graph = op->graph;
    if (lc_op_flag(op, "past_present_share_buffer", false)) {
        lc_op_refuse(op, "\"past_present_share_buffer\"");
    }
    if (lc_op_flag(op, "do_rotary", false)) {
        lc_op_refuse(op, "\"do_rotary\"");
    }
    Attention attention = project(op);
    Tensor *past = op_optional(op, 4);
    if (past != NULL) {
        lc_require_rank(graph, past, "the past", 5, 5);
        lc_op_require_count(op, "past", tensor_dim(past, 0), 2);
        lc_prepend_past(graph, &attention, take(graph, past, 0, 0), take(graph, past, 0, 1));
    }
    if (op_wants(op, 1)) {
        Tensor *halves[] = {lc_unsqueeze(graph, attention.keys, 0),
                            lc_unsqueeze(graph, attention.values, 0)};
        op_set_output(op, 1, lc_concat(graph, halves, 2, 0));
    }
    set_options(op, &attention, op_optional(op, 3), op_optional(op, 5));
    return lc_merge_heads(graph, lc_attention(graph, &attention));
}

/* One part of [batch, positions, heads, parts, features], in heads. */
static Tensor *unpack(Graph *graph, Tensor *packed, int64_t part) {
    return lc_move_axis(graph, take(graph, packed, 3, part), 2, 1);
}

static Attention multi_head_operands(const Op *op) {
    Graph *graph = op->graph;
    Tensor *parts[] = {op_input(op, 0), NULL, NULL};
    for (int i = 0; i < 3; i++) {
        if (op_input(op, 0)->shape.rank == 5) {
            parts[i] = unpack(graph, op_input(op, 0), i);
        } else if (i > 0) {
            bool is_packed = op_input(op, 1)->shape.rank == 5;
            parts[i] = is_packed ? unpack(graph, op_input(op, 1), i - 1) : op_input(op, i);
        }
        parts[i] = lc_op_heads(op, parts[i], "num_heads");
    }
    Tensor *bias = op_optional(op, 3);
    if (bias != NULL) {
        lc_require_rank(graph, bias, "the bias", 1, 1);
        int64_t widths[3];
        for (int i = 0; i < 3; i++) {
            widths[i] = tensor_dim(parts[i], 1) * tensor_dim(parts[i], 3);
        }
        Tensor *biases[3];
        cut_in_three(graph, bias, widths, biases);
        /* Keys and values that come in heads are from a cache, and have had their bias. */
        bool is_cached = op_optional(op, 1) != NULL && op_input(op, 1)->shape.rank == 4;
        for (int i = 0; i < (is_cached ? 1 : 3); i++) {
            Shape heads = SHAPE(tensor_dim(parts[i], 1), 1, tensor_dim(parts[i], 3));
            Tensor *sum = add_bias(graph, parts[i], lc_reshape(graph, biases[i], heads));
            parts[i] = lc_narrow(graph, sum, parts[i]->type);
        }
    }
    return (Attention){.queries = parts[0], .keys = parts[1], .values = parts[2]};
}

static Tensor *lower_multi_head(const Op *op) {
    Graph *graph = op->graph;
    if (op_optional(op, 8) != NULL || op_optional(op, 9) != NULL) {
        lc_op_refuse(op, "a past that shares its buffer with the present");
    }
    Attention attention = multi_head_operands(op);
    lc_prepend_past(graph, &attention, op_optional(op, 6), op_optional(op, 7));
    set_options(op, &attention, op_optional(op, 4), op_optional(op, 5));
    op_set_output(op, 1, attention.keys);
    op_set_output(op, 2, attention.values);
    if (op_wants(op, 3)) {
        Tensor *scores = lc_attention_scores(graph, &attention, ATTENTION_MASKED);
        op_set_output(op, 3, lc_narrow(graph, scores, attention.queries->type));
    }
    return lc_merge_heads(graph, lc_attention(graph, &attention));
}

#define MULTI_HEAD "mask_filter_value num_heads scale unidirectional"
#define ATTENTION                                                                                  \
    MULTI_HEAD " do_rotary past_present_share_buffer qkv_hidden_sizes rotary_embedding_dim"

static const Operator rows[] = {
    {"Attention", 1, {2, 7}, {1, 2}, ATTENTION, .lower = lower_attention},
    {"MultiHeadAttention", 1, {1, 10}, {1, 4}, MULTI_HEAD, .lower = lower_multi_head},
};

const OperatorFamily lc_onnx_contrib_attention = {rows, COUNT_OF(rows), .domain = "com.microsoft",
                                                  .types = "floats"};
