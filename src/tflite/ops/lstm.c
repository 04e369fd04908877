/* LSTMs. The file has a tensor for each gate, which are stacked here for one recurrence. */
#include "graph/fixed_lstm.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "tflite/compile.h"
#include "tflite/ops/cells.h"

#include <math.h>

/* Where each of a direction's weights, or sets of them, begins. */
enum {
    INPUT_WEIGHTS = 0,
    HIDDEN_WEIGHTS = 4,
    PEEPHOLES = 8,
    BIASES = 11,
    PROJECTION = 15,
    PROJECTION_BIAS = 16
};
enum { HIDDEN, MEMORY };

/* Where each gate is within a set. The peepholes' lacks the candidate. */
static const int gate_places[] = {
    [LSTM_INPUT] = 0, [LSTM_FORGET] = 1, [LSTM_CANDIDATE] = 2, [LSTM_OUTPUT] = 3};
static const int peephole_places[] = {[LSTM_INPUT] = 0, [LSTM_FORGET] = 1, [LSTM_OUTPUT] = 2};

static bool couples_gates(const Direction *direction) {
    return lite_optional(direction->op, direction->weights + INPUT_WEIGHTS) == NULL;
}

static bool has_set(const Direction *direction, int first) {
    return first != 0 && lite_optional(direction->op, first + gate_places[LSTM_FORGET]) != NULL;
}

static bool is_integer(const Direction *direction) {
    return !type_is_float(direction->sequence->type);
}

/* The input that holds a gate's part of a set. A coupled input gate takes the forget gate's. */
static int place_of(const Direction *direction, int first, int gate) {
    const int *places = first == direction->weights + PEEPHOLES ? peephole_places : gate_places;
    return first + places[gate == LSTM_INPUT && couples_gates(direction) ? LSTM_FORGET : gate];
}

static Tensor *weights_at(const Direction *direction, int index) {
    return is_integer(direction) ? lite_optional(direction->op, index)
                                 : lc_lite_cell_weights(direction->op, index);
}

/* 1 - sigmoid(x) is sigmoid(-x), so in floats a coupled input gate is an ordinary one with the
 * forget gate's weights negated. A norm passes the sign on, so its scales stay as they are. */
static Tensor *stack_gates(const Direction *direction, int first) {
    const LiteOp *op = direction->op;
    int count = first == direction->weights + PEEPHOLES ? 3 : 4;
    Tensor *gates[4];
    for (int gate = 0; gate < count; gate++) {
        int place = place_of(direction, first, gate);
        lc_require_rank(op->graph, lite_input(op, place), "a gate's weight", 1, 2);
        gates[gate] = weights_at(direction, place);
        lc_require_shape(op->graph, gates[gate], "a gate's weight", gates[0]->shape);
    }
    if (couples_gates(direction) && !is_integer(direction) && first != direction->norm_scales) {
        gates[LSTM_INPUT] = lc_unary(op->graph, MAP_NEGATE, gates[LSTM_INPUT]);
    }
    return lc_concat(op->graph, gates, count, 0);
}

/* All but the sequence. */
static RecurrentInputs gather_inputs(const Direction *direction) {
    const LiteOp *op = direction->op;
    Graph *graph = op->graph;
    int first = direction->weights;
    RecurrentInputs inputs = {.input_weights = stack_gates(direction, first + INPUT_WEIGHTS),
                              .hidden_weights = stack_gates(direction, first + HIDDEN_WEIGHTS),
                              .input_bias = stack_gates(direction, first + BIASES),
                              .projection = weights_at(direction, first + PROJECTION)};
    if (direction->auxiliary != NULL) {
        Tensor *parts[] = {inputs.input_weights,
                           stack_gates(direction, direction->auxiliary_weights)};
        inputs.input_weights = lc_concat(graph, parts, 2, -1);
    }
    if (has_set(direction, first + PEEPHOLES)) {
        inputs.peepholes = stack_gates(direction, first + PEEPHOLES);
    }
    if (has_set(direction, direction->norm_scales)) {
        inputs.norm_scales = stack_gates(direction, direction->norm_scales);
        inputs.norm_shifts = inputs.input_bias;
        inputs.input_bias = NULL;
    }
    if (inputs.projection != NULL) {
        inputs.projection_bias = weights_at(direction, first + PROJECTION_BIAS);
    }
    int64_t batch = tensor_dim(direction->sequence, 1);
    int64_t units = tensor_dim(inputs.input_weights, 0) / 4;
    inputs.is_diagonal = inputs.hidden_weights->shape.rank == 1;
    int64_t width = inputs.is_diagonal ? units : tensor_dim(inputs.hidden_weights, 1);
    inputs.hidden_weights = lc_extend_rank(graph, inputs.hidden_weights, 2);
    inputs.hidden = lc_lite_cell_state(op, direction->states + HIDDEN, batch, width);
    inputs.memory = lc_lite_cell_state(op, direction->states + MEMORY, batch, units);
    return inputs;
}

/* ---- Floats --------------------------------------------------------------------------------- */

static RecurrentOutputs recur_in_floats(const Direction *direction, RecurrentInputs *inputs) {
    const LayerOptions *options = direction->options;
    int weights = place_of(direction, direction->weights + INPUT_WEIGHTS, LSTM_OUTPUT);
    RowRounding rounding = lc_lite_cell_rounding(direction->op, weights, options->is_asymmetric);
    Cell cell = lc_standard_cell(CELL_LSTM);
    cell.activations[1] = lc_lite_cell_activation(direction->op, options->activation);
    cell.activations[2] = cell.activations[1];
    cell.memory_clip = options->memory_clip > 0 ? options->memory_clip : INFINITY;
    cell.projection_clip = options->projection_clip > 0 ? options->projection_clip : INFINITY;
    cell.is_reversed = direction->is_reversed;
    cell.rounding = rounding;
    inputs->sequence = lc_lite_cell_features(direction, rounding);
    return lc_recur(direction->op->graph, &cell, inputs);
}

/* ---- Integers. Ratios of scales are float32, which decides their multipliers' last bits ------ */

/* The intermediates are the four gates' sums, and then what the output gate lets through. */
enum { GATED_INTERMEDIATE = 4, INTERMEDIATE_COUNT = 5, INTERMEDIATES_OF_8_BIT_GATES = 12 };

static const LiteTensor *intermediate(const LiteOp *op, int index) {
    const LiteTensors *list = &op->node->intermediates;
    if (list->count == INTERMEDIATES_OF_8_BIT_GATES) {
        lc_lite_refuse(op, "an LSTM with 8-bit gates (8x8_8)");
    }
    if (list->count != INTERMEDIATE_COUNT || list->items[index] == NULL) {
        lc_reject(op->graph, "an integer LSTM needs the scales of %d intermediates",
                  INTERMEDIATE_COUNT);
    }
    return list->items[index];
}

static float scale_at(const LiteOp *op, int index) {
    return lc_lite_cell_scale(op, lc_lite_declared_input(op, index));
}

static FixedGate scale_gate(const Direction *direction, int gate) {
    const LiteOp *op = direction->op;
    int first = direction->weights;
    FixedGate scales = {0};
    float sum = 0x1p-12F;
    if (has_set(direction, direction->norm_scales)) {
        float norm = scale_at(op, place_of(direction, direction->norm_scales, gate));
        scales.norm = lc_multiplier(op->graph, norm / sum);
        scales.variance_if_flat = clamp_i64((int64_t)(10000 * norm), 1, INT32_MAX);
        sum = lc_lite_cell_scale(op, intermediate(op, place_of(direction, 0, gate)));
    }
    float from_input =
        scale_at(op, place_of(direction, first + INPUT_WEIGHTS, gate)) * scale_at(op, 0);
    float from_hidden = scale_at(op, place_of(direction, first + HIDDEN_WEIGHTS, gate)) *
                        scale_at(op, direction->states + HIDDEN);
    scales.from_input = lc_multiplier(op->graph, from_input / sum);
    scales.from_hidden = lc_multiplier(op->graph, from_hidden / sum);
    if (gate != LSTM_CANDIDATE && has_set(direction, first + PEEPHOLES)) {
        float from_memory = scale_at(op, place_of(direction, first + PEEPHOLES, gate)) *
                            scale_at(op, direction->states + MEMORY);
        scales.from_memory = lc_multiplier(op->graph, from_memory / sum);
    }
    return scales;
}

static int whole_bits_of(const LiteOp *op, const LiteTensor *memory) {
    double bits = log2((double)lc_lite_cell_scale(op, memory)) + 15;
    bool is_valid = fabs(bits - round(bits)) < 1e-3 && round(bits) >= FEWEST_WHOLE_BITS &&
                    round(bits) <= MOST_WHOLE_BITS;
    if (!is_valid) {
        lc_reject(op->graph,
                  "the cell state has the scale %g; expected a power of two from 2^-22 to 1",
                  memory->scale);
    }
    return (int)round(bits);
}

static int32_t clip_in_codes(double clip, float scale, lichen_type type) {
    float highest = type == LICHEN_I16 ? INT16_MAX : INT8_MAX;
    return clip > 0 ? (int32_t)fminf((float)clip / scale, highest) : 0;
}

static RecurrentOutputs recur_in_integers(const Direction *direction, RecurrentInputs *inputs) {
    const LiteOp *op = direction->op;
    if (direction->norm_scales == 0 || inputs->is_diagonal) {
        lc_lite_refuse(op, "an integer LSTM that is bidirectional or has diagonal weights");
    }
    const LiteTensor *hidden = lc_lite_declared_input(op, direction->states + HIDDEN);
    const LiteTensor *memory = lc_lite_declared_input(op, direction->states + MEMORY);
    const LiteTensor *gated = intermediate(op, GATED_INTERMEDIATE);
    float gated_scale = lc_lite_cell_scale(op, gated);
    float hidden_scale = lc_lite_cell_scale(op, hidden);
    FixedCell cell = {.gated = lc_multiplier(op->graph, 0x1p-30F / gated_scale),
                      .input_zero = (int32_t)lc_lite_declared_input(op, 0)->zero_point,
                      .gated_zero = (int32_t)saturate(gated->zero_point, 16),
                      .hidden_zero = (int32_t)hidden->zero_point,
                      .memory_whole_bits = whole_bits_of(op, memory),
                      .memory_clip = clip_in_codes(direction->options->memory_clip,
                                                   lc_lite_cell_scale(op, memory), LICHEN_I16),
                      .projection_clip = clip_in_codes(direction->options->projection_clip,
                                                       hidden_scale, hidden->type),
                      .couples_gates = couples_gates(direction)};
    for (int gate = 0; gate < 4; gate++) {
        cell.gates[gate] = scale_gate(direction, gate);
    }
    if (inputs->projection != NULL) {
        float product = scale_at(op, direction->weights + PROJECTION) * gated_scale;
        cell.projection = lc_multiplier(op->graph, product / hidden_scale);
        /* Before a projection, LiteRT gives the zero point the other sign. */
        cell.gated_zero = -cell.gated_zero;
    }
    inputs->sequence = direction->sequence;
    return lc_recur_fixed(op->graph, &cell, inputs);
}

/* ---- Operators ------------------------------------------------------------------------------ */

enum { OPTION_ACTIVATION, OPTION_MEMORY_CLIP, OPTION_PROJECTION_CLIP };
enum { STEP_KERNEL = 3, STEP_ASYMMETRIC };
enum { SEQUENCE_TIME_MAJOR = 3, SEQUENCE_ASYMMETRIC };
enum { BOTH_MERGES = 3, BOTH_TIME_MAJOR, BOTH_ASYMMETRIC };

static Tensor *run_direction(const Direction *direction) {
    RecurrentInputs inputs = gather_inputs(direction);
    RecurrentOutputs outputs = is_integer(direction) ? recur_in_integers(direction, &inputs)
                                                     : recur_in_floats(direction, &inputs);
    lc_lite_set_cell_state(direction->op, direction->states + HIDDEN, outputs.hidden);
    lc_lite_set_cell_state(direction->op, direction->states + MEMORY, outputs.memory);
    return outputs.sequence;
}

static LayerOptions read_options(const LiteOp *op, int asymmetric, bool is_time_major) {
    return (LayerOptions){lite_byte(op, OPTION_ACTIVATION, FUSED_NONE),
                          lite_float(op, OPTION_MEMORY_CLIP),
                          lite_float(op, OPTION_PROJECTION_CLIP), lite_flag(op, asymmetric),
                          .is_time_major = is_time_major};
}

static const Direction only_direction = {.weights = 1, .states = 18, .norm_scales = 20};

static Tensor *lower_step(const LiteOp *op) {
    LayerOptions options = read_options(op, STEP_ASYMMETRIC, true);
    return lc_lite_run_one_way(op, &options, run_direction, only_direction);
}

static Tensor *lower_sequence(const LiteOp *op) {
    LayerOptions options =
        read_options(op, SEQUENCE_ASYMMETRIC, lite_flag(op, SEQUENCE_TIME_MAJOR));
    return lc_lite_run_one_way(op, &options, run_direction, only_direction);
}

static Tensor *lower_both_ways(const LiteOp *op) {
    LayerOptions options =
        read_options(op, BOTH_ASYMMETRIC, lite_byte(op, BOTH_TIME_MAJOR, 1) != 0);
    options.merges_directions = lite_flag(op, BOTH_MERGES);
    Direction both[] = {{.weights = 1, .states = 35, .auxiliary_weights = 40},
                        {.weights = 18, .states = 37, .auxiliary_weights = 44}};
    return lc_lite_run_both_ways(op, &options, run_direction, both, 39);
}

/* ---- The "basic" kernel: one step, with one matrix over the input and the hidden state ------- */

enum { BASIC_INPUT, BASIC_HIDDEN, BASIC_WEIGHTS, BASIC_BIAS, BASIC_MEMORY };
enum { KERNEL_BASIC = 1 };

static RecurrentOutputs step_in_floats(const LiteOp *op, Tensor *joined, Tensor *weights) {
    Graph *graph = op->graph;
    Tensor *memory = lite_input(op, BASIC_MEMORY);
    int64_t units = tensor_dim(memory, -1);
    Tensor *sums =
        lc_binary(graph, MAP_ADD, lc_matmul(graph, joined, weights), lite_input(op, BASIC_BIAS));
    Tensor *gates[4]; /* The input gate, the candidate, the forget gate and the output gate. */
    for (int i = 0; i < 4; i++) {
        Tensor *sum = lc_slice(graph, sums, sums->shape.rank - 1, i * units, units, 1);
        gates[i] = lc_unary(graph, i == 1 ? MAP_TANH : MAP_SIGMOID, sum);
    }
    memory = lc_binary(graph, MAP_ADD, lc_binary(graph, MAP_MULTIPLY, gates[0], gates[1]),
                       lc_binary(graph, MAP_MULTIPLY, gates[2], memory));
    Tensor *hidden = lc_binary(graph, MAP_MULTIPLY, gates[3], lc_unary(graph, MAP_TANH, memory));
    return (RecurrentOutputs){sums, hidden, memory};
}

static RecurrentOutputs step_in_integers(const LiteOp *op, Tensor *joined, Tensor *weights) {
    Graph *graph = op->graph;
    if (joined->type != LICHEN_U8 || whole_bits_of(op, lc_lite_declared_output(op, 1)) != 4) {
        lc_reject(graph,
                  "the basic kernel takes floats, or uint8 with a cell state of scale 2^-11");
    }
    Quantized rows = {.codes = joined, .zero = lc_scalar(graph, LICHEN_U8, 128)};
    Quantized columns =
        lc_lite_quantized(graph, weights, lc_lite_declared_input(op, BASIC_WEIGHTS));
    Tensor *products = lc_integer_matmul(graph, rows, columns, lite_input(op, BASIC_BIAS));
    Multiplier to_gates = lc_multiplier(graph, scale_at(op, BASIC_BIAS) * 0x1p12);
    if (to_gates.exponent < 0) {
        /* Here LiteRT's shift takes ties upwards, as multiplying by a fraction does. */
        products = lc_rescale(graph, products, (Multiplier){to_gates.fraction, 0}, 0, LICHEN_I32);
        to_gates = (Multiplier){1 << (31 + to_gates.exponent), 0};
    }
    Tensor *sums = lc_rescale(graph, products, to_gates, 0, LICHEN_I16);
    RecurrentOutputs outputs = lc_open_fixed_gates(graph, sums, lite_input(op, BASIC_MEMORY));
    outputs.sequence = sums;
    return outputs;
}

/* The last two outputs are the kernel's working values. */
static Tensor *lower_basic(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *parts[] = {lite_input(op, BASIC_INPUT), lite_input(op, BASIC_HIDDEN)};
    Tensor *joined = lc_concat(graph, parts, 2, -1);
    Tensor *weights = lite_input(op, BASIC_WEIGHTS);
    int64_t rows = 4 * tensor_dim(parts[1], -1);
    lc_require_shape(graph, weights, "the weights", SHAPE(rows, tensor_dim(joined, -1)));
    lc_require_shape(graph, lite_input(op, BASIC_BIAS), "the bias", SHAPE(rows));
    lc_require_shape(graph, lite_input(op, BASIC_MEMORY), "the cell state", parts[1]->shape);
    weights = lc_move_axis(graph, weights, 0, 1);
    RecurrentOutputs outputs = type_is_float(joined->type) ? step_in_floats(op, joined, weights)
                                                           : step_in_integers(op, joined, weights);
    lite_set_output(op, 1, outputs.memory);
    lite_set_output(op, 2, joined);
    lite_set_output(op, 3, outputs.sequence);
    lc_lite_set_state(op, BASIC_HIDDEN, outputs.hidden);
    lc_lite_set_state(op, BASIC_MEMORY, outputs.memory);
    return outputs.hidden;
}

#define STATES(first, count) (((UINT64_C(1) << (count)) - 1) << (first))

/* The two kernels have their states in different inputs, so each has a row of its own. */
static void compile_step(LiteScope *scope, const LiteNode *node) {
    static const LiteOperator full = {.lower = lower_step, .states = STATES(18, 2)};
    static const LiteOperator basic = {.lower = lower_basic,
                                       .states = STATES(BASIC_HIDDEN, 1) | STATES(BASIC_MEMORY, 1)};
    Attempt *attempt = scope->attempt;
    LiteCode *code = lc_duplicate_in(attempt, attempt->arena, node->code, sizeof *code);
    LiteNode *chosen = lc_duplicate_in(attempt, attempt->arena, node, sizeof *node);
    bool is_basic =
        lc_flat_integer(attempt, node->options, STEP_KERNEL, LICHEN_U8, 0) == KERNEL_BASIC;
    code->row = is_basic ? &basic : &full;
    chosen->code = code;
    lc_lite_emit(scope, chosen, lc_lite_instruction(scope, chosen));
}

static const LiteOperator rows[] = {
    {"BIDIRECTIONAL_SEQUENCE_LSTM",
     {39, 48},
     {1, 2},
     .lower = lower_both_ways,
     .states = STATES(35, 4),
     .types = "float32, dynamic range"},
    {"LSTM", {5, 24}, {1, 4}, .compile = compile_step},
    {"UNIDIRECTIONAL_SEQUENCE_LSTM",
     {20, 24},
     {1, 1},
     .lower = lower_sequence,
     .states = STATES(18, 2)},
};

const LiteFamily lc_lite_lstm = {rows, COUNT_OF(rows), "float32, dynamic range, int8, int16x8"};
