#include "graph/linear_attention.h"

#include "base/integers.h"
#include "graph/map.h"
#include "graph/views.h"

#include <string.h>

enum { BATCH, HEADS, POSITIONS, FEATURES, RANK };

/* The operands, all float32 with adjacent columns. The attribute is an int64_t that says whether
 * the delta rule holds. */
enum { QUERIES, KEYS, VALUES, RETENTION, RATES, FIRST_STATE, OUTPUT, LAST_STATE, HISTORY };

/* One head of one of the batch. Its state and two rows are in scratch, where they are aligned. */
typedef struct Head {
    const Node *node;
    const Call *call;
    int64_t batch;
    int64_t index;
    int64_t depth; /* The features of a key. */
    int64_t width; /* The features of a value. */
    float *state;
    float *value;
    float *sum;
} Head;

/* An operand may have fewer heads than the state, or more: then `member` tells them apart. */
static char *row_of(const Head *head, int operand, int64_t member, int64_t position) {
    const Tensor *tensor = head->node->operands[operand];
    int64_t heads = tensor_dim(head->node->operands[VALUES], HEADS);
    int64_t own = tensor_dim(tensor, HEADS);
    int64_t index[RANK] = {head->batch, 0, position, 0};
    index[HEADS] =
        own >= heads ? head->index * (own / heads) + member : head->index / (heads / own);
    return (char *)head->call->data[operand] +
           tensor_locate(tensor, index) * (int64_t)sizeof(float);
}

static float load(const char *row, int64_t column) {
    float number;
    memcpy(&number, row + column * (int64_t)sizeof number, sizeof number);
    return number;
}

static void add_multiple(float *target, float factor, const float *source, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        target[i] += factor * source[i];
    }
}

/* sum = vector . state */
static void recall(const Head *head, const char *vector) {
    memset(head->sum, 0, (size_t)head->width * sizeof(float));
    for (int64_t row = 0; row < head->depth; row++) {
        add_multiple(head->sum, load(vector, row), head->state + row * head->width, head->width);
    }
}

static void fade(const Head *head, int64_t position) {
    const char *retention = row_of(head, RETENTION, 0, position);
    int64_t stride = tensor_stride(head->node->operands[RETENTION], FEATURES);
    for (int64_t row = 0; row < head->depth; row++) {
        float factor = load(retention, row * stride);
        for (int64_t i = 0; i < head->width; i++) {
            head->state[row * head->width + i] *= factor;
        }
    }
}

static void learn(const Head *head, int64_t position) {
    const char *key = row_of(head, KEYS, 0, position);
    memcpy(head->value, row_of(head, VALUES, 0, position), (size_t)head->width * sizeof(float));
    if (*(const int64_t *)head->node->attributes != 0) {
        float rate = load(row_of(head, RATES, 0, position), 0);
        recall(head, key);
        for (int64_t i = 0; i < head->width; i++) {
            head->value[i] = rate * (head->value[i] - head->sum[i]);
        }
    }
    for (int64_t row = 0; row < head->depth; row++) {
        add_multiple(head->state + row * head->width, load(key, row), head->value, head->width);
    }
}

static void run_head(const void *context, int64_t index, int thread) {
    Head head = *(const Head *)context;
    Tensor *const *operands = head.node->operands;
    int64_t heads = tensor_dim(operands[VALUES], HEADS);
    head.batch = index / heads;
    head.index = index % heads;
    head.state = (float *)(head.call->scratch + (size_t)thread * head.call->scratch_pitch);
    head.value = head.state + head.depth * head.width;
    head.sum = head.value + head.width;
    size_t row_bytes = (size_t)head.width * sizeof(float);
    size_t state_bytes = (size_t)head.depth * row_bytes;

    memcpy(head.state, row_of(&head, FIRST_STATE, 0, 0), state_bytes);
    int64_t length = tensor_dim(operands[VALUES], POSITIONS);
    for (int64_t position = 0; position < length && !call_is_cancelled(head.call); position++) {
        fade(&head, position);
        learn(&head, position);
        for (int64_t member = 0; member < tensor_dim(operands[OUTPUT], HEADS) / heads; member++) {
            recall(&head, row_of(&head, QUERIES, member, position));
            memcpy(row_of(&head, OUTPUT, member, position), head.sum, row_bytes);
        }
        if (tensor_count(operands[HISTORY]) > 0) {
            memcpy(row_of(&head, HISTORY, 0, position), head.state, state_bytes);
        }
    }
    memcpy(row_of(&head, LAST_STATE, 0, 0), head.state, state_bytes);
}

static bool run_reference(const Node *node, const Call *call) {
    const Shape *state = &node->operands[LAST_STATE]->shape;
    Head common = {node, call, .depth = state->dims[2], .width = state->dims[3]};
    lc_pool_run(call->team, shape_span(state, 0, 2), run_head, &common);
    return true;
}

static const Primitive primitive = {
    .name = "linear_attention", .attributes_size = sizeof(int64_t), .reference = run_reference};

/* Checks all that it must share with `values`, and that its features are `features`. */
static Tensor *checked_rows(Graph *graph, Tensor *rows, const Tensor *values, int64_t features) {
    lc_require_float(graph, rows);
    lc_require_rank(graph, rows, "an operand", RANK, RANK);
    Shape expected = values->shape;
    expected.dims[HEADS] = max_i64(tensor_dim(rows, HEADS), 1);
    expected.dims[FEATURES] = max_i64(features, 1);
    if (!lc_shape_equal(&rows->shape, &expected)) {
        lc_reject(graph, "in heads, an operand has shape %s; expected %s",
                  lc_shape_text(&rows->shape).text, lc_shape_text(&expected).text);
    }
    return lc_with_adjacent_columns(graph, lc_widen(graph, rows));
}

static Tensor *spread(Graph *graph, Tensor *tensor, double otherwise, Shape shape) {
    tensor = tensor != NULL ? lc_widen(graph, tensor) : lc_scalar(graph, LICHEN_F32, otherwise);
    return lc_broadcast(graph, tensor, shape);
}

LinearAttentionResult lc_linear_attention(Graph *graph, const LinearAttention *attention) {
    static const AxisOrder POSITIONS_FIRST = {{BATCH, POSITIONS, HEADS, FEATURES}};
    lc_require_rank(graph, attention->keys, "the key", RANK, RANK);
    lc_require_rank(graph, attention->values, "the value", RANK, RANK);
    int64_t depth = tensor_dim(attention->keys, FEATURES);
    int64_t width = tensor_dim(attention->values, FEATURES);
    Tensor *values = checked_rows(graph, attention->values, attention->values, width);
    Tensor *queries = checked_rows(graph, attention->queries, values, depth);
    Tensor *keys = checked_rows(graph, attention->keys, values, depth);
    int64_t batch = tensor_dim(values, BATCH);
    int64_t heads = tensor_dim(values, HEADS);
    int64_t length = tensor_dim(values, POSITIONS);
    int64_t output_heads = max_i64(tensor_dim(queries, HEADS), heads);
    if (heads % tensor_dim(keys, HEADS) != 0 ||
        output_heads % min_i64(tensor_dim(queries, HEADS), heads) != 0) {
        lc_reject(graph,
                  "the heads do not form groups: %" PRId64 " of queries, %" PRId64
                  " of keys and %" PRId64 " of values",
                  tensor_dim(queries, HEADS), tensor_dim(keys, HEADS), heads);
    }
    Shape state = SHAPE(batch, heads, depth, width);
    Tensor *first_state = lc_row_major(graph, spread(graph, attention->state, 0, state));
    int64_t state_size = shape_span(&state, 2, RANK);
    int64_t kept = attention->keeps_history ? length : 0;
    Shape output = SHAPE(batch, output_heads, length, width);
    Shape history = SHAPE(batch, heads, kept, state_size);
    Tensor *operands[] = {
        [QUERIES] = queries,
        [KEYS] = keys,
        [VALUES] = values,
        [RETENTION] = spread(graph, attention->retention, 1, SHAPE(batch, heads, length, depth)),
        [RATES] = spread(graph, attention->rates, 1, SHAPE(batch, heads, length, 1)),
        [FIRST_STATE] = first_state,
        [OUTPUT] = lc_new_tensor(graph, LICHEN_F32, &output, &POSITIONS_FIRST),
        [LAST_STATE] = lc_new_tensor(graph, LICHEN_F32, &state, NULL),
        [HISTORY] = lc_new_tensor(graph, LICHEN_F32, &history, &POSITIONS_FIRST)};
    lc_add_node(graph, &(Node){.primitive = &primitive,
                               .attributes = &(int64_t){attention->rates != NULL},
                               .operands = operands,
                               .input_count = OUTPUT,
                               .output_count = HISTORY + 1 - OUTPUT,
                               .scratch_bytes = (size_t)(state_size + 2 * width) * sizeof(float),
                               .flops = 7 * (double)shape_count(&state) * (double)length});
    Tensor *states = lc_move_axis(graph, operands[HISTORY], POSITIONS, HEADS);
    return (LinearAttentionResult){
        operands[OUTPUT], operands[LAST_STATE],
        lc_reshape(graph, states, SHAPE(batch, kept, heads, depth, width))};
}
