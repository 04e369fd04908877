/* The standard's operators for transformers: attention, its cache, and mixtures of experts. */
#include "graph/attention.h"

#include "graph/indexing.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "onnx/ops/heads.h"

#include <math.h>

/* A mask that is shorter than the keys hides the rest of them. */
static void set_mask(Graph *graph, Attention *attention, Tensor *mask) {
    lc_require_rank(graph, mask, "the mask", 1, 4);
    bool is_bool = mask->type == LICHEN_BOOL;
    if (!is_bool && !type_is_float(mask->type)) {
        mask = lc_cast(graph, mask, attention->queries->type);
    }
    int64_t missing = tensor_dim(attention->keys, 2) - tensor_dim(mask, -1);
    if (missing > 0) {
        int64_t before[MAX_RANK] = {0};
        int64_t after[MAX_RANK] = {0};
        after[mask->shape.rank - 1] = missing;
        mask = lc_pad(graph, mask, before, after, PAD_CONSTANT,
                      lc_scalar(graph, mask->type, is_bool ? 0 : -INFINITY));
    }
    *(is_bool ? &attention->mask : &attention->bias) = mask;
}

static int64_t window_reach(const Op *op, const char *name) {
    int64_t size = lc_op_integer(op, name, -1);
    if (size < -1) {
        lc_reject(op->graph, "the attribute \"%s\" is %" PRId64 "; expected -1 or more", name,
                  size);
    }
    return min_i64(size, MAX_ELEMENTS) + 1;
}

/* With a cache that the caller keeps, the queries are the last of the keys that are not padding. */
static void set_key_count(const Op *op, Attention *attention, Tensor *count) {
    if (attention->first_position != NULL) {
        lc_reject(op->graph, "\"nonpad_kv_seqlen\" is given with a past; expected only one");
    }
    Tensor *queries = lc_integers(op->graph, &attention->queries->shape.dims[2], 1);
    attention->key_count = count;
    attention->first_position = lc_binary(op->graph, MAP_SUBTRACT, count, queries);
}

static Tensor *lower_attention(const Op *op) {
    Graph *graph = op->graph;
    Attention attention = {.queries = lc_op_heads(op, op_input(op, 0), "q_num_heads"),
                           .keys = lc_op_heads(op, op_input(op, 1), "kv_num_heads"),
                           .values = lc_op_heads(op, op_input(op, 2), "kv_num_heads"),
                           .soft_cap = lc_op_real(op, "softcap", 0),
                           .is_causal = lc_op_flag(op, "is_causal", false),
                           .reach_behind = window_reach(op, "left_window_size"),
                           .reach_ahead = window_reach(op, "right_window_size")};
    attention.scale = lc_op_real(op, "scale", lc_attention_scale(attention.queries));
    lc_prepend_past(graph, &attention, op_optional(op, 4), op_optional(op, 5));
    if (op_optional(op, 3) != NULL) {
        set_mask(graph, &attention, op_input(op, 3));
    }
    if (op_optional(op, 6) != NULL) {
        set_key_count(op, &attention, op_input(op, 6));
    }
    op_set_output(op, 1, attention.keys);
    op_set_output(op, 2, attention.values);
    if (op_wants(op, 3)) {
        int64_t mode = lc_op_integer(op, "qk_matmul_output_mode", 0);
        if (mode < ATTENTION_SCALED || mode > ATTENTION_WEIGHTS) {
            lc_reject(graph, "\"qk_matmul_output_mode\" is %" PRId64 "; expected 0 to 3", mode);
        }
        Tensor *scores = lc_attention_scores(graph, &attention, (AttentionStage)mode);
        op_set_output(op, 3, lc_narrow(graph, scores, attention.queries->type));
    }
    Tensor *y = lc_attention(graph, &attention);
    return op_input(op, 0)->shape.rank == 3 ? lc_merge_heads(graph, y) : y;
}

static Tensor *lower_rotary_embedding(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = lc_op_heads(op, op_input(op, 0), "num_heads");
    Rotation rotation = {op_input(op, 1), op_input(op, 2), op_optional(op, 3),
                         lc_op_flag(op, "interleaved", false)};
    lc_op_check_rotation(op, x, &rotation);
    Tensor *y = lc_rotate_heads(graph, x, &rotation);
    return op_input(op, 0)->shape.rank == 3 ? lc_merge_heads(graph, y) : y;
}

static Tensor *lower_tensor_scatter(const Op *op) {
    Graph *graph = op->graph;
    Tensor *cache = op_input(op, 0);
    Tensor *update = op_input(op, 1);
    int rank = cache->shape.rank;
    int axis = lc_op_axis(op, -2, rank);
    lc_require_rank(graph, update, "the update", rank, rank);
    if (axis == 0) {
        lc_reject(graph, "the axis is that of the batch; expected a later one");
    }
    if (tensor_dim(update, axis) > tensor_dim(cache, axis)) {
        lc_reject(graph, "an update of shape %s does not fit a cache of shape %s",
                  lc_shape_text(&update->shape).text, lc_shape_text(&cache->shape).text);
    }
    Addresses addresses = {.shape = cache->shape, .axis_count = axis + 1};
    addresses.shape.rank = axis + 1;
    addresses.shape.dims[axis] = tensor_dim(update, axis);
    Tensor *rows = lc_positions(graph, &addresses.shape, axis);
    if (op_optional(op, 2) != NULL) {
        lc_require_rank(graph, op_input(op, 2), "the list of indices", 1, 1);
        rows = lc_binary(graph, MAP_ADD, rows, lc_extend_rank(graph, op_input(op, 2), axis + 1));
    }
    if (lc_op_choice(op, "mode", "linear circular") == 1) {
        rows = lc_binary(graph, MAP_MODULO, rows, lc_integers(graph, &cache->shape.dims[axis], 1));
    }
    addresses.indices[axis] = rows;
    return lc_scatter_at(graph, SCATTER_REPLACE, cache, &addresses, update);
}

/* A few tokens fetch the matrices that they choose. Many would fetch each one several times, so
 * they are multiplied by all, and choose among the products. */
static Tensor *multiply_by_chosen(Graph *graph, Tensor *x, Tensor *weights, Tensor *choices) {
    if (tensor_count(choices) < tensor_dim(weights, 0)) {
        Tensor *rows = lc_reshape(graph, x, SHAPE(tensor_dim(x, 0), 1, 1, tensor_dim(x, 1)));
        Tensor *chosen = widened(graph, lc_gather(graph, weights, choices, 0));
        return lc_squeeze(graph, lc_matmul(graph, rows, chosen), 2);
    }
    Tensor *products = lc_matmul(graph, x, widened(graph, weights));
    Addresses addresses = {choices->shape, 2, {choices, lc_positions(graph, &choices->shape, 0)}};
    return lc_gather_at(graph, products, &addresses);
}

static Tensor *lower_grouped_matmul(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    Tensor *weights = op_input(op, 1);
    Tensor *choices = op_input(op, 2);
    lc_require_rank(graph, x, "the input", 2, 2);
    lc_require_rank(graph, weights, "the stack of weights", 3, 3);
    lc_require_rank(graph, choices, "the table of indices", 2, 2);
    lc_op_require_count(op, "group_indices", tensor_dim(choices, 0), tensor_dim(x, 0));
    if (lc_op_flag(op, "transB", false)) {
        weights = lc_move_axis(graph, weights, 2, 1);
    }
    Tensor *y = multiply_by_chosen(graph, widened(graph, x), weights, choices);
    if (op_optional(op, 3) != NULL) {
        Tensor *bias = lc_broadcast(graph, op_input(op, 3),
                                    SHAPE(tensor_dim(weights, 0), tensor_dim(weights, 2)));
        y = lc_binary(graph, MAP_ADD, y, widened(graph, lc_gather(graph, bias, choices, 0)));
    }
    return lc_narrow(graph, y, x->type);
}

#define ATTENTION                                                                                  \
    "is_causal kv_num_heads q_num_heads qk_matmul_output_mode scale softcap softmax_precision"
#define WINDOWED ATTENTION " left_window_size right_window_size"
#define ROTARY "interleaved num_heads rotary_embedding_dim"

static const Operator rows[] = {
    {"Attention", 23, {3, 6}, {1, 4}, ATTENTION, .lower = lower_attention},
    {"Attention", 24, {3, 7}, {1, 4}, ATTENTION, .lower = lower_attention},
    {"Attention", 25, {3, 7}, {1, 4}, WINDOWED, .lower = lower_attention},
    {"GroupedMatMul", 29, {3, 4}, {1, 1}, "transB", .lower = lower_grouped_matmul},
    {"RotaryEmbedding", 23, {3, 4}, {1, 1}, ROTARY, .lower = lower_rotary_embedding},
    {"TensorScatter",
     24,
     {2, 3},
     {1, 1},
     "axis mode",
     .lower = lower_tensor_scatter,
     .types = "all"},
};

const OperatorFamily lc_onnx_attention = {rows, COUNT_OF(rows), .domain = "", .types = "floats"};
