/* LSTMs and simple recurrent layers. Their matrices are column-major.
 *
 * An LSTM stacks its candidate, forget gate, output gate and input gate, and its peepholes
 * likewise: the reverse of the primitive's order. */
#include "dl4j/layers/activations.h"
#include "graph/movement.h"

enum { SIMPLE, LSTM, PEEPHOLE_LSTM };
enum { INPUT_WEIGHTS, HIDDEN_WEIGHTS, PEEPHOLES, BIAS, INPUT_GAIN, HIDDEN_GAIN };
enum { HIDDEN, MEMORY };
enum { CANDIDATE, FORGET_GATE, OUTPUT_GATE, INPUT_GATE, GATE_COUNT };

typedef struct Recurrence {
    bool is_lstm;
    bool is_reversed;
    int64_t units;
    Formula activation;
    Formula gate;
    bool heeds_mask;
} Recurrence;

static bool is_masked(const Step *step) {
    const Recurrence *recurrence = step->settings;
    return step->mask != NULL && recurrence->heeds_mask;
}

/* ---- As one node ---------------------------------------------------------------------------- */

static bool describe_cell(const Recurrence *recurrence, Cell *cell) {
    *cell = lc_standard_cell(recurrence->is_lstm ? CELL_LSTM : CELL_PLAIN);
    cell->is_reversed = recurrence->is_reversed;
    if (!recurrence->is_lstm) {
        return lc_formula_for_cell(&recurrence->activation, &cell->activations[0]);
    }
    return lc_formula_for_cell(&recurrence->gate, &cell->activations[0]) &&
           lc_formula_for_cell(&recurrence->activation, &cell->activations[1]) &&
           lc_formula_for_cell(&recurrence->activation, &cell->activations[2]);
}

static Tensor *reverse_gates(const Step *step, int index) {
    const Recurrence *recurrence = step->settings;
    Tensor *weights = step->weights[index];
    if (weights == NULL) {
        return NULL;
    }
    int64_t gates = tensor_dim(weights, 0) / recurrence->units;
    Tensor *by_gate = lc_reshape(step->graph, weights, SHAPE(gates, tensor_count(weights) / gates));
    return lc_reshape(step->graph, lc_dl4j_reverse(step->graph, by_gate, 0), weights->shape);
}

static Tensor *recur(Step *step, const Cell *cell, Tensor *sequence) {
    RecurrentInputs inputs = {.sequence = sequence,
                              .input_weights = reverse_gates(step, INPUT_WEIGHTS),
                              .hidden_weights = reverse_gates(step, HIDDEN_WEIGHTS),
                              .input_bias = reverse_gates(step, BIAS),
                              .peepholes = reverse_gates(step, PEEPHOLES),
                              .hidden = step->states[HIDDEN],
                              .memory = step->states[MEMORY]};
    RecurrentOutputs outputs = lc_recur(step->graph, cell, &inputs);
    step->states[HIDDEN] = outputs.hidden;
    step->states[MEMORY] = outputs.memory;
    return outputs.sequence;
}

/* ---- Step by step, for masks, layer normalisation and the rarer activations ------------------ */

static Tensor *project(const Step *step, Tensor *x, int weights, int gain) {
    Tensor *product = lc_dl4j_project(step->graph, x, step->weights[weights], NULL);
    return step->weights[gain] != NULL
               ? lc_dl4j_standardize(step->graph, product, step->weights[gain])
               : product;
}

static Tensor *open_gate(const Step *step, Tensor *sums, int gate) {
    Graph *graph = step->graph;
    const Recurrence *recurrence = step->settings;
    int64_t units = recurrence->units;
    Tensor *sum = lc_slice(graph, sums, 1, gate * units, units, 1);
    if (gate == CANDIDATE) {
        return lc_formula_apply(graph, &recurrence->activation, sum);
    }
    if (step->weights[PEEPHOLES] != NULL) {
        Tensor *peephole =
            lc_slice(graph, step->weights[PEEPHOLES], 0, (gate - 1) * units, units, 1);
        sum = lc_binary(graph, MAP_ADD, sum,
                        lc_binary(graph, MAP_MULTIPLY, step->states[MEMORY], peephole));
    }
    return lc_formula_apply(graph, &recurrence->gate, sum);
}

static void advance(Step *step, Tensor *from_input) {
    Graph *graph = step->graph;
    const Recurrence *recurrence = step->settings;
    Tensor *from_hidden = project(step, step->states[HIDDEN], HIDDEN_WEIGHTS, HIDDEN_GAIN);
    Tensor *sums = lc_binary(graph, MAP_ADD, from_hidden, from_input);
    Tensor *candidate = open_gate(step, sums, CANDIDATE);
    if (!recurrence->is_lstm) {
        step->states[HIDDEN] = candidate;
        return;
    }
    Tensor *added = lc_binary(graph, MAP_MULTIPLY, open_gate(step, sums, INPUT_GATE), candidate);
    Tensor *kept =
        lc_binary(graph, MAP_MULTIPLY, open_gate(step, sums, FORGET_GATE), step->states[MEMORY]);
    step->states[MEMORY] = lc_binary(graph, MAP_ADD, kept, added);
    Tensor *shown = lc_formula_apply(graph, &recurrence->activation, step->states[MEMORY]);
    step->states[HIDDEN] =
        lc_binary(graph, MAP_MULTIPLY, open_gate(step, sums, OUTPUT_GATE), shown);
}

/* A step that the mask hides gives zeros, and the next starts from zeros. */
static Tensor *unroll(Step *step, Tensor *sequence) {
    Graph *graph = step->graph;
    const Recurrence *recurrence = step->settings;
    int64_t time = lc_dl4j_unrolled_steps(graph, step->x);
    Tensor *projected = lc_binary(
        graph, MAP_ADD, project(step, sequence, INPUT_WEIGHTS, INPUT_GAIN), step->weights[BIAS]);
    Tensor *mask = is_masked(step) ? lc_dl4j_time_mask(graph, step->mask, step->x) : NULL;
    Shape state = SHAPE(tensor_dim(sequence, 1), recurrence->units);
    for (int i = 0; i < MOST_STATES; i++) {
        if (step->states[i] == NULL) {
            step->states[i] = lc_broadcast(graph, lc_scalar(graph, sequence->type, 0), state);
        }
    }
    Tensor **outputs = ALLOCATE(graph->attempt, Tensor *, (size_t)time);
    for (int64_t done = 0; done < time; done++) {
        int64_t now = recurrence->is_reversed ? time - 1 - done : done;
        advance(step, lc_dl4j_pick(graph, projected, 0, now));
        for (int i = 0; mask != NULL && i <= recurrence->is_lstm; i++) {
            step->states[i] =
                lc_binary(graph, MAP_MULTIPLY, step->states[i], lc_dl4j_pick(graph, mask, 2, now));
        }
        outputs[now] = lc_unsqueeze(graph, step->states[HIDDEN], 0);
    }
    return lc_concat(graph, outputs, (int)time, 0);
}

/* ---- The layers ----------------------------------------------------------------------------- */

static Tensor *lower_recurrent(Step *step) {
    Graph *graph = step->graph;
    const Tensor *hidden = step->states[HIDDEN];
    if (hidden != NULL && tensor_dim(hidden, 0) != tensor_dim(step->x, 0)) {
        lc_reject(graph,
                  "the batch has size %" PRId64 ", but the state is that of a batch of %" PRId64
                  "; reset the session's state to change it",
                  tensor_dim(step->x, 0), tensor_dim(hidden, 0));
    }
    if (tensor_dim(step->x, 2) == 0) {
        lc_reject(graph, "the sequence has no time steps");
    }
    Cell cell;
    bool is_one_node = describe_cell(step->settings, &cell) && !is_masked(step) &&
                       step->weights[INPUT_GAIN] == NULL;
    Tensor *sequence = lc_move_axis(graph, step->x, 2, 0);
    return lc_move_axis(graph, is_one_node ? recur(step, &cell, sequence) : unroll(step, sequence),
                        0, 2);
}

static void add_direction(Layer *layer, bool is_reversed, bool heeds_mask) {
    int kind = layer->row->variant;
    int64_t inputs = lc_field_size(layer, "nIn");
    int64_t units = lc_field_size(layer, "nOut");
    Recurrence recurrence = {
        kind != SIMPLE, is_reversed, units, lc_layer_formula(layer), lc_layer_gate_formula(layer),
        heeds_mask};
    int64_t width = recurrence.is_lstm ? GATE_COUNT * units : units;
    bool has_gains = kind == SIMPLE && lc_field_flag(layer, "hasLayerNorm", false);
    lc_layer_claim(layer, SHAPE(width, inputs));
    lc_layer_claim(layer, SHAPE(width, units));
    lc_layer_claim_if(layer, kind == PEEPHOLE_LSTM, SHAPE(width - units));
    lc_layer_claim(layer, SHAPE(width));
    lc_layer_claim_if(layer, has_gains, SHAPE(units));
    lc_layer_claim_if(layer, has_gains, SHAPE(units));
    lc_layer_add(layer, &(Operation){lower_recurrent, KEEP(layer, recurrence),
                                     .takes = layer_form(layer, SEQUENCE_RANK, inputs),
                                     .changes = CHANNELS, .gives.channels = units,
                                     .state_count = recurrence.is_lstm ? 2 : 1});
}

static void compile_lstm(Layer *layer) {
    add_direction(layer, false, layer->is_mask_imposed);
    if (!layer->is_mask_imposed) {
        layer->heeded_mask = NO_SLOT;
    }
}

/* Older releases mask only the output, and not the state. */
static void compile_simple(Layer *layer) {
    bool is_old = lc_layer_predates(layer, RELEASE_BETA7, RELEASE_BETA7, "the use of the mask");
    add_direction(layer, false, !is_old);
    if (is_old) {
        lc_layer_apply_mask(layer);
    }
}

static Tensor *lower_sum(Step *step) {
    return lc_binary(step->graph, MAP_ADD, step->inputs[0], step->inputs[1]);
}

static void compile_bidirectional_lstm(Layer *layer) {
    lc_layer_require_whole_sequences(layer);
    Layer backward = *layer;
    add_direction(layer, false, true);
    add_direction(&backward, true, true);
    lc_layer_add(layer, &(Operation){lower_sum, .others = &backward.flow, .other_count = 1});
}

#define LAYOUT "rnnDataFormat"

static const LayerClass rows[] = {
    {"GravesBidirectionalLSTM", .compile = compile_bidirectional_lstm, LAYOUT, PEEPHOLE_LSTM},
    {"GravesLSTM", .compile = compile_lstm, LAYOUT, PEEPHOLE_LSTM},
    {"LSTM", .compile = compile_lstm, LAYOUT, LSTM},
    {"SimpleRnn", .compile = compile_simple, LAYOUT, SIMPLE},
};

const LayerFamily lc_dl4j_recurrent = {rows, COUNT_OF(rows), ROLE_LAYER};
