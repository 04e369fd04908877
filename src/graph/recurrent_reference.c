/* The recurrence, one sequence of the batch at a time. */
#include "graph/recurrent.h"

#include <math.h>
#include <string.h>

enum { LANES = 16 }; /* A fixed count, which compilers turn into vectors. */

/* One sequence's progress. The arrays are scratch, with an element for each unit of each gate. */
typedef struct Run {
    const Cell *cell;
    lichen_type type;
    int64_t units;
    const char *weights;
    double *bias;
    double *peepholes;
    double *from_input;
    double *from_hidden;
    double *hidden;
    double *memory;
    double *reset_hidden;
    float *narrowed;
} Run;

size_t lc_recurrent_scratch_bytes(int64_t units) {
    return (size_t)units * ((4 + 3 + 4 + 4 + 3) * sizeof(double) + sizeof(float));
}

static void share_out_scratch(Run *run, void *scratch) {
    run->bias = scratch;
    run->peepholes = run->bias + 4 * run->units;
    run->from_input = run->peepholes + 3 * run->units;
    run->from_hidden = run->from_input + 4 * run->units;
    run->hidden = run->from_hidden + 4 * run->units;
    run->memory = run->hidden + run->units;
    run->reset_hidden = run->memory + run->units;
    run->narrowed = (float *)(run->reset_hidden + run->units);
}

static double activate(const Activation *activation, double x) {
    switch (activation->kind) {
    case ACTIVATION_SIGMOID:
        return 1 / (1 + exp(-x));
    case ACTIVATION_TANH:
        return tanh(x);
    case ACTIVATION_RELU:
        return x < 0 ? 0 : x;
    case ACTIVATION_SOFTSIGN:
        return x / (1 + fabs(x));
    case ACTIVATION_SOFTPLUS:
        return fmax(x, 0) + log1p(exp(-fabs(x)));
    case ACTIVATION_LEAKY_RELU:
        return x < 0 ? activation->alpha * x : x;
    case ACTIVATION_THRESHOLDED_RELU:
        return x > activation->alpha ? x : 0;
    case ACTIVATION_ELU:
        return x < 0 ? activation->alpha * expm1(x) : x;
    case ACTIVATION_AFFINE:
        return activation->alpha * x + activation->beta;
    case ACTIVATION_SCALED_TANH:
        return activation->alpha * tanh(activation->beta * x);
    default:
        return fmin(fmax(activation->alpha * x + activation->beta, 0), 1);
    }
}

static float load_float(const char *floats, int64_t index) {
    float element;
    memcpy(&element, floats + index * (int64_t)sizeof element, sizeof element);
    return element;
}

static double dot_floats(const char *row, const float *vector, int64_t count) {
    float lanes[LANES] = {0};
    int64_t done = 0;
    for (; done + LANES <= count; done += LANES) {
        for (int lane = 0; lane < LANES; lane++) {
            lanes[lane] += load_float(row, done + lane) * vector[done + lane];
        }
    }
    float sum = 0;
    for (; done < count; done++) {
        sum += load_float(row, done) * vector[done];
    }
    for (int lane = 0; lane < LANES; lane++) {
        sum += lanes[lane];
    }
    return sum;
}

static double dot_doubles(const char *row, const double *vector, int64_t count) {
    double sum = 0;
    for (int64_t i = 0; i < count; i++) {
        sum += lc_load_real(LICHEN_F64, row, i) * vector[i];
    }
    return sum;
}

/* Sets `from_hidden` of the gates from `first` up to `end` to their weights times `vector`. */
static void project(const Run *run, const double *vector, int first, int end) {
    int64_t row_bytes = run->units * type_size(run->type);
    for (int64_t unit = 0; unit < run->units; unit++) {
        run->narrowed[unit] = (float)vector[unit];
    }
    for (int64_t i = first * run->units; i < end * run->units; i++) {
        const char *row = run->weights + i * row_bytes;
        double product = run->type == LICHEN_F32 ? dot_floats(row, run->narrowed, run->units)
                                                 : dot_doubles(row, vector, run->units);
        run->from_hidden[i] = product + run->bias[i];
    }
}

enum { FOR_GATES, FOR_CANDIDATE, FOR_MEMORY };

static double open_gate(const Run *run, int gate, int64_t unit, int activation, double extra) {
    int64_t i = gate * run->units + unit;
    double x = run->from_input[i] + run->from_hidden[i] + extra;
    if (fabs(x) > run->cell->clip) {
        x = copysign(run->cell->clip, x);
    }
    return activate(&run->cell->activations[activation], x);
}

static void step_plain(const Run *run) {
    project(run, run->hidden, 0, 1);
    for (int64_t unit = 0; unit < run->units; unit++) {
        run->hidden[unit] = open_gate(run, 0, unit, FOR_GATES, 0);
    }
}

static void step_gru(const Run *run) {
    bool resets_product = run->cell->resets_product;
    project(run, run->hidden, 0, resets_product ? GRU_CANDIDATE + 1 : GRU_CANDIDATE);
    for (int64_t unit = 0; unit < run->units; unit++) {
        double reset = open_gate(run, GRU_RESET, unit, FOR_GATES, 0);
        if (resets_product) {
            run->from_hidden[GRU_CANDIDATE * run->units + unit] *= reset;
        } else {
            run->reset_hidden[unit] = reset * run->hidden[unit];
        }
    }
    if (!resets_product) {
        project(run, run->reset_hidden, GRU_CANDIDATE, GRU_CANDIDATE + 1);
    }
    for (int64_t unit = 0; unit < run->units; unit++) {
        double update = open_gate(run, GRU_UPDATE, unit, FOR_GATES, 0);
        double candidate = open_gate(run, GRU_CANDIDATE, unit, FOR_CANDIDATE, 0);
        run->hidden[unit] = (1 - update) * candidate + update * run->hidden[unit];
    }
}

static double open_peeping_gate(const Run *run, int gate, int64_t unit) {
    double peep = run->peepholes[gate * run->units + unit] * run->memory[unit];
    return open_gate(run, gate, unit, FOR_GATES, peep);
}

static void step_lstm(const Run *run) {
    project(run, run->hidden, 0, LSTM_CANDIDATE + 1);
    for (int64_t unit = 0; unit < run->units; unit++) {
        double input = open_peeping_gate(run, LSTM_INPUT, unit);
        double forget =
            run->cell->couples_gates ? 1 - input : open_peeping_gate(run, LSTM_FORGET, unit);
        double candidate = open_gate(run, LSTM_CANDIDATE, unit, FOR_CANDIDATE, 0);
        run->memory[unit] = forget * run->memory[unit] + input * candidate;
        run->hidden[unit] = open_peeping_gate(run, LSTM_OUTPUT, unit) *
                            activate(&run->cell->activations[FOR_MEMORY], run->memory[unit]);
    }
}

/* Loads the last axis of an input, at `index` on the axes before it. */
static void load_row(const Node *node, const Call *call, int input, const int64_t *index,
                     double *row) {
    const Tensor *tensor = node->operands[input];
    const char *start =
        (char *)call->data[input] + tensor_locate(tensor, index) * type_size(tensor->type);
    lc_load_numbers(tensor->type, start, tensor_stride(tensor, -1), tensor_dim(tensor, -1),
                    (Number *)row);
}

static void store_row(const Run *run, void *output, int64_t index, const double *row) {
    char *start = (char *)output + index * run->units * type_size(run->type);
    lc_store_numbers(run->type, start, 1, run->units, (const Number *)row);
}

static void run_sequence(const Node *node, const Call *call, const Run *run, int64_t item,
                         int64_t length) {
    static void (*const steps[])(const Run *run) = {
        [CELL_PLAIN] = step_plain, [CELL_GRU] = step_gru, [CELL_LSTM] = step_lstm};
    int64_t batch = tensor_dim(node->operands[RECURRENT_PROJECTED], 1);
    load_row(node, call, RECURRENT_HIDDEN, (int64_t[]){item, 0}, run->hidden);
    load_row(node, call, RECURRENT_MEMORY, (int64_t[]){item, 0}, run->memory);
    for (int64_t step = 0; step < length && !call_is_cancelled(call); step++) {
        int64_t time = run->cell->is_reversed ? length - 1 - step : step;
        load_row(node, call, RECURRENT_PROJECTED, (int64_t[]){time, item, 0}, run->from_input);
        steps[run->cell->kind](run);
        store_row(run, call_output(node, call, 0), time * batch + item, run->hidden);
    }
    if (length > 0) {
        store_row(run, call_output(node, call, 1), item, run->hidden);
        store_row(run, call_output(node, call, 2), item, run->memory);
    }
}

bool lc_recurrent_check_length(int64_t length, int64_t time, lichen_error *error) {
    return (length >= 0 && length <= time) ||
           lc_fail(error, LICHEN_ERROR_INPUT,
                   "a sequence's length is %" PRId64 "; expected 0 to %" PRId64, length, time);
}

static bool run_reference(const Node *node, const Call *call) {
    const Tensor *projected = node->operands[RECURRENT_PROJECTED];
    const Tensor *lengths = node->operands[RECURRENT_LENGTHS];
    Run run = {.cell = node->attributes,
               .type = projected->type,
               .units = tensor_dim(node->operands[RECURRENT_WEIGHTS], 1),
               .weights = call->data[RECURRENT_WEIGHTS]};
    share_out_scratch(&run, call->scratch);
    load_row(node, call, RECURRENT_BIAS, (int64_t[]){0}, run.bias);
    load_row(node, call, RECURRENT_PEEPHOLES, (int64_t[]){0}, run.peepholes);
    for (int i = 0; i < node->output_count; i++) {
        size_t bytes = (size_t)(tensor_count(node_output(node, i)) * type_size(run.type));
        if (bytes > 0) {
            memset(call_output(node, call, i), 0, bytes);
        }
    }
    for (int64_t item = 0; item < tensor_dim(lengths, 0); item++) {
        int64_t length =
            lc_load_integer(LICHEN_I64, call->data[RECURRENT_LENGTHS], item * lengths->strides[0]);
        if (!lc_recurrent_check_length(length, tensor_dim(projected, 0), call->error)) {
            return false;
        }
        run_sequence(node, call, &run, item, length);
    }
    return true;
}

const Primitive lc_recurrent_primitive = {
    .name = "recurrent", .attributes_size = sizeof(Cell), .reference = run_reference};
