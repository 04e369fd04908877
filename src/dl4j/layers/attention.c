/* Dot-product attention, as layers and as a vertex. Their parameters are row-major. */
#include "graph/attention.h"
#include "dl4j/layers/activations.h"
#include "graph/matmul.h"
#include "graph/movement.h"

/* All four are NULL if the layer does not project. */
enum { FOR_QUERIES, FOR_KEYS, FOR_VALUES, FOR_OUTPUT };

/* From [batch, features, time] to [batch, heads, time, features]. */
static Tensor *as_heads(Graph *graph, Tensor *sequence, Tensor *projection) {
    lc_require_rank(graph, sequence, "the input", SEQUENCE_RANK, SEQUENCE_RANK);
    Tensor *steps = lc_move_axis(graph, sequence, 1, 2);
    if (projection == NULL) {
        return lc_split_heads(graph, steps, 1);
    }
    Tensor *projected = lc_dl4j_project(graph, steps, lc_flatten(graph, projection, 2), NULL);
    return lc_split_heads(graph, projected, tensor_dim(projection, 0));
}

/* All but the queries. A hidden key has a large number taken off its score. */
static Attention prepare(Graph *graph, Tensor *const *projections, Tensor *keys, Tensor *values,
                         Tensor *mask) {
    Attention attention = {.keys = as_heads(graph, keys, projections[FOR_KEYS]),
                           .values = as_heads(graph, values, projections[FOR_VALUES])};
    if (mask != NULL) {
        Tensor *shortfall =
            lc_with_number(graph, MAP_SUBTRACT, lc_dl4j_time_mask(graph, mask, keys), 1);
        attention.bias = lc_unsqueeze(graph, lc_times(graph, shortfall, 1e9), 1);
    }
    return attention;
}

/* Takes and gives [batch, features, time]. */
static Tensor *attend(Graph *graph, Tensor *const *projections, Attention attention,
                      Tensor *queries) {
    attention.queries = as_heads(graph, queries, projections[FOR_QUERIES]);
    attention.scale = lc_attention_scale(attention.queries);
    Tensor *y = lc_merge_heads(graph, lc_attention(graph, &attention));
    if (projections[FOR_OUTPUT] != NULL) {
        y = lc_matmul(graph, y, projections[FOR_OUTPUT]);
    }
    return lc_move_axis(graph, y, 2, 1);
}

/* Returns how many features the attention gives. */
static int64_t claim_projections(Layer *layer, int64_t queries, int64_t keys, int64_t values) {
    bool projects = lc_field_flag(layer, "projectInput", false);
    int64_t heads = projects ? lc_field_size(layer, "nHeads") : 1;
    int64_t head_size = projects ? lc_field_size(layer, "headSize") : 1;
    int64_t outputs = projects ? lc_field_size(layer, "nOut") : values;
    lc_layer_claim_if(layer, projects, SHAPE(heads, head_size, queries));
    lc_layer_claim_if(layer, projects, SHAPE(heads, head_size, keys));
    lc_layer_claim_if(layer, projects, SHAPE(heads, head_size, values));
    lc_layer_claim_if(layer, projects, SHAPE(heads * head_size, outputs));
    return outputs;
}

static void add_attention(Layer *layer, Operation operation, int64_t inputs, int64_t outputs) {
    operation.takes = layer_form(layer, SEQUENCE_RANK, inputs);
    operation.changes |= CHANNELS;
    operation.gives.channels = outputs;
    lc_layer_add(layer, &operation);
}

static Tensor *lower_self_attention(Step *step) {
    Attention attention = prepare(step->graph, step->weights, step->x, step->x, step->mask);
    return attend(step->graph, step->weights, attention, step->x);
}

static void compile_self_attention(Layer *layer) {
    int64_t inputs = lc_field_size(layer, "nIn");
    int64_t outputs = claim_projections(layer, inputs, inputs, inputs);
    add_attention(layer, (Operation){.lower = lower_self_attention}, inputs, outputs);
}

static Tensor *lower_learned_attention(Step *step) {
    Graph *graph = step->graph;
    Tensor *const *projections = step->weights + 1;
    Shape shape = step->weights[0]->shape;
    shape.dims[0] = tensor_dim(step->x, 0);
    Attention attention = prepare(graph, projections, step->x, step->x, step->mask);
    step->mask = NULL;
    return attend(graph, projections, attention, lc_broadcast(graph, step->weights[0], shape));
}

static void compile_learned_attention(Layer *layer) {
    int64_t inputs = lc_field_size(layer, "nIn");
    int64_t queries = lc_field_size(layer, "nQueries");
    lc_layer_claim(layer, SHAPE(1, inputs, queries));
    int64_t outputs = claim_projections(layer, inputs, inputs, inputs);
    Operation operation = {lower_learned_attention, .changes = SIZES, .gives.sizes = {queries}};
    add_attention(layer, operation, inputs, outputs);
}

enum { INPUT_WEIGHTS, HIDDEN_WEIGHTS, PROJECTIONS };
enum { BIAS = PROJECTIONS + FOR_OUTPUT + 1 };

/* Each step's output is the next one's query. */
static Tensor *lower_recurrent_attention(Step *step) {
    Graph *graph = step->graph;
    Tensor *const *projections = step->weights + PROJECTIONS;
    int64_t time = lc_dl4j_unrolled_steps(graph, step->x);
    Attention attention = prepare(graph, projections, step->x, step->x, step->mask);
    Tensor *from_input = lc_dl4j_project(graph, lc_move_axis(graph, step->x, 2, 0),
                                         lc_move_axis(graph, step->weights[INPUT_WEIGHTS], 0, 1),
                                         step->weights[BIAS]);
    Tensor **outputs = ALLOCATE(graph->attempt, Tensor *, (size_t)time);
    for (int64_t now = 0; now < time; now++) {
        Tensor *sum = lc_dl4j_pick(graph, from_input, 0, now);
        if (now > 0) {
            Tensor *seen =
                lc_squeeze(graph, attend(graph, projections, attention, outputs[now - 1]), 2);
            sum = lc_binary(graph, MAP_ADD, lc_matmul(graph, seen, step->weights[HIDDEN_WEIGHTS]),
                            sum);
        }
        outputs[now] = lc_unsqueeze(graph, lc_formula_apply(graph, step->settings, sum), 2);
    }
    return lc_concat(graph, outputs, (int)time, 2);
}

static void compile_recurrent_attention(Layer *layer) {
    int64_t inputs = lc_field_size(layer, "nIn");
    int64_t outputs = lc_field_size(layer, "nOut");
    lc_layer_claim(layer, SHAPE(inputs, outputs));
    lc_layer_claim(layer, SHAPE(outputs, outputs));
    claim_projections(layer, outputs, inputs, inputs);
    lc_layer_claim_if(layer, lc_field_flag(layer, "hasBias", true), SHAPE(outputs));
    Formula formula = lc_layer_named_formula(layer);
    add_attention(layer, (Operation){lower_recurrent_attention, .settings = KEEP(layer, formula)},
                  inputs, outputs);
}

static const LayerClass rows[] = {
    {"LearnedSelfAttentionLayer", .compile = compile_learned_attention},
    {"RecurrentAttentionLayer", .compile = compile_recurrent_attention},
    {"SelfAttentionLayer", .compile = compile_self_attention},
};

const LayerFamily lc_dl4j_attention = {rows, COUNT_OF(rows), ROLE_LAYER};

/* Its inputs are the queries, the keys and the values. */
static Tensor *lower_attention_vertex(Step *step) {
    Graph *graph = step->graph;
    Tensor *mask = step->masks[FOR_KEYS] != NULL ? step->masks[FOR_KEYS] : step->masks[FOR_VALUES];
    if (step->masks[FOR_VALUES] != NULL) {
        mask = lc_binary(graph, MAP_MIN, mask, step->masks[FOR_VALUES]);
    }
    Attention attention =
        prepare(graph, step->weights, step->inputs[FOR_KEYS], step->inputs[FOR_VALUES], mask);
    return attend(graph, step->weights, attention, step->x);
}

static void compile_attention_vertex(Layer *layer) {
    static const char *const keys[] = {"nInQueries", "nInKeys", "nInValues"};
    int64_t sizes[COUNT_OF(keys)];
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        Flow input = layer->inputs[i];
        sizes[i] = lc_field_size(layer, keys[i]);
        lc_flow_expect(&input, &(Form){SEQUENCE_RANK, .channels = sizes[i]});
    }
    int64_t outputs = claim_projections(layer, sizes[0], sizes[1], sizes[2]);
    Operation operation = {lower_attention_vertex, .others = layer->inputs + 1, .other_count = 2};
    add_attention(layer, operation, sizes[FOR_QUERIES], outputs);
    lc_layer_apply_mask(layer);
}

static const LayerClass vertex_rows[] = {
    {"AttentionVertex", .compile = compile_attention_vertex, .least_inputs = 3, .most_inputs = 3},
};

const LayerFamily lc_dl4j_attention_vertices = {vertex_rows, COUNT_OF(vertex_rows), ROLE_VERTEX};
