/* Building recurrent layers. */
#include "graph/recurrent.h"

#include "graph/map.h"
#include "graph/matmul.h"
#include "graph/views.h"

#include <math.h>

Cell lc_standard_cell(CellKind kind) {
    Cell cell = {
        .kind = kind, .clip = INFINITY, .memory_clip = INFINITY, .projection_clip = INFINITY};
    cell.activations[0].kind = kind == CELL_PLAIN ? ACTIVATION_TANH : ACTIVATION_SIGMOID;
    cell.activations[1].kind = ACTIVATION_TANH;
    cell.activations[2].kind = ACTIVATION_TANH;
    return cell;
}

static Tensor *add(Graph *graph, Tensor *a, Tensor *b) {
    return lc_binary(graph, MAP_ADD, a, b);
}

static Tensor *multiply(Graph *graph, Tensor *a, Tensor *b) {
    return lc_binary(graph, MAP_MULTIPLY, a, b);
}

static Tensor *dense(Graph *graph, Tensor *x, Tensor *weights, Tensor *bias) {
    return add(graph, lc_matmul(graph, x, lc_move_axis(graph, weights, 0, 1)), bias);
}

/* ---- A single step ------------------------------------------------------------------------------
 *
 * Streaming models take one step a run. As matmuls and maps, that gets the fast kernels. */

bool lc_cell_is_standard(const Cell *cell) {
    Cell standard = lc_standard_cell((CellKind)cell->kind);
    for (size_t i = 0; i < COUNT_OF(cell->activations); i++) {
        if (cell->activations[i].kind != standard.activations[i].kind) {
            return false;
        }
    }
    return cell->clip == INFINITY && !cell->couples_gates;
}

static RecurrentOutputs take_one_step(Graph *graph, const Cell *cell, const RecurrentInputs *inputs,
                                      Tensor *projected) {
    int64_t units = tensor_dim(inputs->hidden, 1);
    Tensor *from_input = lc_squeeze(graph, projected, 0);
    Tensor *from_hidden = dense(graph, inputs->hidden, inputs->hidden_weights, inputs->hidden_bias);
    Tensor *gates[4] = {0};
    int gate_count = cell_gate_count(cell);
    for (int i = 0; i < gate_count; i++) {
        bool is_candidate = i == gate_count - 1;
        Tensor *share = lc_slice(graph, from_hidden, 1, i * units, units, 1);
        if (is_candidate && cell->kind == CELL_GRU) {
            share = multiply(graph, share, gates[GRU_RESET]);
        }
        Tensor *sum = add(graph, share, lc_slice(graph, from_input, 1, i * units, units, 1));
        gates[i] = lc_unary(graph, is_candidate ? MAP_TANH : MAP_SIGMOID, sum);
    }
    RecurrentOutputs outputs = {.hidden = gates[0], .memory = inputs->memory};
    if (cell->kind == CELL_GRU) {
        Tensor *lag = lc_binary(graph, MAP_SUBTRACT, inputs->hidden, gates[GRU_CANDIDATE]);
        outputs.hidden = add(graph, gates[GRU_CANDIDATE], multiply(graph, gates[GRU_UPDATE], lag));
    } else if (cell->kind == CELL_LSTM) {
        outputs.memory = add(graph, multiply(graph, gates[LSTM_FORGET], inputs->memory),
                             multiply(graph, gates[LSTM_INPUT], gates[LSTM_CANDIDATE]));
        outputs.hidden =
            multiply(graph, gates[LSTM_OUTPUT], lc_unary(graph, MAP_TANH, outputs.memory));
    }
    outputs.sequence = lc_unsqueeze(graph, outputs.hidden, 0);
    return outputs;
}

/* ---- Any number of steps -------------------------------------------------------------------- */

static RecurrentOutputs take_all_steps(Graph *graph, const RecurrentAttributes *attributes,
                                       const RecurrentInputs *inputs, Tensor *projected) {
    int64_t units = tensor_dim(inputs->memory, 1);
    int64_t width = tensor_dim(inputs->hidden, 1);
    Shape states = SHAPE(tensor_dim(projected, 0), tensor_dim(projected, 1), width);
    RecurrentOutputs outputs = {
        lc_new_tensor(graph, projected->type, &states, NULL),
        lc_new_tensor(graph, projected->type, &inputs->hidden->shape, NULL),
        lc_new_tensor(graph, projected->type, &inputs->memory->shape, NULL)};
    Tensor *projection =
        attributes->has_projection ? lc_row_major(graph, inputs->projection) : inputs->projection;
    Tensor *operands[] = {[RECURRENT_PROJECTED] = lc_row_major(graph, projected),
                          [RECURRENT_WEIGHTS] = lc_row_major(graph, inputs->hidden_weights),
                          [RECURRENT_BIAS] = inputs->hidden_bias,
                          [RECURRENT_PEEPHOLES] = inputs->peepholes,
                          [RECURRENT_HIDDEN] = inputs->hidden,
                          [RECURRENT_MEMORY] = inputs->memory,
                          [RECURRENT_LENGTHS] = inputs->lengths,
                          [RECURRENT_PROJECTION] = projection,
                          [RECURRENT_PROJECTION_BIAS] = inputs->projection_bias,
                          [RECURRENT_NORM_SCALES] = inputs->norm_scales,
                          [RECURRENT_NORM_SHIFTS] = inputs->norm_shifts,
                          outputs.sequence,
                          outputs.hidden,
                          outputs.memory};
    lc_add_node(graph, &(Node){.primitive = &lc_recurrent_primitive,
                               .attributes = attributes,
                               .operands = operands,
                               .input_count = RECURRENT_INPUT_COUNT,
                               .output_count = 3,
                               .scratch_bytes = lc_recurrent_scratch_bytes(units, width),
                               .flops = 2 * (double)tensor_count(projected) * (double)width});
    return outputs;
}

/* The operand in that type, or zeros if it is NULL. */
static Tensor *checked(Graph *graph, const char *role, Tensor *operand, lichen_type type,
                       Shape shape) {
    if (operand == NULL) {
        return lc_broadcast(graph, lc_scalar(graph, type, 0), shape);
    }
    lc_require_shape(graph, operand, role, shape);
    return lc_cast(graph, operand, type);
}

static int64_t count_units(Graph *graph, const RecurrentInputs *given) {
    if (given->projection != NULL) {
        lc_require_rank(graph, given->projection, "the projection", 2, 2);
        return tensor_dim(given->projection, 1);
    }
    return given->is_diagonal ? tensor_dim(given->hidden_weights, 0) / 4
                              : tensor_dim(given->hidden_weights, 1);
}

static RecurrentInputs complete(Graph *graph, const Cell *cell, const RecurrentInputs *given) {
    lc_require_float(graph, given->sequence);
    lc_require_rank(graph, given->sequence, "the sequence", 3, 3);
    lc_require_rank(graph, given->hidden_weights, "the hidden weight matrix", 2, 2);
    lichen_type type = given->sequence->type == LICHEN_F64 ? LICHEN_F64 : LICHEN_F32;
    const int64_t *dims = given->sequence->shape.dims;
    int64_t batch = dims[1];
    int64_t units = count_units(graph, given);
    bool changes_width = given->projection != NULL && !given->is_diagonal;
    int64_t width = changes_width ? tensor_dim(given->projection, 0) : units;
    int64_t rows = cell_gate_count(cell) * units;
    Tensor *lengths = given->lengths;
    if (lengths == NULL) {
        lengths = lc_broadcast(graph, lc_integers(graph, &dims[0], 1), SHAPE(batch));
    }
    return (RecurrentInputs){
        .sequence = lc_cast(graph, given->sequence, type),
        .input_weights =
            checked(graph, "the input weights", given->input_weights, type, SHAPE(rows, dims[2])),
        .hidden_weights = checked(graph, "the hidden weights", given->hidden_weights, type,
                                  SHAPE(rows, given->is_diagonal ? 1 : width)),
        .input_bias = checked(graph, "the input bias", given->input_bias, type, SHAPE(rows)),
        .hidden_bias = checked(graph, "the hidden bias", given->hidden_bias, type, SHAPE(rows)),
        .peepholes = checked(graph, "the peepholes", given->peepholes, type, SHAPE(3 * units)),
        .hidden = checked(graph, "the hidden state", given->hidden, type, SHAPE(batch, width)),
        .memory = checked(graph, "the memory", given->memory, type, SHAPE(batch, units)),
        .lengths = checked(graph, "the lengths", lengths, LICHEN_I64, SHAPE(batch)),
        .projection =
            checked(graph, "the projection", given->projection, type, SHAPE(width, units)),
        .projection_bias =
            checked(graph, "the projection's bias", given->projection_bias, type, SHAPE(width)),
        .norm_scales = checked(graph, "the norm's scales", given->norm_scales, type, SHAPE(rows)),
        .norm_shifts = checked(graph, "the norm's shifts", given->norm_shifts, type, SHAPE(rows))};
}

static bool is_one_product_and_maps(const RecurrentAttributes *attributes) {
    const Cell *cell = &attributes->cell;
    bool has_extras = attributes->has_peepholes || attributes->has_projection ||
                      attributes->is_normalized || attributes->is_diagonal ||
                      cell->memory_clip != INFINITY || cell->rounding != ROUND_NOTHING;
    return lc_cell_is_standard(cell) && !has_extras &&
           (cell->kind != CELL_GRU || cell->resets_product);
}

RecurrentOutputs lc_recur(Graph *graph, const Cell *cell, const RecurrentInputs *inputs) {
    RecurrentAttributes attributes = {*cell, .has_peepholes = inputs->peepholes != NULL,
                                      .has_projection = inputs->projection != NULL,
                                      .is_normalized = inputs->norm_scales != NULL,
                                      .is_diagonal = inputs->is_diagonal};
    RecurrentInputs full = complete(graph, cell, inputs);
    Tensor *projected = dense(graph, full.sequence, full.input_weights, full.input_bias);
    bool is_one_plain_step = tensor_dim(projected, 0) == 1 && inputs->lengths == NULL &&
                             is_one_product_and_maps(&attributes);
    RecurrentOutputs outputs = is_one_plain_step
                                   ? take_one_step(graph, cell, &full, projected)
                                   : take_all_steps(graph, &attributes, &full, projected);
    lichen_type type = inputs->sequence->type;
    return (RecurrentOutputs){lc_cast(graph, outputs.sequence, type),
                              lc_cast(graph, outputs.hidden, type),
                              lc_cast(graph, outputs.memory, type)};
}
