/* LSTMs that compute only in integers: 8-bit weights, 16-bit gates and memory, and 8- or 16-bit
 * inputs and hidden states. */
#ifndef LICHEN_GRAPH_FIXED_LSTM_H
#define LICHEN_GRAPH_FIXED_LSTM_H

#include "graph/fixed_point.h"
#include "graph/recurrent.h"

/* What brings each share of a gate's sum to the scale of the whole. */
typedef struct FixedGate {
    Multiplier from_input;
    Multiplier from_hidden;
    Multiplier from_memory;
    Multiplier norm;          /* The norm's scales' own scale, times 2^12. */
    int64_t variance_if_flat; /* Stands in for a variance of 0. */
} FixedGate;

typedef struct FixedCell {
    FixedGate gates[4];    /* In the order of recurrent.h. */
    Multiplier gated;      /* From the output gate's product to 8 or 16 bits. */
    Multiplier projection; /* From the projection's sums to the hidden state. */
    int32_t input_zero;
    int32_t gated_zero;
    int32_t hidden_zero;
    int32_t memory_whole_bits; /* As lc_fixed_tanh takes. */
    int32_t memory_clip;       /* In codes; 0 for none. */
    int32_t projection_clip;
    int64_t couples_gates; /* The input gate is 1 minus the forget gate. */
} FixedCell;

/* As lc_recur, forwards. The sequence and the hidden state are both int8 or both int16, weight
 * matrices are int8, the memory, peepholes and norm's scales are int16, and biases and shifts are
 * wider. Both states must be given, and there is no hidden bias, length or diagonal. */
RecurrentOutputs lc_recur_fixed(Graph *graph, const FixedCell *cell, const RecurrentInputs *inputs);

/* The gates of one step of an older design. The sums are int16, [..., 4 * units], for the input
 * gate, candidate, forget gate and output gate in turn. The memory is int16 with 4 bits before its
 * point, and the hidden state is uint8 for -1 to 127/128. There is no sequence. */
RecurrentOutputs lc_open_fixed_gates(Graph *graph, Tensor *sums, Tensor *memory);

#endif
