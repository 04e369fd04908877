/* Operators that rescale a tensor by statistics along some of its axes. */
#include "graph/local_response.h"
#include "onnx/operator.h"

static double epsilon_of(const Op *op) {
    return lc_op_real(op, "epsilon", 1e-5F);
}

static Tensor *square(Graph *graph, Tensor *x) {
    return lc_binary(graph, MAP_MULTIPLY, x, x);
}

typedef struct Moments {
    Tensor *mean;
    Tensor *variance;
} Moments;

static Moments moments_of(Graph *graph, Tensor *x, AxisSet axes) {
    Tensor *mean = lc_reduce(graph, REDUCE_MEAN, x, axes);
    Tensor *deviations = lc_binary(graph, MAP_SUBTRACT, x, mean);
    return (Moments){mean, lc_reduce(graph, REDUCE_MEAN, square(graph, deviations), axes)};
}

static Tensor *deviation_of(const Op *op, Tensor *variance) {
    return lc_unary(op->graph, MAP_SQRT,
                    lc_with_number(op->graph, MAP_ADD, variance, epsilon_of(op)));
}

/* An input in the first input's type, which newer opsets let it differ from. */
static Tensor *parameter(const Op *op, int index) {
    return lc_cast(op->graph, op_input(op, index), op_input(op, 0)->type);
}

static Tensor *scale_channels(Graph *graph, Tensor *x, Tensor *scale, Tensor *shift) {
    Tensor *scaled = lc_binary(graph, MAP_MULTIPLY, x, lc_per_channel(graph, scale, x));
    return lc_binary(graph, MAP_ADD, scaled, lc_per_channel(graph, shift, x));
}

/* The running mean and variance are inputs 3 and 4, and outputs 1 and 2. Before opset 14, those of
 * the batch follow as outputs 3 and 4. */
static void give_statistic(const Op *op, int input, Tensor *running, Tensor *current) {
    lichen_type type = op->lowering->inputs[input]->type;
    op_set_output(op, input - 2, lc_cast(op->graph, running, type));
    op_set_output(op, input, lc_cast(op->graph, current, type));
}

/* Blends a statistic of this batch into the running one, and returns it in the same shape. */
static Tensor *update_running(const Op *op, int input, Tensor *current) {
    Graph *graph = op->graph;
    Tensor *running = parameter(op, input);
    double momentum = lc_op_real(op, "momentum", 0.9F);
    current = lc_reshape(graph, current, running->shape);
    Tensor *blend =
        lc_binary(graph, MAP_ADD, lc_with_number(graph, MAP_MULTIPLY, running, momentum),
                  lc_with_number(graph, MAP_MULTIPLY, current, 1 - momentum));
    give_statistic(op, input, blend, current);
    return current;
}

/* Before opset 14, a node is in training if it asks for statistics. */
static bool is_training(const Op *op) {
    bool wants_statistics = false;
    for (int i = 1; i < op->output_count; i++) {
        wants_statistics |= op_wants(op, i);
    }
    if (op->opset < 14) {
        return wants_statistics && !lc_op_flag(op, "is_test", false);
    }
    bool is_asked = lc_op_flag(op, "training_mode", false);
    if (wants_statistics && !is_asked) {
        lc_reject(op->graph, "it gives statistics, but \"training_mode\" is not set");
    }
    return is_asked;
}

static Tensor *lower_batch_norm(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    Moments moments = {parameter(op, 3), parameter(op, 4)};
    if (is_training(op)) {
        AxisSet all = lc_axis_range(0, x->shape.rank).set;
        Moments batch =
            moments_of(graph, x, lc_op_flag(op, "spatial", true) ? all & ~2U : all & 1U);
        moments.mean = update_running(op, 3, batch.mean);
        moments.variance = update_running(op, 4, batch.variance);
    } else if (op->output_count > 1) {
        give_statistic(op, 3, moments.mean, moments.mean);
        give_statistic(op, 4, moments.variance, moments.variance);
    }
    Tensor *scale =
        lc_binary(graph, MAP_DIVIDE, parameter(op, 1), deviation_of(op, moments.variance));
    Tensor *offset = lc_binary(graph, MAP_MULTIPLY, moments.mean, scale);
    return scale_channels(graph, x, scale,
                          lc_binary(graph, MAP_SUBTRACT, parameter(op, 2), offset));
}

static Tensor *lower_instance_norm(const Op *op) {
    Tensor *x = op_input(op, 0);
    lc_require_rank(op->graph, x, "the input", 2, MAX_RANK);
    Tensor *normal = lc_normalize(op->graph, x, 2, epsilon_of(op));
    return scale_channels(op->graph, normal, parameter(op, 1), parameter(op, 2));
}

static Tensor *lower_group_norm(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    lc_require_rank(graph, x, "the input", 2, MAX_RANK);
    int64_t groups = lc_op_size(op, "num_groups");
    int64_t channels = tensor_dim(x, 1);
    if (channels % groups != 0) {
        lc_reject(graph, "%" PRId64 " groups do not divide %" PRId64 " channels", groups, channels);
    }
    Shape grouped =
        SHAPE(tensor_dim(x, 0), groups, shape_span(&x->shape, 1, x->shape.rank) / groups);
    Tensor *normal = lc_normalize(graph, lc_reshape(graph, x, grouped), 2, epsilon_of(op));
    /* Before opset 21 there is a scale and a shift for each group, not for each channel. */
    if (op->opset >= 21) {
        normal = lc_reshape(graph, normal, x->shape);
    }
    return lc_reshape(graph, scale_channels(graph, normal, parameter(op, 1), parameter(op, 2)),
                      x->shape);
}

static Tensor *apply_parameter(const Op *op, MapOp kind, Tensor *y, int index) {
    if (op_optional(op, index) == NULL) {
        return y;
    }
    return lc_binary(op->graph, kind, y, lc_broadcast(op->graph, parameter(op, index), y->shape));
}

static Tensor *lower_layer_norm(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    int axis = lc_op_axis(op, -1, x->shape.rank);
    if (op_wants(op, 1) || op_wants(op, 2)) {
        lichen_type stash = lc_op_type(op, "stash_type", LICHEN_F32);
        Moments moments = moments_of(graph, x, lc_axis_range(axis, x->shape.rank).set);
        Tensor *inverse = lc_binary(graph, MAP_DIVIDE, lc_scalar(graph, x->type, 1),
                                    deviation_of(op, moments.variance));
        op_set_output(op, 1, lc_cast(graph, moments.mean, stash));
        op_set_output(op, 2, lc_cast(graph, inverse, stash));
    }
    Tensor *normal = lc_normalize(graph, x, axis, epsilon_of(op));
    return apply_parameter(op, MAP_ADD, apply_parameter(op, MAP_MULTIPLY, normal, 1), 2);
}

static Tensor *lower_rms_norm(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    int axis = lc_op_axis(op, -1, x->shape.rank);
    if (op_wants(op, 1)) {
        AxisSet axes = lc_axis_range(axis, x->shape.rank).set;
        Tensor *size = deviation_of(op, lc_reduce(graph, REDUCE_MEAN, square(graph, x), axes));
        Tensor *inverse = lc_binary(graph, MAP_DIVIDE, lc_scalar(graph, x->type, 1), size);
        op_set_output(op, 1, lc_cast(graph, inverse, lc_op_type(op, "stash_type", LICHEN_F32)));
    }
    return apply_parameter(op, MAP_MULTIPLY, lc_normalize_rms(graph, x, axis, epsilon_of(op)), 1);
}

static Tensor *lower_mean_variance(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    Integers axes = lc_op_integers(op, "axes");
    if (!axes.is_given) {
        static const int64_t all_but_channels[] = {0, 2, 3};
        axes = (Integers){all_but_channels, COUNT_OF(all_but_channels), true};
    }
    int rank = x->shape.rank;
    Axes checked = axes.count > 0 ? lc_checked_axes(graph, axes, rank) : lc_axis_range(0, rank);
    Moments moments = moments_of(graph, x, checked.set);
    Tensor *deviation = lc_with_number(graph, MAP_ADD, lc_unary(graph, MAP_SQRT, moments.variance),
                                       lc_op_real(op, "epsilon", 1e-9F));
    return lc_binary(graph, MAP_DIVIDE, lc_binary(graph, MAP_SUBTRACT, x, moments.mean), deviation);
}

static Tensor *lower_lp_norm(const Op *op) {
    Graph *graph = op->graph;
    Tensor *x = op_input(op, 0);
    AxisSet axis = 1U << lc_op_axis(op, -1, x->shape.rank);
    int64_t p = lc_op_integer(op, "p", 2);
    if (p != 1 && p != 2) {
        lc_reject(graph, "the attribute \"p\" is %" PRId64 "; expected 1 or 2", p);
    }
    Tensor *powers = p == 1 ? lc_unary(graph, MAP_ABS, x) : square(graph, x);
    Tensor *sum = lc_reduce(graph, REDUCE_SUM, powers, axis);
    Tensor *norm = p == 1 ? sum : lc_unary(graph, MAP_SQRT, sum);
    Tensor *is_zero = lc_with_number(graph, MAP_EQUAL, norm, 0);
    return lc_binary(graph, MAP_DIVIDE, x,
                     lc_select(graph, is_zero, lc_scalar(graph, x->type, 1), norm));
}

static Tensor *lower_lrn(const Op *op) {
    int64_t size = lc_op_size(op, "size");
    LocalResponse response = {.size = size,
                              .bias = lc_op_real(op, "bias", 1),
                              .alpha = lc_op_real(op, "alpha", 1e-4F) / (double)size,
                              .beta = lc_op_real(op, "beta", 0.75)};
    return lc_normalize_locally(op->graph, op_input(op, 0), response);
}

#define BATCH "epsilon is_test<7 momentum spatial<9 training_mode"
#define GROUP "epsilon num_groups stash_type"
#define LAYER "axis epsilon stash_type"

static const Operator rows[] = {
    {"BatchNormalization", 1, {5, 5}, {1, 5}, BATCH, .lower = lower_batch_norm},
    {"GroupNormalization", 18, {3, 3}, {1, 1}, GROUP, .lower = lower_group_norm},
    {"InstanceNormalization", 1, {3, 3}, {1, 1}, "epsilon", .lower = lower_instance_norm},
    {"LRN", 1, {1, 1}, {1, 1}, "alpha beta bias size", .lower = lower_lrn},
    /* Standard since opset 17, but ONNX Runtime's optimiser writes it into any. */
    {"LayerNormalization", 1, {2, 3}, {1, 3}, LAYER, .lower = lower_layer_norm},
    {"LpNormalization", 1, {1, 1}, {1, 1}, "axis p", .lower = lower_lp_norm},
    {"MeanVarianceNormalization", 9, {1, 1}, {1, 1}, "axes epsilon", .lower = lower_mean_variance},
    {"RMSNormalization", 23, {2, 2}, {1, 1}, LAYER, .lower = lower_rms_norm},
    /* ONNX Runtime's own name for it, which it puts in this domain. */
    {"SimplifiedLayerNormalization", 1, {2, 2}, {1, 2}, LAYER, .lower = lower_rms_norm},
};

const OperatorFamily lc_onnx_normalization = {rows, COUNT_OF(rows), .domain = "", .types = "floats",
                                              .widens = true};
