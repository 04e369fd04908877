/* RNN, GRU and LSTM. Each direction is one recurrence. */
#include "graph/recurrent.h"
#include "graph/movement.h"
#include "onnx/operator.h"

#include <math.h>

enum { INPUT_X, INPUT_W, INPUT_R, INPUT_B, INPUT_LENGTHS, INPUT_H, INPUT_C, INPUT_P };
enum { FORWARD, REVERSE, BIDIRECTIONAL };

/* In the order of ActivationKind. */
#define ACTIVATIONS                                                                                \
    "sigmoid tanh relu softsign softplus leakyrelu thresholdedrelu elu affine scaledtanh "         \
    "hardsigmoid"

static ActivationKind activation_kind(const Op *op, lichen_string name) {
    /* Exporters differ in their capitals, and ONNX Runtime takes any. */
    char lower[16];
    size_t size = name.size < sizeof lower ? name.size : sizeof lower;
    for (size_t i = 0; i < size; i++) {
        char letter = name.bytes[i];
        lower[i] = (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
    }
    int kind = lc_find_word(ACTIVATIONS, (lichen_string){lower, size});
    if (kind < 0) {
        lc_reject(op->graph, "the activation \"%.80s\" is unknown; expected one of: %s",
                  lc_spell(op->graph->attempt, name), ACTIVATIONS);
    }
    return (ActivationKind)kind;
}

static double take_parameter(Reals *list, double otherwise) {
    if (list->count == 0) {
        return otherwise;
    }
    list->count--;
    return *list->items++;
}

/* Each activation that has an alpha, or a beta, takes the next from its list. */
static void read_activations(const Op *op, Cell *cells, int directions) {
    static const double default_alphas[ACTIVATION_COUNT] = {[ACTIVATION_LEAKY_RELU] = 0.01F,
                                                            [ACTIVATION_THRESHOLDED_RELU] = 1,
                                                            [ACTIVATION_ELU] = 1,
                                                            [ACTIVATION_AFFINE] = 1,
                                                            [ACTIVATION_SCALED_TANH] = 1,
                                                            [ACTIVATION_HARD_SIGMOID] = 0.2F};
    static const double default_betas[ACTIVATION_COUNT] = {[ACTIVATION_SCALED_TANH] = 1,
                                                           [ACTIVATION_HARD_SIGMOID] = 0.5};
    const OnnxAttribute *names = lc_op_attribute(op, "activations", ATTRIBUTE_STRINGS);
    if (names == NULL || names->strings.count == 0) {
        return;
    }
    int each = cells[0].kind == CELL_LSTM ? 3 : cells[0].kind == CELL_GRU ? 2 : 1;
    int count = each * directions;
    /* RNN's default lists two, whatever its direction, and some exporters write that out. */
    if (cells[0].kind != CELL_PLAIN || names->strings.count != 2) {
        lc_op_require_count(op, "activations", (int64_t)names->strings.count, count);
    }
    Reals alphas = lc_op_reals(op, "activation_alpha");
    Reals betas = lc_op_reals(op, "activation_beta");
    for (int i = 0; i < count; i++) {
        ActivationKind kind = activation_kind(op, names->strings.items[i]);
        Activation *activation = &cells[i / each].activations[i % each];
        activation->kind = kind;
        if (kind >= ACTIVATION_LEAKY_RELU) {
            activation->alpha = take_parameter(&alphas, default_alphas[kind]);
        }
        if (kind >= ACTIVATION_AFFINE) {
            activation->beta = take_parameter(&betas, default_betas[kind]);
        }
    }
}

static void read_cells(const Op *op, int direction, Cell *cells) {
    double clip = lc_op_real(op, "clip", INFINITY);
    if (!(clip > 0)) {
        lc_reject(op->graph, "the attribute \"clip\" is not positive");
    }
    for (int i = 0; i < 2; i++) {
        cells[i] = lc_standard_cell((CellKind)op->variant);
        cells[i].clip = clip;
        cells[i].is_reversed = direction == REVERSE || i == 1;
        cells[i].resets_product = lc_op_flag(op, "linear_before_reset", false);
        cells[i].couples_gates = lc_op_flag(op, "input_forget", false);
    }
    read_activations(op, cells, direction == BIDIRECTIONAL ? 2 : 1);
}

/* Exchanges the first two axes if "layout" puts the batch first. */
static Tensor *apply_layout(const Op *op, Tensor *tensor) {
    bool is_exchanged = tensor != NULL && lc_op_flag(op, "layout", false);
    return is_exchanged ? lc_move_axis(op->graph, tensor, 0, 1) : tensor;
}

/* One direction's part of an optional input, whose first axis is the direction. */
static Tensor *part_of(const Op *op, int index, int direction, int directions) {
    static const char *const names[] = {[INPUT_W] = "W",         [INPUT_R] = "R",
                                        [INPUT_B] = "B",         [INPUT_H] = "initial_h",
                                        [INPUT_C] = "initial_c", [INPUT_P] = "P"};
    Tensor *whole = op_optional(op, index);
    if (whole == NULL) {
        return NULL;
    }
    int rank = index == INPUT_B || index == INPUT_P ? 2 : 3;
    lc_require_rank(op->graph, whole, names[index], rank, rank);
    if (index == INPUT_H || index == INPUT_C) {
        whole = apply_layout(op, whole);
    }
    if (tensor_dim(whole, 0) != directions) {
        lc_reject(op->graph, "%s holds %" PRId64 " directions; expected %d", names[index],
                  tensor_dim(whole, 0), directions);
    }
    return lc_squeeze(op->graph, lc_slice(op->graph, whole, 0, direction, 1, 1), 0);
}

static RecurrentOutputs run_direction(const Op *op, const Cell *cell, int direction,
                                      int directions) {
    Graph *graph = op->graph;
    RecurrentInputs inputs = {.sequence = apply_layout(op, op_input(op, INPUT_X)),
                              .input_weights = part_of(op, INPUT_W, direction, directions),
                              .hidden_weights = part_of(op, INPUT_R, direction, directions),
                              .peepholes = part_of(op, INPUT_P, direction, directions),
                              .hidden = part_of(op, INPUT_H, direction, directions),
                              .memory = part_of(op, INPUT_C, direction, directions),
                              .lengths = op_optional(op, INPUT_LENGTHS)};
    int64_t units = tensor_dim(inputs.hidden_weights, 1);
    if (lc_op_integer(op, "hidden_size", units) != units) {
        lc_reject(graph, "\"hidden_size\" differs from the %" PRId64 " units that R has", units);
    }
    Tensor *biases = part_of(op, INPUT_B, direction, directions);
    if (biases != NULL) {
        int64_t half = tensor_count(biases) / 2;
        inputs.input_bias = lc_slice(graph, biases, 0, 0, half, 1);
        inputs.hidden_bias = lc_slice(graph, biases, 0, half, tensor_count(biases) - half, 1);
    }
    return lc_recur(graph, cell, &inputs);
}

static Tensor *stack(Graph *graph, Tensor *first, Tensor *second, int axis) {
    first = lc_unsqueeze(graph, first, axis);
    if (second == NULL) {
        return first;
    }
    return lc_concat(graph, (Tensor *[]){first, lc_unsqueeze(graph, second, axis)}, 2, axis);
}

static Tensor *lower_recurrent(const Op *op) {
    Graph *graph = op->graph;
    int direction = lc_op_choice(op, "direction", "forward reverse bidirectional");
    int directions = direction == BIDIRECTIONAL ? 2 : 1;
    Cell cells[2];
    read_cells(op, direction, cells);
    RecurrentOutputs parts[2] = {{0}};
    for (int i = 0; i < directions; i++) {
        parts[i] = run_direction(op, &cells[i], i, directions);
    }
    if (op_wants(op, 1)) {
        op_set_output(op, 1, apply_layout(op, stack(graph, parts[0].hidden, parts[1].hidden, 0)));
    }
    if (op_wants(op, 2)) {
        op_set_output(op, 2, apply_layout(op, stack(graph, parts[0].memory, parts[1].memory, 0)));
    }
    /* Stacked next to the units, as the next layer reads them. */
    Tensor *y = stack(graph, parts[0].sequence, parts[1].sequence, 2);
    return lc_op_flag(op, "layout", false) ? lc_move_axis(graph, y, 0, 1)
                                           : lc_move_axis(graph, y, 2, 1);
}

#define RNN                                                                                        \
    "activation_alpha activation_beta activations clip direction hidden_size layout "              \
    "output_sequence<7"

static const Operator rows[] = {
    {"GRU", 1, {3, 6}, {0, 2}, RNN " linear_before_reset", .lower = lower_recurrent, CELL_GRU},
    {"LSTM", 1, {3, 8}, {0, 3}, RNN " input_forget", .lower = lower_recurrent, CELL_LSTM},
    {"RNN", 1, {3, 6}, {0, 2}, RNN, .lower = lower_recurrent, CELL_PLAIN},
};

const OperatorFamily lc_onnx_recurrent = {rows, COUNT_OF(rows), .domain = "", .types = "floats"};
