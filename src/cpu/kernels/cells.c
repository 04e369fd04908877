/* The gates of recurrent cells. */
#include "cpu/kernels/set.h"
#include "cpu/kernels/vector_math.h"

ALWAYS_INLINE Vec load_gate(const float *sums, const Gates *gates, int gate, int64_t unit) {
    return vec_load_up_to(sums + gate * gates->units + unit, gates->units - unit);
}

ALWAYS_INLINE Vec gate_sum(const Gates *gates, int gate, int64_t unit) {
    return vec_add(load_gate(gates->from_input, gates, gate, unit),
                   load_gate(gates->from_hidden, gates, gate, unit));
}

ALWAYS_INLINE Vec peeping_sum(const Gates *gates, int gate, int64_t unit, Vec memory) {
    Vec sum = gate_sum(gates, gate, unit);
    if (gates->peepholes == NULL) {
        return sum;
    }
    return vec_add(sum, vec_multiply(load_gate(gates->peepholes, gates, gate, unit), memory));
}

ALWAYS_INLINE Vec advance_lstm(const Gates *gates, int64_t unit) {
    Vec before = load_gate(gates->memory, gates, 0, unit);
    Vec candidate = vec_tanh(gate_sum(gates, LSTM_CANDIDATE, unit));
    Vec kept = vec_scaled_sigmoid(before, peeping_sum(gates, LSTM_FORGET, unit, before));
    Vec added = vec_scaled_sigmoid(candidate, peeping_sum(gates, LSTM_INPUT, unit, before));
    Vec memory = vec_clamp(vec_add(kept, added), vec_splat(-gates->memory_clip),
                           vec_splat(gates->memory_clip));
    vec_store_up_to(gates->memory + unit, memory, gates->units - unit);
    return vec_scaled_sigmoid(vec_tanh(memory), peeping_sum(gates, LSTM_OUTPUT, unit, memory));
}

/* `share` is the hidden state's part of the candidate, after the reset gate. */
ALWAYS_INLINE Vec advance_gru(const Gates *gates, int64_t unit, Vec share) {
    Vec candidate =
        vec_tanh(vec_add(load_gate(gates->from_input, gates, GRU_CANDIDATE, unit), share));
    Vec lag = vec_subtract(load_gate(gates->hidden, gates, 0, unit), candidate);
    return vec_add(candidate, vec_scaled_sigmoid(lag, gate_sum(gates, GRU_UPDATE, unit)));
}

ALWAYS_INLINE Vec after_reset(const Gates *gates, int64_t unit, Vec vector) {
    return vec_scaled_sigmoid(vector, gate_sum(gates, GRU_RESET, unit));
}

void KERNEL(lc_advance_cell)(CellStage stage, const Gates *gates) {
    float *target = stage == STAGE_GRU_RESET ? gates->memory : gates->hidden;
    for (int64_t unit = 0; unit < gates->units; unit += LANES) {
        Vec result;
        if (stage == STAGE_PLAIN) {
            result = vec_tanh(gate_sum(gates, 0, unit));
        } else if (stage == STAGE_LSTM) {
            result = advance_lstm(gates, unit);
        } else if (stage == STAGE_GRU_RESET) {
            result = after_reset(gates, unit, load_gate(gates->hidden, gates, 0, unit));
        } else {
            Vec share = load_gate(gates->from_hidden, gates, GRU_CANDIDATE, unit);
            result = advance_gru(gates, unit,
                                 stage == STAGE_GRU ? after_reset(gates, unit, share) : share);
        }
        vec_store_up_to(target + unit, result, gates->units - unit);
    }
}
