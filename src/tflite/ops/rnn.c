/* Plain recurrent layers, and SVDF: a filter over time for each of some mixtures of the features.
 */
#include "graph/fixed_point.h"
#include "graph/matmul.h"
#include "graph/movement.h"
#include "tflite/ops/cells.h"

/* ---- Plain layers --------------------------------------------------------------------------- */

enum { INPUT_WEIGHTS, HIDDEN_WEIGHTS, BIAS };
enum { STEP_ACTIVATION, STEP_ASYMMETRIC };
enum { SEQUENCE_TIME_MAJOR, SEQUENCE_ACTIVATION, SEQUENCE_ASYMMETRIC };
enum { BOTH_TIME_MAJOR, BOTH_ACTIVATION, BOTH_MERGES, BOTH_ASYMMETRIC };

static Tensor *weights_at(const LiteOp *op, int index) {
    lite_input(op, index);
    return lc_lite_cell_weights(op, index);
}

static Tensor *run_direction(const Direction *direction) {
    const LiteOp *op = direction->op;
    int first = direction->weights;
    RowRounding rounding = lc_lite_cell_rounding(op, first, direction->options->is_asymmetric);
    Cell cell = lc_standard_cell(CELL_PLAIN);
    cell.activations[0] = lc_lite_cell_activation(op, direction->options->activation);
    cell.is_reversed = direction->is_reversed;
    cell.rounding = rounding;
    RecurrentInputs inputs = {.sequence = lc_lite_cell_features(direction, rounding),
                              .input_weights = weights_at(op, first + INPUT_WEIGHTS),
                              .hidden_weights = weights_at(op, first + HIDDEN_WEIGHTS),
                              .input_bias = lc_lite_cell_weights(op, first + BIAS)};
    if (direction->auxiliary != NULL) {
        Tensor *parts[] = {inputs.input_weights, weights_at(op, direction->auxiliary_weights)};
        inputs.input_weights = lc_concat(op->graph, parts, 2, -1);
    }
    lc_require_rank(op->graph, inputs.input_weights, "the input weight matrix", 2, 2);
    inputs.hidden = lc_lite_cell_state(op, direction->states, tensor_dim(inputs.sequence, 1),
                                       tensor_dim(inputs.input_weights, 0));
    RecurrentOutputs outputs = lc_recur(op->graph, &cell, &inputs);
    lc_lite_set_cell_state(op, direction->states, outputs.hidden);
    return outputs.sequence;
}

static Tensor *lower_step(const LiteOp *op) {
    lc_require_rank(op->graph, lite_input(op, 0), "the input", 2, 2);
    LayerOptions options = {lite_byte(op, STEP_ACTIVATION, FUSED_NONE),
                            .is_asymmetric = lite_flag(op, STEP_ASYMMETRIC)};
    return lc_lite_run_one_way(op, &options, run_direction, (Direction){.weights = 1, .states = 4});
}

static Tensor *lower_sequence(const LiteOp *op) {
    LayerOptions options = {lite_byte(op, SEQUENCE_ACTIVATION, FUSED_NONE),
                            .is_asymmetric = lite_flag(op, SEQUENCE_ASYMMETRIC),
                            .is_time_major = lite_flag(op, SEQUENCE_TIME_MAJOR)};
    return lc_lite_run_one_way(op, &options, run_direction, (Direction){.weights = 1, .states = 4});
}

static Tensor *lower_both_ways(const LiteOp *op) {
    LayerOptions options = {lite_byte(op, BOTH_ACTIVATION, FUSED_NONE),
                            .is_asymmetric = lite_flag(op, BOTH_ASYMMETRIC),
                            .is_time_major = lite_flag(op, BOTH_TIME_MAJOR),
                            .merges_directions = lite_flag(op, BOTH_MERGES)};
    Direction both[] = {{.weights = 1, .states = 4, .auxiliary_weights = 10},
                        {.weights = 5, .states = 8, .auxiliary_weights = 11}};
    return lc_lite_run_both_ways(op, &options, run_direction, both, 9);
}

/* ---- SVDF ----------------------------------------------------------------------------------- */

enum { SVDF_INPUT, SVDF_MIXTURES, SVDF_FILTERS, SVDF_BIAS, SVDF_HISTORY };
enum { SVDF_RANK, SVDF_ACTIVATION, SVDF_ASYMMETRIC };

/* Appends [batch, filters] to the history, which forgets its oldest: [batch, filters, time]. */
static Tensor *remember(const LiteOp *op, Tensor *newest) {
    Graph *graph = op->graph;
    const Tensor *filters = lite_input(op, SVDF_FILTERS);
    int64_t batch = tensor_dim(newest, 0);
    int64_t time = tensor_dim(filters, 1);
    Tensor *history =
        lc_reshape(graph, lc_lite_cell_state(op, SVDF_HISTORY, batch, tensor_count(filters)),
                   SHAPE(batch, tensor_dim(filters, 0), time));
    Tensor *parts[] = {lc_slice(graph, history, 2, 1, time - 1, 1), lc_unsqueeze(graph, newest, 2)};
    history = lc_concat(graph, parts, 2, 2);
    lc_lite_set_cell_state(op, SVDF_HISTORY, history);
    return history;
}

/* Each unit sums as many filters as the rank says. */
static Tensor *apply_filters(const LiteOp *op, Tensor *history, Tensor *filters, Tensor *bias) {
    Graph *graph = op->graph;
    int64_t rank = lite_int(op, SVDF_RANK, 0);
    if (rank < 1 || tensor_dim(filters, 0) % rank != 0) {
        lc_reject(graph, "the rank is %" PRId64 "; expected a divisor of the %" PRId64 " filters",
                  rank, tensor_dim(filters, 0));
    }
    int64_t units = tensor_dim(filters, 0) / rank;
    Shape by_unit = SHAPE(tensor_dim(history, 0), units, rank * tensor_dim(filters, 1));
    Tensor *products = lc_reshape(graph, lc_binary(graph, MAP_MULTIPLY, history, filters), by_unit);
    Tensor *sums = lc_squeeze(graph, lc_reduce(graph, REDUCE_SUM, products, 1U << 2), 2);
    if (bias == NULL) {
        return sums;
    }
    lc_require_shape(graph, bias, "the bias", SHAPE(units));
    return lc_binary(graph, MAP_ADD, sums, bias);
}

static Multiplier product_multiplier(const LiteOp *op, int a, int b, const LiteTensor *result) {
    float product = lc_lite_cell_scale(op, lc_lite_declared_input(op, a)) *
                    lc_lite_cell_scale(op, lc_lite_declared_input(op, b));
    return lc_multiplier(op->graph, product / lc_lite_cell_scale(op, result));
}

/* It has no activation: the output's range does the work of the ReLU that files declare. */
static Tensor *lower_integer_svdf(const LiteOp *op) {
    Graph *graph = op->graph;
    const LiteTensor *state = lc_lite_declared_input(op, SVDF_HISTORY);
    const LiteTensor *output = lc_lite_declared_output(op, 0);
    Quantized input = lc_lite_quantized(graph, lite_input(op, SVDF_INPUT),
                                        lc_lite_declared_input(op, SVDF_INPUT));
    Quantized mixtures = {.codes = lc_move_axis(graph, lite_input(op, SVDF_MIXTURES), 0, 1)};
    Tensor *newest = lc_rescale(graph, lc_integer_matmul(graph, input, mixtures, NULL),
                                product_multiplier(op, SVDF_INPUT, SVDF_MIXTURES, state),
                                state->zero_point, state->type);
    Tensor *history =
        lc_with_number(graph, MAP_SUBTRACT, lc_cast(graph, remember(op, newest), LICHEN_I32),
                       (double)state->zero_point);
    Tensor *sums =
        apply_filters(op, history, lc_cast(graph, lite_input(op, SVDF_FILTERS), LICHEN_I32),
                      lite_optional(op, SVDF_BIAS));
    return lc_rescale(graph, sums, product_multiplier(op, SVDF_HISTORY, SVDF_FILTERS, output),
                      output->zero_point, output->type);
}

static Tensor *lower_svdf(const LiteOp *op) {
    Graph *graph = op->graph;
    Tensor *input = lite_input(op, SVDF_INPUT);
    const Tensor *filters = lite_input(op, SVDF_FILTERS);
    lc_require_rank(graph, input, "the input", 2, 2);
    lc_require_rank(graph, filters, "the matrix of time weights", 2, 2);
    lc_require_shape(graph, lite_input(op, SVDF_MIXTURES), "the feature weights",
                     SHAPE(tensor_dim(filters, 0), tensor_dim(input, 1)));
    if (tensor_dim(filters, 1) == 0) {
        lc_reject(graph, "the filters span no time");
    }
    if (!type_is_float(input->type)) {
        return lower_integer_svdf(op);
    }
    input = lc_lite_round_features(
        op, lc_lite_cell_rounding(op, SVDF_MIXTURES, lite_flag(op, SVDF_ASYMMETRIC)), input);
    Tensor *newest =
        lc_matmul(graph, input, lc_move_axis(graph, weights_at(op, SVDF_MIXTURES), 0, 1));
    Tensor *sums = apply_filters(op, remember(op, newest), weights_at(op, SVDF_FILTERS),
                                 lc_lite_cell_weights(op, SVDF_BIAS));
    return lc_lite_activate(op, sums, SVDF_ACTIVATION);
}

static const LiteOperator rows[] = {
    {"BIDIRECTIONAL_SEQUENCE_RNN",
     {9, 12},
     {1, 2},
     .lower = lower_both_ways,
     .states = 1 << 4 | 1 << 8},
    {"RNN", {5, 5}, {1, 1}, .lower = lower_step, .states = 1 << 4},
    {"SVDF",
     {5, 5},
     {1, 1},
     .lower = lower_svdf,
     .states = 1 << SVDF_HISTORY,
     .types = "float32, dynamic range, int8"},
    {"UNIDIRECTIONAL_SEQUENCE_RNN", {5, 5}, {1, 1}, .lower = lower_sequence, .states = 1 << 4},
};

const LiteFamily lc_lite_rnn = {rows, COUNT_OF(rows), "float32, dynamic range"};
