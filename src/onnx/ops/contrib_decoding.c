/* ONNX Runtime's operators for models that generate text, in the domain com.microsoft. */
#include "graph/indexing.h"
#include "graph/movement.h"
#include "onnx/ops/heads.h"

/* ---- RotaryEmbedding ------------------------------------------------------------------------ */

/* A single position is that of the first token. */
static Tensor *token_positions(Graph *graph, Tensor *positions, int64_t length) {
    if (tensor_count(positions) != 1) {
        return positions;
    }
    return lc_binary(graph, MAP_ADD, lc_cast(graph, positions, LICHEN_I64), lc_iota(graph, length));
}

static Tensor *lower_rotary_embedding(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    Rotation rotation = {op_input(op, 2), op_input(op, 3),
                         .is_interleaved = lc_op_flag(op, "interleaved", false)};
    lc_require_rank(graph, x, "the input", 3, 4);
    lc_require_rank(graph, rotation.cosines, "the table of cosines", 2, 2);
    int64_t heads = lc_op_integer(op, "num_heads", 0);
    if (heads == 0) {
        heads = tensor_dim(x, -1) / max_i64(2 * tensor_dim(rotation.cosines, 1), 1);
    }
    Tensor *split = x->shape.rank == 3 ? lc_split_heads(graph, x, heads) : x;
    lc_op_check_rotation(op, split, &rotation);
    rotation.positions = token_positions(graph, op_input(op, 1), tensor_dim(split, 2));
    Tensor *y = lc_rotate_heads(graph, split, &rotation);
    return x->shape.rank == 3 ? lc_merge_heads(graph, y) : y;
}

/* ---- GroupQueryAttention -------------------------------------------------------------------- */

typedef enum GroupQueryInput {
    QUERY,
    KEY,
    VALUE,
    PAST_KEY,
    PAST_VALUE,
    LAST_POSITIONS,
    TOTAL_LENGTH,
    COSINES,
    SINES,
    POSITIONS,
    BIAS,
    SINKS,
    KEY_SCALE,
    VALUE_SCALE,
    QUERY_NORM,
    KEY_NORM,
    QUERY_COUNTS
} GroupQueryInput;

static Attention group_query_operands(const Op *op) {
    Graph *graph = op->graph;
    int64_t heads = lc_op_size(op, "num_heads");
    int64_t groups = lc_op_size(op, "kv_num_heads");
    if (op_optional(op, KEY) != NULL) {
        return (Attention){.queries = lc_split_heads(graph, op_input(op, QUERY), heads),
                           .keys = lc_split_heads(graph, op_input(op, KEY), groups),
                           .values = lc_split_heads(graph, op_input(op, VALUE), groups)};
    }
    Tensor *packed = lc_split_heads(graph, op_input(op, QUERY), heads + 2 * groups);
    return (Attention){.queries = lc_slice(graph, packed, 1, 0, heads, 1),
                       .keys = lc_slice(graph, packed, 1, heads, groups, 1),
                       .values = lc_slice(graph, packed, 1, heads + groups, groups, 1)};
}

/* The lengths stay operands, so that one plan serves them all. */
static void set_lengths(const Op *op, Attention *attention, int64_t total) {
    Graph *graph = op->graph;
    Shape column = SHAPE(tensor_dim(attention->queries, 0), 1);
    /* Looking each one up fails the run if it is past the total. */
    Tensor *last = lc_gather(graph, lc_iota(graph, total), op_input(op, LAST_POSITIONS), 0);
    attention->key_count = lc_with_number(graph, MAP_ADD, lc_reshape(graph, last, column), 1);
    Tensor *fresh = lc_integers(graph, &attention->queries->shape.dims[2], 1);
    if (op_optional(op, QUERY_COUNTS) != NULL) {
        fresh = lc_cast(graph, lc_reshape(graph, op_input(op, QUERY_COUNTS), column), LICHEN_I64);
    }
    Tensor *earlier = lc_binary(graph, MAP_SUBTRACT, attention->key_count, fresh);
    attention->first_position = lc_with_number(graph, MAP_MAX, earlier, 0);
}

/* [batch, positions] */
static Tensor *fresh_positions(Graph *graph, const Attention *attention, const Tensor *fresh) {
    return lc_binary(graph, MAP_ADD, attention->first_position,
                     lc_iota(graph, tensor_dim(fresh, 2)));
}

static void rotate_operands(const Op *op, Attention *attention, bool is_first_prompt) {
    Graph *graph = op->graph;
    Rotation rotation = {op_input(op, COSINES), op_input(op, SINES), op_optional(op, POSITIONS),
                         lc_op_flag(op, "rotary_interleaved", false)};
    if (rotation.positions == NULL) {
        rotation.positions = fresh_positions(graph, attention, attention->queries);
    } else if (is_first_prompt) {
        Tensor *first =
            lc_slice(graph, lc_slice(graph, rotation.positions, 0, 0, 1, 1), 1, 0, 1, 1);
        rotation.positions = token_positions(graph, first, tensor_dim(attention->queries, 2));
    }
    attention->queries = lc_rotate_heads(graph, attention->queries, &rotation);
    /* A layer that reads another's cache has no keys of its own. */
    if (tensor_dim(attention->keys, 2) > 0) {
        attention->keys = lc_rotate_heads(graph, attention->keys, &rotation);
    }
}

/* The cache grows to `total` positions unless it already has room. */
static Tensor *write_cache(Graph *graph, const Attention *attention, Tensor *cache, Tensor *fresh,
                           int64_t total) {
    if (cache == NULL) {
        cache = lc_slice(graph, fresh, 2, 0, 0, 1);
    }
    lc_require_rank(graph, cache, "the past", 4, 4);
    Shape rows = SHAPE(tensor_dim(cache, 0), tensor_dim(cache, 1), tensor_dim(fresh, 2));
    Addresses addresses = {.shape = rows, .axis_count = 3};
    addresses.indices[2] = lc_unsqueeze(graph, fresh_positions(graph, attention, fresh), 1);
    int64_t missing = total - tensor_dim(cache, 2);
    if (missing > 0) {
        cache = lc_pad(graph, cache, (int64_t[4]){0}, (int64_t[4]){0, 0, missing, 0}, PAD_CONSTANT,
                       NULL);
    }
    return lc_scatter_at(graph, SCATTER_REPLACE, cache, &addresses, fresh);
}

static void refuse_other_caches(const Op *op) {
    if (lc_op_choice(op, "k_quant_type", "NONE PER_TENSOR PER_CHANNEL") != 0 ||
        lc_op_choice(op, "v_quant_type", "NONE PER_TENSOR PER_CHANNEL") != 0) {
        lc_op_refuse(op, "a quantised cache");
    }
    if (lc_op_flag(op, "sliding_window_cache", false)) {
        lc_op_refuse(op, "\"sliding_window_cache\"");
    }
    if (op_optional(op, QUERY_NORM) != NULL || op_optional(op, KEY_NORM) != NULL) {
        lc_op_refuse(op, "normalising the queries and keys");
    }
}

static Tensor *lower_group_query(const Op *op) {
    Graph *graph = op->graph;
    refuse_other_caches(op);
    int64_t total = lc_read_integer(graph, op_input(op, TOTAL_LENGTH));
    if (total < 1 || total > INT32_MAX) {
        lc_reject(graph, "the total length is %" PRId64 "; expected 1 to %d", total, INT32_MAX);
    }
    Attention attention = group_query_operands(op);
    set_lengths(op, &attention, total);
    if (lc_op_flag(op, "do_rotary", false)) {
        rotate_operands(op, &attention, tensor_dim(attention.queries, 2) == total);
    }
    Tensor *keys = write_cache(graph, &attention, op_optional(op, PAST_KEY), attention.keys, total);
    Tensor *values =
        write_cache(graph, &attention, op_optional(op, PAST_VALUE), attention.values, total);
    op_set_output(op, 1, keys);
    op_set_output(op, 2, values);
    attention.keys = lc_slice(graph, keys, 2, 0, total, 1);
    attention.values = lc_slice(graph, values, 2, 0, total, 1);

    attention.scale = lc_op_contrib_scale(op, attention.queries);
    attention.soft_cap = lc_op_real(op, "softcap", 0);
    attention.is_causal = lc_op_flag(op, "causal", true);
    attention.reach_behind = max_i64(lc_op_integer(op, "local_window_size", -1), 0);
    attention.bias = op_optional(op, BIAS);
    attention.sinks = op_optional(op, SINKS);
    if (attention.sinks == NULL && lc_op_integer(op, "smooth_softmax", 0) == 1) {
        attention.sinks = lc_scalar(graph, LICHEN_F32, 0);
    }
    return lc_merge_heads(graph, lc_attention(graph, &attention));
}

#define GROUP_QUERY                                                                                \
    "causal do_rotary k_norm_epsilon k_quant_type kv_cache_bit_width kv_num_heads "                \
    "local_window_size num_heads q_norm_epsilon qk_norm_epsilon qk_output rotary_interleaved "     \
    "scale sliding_window_cache smooth_softmax softcap v_quant_type"
#define ROTARY "interleaved is_packed_batching num_heads rotary_embedding_dim scale"

static const Operator rows[] = {
    {"GroupQueryAttention",
     1,
     {1, QUERY_COUNTS + 1},
     {1, 4},
     GROUP_QUERY,
     .lower = lower_group_query},
    {"RotaryEmbedding", 1, {4, 4}, {1, 1}, ROTARY, .lower = lower_rotary_embedding},
};

const OperatorFamily lc_onnx_contrib_decoding = {rows, COUNT_OF(rows), .domain = "com.microsoft",
                                                 .types = "floats"};
