/* Recurrent layers, in one direction. The input's share of every step is one matmul, and the rest
 * is one node however long the sequence is. */
#ifndef LICHEN_GRAPH_RECURRENT_H
#define LICHEN_GRAPH_RECURRENT_H

#include "graph/graph.h"
#include "graph/row_rounding.h"

typedef enum CellKind { CELL_PLAIN, CELL_GRU, CELL_LSTM } CellKind;

/* The order in which weights and biases stack their gates. A plain cell has one. */
enum { GRU_UPDATE, GRU_RESET, GRU_CANDIDATE };
enum { LSTM_INPUT, LSTM_OUTPUT, LSTM_FORGET, LSTM_CANDIDATE };

typedef enum ActivationKind {
    ACTIVATION_SIGMOID,
    ACTIVATION_TANH,
    ACTIVATION_RELU,
    ACTIVATION_SOFTSIGN,
    ACTIVATION_SOFTPLUS,
    /* These have an alpha. */
    ACTIVATION_LEAKY_RELU,
    ACTIVATION_THRESHOLDED_RELU,
    ACTIVATION_ELU,
    /* These also have a beta. */
    ACTIVATION_AFFINE,
    ACTIVATION_SCALED_TANH,
    ACTIVATION_HARD_SIGMOID,
    ACTIVATION_CLAMP, /* From alpha to beta. */
    ACTIVATION_COUNT
} ActivationKind;

typedef struct Activation {
    int64_t kind;
    double alpha;
    double beta;
} Activation;

typedef struct Cell {
    Activation activations[3]; /* For the gates, the candidate, and an LSTM's memory. */
    double clip;               /* Bounds each gate before its activation. */
    double memory_clip;        /* Bounds an LSTM's memory, */
    double projection_clip;    /* and what its projection gives. */
    int64_t rounding;          /* A RowRounding, for each state before weights multiply it. */
    int32_t kind;
    int32_t is_reversed;
    int32_t resets_product; /* A GRU's reset gate applies after the hidden weights, not before. */
    int32_t couples_gates;  /* An LSTM's forget gate is 1 minus its input gate. */
} Cell;

static inline int cell_gate_count(const Cell *cell) {
    return cell->kind == CELL_LSTM ? 4 : cell->kind == CELL_GRU ? 3 : 1;
}

/* Forwards, with sigmoid gates, tanh elsewhere, and no clipping. */
Cell lc_standard_cell(CellKind kind);

/* Whether its gates are those of such a cell. */
bool lc_cell_is_standard(const Cell *cell);

typedef struct RecurrentInputs {
    Tensor *sequence;       /* [time, batch, features] */
    Tensor *input_weights;  /* [gates * units, features] */
    Tensor *hidden_weights; /* [gates * units, units] */
    /* The others may be NULL, for zeros. */
    Tensor *input_bias; /* [gates * units] */
    Tensor *hidden_bias;
    Tensor *peepholes; /* [3 * units]: from an LSTM's memory to its first three gates. */
    Tensor *hidden;    /* [batch, units] */
    Tensor *memory;
    /* [batch] integers, or NULL for the whole time. Outputs past a length are zeros, and so is the
     * last state of a sequence with no steps. */
    Tensor *lengths;

    /* The rest are only for an LSTM, and may be NULL for none. */
    /* [width, units]: makes the hidden state, which then has that width wherever it appears. */
    Tensor *projection;
    Tensor *projection_bias; /* [width] */
    /* [4 * units]: each gate's sum is normalised over the units, and then scaled and shifted. */
    Tensor *norm_scales;
    Tensor *norm_shifts;
    bool is_diagonal; /* Each unit sees only its own state: `hidden_weights` has one column. */
} RecurrentInputs;

typedef struct RecurrentOutputs {
    Tensor *sequence; /* [time, batch, units] */
    Tensor *hidden;   /* [batch, units] */
    Tensor *memory;   /* Means something only for an LSTM. */
} RecurrentOutputs;

RecurrentOutputs lc_recur(Graph *graph, const Cell *cell, const RecurrentInputs *inputs);

/* ---- Nodes ---------------------------------------------------------------------------------- */

typedef struct RecurrentAttributes {
    Cell cell;
    int32_t has_peepholes;
    int32_t has_projection;
    int32_t is_normalized;
    int32_t is_diagonal;
} RecurrentAttributes;

/* All operands but the lengths are float32, or all are float64. Those that a layer lacks are zeros.
 * The outputs are row-major, and those of RecurrentOutputs. */
enum {
    RECURRENT_PROJECTED, /* [time, batch, gates * units], row-major, with the input bias. */
    RECURRENT_WEIGHTS,   /* Row-major. */
    RECURRENT_BIAS,
    RECURRENT_PEEPHOLES,
    RECURRENT_HIDDEN,
    RECURRENT_MEMORY,
    RECURRENT_LENGTHS,
    RECURRENT_PROJECTION, /* Row-major. */
    RECURRENT_PROJECTION_BIAS,
    RECURRENT_NORM_SCALES,
    RECURRENT_NORM_SHIFTS,
    RECURRENT_INPUT_COUNT
};

extern const Primitive lc_recurrent_primitive;

bool lc_recurrent_check_length(int64_t length, int64_t time, lichen_error *error);
size_t lc_recurrent_scratch_bytes(int64_t units, int64_t width);

#endif
