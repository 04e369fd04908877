/* How far scores for each class are from the true classes. */
#include "graph/indexing.h"
#include "graph/movement.h"
#include "onnx/operator.h"

static Tensor *sum_all(Graph *graph, Tensor *x) {
    Tensor *sum = lc_reduce(graph, REDUCE_SUM, x, lc_axis_range(0, x->shape.rank).set);
    return lc_reshape(graph, sum, SCALAR_SHAPE);
}

/* Each position's element for its class. */
static Tensor *pick_classes(Graph *graph, Tensor *scores, Tensor *classes) {
    Addresses addresses = {.shape = scores->shape, .axis_count = scores->shape.rank};
    addresses.shape.dims[1] = 1;
    addresses.indices[1] = lc_unsqueeze(graph, classes, 1);
    if (!lc_shape_equal(&addresses.shape, &addresses.indices[1]->shape)) {
        lc_reject(graph, "the labels have shape %s, which does not fit scores of shape %s",
                  lc_shape_text(&classes->shape).text, lc_shape_text(&scores->shape).text);
    }
    return lc_squeeze(graph, lc_gather_at(graph, scores, &addresses), 1);
}

static Tensor *weights_of(const Op *op, const Tensor *scores, Tensor *classes) {
    Graph *graph = op->graph;
    Tensor *weights = op_optional(op, 2);
    if (weights == NULL) {
        return lc_broadcast(graph, lc_scalar(graph, scores->type, 1), classes->shape);
    }
    lc_require_rank(graph, weights, "the weight tensor", 1, 1);
    lc_op_require_count(op, "weight", tensor_count(weights), tensor_dim(scores, 1));
    return lc_gather(graph, weights, classes, 0);
}

static Tensor *negative_log_likelihood(const Op *op, Tensor *log_probabilities) {
    enum { MEAN, SUM, NONE };
    Graph *graph = op->graph;
    lc_require_float(graph, log_probabilities);
    Tensor *classes = lc_cast(graph, op_input(op, 1), LICHEN_I64);
    Tensor *is_ignored = lc_scalar(graph, LICHEN_BOOL, 0);
    const OnnxAttribute *ignored = lc_op_attribute(op, "ignore_index", ATTRIBUTE_INTEGER);
    if (ignored != NULL) {
        is_ignored = lc_binary(graph, MAP_EQUAL, classes,
                               lc_constant(graph, LICHEN_I64, SCALAR_SHAPE, &ignored->integer));
        classes = lc_select(graph, is_ignored, lc_scalar(graph, LICHEN_I64, 0), classes);
    }
    Tensor *zero = lc_scalar(graph, log_probabilities->type, 0);
    Tensor *picked = lc_unary(graph, MAP_NEGATE, pick_classes(graph, log_probabilities, classes));
    Tensor *weights =
        lc_select(graph, is_ignored, zero, weights_of(op, log_probabilities, classes));
    Tensor *losses =
        lc_select(graph, is_ignored, zero, lc_binary(graph, MAP_MULTIPLY, picked, weights));
    switch (lc_op_choice(op, "reduction", "mean sum none")) {
    case MEAN:
        return lc_binary(graph, MAP_DIVIDE, sum_all(graph, losses), sum_all(graph, weights));
    case SUM:
        return sum_all(graph, losses);
    default:
        return losses;
    }
}

static Tensor *lower_negative_log_likelihood(const Op *op) {
    lc_require_rank(op->graph, op_input(op, 0), "the input", 2, MAX_RANK);
    return negative_log_likelihood(op, op_input(op, 0));
}

static Tensor *lower_cross_entropy(const Op *op) {
    lc_require_rank(op->graph, op_input(op, 0), "the input", 2, MAX_RANK);
    Tensor *log_probabilities = lc_log_softmax(op->graph, op_input(op, 0), 1);
    lichen_type type_before_widening = op->lowering->inputs[0]->type;
    op_set_output(op, 1, lc_cast(op->graph, log_probabilities, type_before_widening));
    return negative_log_likelihood(op, log_probabilities);
}

#define LOSS "ignore_index reduction"

static const Operator rows[] = {
    {"NegativeLogLikelihoodLoss", 12, {2, 3}, {1, 1}, LOSS, .lower = lower_negative_log_likelihood},
    {"SoftmaxCrossEntropyLoss", 12, {2, 3}, {1, 2}, LOSS, .lower = lower_cross_entropy},
};

const OperatorFamily lc_onnx_losses = {rows, COUNT_OF(rows), .domain = "", .types = "floats",
                                       .widens = true};
