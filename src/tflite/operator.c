/* Checked access to a node's operands and options. */
#include "tflite/operator.h"

static const LiteTensor *declared(const LiteOp *op, LiteTensors list, int index, const char *role) {
    if (index >= list.count || list.items[index] == NULL) {
        lc_reject(op->graph, "%s %d is left out, but is not optional", role, index);
    }
    return list.items[index];
}

const LiteTensor *lc_lite_declared_input(const LiteOp *op, int index) {
    return declared(op, op->node->inputs, index, "input");
}

const LiteTensor *lc_lite_declared_output(const LiteOp *op, int index) {
    return declared(op, op->node->outputs, index, "output");
}

Integers lc_lite_input_integers(const LiteOp *op, int index) {
    Tensor *input = lite_optional(op, index);
    if (input == NULL || tensor_count(input) == 0) {
        return (Integers){.is_given = input != NULL};
    }
    int64_t most = max_i64(op->output_count, 2 * (int64_t)MAX_RANK);
    if (tensor_count(input) > most) {
        lc_reject(op->graph, "input %d has the shape %s; expected at most %" PRId64 " elements",
                  index, lc_shape_text(&input->shape).text, most);
    }
    return (Integers){lc_read_integers(op->graph, input), tensor_count(input), true};
}

const int64_t *lc_lite_counted_integers(const LiteOp *op, int index, int64_t count) {
    int64_t found = tensor_count(lite_input(op, index));
    if (found != count) {
        lc_reject(op->graph, "input %d has %" PRId64 " elements; expected %" PRId64, index, found,
                  count);
    }
    return lc_lite_input_integers(op, index).items;
}

Shape lc_lite_input_shape(const LiteOp *op, int index) {
    int64_t rank = tensor_count(lite_input(op, index));
    return lc_checked_shape(op->graph, lc_lite_input_integers(op, index).items, rank);
}

int lc_lite_input_axis(const LiteOp *op, int index, int rank) {
    return lc_checked_axis(op->graph, lc_read_integer(op->graph, lite_input(op, index)), rank);
}

void lc_lite_set_state(const LiteOp *op, int input, Tensor *value) {
    int place = op->output_count;
    for (int i = 0; i < input; i++) {
        place += (int)(op->node->code->row->states >> i & 1);
    }
    op->outputs[place] = value;
}

Tensor *lc_lite_binary(const LiteOp *op) {
    return lc_binary(op->graph, (MapOp)op->variant, lite_input(op, 0), lite_input(op, 1));
}

void lc_lite_refuse(const LiteOp *op, const char *what) {
    lc_abandon(op->graph->attempt, LICHEN_ERROR_UNSUPPORTED, "%s is not supported", what);
}

Integers lc_lite_integers(const LiteOp *op, int field, lichen_type type) {
    FlatVector vector = lc_flat_vector(op->graph->attempt, op->node->options, field, type);
    if (vector.count > 2 * (int64_t)MAX_RANK) {
        lc_reject(op->graph, "an option lists %" PRId64 " numbers; expected at most %d",
                  vector.count, 2 * MAX_RANK);
    }
    int64_t *items = ALLOCATE(op->graph->attempt, int64_t, (size_t)vector.count);
    for (int64_t i = 0; i < vector.count; i++) {
        items[i] = flat_integer_at(vector, i);
    }
    return (Integers){items, vector.count, vector.data != NULL};
}

Tensor *lc_lite_activate(const LiteOp *op, Tensor *x, int field) {
    return lc_lite_apply_activation(op->graph, x,
                                    (FusedActivation)lite_byte(op, field, FUSED_NONE));
}

Tensor *lc_lite_apply_activation(Graph *graph, Tensor *x, FusedActivation activation) {
    switch (activation) {
    case FUSED_NONE:
        return x;
    case FUSED_RELU:
        return lc_with_number(graph, MAP_MAX, x, 0);
    case FUSED_RELU_N1_TO_1:
        return lc_clamp(graph, x, -1, 1);
    case FUSED_RELU6:
        return lc_clamp(graph, x, 0, 6);
    case FUSED_TANH:
        return lc_unary(graph, MAP_TANH, x);
    case FUSED_SIGN_BIT:
        return lc_cast(graph, lc_with_number(graph, MAP_LESS, x, 0), x->type);
    default:
        lc_reject(graph, "the fused activation is %d; expected 0 to %d", activation,
                  FUSED_SIGN_BIT);
    }
}
