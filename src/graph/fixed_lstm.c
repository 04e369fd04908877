#include "graph/fixed_lstm.h"

#include "graph/map.h"
#include "graph/views.h"

/* Those that a layer lacks are zeros. The three matrices of weights are row-major. */
enum {
    SEQUENCE,
    INPUT_WEIGHTS,
    HIDDEN_WEIGHTS,
    PROJECTION,
    BIAS,
    PROJECTION_BIAS,
    PEEPHOLES,
    NORM_SCALES,
    NORM_SHIFTS,
    HIDDEN,
    MEMORY,
    INPUT_COUNT
};

typedef struct Attributes {
    FixedCell cell;
    int32_t has_peepholes;
    int32_t has_projection;
    int64_t is_normalized;
} Attributes;

/* One sequence's progress. */
typedef struct Run {
    const Node *node;
    const Call *call;
    const Attributes *layer;
    int64_t units;
    int64_t width; /* Of the hidden state. */
    int bits;      /* Of its codes. */
    /* Scratch: the current row of each input but the matrices, and the steps' own arrays. */
    Number *rows[INPUT_COUNT];
    Number *gates;
    Number *gated;
    int16_t *centered_input;
    int16_t *centered_state;
} Run;

enum { SCRATCH_ARRAYS = INPUT_COUNT + 4 };

static int64_t longest_row(Tensor *const *operands) {
    int64_t longest = 0;
    for (int i = 0; i < INPUT_COUNT; i++) {
        longest = max_i64(longest, tensor_dim(operands[i], -1));
    }
    return longest;
}

static void share_out_scratch(Run *run) {
    int64_t length = longest_row(run->node->operands);
    Number *next = (Number *)run->call->scratch;
    for (int i = 0; i < INPUT_COUNT; i++, next += length) {
        run->rows[i] = next;
    }
    run->gates = next;
    run->gated = next + length;
    run->centered_input = (int16_t *)(next + 2 * length);
    run->centered_state = (int16_t *)(next + 3 * length);
}

static void load_row(const Run *run, int input, const int64_t *index) {
    const Tensor *tensor = run->node->operands[input];
    const char *start =
        (char *)run->call->data[input] + tensor_locate(tensor, index) * type_size(tensor->type);
    lc_load_numbers(tensor->type, start, tensor_stride(tensor, -1), tensor_dim(tensor, -1),
                    run->rows[input]);
}

static void store_row(const Run *run, int output, int64_t index, const Number *row) {
    const Tensor *tensor = node_output(run->node, output);
    int64_t count = tensor_dim(tensor, -1);
    char *first = call_output(run->node, run->call, output);
    lc_store_numbers(tensor->type, first + index * count * type_size(tensor->type), 1, count, row);
}

static void center(const Number *codes, int64_t count, int64_t zero, int16_t *centered) {
    for (int64_t i = 0; i < count; i++) {
        centered[i] = (int16_t)saturate(codes[i].integer - zero, 16);
    }
}

/* Pieces of a fixed length become vectors, and their sums fit in 32 bits. */
static int64_t dot(const Run *run, int matrix, int64_t row, const int16_t *vector) {
    enum { PIECE = 16 };
    int64_t count = tensor_dim(run->node->operands[matrix], 1);
    const int8_t *weights = (const int8_t *)run->call->data[matrix] + row * count;
    int64_t sum = 0;
    int64_t done = 0;
    for (; done + PIECE <= count; done += PIECE) {
        int32_t piece = 0;
        for (int i = 0; i < PIECE; i++) {
            piece += weights[done + i] * vector[done + i];
        }
        sum += piece;
    }
    for (; done < count; done++) {
        sum += (int64_t)weights[done] * vector[done];
    }
    return sum;
}

/* The mean, and what is normalised, have 10 more bits after the point than the sums. */
static void normalize_gate(const Run *run, int gate) {
    const int64_t unity = 1 << 10;
    const FixedGate *scales = &run->layer->cell.gates[gate];
    int64_t first = gate * run->units;
    int64_t total = 0;
    int64_t squares = 0;
    for (int64_t i = first; i < first + run->units; i++) {
        total += run->gates[i].integer;
        squares += run->gates[i].integer * run->gates[i].integer;
    }
    int64_t mean = total * unity / run->units;
    int64_t variance = (squares * (unity * unity / run->units) - mean * mean) / (unity * unity);
    Multiplier inverse = lc_inverse_root(variance < 1 ? scales->variance_if_flat : variance);
    for (int64_t i = first; i < first + run->units; i++) {
        int64_t normal = rescale(run->gates[i].integer * unity - mean, inverse);
        int64_t moved =
            normal * run->rows[NORM_SCALES][i].integer + run->rows[NORM_SHIFTS][i].integer;
        run->gates[i].integer = saturate(rescale(shift_ties_away(moved, 10), scales->norm), 16);
    }
}

static void open_gate(const Run *run, int gate) {
    const FixedGate *scales = &run->layer->cell.gates[gate];
    int64_t first = gate * run->units;
    for (int64_t i = first; i < first + run->units; i++) {
        int64_t from_input =
            dot(run, INPUT_WEIGHTS, i, run->centered_input) + run->rows[BIAS][i].integer;
        int64_t from_hidden = dot(run, HIDDEN_WEIGHTS, i, run->centered_state);
        int64_t sum = saturate(rescale(from_input, scales->from_input), 16);
        sum = saturate(sum + rescale(from_hidden, scales->from_hidden), 16);
        if (run->layer->has_peepholes && gate != LSTM_CANDIDATE) {
            int64_t peep = run->rows[PEEPHOLES][i].integer * run->rows[MEMORY][i - first].integer;
            sum = saturate(sum + rescale(peep, scales->from_memory), 16);
        }
        run->gates[i].integer = sum;
    }
    if (run->layer->is_normalized) {
        normalize_gate(run, gate);
    }
    for (int64_t i = first; i < first + run->units; i++) {
        int64_t sum = run->gates[i].integer;
        run->gates[i].integer =
            gate == LSTM_CANDIDATE ? lc_fixed_tanh(sum, GATE_WHOLE_BITS) : lc_fixed_sigmoid(sum);
    }
}

static int64_t gate_at(const Run *run, int gate, int64_t unit) {
    return run->gates[gate * run->units + unit].integer;
}

static int64_t clip(int64_t code, int64_t limit) {
    return limit > 0 ? clamp_i64(code, -limit, limit) : code;
}

static void update_memory(const Run *run) {
    const FixedCell *cell = &run->layer->cell;
    Number *memory = run->rows[MEMORY];
    for (int64_t unit = 0; unit < run->units; unit++) {
        int64_t forget = gate_at(run, LSTM_FORGET, unit);
        int64_t input = cell->couples_gates ? INT16_MAX - forget : gate_at(run, LSTM_INPUT, unit);
        int64_t kept = shift_ties_away(forget * memory[unit].integer, 15);
        int64_t added = shift_ties_away(input * gate_at(run, LSTM_CANDIDATE, unit),
                                        15 + cell->memory_whole_bits);
        memory[unit].integer = clip(saturate(kept + added, 16), cell->memory_clip);
    }
}

static void update_hidden(const Run *run) {
    const FixedCell *cell = &run->layer->cell;
    Number *hidden = run->rows[HIDDEN];
    Number *gated = run->layer->has_projection ? run->gated : hidden;
    for (int64_t unit = 0; unit < run->units; unit++) {
        int64_t squashed = lc_fixed_tanh(run->rows[MEMORY][unit].integer, cell->memory_whole_bits);
        int64_t code = rescale(gate_at(run, LSTM_OUTPUT, unit) * squashed, cell->gated);
        gated[unit].integer = saturate(code + cell->gated_zero, run->bits);
    }
    if (!run->layer->has_projection) {
        return;
    }
    center(gated, run->units, cell->gated_zero, run->centered_state);
    for (int64_t i = 0; i < run->width; i++) {
        int64_t sum =
            dot(run, PROJECTION, i, run->centered_state) + run->rows[PROJECTION_BIAS][i].integer;
        int64_t code = saturate(rescale(sum, cell->projection) + cell->hidden_zero, run->bits);
        hidden[i].integer = clip(code, cell->projection_clip);
    }
}

static void step(const Run *run) {
    const FixedCell *cell = &run->layer->cell;
    int64_t features = tensor_dim(run->node->operands[SEQUENCE], 2);
    center(run->rows[SEQUENCE], features, cell->input_zero, run->centered_input);
    center(run->rows[HIDDEN], run->width, cell->hidden_zero, run->centered_state);
    if (!cell->couples_gates) {
        open_gate(run, LSTM_INPUT);
    }
    open_gate(run, LSTM_FORGET);
    open_gate(run, LSTM_CANDIDATE);
    update_memory(run);
    open_gate(run, LSTM_OUTPUT);
    update_hidden(run);
}

static bool run_reference(const Node *node, const Call *call) {
    const Tensor *sequence = node->operands[SEQUENCE];
    int64_t batch = tensor_dim(sequence, 1);
    Run run = {node,
               call,
               node->attributes,
               .units = tensor_dim(node->operands[MEMORY], 1),
               .width = tensor_dim(node->operands[HIDDEN], 1),
               .bits = 8 * (int)type_size(sequence->type)};
    share_out_scratch(&run);
    for (int vector = BIAS; vector <= NORM_SHIFTS; vector++) {
        load_row(&run, vector, (int64_t[]){0});
    }
    for (int64_t item = 0; item < batch; item++) {
        load_row(&run, HIDDEN, (int64_t[]){item, 0});
        load_row(&run, MEMORY, (int64_t[]){item, 0});
        for (int64_t time = 0; time < tensor_dim(sequence, 0) && !call_is_cancelled(call); time++) {
            load_row(&run, SEQUENCE, (int64_t[]){time, item, 0});
            step(&run);
            store_row(&run, 0, time * batch + item, run.rows[HIDDEN]);
        }
        store_row(&run, 1, item, run.rows[HIDDEN]);
        store_row(&run, 2, item, run.rows[MEMORY]);
    }
    return true;
}

/* The operand, or zeros if it is NULL. */
static Tensor *checked(Graph *graph, const char *role, Tensor *operand, lichen_type type,
                       Shape shape) {
    if (operand == NULL) {
        return lc_broadcast(graph, lc_scalar(graph, type, 0), shape);
    }
    lc_require_shape(graph, operand, role, shape);
    if (operand->type == LICHEN_I64 && type == LICHEN_I32) {
        return lc_cast(graph, operand, type);
    }
    if (operand->type != type) {
        lc_reject(graph, "found %s for %s; expected %s", type_name(operand->type), role,
                  type_name(type));
    }
    return operand;
}

static Tensor *matrix(Graph *graph, const char *role, Tensor *operand, Shape shape) {
    Tensor *weights = checked(graph, role, operand, LICHEN_I8, shape);
    return operand != NULL ? lc_row_major(graph, weights) : weights;
}

RecurrentOutputs lc_recur_fixed(Graph *graph, const FixedCell *cell,
                                const RecurrentInputs *inputs) {
    static const Primitive primitive = {.name = "fixed-point LSTM",
                                        .attributes_size = sizeof(Attributes),
                                        .reference = run_reference};
    lc_require_rank(graph, inputs->sequence, "the sequence", 3, 3);
    lc_require_rank(graph, inputs->hidden, "the hidden state", 2, 2);
    lc_require_rank(graph, inputs->memory, "the memory", 2, 2);
    const int64_t *dims = inputs->sequence->shape.dims;
    lichen_type type = inputs->sequence->type == LICHEN_I16 ? LICHEN_I16 : LICHEN_I8;
    int64_t units = tensor_dim(inputs->memory, 1);
    int64_t width = inputs->projection != NULL ? tensor_dim(inputs->hidden, 1) : units;
    int64_t rows = 4 * units;
    if (units == 0) {
        lc_reject(graph, "the layer has no units");
    }
    RecurrentOutputs outputs = {lc_new_tensor(graph, type, &SHAPE(dims[0], dims[1], width), NULL),
                                lc_new_tensor(graph, type, &SHAPE(dims[1], width), NULL),
                                lc_new_tensor(graph, LICHEN_I16, &SHAPE(dims[1], units), NULL)};
    Tensor *operands[] = {
        checked(graph, "the sequence", inputs->sequence, type, inputs->sequence->shape),
        matrix(graph, "the input weights", inputs->input_weights, SHAPE(rows, dims[2])),
        matrix(graph, "the hidden weights", inputs->hidden_weights, SHAPE(rows, width)),
        matrix(graph, "the projection", inputs->projection, SHAPE(width, units)),
        checked(graph, "the bias", inputs->input_bias, LICHEN_I32, SHAPE(rows)),
        checked(graph, "the projection's bias", inputs->projection_bias, LICHEN_I32, SHAPE(width)),
        checked(graph, "the peepholes", inputs->peepholes, LICHEN_I16, SHAPE(3 * units)),
        checked(graph, "the norm's scales", inputs->norm_scales, LICHEN_I16, SHAPE(rows)),
        checked(graph, "the norm's shifts", inputs->norm_shifts, LICHEN_I32, SHAPE(rows)),
        checked(graph, "the hidden state", inputs->hidden, type, outputs.hidden->shape),
        checked(graph, "the memory", inputs->memory, LICHEN_I16, outputs.memory->shape),
        outputs.sequence,
        outputs.hidden,
        outputs.memory};
    Attributes layer = {*cell, .has_peepholes = inputs->peepholes != NULL,
                        .has_projection = inputs->projection != NULL,
                        .is_normalized = inputs->norm_scales != NULL};
    size_t row_bytes = (size_t)longest_row(operands) * sizeof(Number);
    lc_add_node(graph, &(Node){.primitive = &primitive,
                               .attributes = &layer,
                               .operands = operands,
                               .input_count = INPUT_COUNT,
                               .output_count = 3,
                               .scratch_bytes = SCRATCH_ARRAYS * row_bytes});
    return outputs;
}

/* ---- The older design ----------------------------------------------------------------------- */

static bool run_gates(const Node *node, const Call *call) {
    const int memory_whole_bits = 4;
    int64_t units = tensor_dim(node->operands[1], -1);
    uint8_t *hidden = call_output(node, call, 0);
    for (int64_t i = 0; i < tensor_count(node->operands[1]); i++) {
        Number sums[4];
        const char *first =
            (char *)call->data[0] + (i / units * 4 * units + i % units) * sizeof(int16_t);
        lc_load_numbers(LICHEN_I16, first, units, 4, sums);
        int64_t candidate = lc_fixed_tanh(sums[1].integer, GATE_WHOLE_BITS);
        int64_t added = shift_ties_up(lc_fixed_sigmoid(sums[0].integer) * candidate, 15);
        int64_t before = lc_load_integer(LICHEN_I16, call->data[1], i);
        int64_t kept = shift_ties_up(lc_fixed_sigmoid(sums[2].integer) * before, 15);
        int64_t memory = saturate(kept + shift_ties_away(added, memory_whole_bits), 16);
        int64_t squashed = lc_fixed_tanh(saturate(2 * memory, 16), memory_whole_bits - 1);
        int64_t gated = shift_ties_up(lc_fixed_sigmoid(sums[3].integer) * squashed, 15);
        hidden[i] = (uint8_t)(saturate(shift_ties_away(gated, 8), 8) - INT8_MIN);
        lc_store_integer(LICHEN_I16, call_output(node, call, 1), i, memory);
    }
    return true;
}

RecurrentOutputs lc_open_fixed_gates(Graph *graph, Tensor *sums, Tensor *memory) {
    static const Primitive primitive = {.name = "fixed-point gates", .reference = run_gates};
    lc_require_rank(graph, memory, "the memory", 1, MAX_RANK);
    Shape shape = memory->shape;
    shape.dims[shape.rank - 1] *= 4;
    Tensor *operands[] = {
        lc_row_major(graph, checked(graph, "the gates", sums, LICHEN_I16, shape)),
        lc_row_major(graph, checked(graph, "the memory", memory, LICHEN_I16, memory->shape)),
        lc_new_tensor(graph, LICHEN_U8, &memory->shape, NULL),
        lc_new_tensor(graph, LICHEN_I16, &memory->shape, NULL)};
    lc_add_node(graph, &(Node){.primitive = &primitive,
                               .operands = operands,
                               .input_count = 2,
                               .output_count = 2});
    return (RecurrentOutputs){.hidden = operands[2], .memory = operands[3]};
}
