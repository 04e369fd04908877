#include "graph/attention.h"

#include "base/integers.h"
#include "graph/map.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/reduce.h"
#include "graph/views.h"

#include <math.h>

enum { BATCH, HEADS, POSITIONS, FEATURES, RANK };

static lichen_type computing_type(const Tensor *tensor) {
    return tensor->type == LICHEN_F64 ? LICHEN_F64 : LICHEN_F32;
}

static Tensor *widen(Graph *graph, Tensor *tensor, lichen_type type) {
    lc_require_float(graph, tensor);
    return type == LICHEN_F32 ? lc_widen(graph, tensor) : lc_cast(graph, tensor, type);
}

/* ---- Heads ---------------------------------------------------------------------------------- */

Tensor *lc_split_heads(Graph *graph, Tensor *tensor, int64_t heads) {
    lc_require_rank(graph, tensor, "an operand", 3, 3);
    int64_t width = tensor_dim(tensor, -1);
    if (heads < 1 || width % heads != 0) {
        lc_reject(graph, "%" PRId64 " heads do not divide %" PRId64 " features", heads, width);
    }
    Shape shape = SHAPE(tensor_dim(tensor, 0), tensor_dim(tensor, 1), heads, width / heads);
    return lc_move_axis(graph, lc_reshape(graph, tensor, shape), POSITIONS, HEADS);
}

Tensor *lc_merge_heads(Graph *graph, Tensor *tensor) {
    const int64_t *dims = tensor->shape.dims;
    return lc_reshape(graph, lc_move_axis(graph, tensor, HEADS, POSITIONS),
                      SHAPE(dims[BATCH], dims[POSITIONS], dims[HEADS] * dims[FEATURES]));
}

/* Heads that share a right matrix become more rows of one product, which reads it once. */
static Tensor *multiply_in_groups(Graph *graph, Tensor *left, Tensor *right) {
    Shape shape = left->shape;
    int64_t groups = tensor_dim(right, HEADS);
    if (tensor_dim(right, BATCH) != shape.dims[BATCH] || groups == 0 ||
        shape.dims[HEADS] % groups != 0) {
        lc_reject(graph,
                  "the queries are a batch of %" PRId64 " with %" PRId64 " heads, and the keys or "
                  "values a batch of %" PRId64 " with %" PRId64
                  "; expected the same batch, and a divisor of the heads",
                  shape.dims[BATCH], shape.dims[HEADS], tensor_dim(right, BATCH), groups);
    }
    int64_t rows = shape.dims[HEADS] / groups * shape.dims[POSITIONS];
    left = lc_reshape(graph, left, SHAPE(shape.dims[BATCH], groups, rows, shape.dims[FEATURES]));
    shape.dims[FEATURES] = tensor_dim(right, -1);
    return lc_reshape(graph, lc_matmul(graph, left, right), shape);
}

/* ---- Which keys a query sees ---------------------------------------------------------------- */

/* Positions are compared as floats, for which maps are fast, while those are exact. */
static lichen_type position_type(const Shape *scores) {
    enum { LONGEST_EXACT = 1 << 23 };
    bool fits = max_i64(scores->dims[POSITIONS], scores->dims[FEATURES]) < LONGEST_EXACT;
    return fits ? LICHEN_F32 : LICHEN_F64;
}

static Tensor *per_batch(Graph *graph, Tensor *integers, const Shape *scores) {
    int64_t count = tensor_count(integers);
    if (!type_is_integer(integers->type) || (count != 1 && count != scores->dims[BATCH])) {
        lc_reject(graph, "the lengths are %s %s; expected an integer for each of %" PRId64,
                  type_name(integers->type), lc_shape_text(&integers->shape).text,
                  scores->dims[BATCH]);
    }
    return lc_cast(graph, lc_reshape(graph, integers, SHAPE(count, 1, 1, 1)),
                   position_type(scores));
}

static Tensor *positions_on(Graph *graph, const Shape *scores, int axis) {
    Shape shape = SHAPE(1, 1, 1, 1);
    shape.dims[axis] = scores->dims[axis];
    Tensor *positions = lc_cast(graph, lc_iota(graph, shape.dims[axis]), position_type(scores));
    return lc_reshape(graph, positions, shape);
}

/* Narrows `visible`, which may be NULL, to where `low` is less than `high`. */
static Tensor *and_less(Graph *graph, Tensor *visible, Tensor *low, Tensor *high) {
    Tensor *is_less = lc_binary(graph, MAP_LESS, low, high);
    return visible == NULL ? is_less : lc_binary(graph, MAP_AND, visible, is_less);
}

/* NULL if every query sees every key. */
static Tensor *visible_keys(Graph *graph, const Attention *attention, const Shape *scores) {
    Tensor *visible = attention->mask;
    int64_t ahead = attention->is_causal ? 1 : attention->reach_ahead;
    int64_t behind = attention->reach_behind;
    if (ahead == 0 && behind == 0 && attention->key_count == NULL) {
        return visible;
    }
    Tensor *keys = positions_on(graph, scores, FEATURES);
    Tensor *queries = positions_on(graph, scores, POSITIONS);
    if (attention->first_position != NULL) {
        Tensor *first = per_batch(graph, attention->first_position, scores);
        queries = lc_binary(graph, MAP_ADD, queries, first);
    }
    if (ahead > 0) {
        Tensor *end = lc_with_number(graph, MAP_ADD, queries, (double)ahead);
        visible = and_less(graph, visible, keys, end);
    }
    if (behind > 0) {
        Tensor *start = lc_with_number(graph, MAP_SUBTRACT, queries, (double)behind);
        visible = and_less(graph, visible, start, keys);
    }
    if (attention->key_count != NULL) {
        visible = and_less(graph, visible, keys, per_batch(graph, attention->key_count, scores));
    }
    return visible;
}

/* The bias, with minus infinity for each hidden key, or NULL. It is seldom as large as the scores,
 * since the heads share it. */
static Tensor *whole_bias(Graph *graph, const Attention *attention, const Tensor *scores) {
    Tensor *bias = attention->bias == NULL ? NULL : widen(graph, attention->bias, scores->type);
    Tensor *visible = visible_keys(graph, attention, &scores->shape);
    if (visible != NULL) {
        bias = lc_select(graph, visible, bias != NULL ? bias : lc_scalar(graph, scores->type, 0),
                         lc_scalar(graph, scores->type, -INFINITY));
    }
    while (bias != NULL && bias->shape.rank < RANK) {
        bias = lc_unsqueeze(graph, bias, 0);
    }
    return bias;
}

/* ---- Attention ------------------------------------------------------------------------------ */

typedef struct Scores {
    Tensor *tensor;
    Tensor *bias;
} Scores;

static Tensor *softmax_with_sinks(Graph *graph, Tensor *scores, Tensor *sinks) {
    if (sinks == NULL) {
        return lc_softmax(graph, scores, FEATURES);
    }
    Shape column = scores->shape;
    column.dims[FEATURES] = 1;
    sinks = lc_reshape(graph, widen(graph, sinks, scores->type), SHAPE(tensor_count(sinks), 1, 1));
    Tensor *parts[] = {scores, lc_broadcast(graph, sinks, column)};
    Tensor *weights = lc_softmax(graph, lc_concat(graph, parts, 2, FEATURES), FEATURES);
    return lc_slice(graph, weights, FEATURES, 0, tensor_dim(scores, FEATURES), 1);
}

static Scores score(Graph *graph, const Attention *attention, AttentionStage stage) {
    lc_require_rank(graph, attention->queries, "the query", RANK, RANK);
    lc_require_rank(graph, attention->keys, "the key", RANK, RANK);
    lichen_type type = computing_type(attention->queries);
    Tensor *keys = lc_move_axis(graph, widen(graph, attention->keys, type), FEATURES, POSITIONS);
    Tensor *scores = multiply_in_groups(graph, widen(graph, attention->queries, type), keys);
    if (attention->scale != 1) {
        scores = lc_with_number(graph, MAP_MULTIPLY, scores, attention->scale);
    }
    if (stage >= ATTENTION_CAPPED && attention->soft_cap > 0) {
        scores = lc_with_number(graph, MAP_MULTIPLY, scores, 1 / attention->soft_cap);
        scores = lc_unary(graph, MAP_TANH, scores);
        scores = lc_with_number(graph, MAP_MULTIPLY, scores, attention->soft_cap);
    }
    Tensor *bias = stage >= ATTENTION_MASKED ? whole_bias(graph, attention, scores) : NULL;
    if (bias != NULL) {
        scores = lc_binary(graph, MAP_ADD, scores, lc_broadcast(graph, bias, scores->shape));
    }
    if (stage == ATTENTION_WEIGHTS) {
        scores = softmax_with_sinks(graph, scores, attention->sinks);
    }
    return (Scores){scores, bias};
}

/* Softmax gives NaN for a query that sees no key. */
static Tensor *zero_blind_queries(Graph *graph, Tensor *rows, Tensor *bias) {
    if (bias == NULL) {
        return rows;
    }
    Tensor *greatest = lc_reduce(graph, REDUCE_MAX, bias, 1U << FEATURES);
    return lc_select(graph, lc_with_number(graph, MAP_EQUAL, greatest, -INFINITY),
                     lc_scalar(graph, rows->type, 0), rows);
}

Tensor *lc_attention_scores(Graph *graph, const Attention *attention, AttentionStage stage) {
    Scores scores = score(graph, attention, stage);
    return zero_blind_queries(graph, scores.tensor,
                              stage == ATTENTION_WEIGHTS ? scores.bias : NULL);
}

Tensor *lc_attention_blend(Graph *graph, Tensor *weights, Tensor *values) {
    lc_require_rank(graph, weights, "the matrix of weights", RANK, RANK);
    lc_require_rank(graph, values, "the value", RANK, RANK);
    return multiply_in_groups(graph, weights, widen(graph, values, weights->type));
}

Tensor *lc_attention(Graph *graph, const Attention *attention) {
    Scores weights = score(graph, attention, ATTENTION_WEIGHTS);
    Tensor *blend = lc_attention_blend(graph, weights.tensor, attention->values);
    return lc_narrow(graph, zero_blind_queries(graph, blend, weights.bias),
                     attention->queries->type);
}

double lc_attention_scale(const Tensor *queries) {
    return 1 / sqrt((double)max_i64(tensor_dim(queries, -1), 1));
}

/* ---- Rotation ------------------------------------------------------------------------------- */

/* Views angles as [batch, 1, positions, pairs], with one more axis for the two of a pair. */
static Tensor *spread_angles(Graph *graph, Tensor *angles, const Tensor *tensor, int64_t pairs,
                             int pair_axis) {
    Shape shape = SHAPE(tensor_dim(tensor, BATCH), tensor_dim(tensor, POSITIONS), pairs);
    angles = lc_broadcast(graph, widen(graph, angles, computing_type(tensor)), shape);
    return lc_unsqueeze(graph, lc_unsqueeze(graph, angles, HEADS), pair_axis);
}

/* One map: (a, b) becomes (a, b) cos + (b, a) (-sin, sin), where (b, a) is a reversed view. */
Tensor *lc_rotate_pairs(Graph *graph, Tensor *tensor, Tensor *cosines, Tensor *sines,
                        bool is_interleaved) {
    static const float SIGNS[] = {-1, 1};
    lc_require_rank(graph, tensor, "the input", RANK, RANK);
    lc_require_rank(graph, cosines, "the table of cosines", 1, 3);
    const int64_t *dims = tensor->shape.dims;
    int64_t pairs = tensor_dim(cosines, -1);
    if (2 * pairs > dims[FEATURES]) {
        lc_reject(graph, "cannot rotate %" PRId64 " pairs in a head of %" PRId64 " features", pairs,
                  dims[FEATURES]);
    }
    int pair_axis = FEATURES + is_interleaved;
    Shape paired = SHAPE(dims[BATCH], dims[HEADS], dims[POSITIONS], pairs, pairs);
    paired.dims[pair_axis] = 2;
    Tensor *leading = lc_slice(graph, tensor, FEATURES, 0, 2 * pairs, 1);
    Tensor *straight = lc_reshape(graph, widen(graph, leading, computing_type(tensor)), paired);
    Tensor *swapped = lc_slice(graph, straight, pair_axis, 1, 2, -1);

    Tensor *signs = lc_constant(graph, LICHEN_F32, is_interleaved ? SHAPE(2) : SHAPE(2, 1), SIGNS);
    sines = lc_binary(graph, MAP_MULTIPLY, spread_angles(graph, sines, tensor, pairs, pair_axis),
                      lc_cast(graph, signs, straight->type));
    cosines = spread_angles(graph, cosines, tensor, pairs, pair_axis);
    Tensor *along = lc_binary(graph, MAP_MULTIPLY, straight, cosines);
    Tensor *turned =
        lc_binary(graph, MAP_ADD, along, lc_binary(graph, MAP_MULTIPLY, swapped, sines));
    Tensor *parts[] = {lc_reshape(graph, lc_narrow(graph, turned, tensor->type), leading->shape),
                       lc_slice(graph, tensor, FEATURES, 2 * pairs, dims[FEATURES] - 2 * pairs, 1)};
    return lc_concat(graph, parts, 2, FEATURES);
}
