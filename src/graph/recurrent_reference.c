/* The recurrence, one sequence of the batch at a time. */
#include "graph/recurrent.h"

#include "base/integers.h"

#include <math.h>
#include <string.h>

enum { LANES = 16 }; /* A fixed count, which compilers turn into vectors. */
#define NORM_EPSILON 1e-8

/* One sequence's progress. The arrays are scratch, each long enough for the gates or the state. */
typedef struct Run {
    const RecurrentAttributes *attributes;
    const Cell *cell;
    lichen_type type;
    int64_t units;
    int64_t width; /* Of the hidden state. */
    const char *weights;
    const char *projection;
    double *bias;
    double *peepholes;
    double *norm_scales;
    double *norm_shifts;
    double *projection_bias;
    double *from_input;
    double *from_hidden;
    double *hidden;
    double *memory;
    double *gated; /* A GRU's state after its reset, or an LSTM's before its projection. */
    float *narrowed;
} Run;

enum { SCRATCH_ARRAYS = 11 };

size_t lc_recurrent_scratch_bytes(int64_t units, int64_t width) {
    return (size_t)max_i64(4 * units, width) * SCRATCH_ARRAYS * sizeof(double);
}

static void share_out_scratch(Run *run, void *scratch) {
    double **arrays[SCRATCH_ARRAYS - 1] = {
        &run->bias,        &run->peepholes,       &run->norm_scales,
        &run->norm_shifts, &run->projection_bias, &run->from_input,
        &run->from_hidden, &run->hidden,          &run->memory,
        &run->gated};
    double *next = scratch;
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        *arrays[i] = next;
        next += max_i64(4 * run->units, run->width);
    }
    run->narrowed = (float *)next;
}

static double bound(double x, double limit) {
    return fabs(x) > limit ? copysign(limit, x) : x;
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
    case ACTIVATION_CLAMP:
        return fmin(fmax(x, activation->alpha), activation->beta);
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

/* Sets `count` products to as many rows of weights times `vector`. */
static void multiply(const Run *run, const char *rows, int64_t count, const double *vector,
                     int64_t depth, double *products) {
    for (int64_t i = 0; i < depth; i++) {
        run->narrowed[i] = (float)vector[i];
    }
    lc_round_row((RowRounding)run->cell->rounding, run->narrowed, depth);
    for (int64_t i = 0; i < count; i++) {
        const char *row = rows + i * depth * type_size(run->type);
        products[i] = run->type == LICHEN_F32 ? dot_floats(row, run->narrowed, depth)
                                              : dot_doubles(row, vector, depth);
    }
}

/* Sets `from_hidden` of the gates from `first` up to `end` to their weights times `vector`. */
static void project(const Run *run, const double *vector, int first, int end) {
    int64_t start = first * run->units;
    int64_t stop = end * run->units;
    if (run->attributes->is_diagonal) {
        for (int64_t i = start; i < stop; i++) {
            run->from_hidden[i] = lc_load_real(run->type, run->weights, i) * vector[i % run->units];
        }
    } else {
        multiply(run, run->weights + start * run->width * type_size(run->type), stop - start,
                 vector, run->width, run->from_hidden + start);
    }
    for (int64_t i = start; i < stop; i++) {
        run->from_hidden[i] += run->bias[i];
    }
}

enum { FOR_GATES, FOR_CANDIDATE, FOR_MEMORY };

static double open_gate(const Run *run, int gate, int64_t unit, int activation) {
    int64_t i = gate * run->units + unit;
    double sum = run->from_input[i] + run->from_hidden[i];
    return activate(&run->cell->activations[activation], bound(sum, run->cell->clip));
}

static void step_plain(const Run *run) {
    project(run, run->hidden, 0, 1);
    for (int64_t unit = 0; unit < run->units; unit++) {
        run->hidden[unit] = open_gate(run, 0, unit, FOR_GATES);
    }
}

static void step_gru(const Run *run) {
    bool resets_product = run->cell->resets_product;
    project(run, run->hidden, 0, resets_product ? GRU_CANDIDATE + 1 : GRU_CANDIDATE);
    for (int64_t unit = 0; unit < run->units; unit++) {
        double reset = open_gate(run, GRU_RESET, unit, FOR_GATES);
        if (resets_product) {
            run->from_hidden[GRU_CANDIDATE * run->units + unit] *= reset;
        } else {
            run->gated[unit] = reset * run->hidden[unit];
        }
    }
    if (!resets_product) {
        project(run, run->gated, GRU_CANDIDATE, GRU_CANDIDATE + 1);
    }
    for (int64_t unit = 0; unit < run->units; unit++) {
        double update = open_gate(run, GRU_UPDATE, unit, FOR_GATES);
        double candidate = open_gate(run, GRU_CANDIDATE, unit, FOR_CANDIDATE);
        run->hidden[unit] = (1 - update) * candidate + update * run->hidden[unit];
    }
}

/* Leaves the gate's whole sum in `from_input`. */
static void normalize_gate(const Run *run, int gate) {
    int64_t first = gate * run->units;
    int64_t end = first + run->units;
    double mean = 0;
    for (int64_t i = first; i < end; i++) {
        run->from_input[i] += run->from_hidden[i];
        run->from_hidden[i] = 0;
        mean += run->from_input[i] / (double)run->units;
    }
    double variance = 0;
    for (int64_t i = first; i < end; i++) {
        run->from_input[i] -= mean;
        variance += run->from_input[i] * run->from_input[i] / (double)run->units;
    }
    double inverse = 1 / sqrt(variance + NORM_EPSILON);
    for (int64_t i = first; i < end; i++) {
        run->from_input[i] =
            run->from_input[i] * inverse * run->norm_scales[i] + run->norm_shifts[i];
    }
}

static void complete_lstm_sum(const Run *run, int gate) {
    if (gate != LSTM_CANDIDATE && run->attributes->has_peepholes) {
        for (int64_t unit = 0, i = gate * run->units; unit < run->units; unit++, i++) {
            run->from_hidden[i] += run->peepholes[i] * run->memory[unit];
        }
    }
    if (run->attributes->is_normalized) {
        normalize_gate(run, gate);
    }
}

static void step_lstm(const Run *run) {
    const Cell *cell = run->cell;
    project(run, run->hidden, 0, LSTM_CANDIDATE + 1);
    complete_lstm_sum(run, LSTM_INPUT);
    complete_lstm_sum(run, LSTM_FORGET);
    complete_lstm_sum(run, LSTM_CANDIDATE);
    for (int64_t unit = 0; unit < run->units; unit++) {
        double input = open_gate(run, LSTM_INPUT, unit, FOR_GATES);
        double forget =
            cell->couples_gates ? 1 - input : open_gate(run, LSTM_FORGET, unit, FOR_GATES);
        double candidate = open_gate(run, LSTM_CANDIDATE, unit, FOR_CANDIDATE);
        run->memory[unit] =
            bound(forget * run->memory[unit] + input * candidate, cell->memory_clip);
    }
    complete_lstm_sum(run, LSTM_OUTPUT);
    double *gated = run->attributes->has_projection ? run->gated : run->hidden;
    for (int64_t unit = 0; unit < run->units; unit++) {
        gated[unit] = open_gate(run, LSTM_OUTPUT, unit, FOR_GATES) *
                      activate(&cell->activations[FOR_MEMORY], run->memory[unit]);
    }
    if (run->attributes->has_projection) {
        multiply(run, run->projection, run->width, gated, run->units, run->hidden);
        for (int64_t i = 0; i < run->width; i++) {
            run->hidden[i] = bound(run->hidden[i] + run->projection_bias[i], cell->projection_clip);
        }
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

static void store_row(const Node *node, const Call *call, int output, int64_t index,
                      const double *row) {
    const Tensor *tensor = node_output(node, output);
    int64_t count = tensor_dim(tensor, -1);
    char *start = (char *)call_output(node, call, output) + index * count * type_size(tensor->type);
    lc_store_numbers(tensor->type, start, 1, count, (const Number *)row);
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
        store_row(node, call, 0, time * batch + item, run->hidden);
    }
    if (length > 0) {
        store_row(node, call, 1, item, run->hidden);
        store_row(node, call, 2, item, run->memory);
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
    const RecurrentAttributes *attributes = node->attributes;
    Run run = {.attributes = attributes,
               .cell = &attributes->cell,
               .type = projected->type,
               .units = tensor_dim(node->operands[RECURRENT_MEMORY], 1),
               .width = tensor_dim(node->operands[RECURRENT_HIDDEN], 1),
               .weights = call->data[RECURRENT_WEIGHTS],
               .projection = call->data[RECURRENT_PROJECTION]};
    share_out_scratch(&run, call->scratch);
    load_row(node, call, RECURRENT_BIAS, (int64_t[]){0}, run.bias);
    load_row(node, call, RECURRENT_PEEPHOLES, (int64_t[]){0}, run.peepholes);
    load_row(node, call, RECURRENT_NORM_SCALES, (int64_t[]){0}, run.norm_scales);
    load_row(node, call, RECURRENT_NORM_SHIFTS, (int64_t[]){0}, run.norm_shifts);
    load_row(node, call, RECURRENT_PROJECTION_BIAS, (int64_t[]){0}, run.projection_bias);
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

const Primitive lc_recurrent_primitive = {.name = "recurrent",
                                          .attributes_size = sizeof(RecurrentAttributes),
                                          .reference = run_reference};
