#include "tflite/ops/cells.h"

#include "graph/movement.h"
#include "tflite/ops/dynamic_range.h"

/* A matrix is a single step. */
static Tensor *time_first(const LiteOp *op, const LayerOptions *options, Tensor *sequence) {
    lc_require_rank(op->graph, sequence, "the sequence", 2, 3);
    if (sequence->shape.rank == 2) {
        return lc_unsqueeze(op->graph, sequence, 0);
    }
    return options->is_time_major ? sequence : lc_move_axis(op->graph, sequence, 0, 1);
}

static Tensor *like_input(const LiteOp *op, const LayerOptions *options, Tensor *sequence) {
    return lite_input(op, 0)->shape.rank == 2 ? lc_squeeze(op->graph, sequence, 0)
                                              : time_first(op, options, sequence);
}

Tensor *lc_lite_run_one_way(const LiteOp *op, const LayerOptions *options, RunDirection run,
                            Direction direction) {
    direction.op = op;
    direction.options = options;
    if (direction.sequence == NULL) {
        direction.sequence = time_first(op, options, lite_input(op, 0));
    }
    return like_input(op, options, run(&direction));
}

Tensor *lc_lite_run_both_ways(const LiteOp *op, const LayerOptions *options, RunDirection run,
                              Direction both[2], int auxiliary) {
    int output_count = options->merges_directions ? 1 : 2;
    if (op->output_count != output_count) {
        lc_reject(op->graph, "it has %d outputs; expected %d", op->output_count, output_count);
    }
    if (lite_optional(op, auxiliary) != NULL) {
        lc_require_rank(op->graph, lite_input(op, 0), "the sequence", 3, 3);
        Tensor *second = time_first(op, options, lite_input(op, auxiliary));
        /* Without weights of its own, it is what the layer before gave in the backward direction.
         */
        if (lite_optional(op, both[1].auxiliary_weights - 1) == NULL) {
            both[1].sequence = second;
        } else {
            both[0].auxiliary = second;
            both[1].auxiliary = second;
        }
    }
    both[1].is_reversed = true;
    Tensor *outputs[2];
    for (int i = 0; i < 2; i++) {
        outputs[i] = lc_lite_run_one_way(op, options, run, both[i]);
    }
    lite_set_output(op, 1, outputs[1]);
    return options->merges_directions ? lc_concat(op->graph, outputs, 2, -1) : outputs[0];
}

static Tensor *require_float32(const LiteOp *op, Tensor *tensor, const char *role) {
    if (tensor->type != LICHEN_F32) {
        lc_reject(op->graph, "%s is %s; expected float32", role, type_name(tensor->type));
    }
    return tensor;
}

Tensor *lc_lite_cell_weights(const LiteOp *op, int index) {
    Tensor *weights = lite_optional(op, index);
    if (weights == NULL) {
        return NULL;
    }
    const LiteTensor *declared = lc_lite_declared_input(op, index);
    weights = lite_is_quantized(declared)
                  ? lc_dequantize(op->graph, lc_lite_dynamic_weights(op, index))
                  : lc_lite_to_reals(op->graph, weights, declared);
    return require_float32(op, weights, "a weight");
}

RowRounding lc_lite_cell_rounding(const LiteOp *op, int weights, bool is_asymmetric) {
    if (type_is_float(lite_input(op, weights)->type)) {
        return ROUND_NOTHING;
    }
    return is_asymmetric ? ROUND_ASYMMETRIC : ROUND_SYMMETRIC;
}

Tensor *lc_lite_round_features(const LiteOp *op, RowRounding rounding, Tensor *features) {
    require_float32(op, features, "the input");
    if (rounding == ROUND_NOTHING) {
        return features;
    }
    int last = features->shape.rank - 1;
    return lc_dequantize(
        op->graph, lc_lite_quantize_rows(op->graph, features, last, rounding == ROUND_ASYMMETRIC));
}

Tensor *lc_lite_cell_features(const Direction *direction, RowRounding rounding) {
    const LiteOp *op = direction->op;
    Tensor *parts[] = {direction->sequence, direction->auxiliary};
    int count = direction->auxiliary != NULL ? 2 : 1;
    for (int i = 0; i < count; i++) {
        parts[i] = lc_lite_round_features(op, rounding, parts[i]);
    }
    return count == 1 ? parts[0] : lc_concat(op->graph, parts, count, -1);
}

Tensor *lc_lite_cell_state(const LiteOp *op, int index, int64_t batch, int64_t width) {
    Tensor *state = lite_input(op, index);
    if (tensor_count(state) != multiply_saturating(batch, width)) {
        lc_reject(op->graph,
                  "the state '%.200s' has the shape %s; expected %" PRId64
                  " elements for each of a batch of %" PRId64,
                  lc_lite_declared_input(op, index)->name, lc_shape_text(&state->shape).text, width,
                  batch);
    }
    return lc_reshape(op->graph, state, SHAPE(batch, width));
}

void lc_lite_set_cell_state(const LiteOp *op, int index, Tensor *state) {
    lc_lite_set_state(op, index, lc_reshape(op->graph, state, lite_input(op, index)->shape));
}

Activation lc_lite_cell_activation(const LiteOp *op, int fused) {
    static const Activation activations[] = {[FUSED_NONE] = {ACTIVATION_AFFINE, 1, 0},
                                             [FUSED_RELU] = {ACTIVATION_RELU, 0, 0},
                                             [FUSED_RELU_N1_TO_1] = {ACTIVATION_CLAMP, -1, 1},
                                             [FUSED_RELU6] = {ACTIVATION_CLAMP, 0, 6},
                                             [FUSED_TANH] = {ACTIVATION_TANH, 0, 0}};
    if (fused == FUSED_SIGN_BIT) {
        lc_lite_refuse(op, "a recurrent layer with the activation SIGN_BIT");
    }
    if (fused > FUSED_SIGN_BIT) {
        lc_reject(op->graph, "the activation is %d; expected 0 to %d", fused, FUSED_SIGN_BIT);
    }
    return activations[fused];
}

float lc_lite_cell_scale(const LiteOp *op, const LiteTensor *declared) {
    if (declared->scale <= 0) {
        lc_reject(op->graph, "'%.200s' lacks one positive scale for the whole tensor",
                  declared->name);
    }
    return (float)declared->scale;
}
