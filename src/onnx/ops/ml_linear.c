/* Linear models and support vector machines. They compute in float32, whatever the input. */
#include "graph/matmul.h"
#include "graph/movement.h"
#include "graph/pairwise.h"
#include "onnx/ops/ml_common.h"

static Tensor *float_rows(const Op *op) {
    return lc_cast(op->graph, lc_ml_rows(op), LICHEN_F32);
}

static Tensor *matrix_of(const Op *op, const char *name, int64_t rows, int64_t columns) {
    Tensor *items = lc_ml_floats(op, name);
    int64_t count = tensor_count(items);
    if (rows < 1 || count % rows != 0 || count / rows != columns) {
        lc_reject(op->graph,
                  "\"%s\" has %" PRId64 " items; expected %" PRId64 " rows of %" PRId64
                  " for an input of shape %s",
                  name, count, rows, columns, lc_shape_text(&op_input(op, 0)->shape).text);
    }
    return lc_reshape(op->graph, items, SHAPE(rows, columns));
}

/* Later items are ignored, since converters write some of these lists too long. */
static Tensor *first_floats(const Op *op, const char *name, int64_t count) {
    Tensor *items = lc_ml_floats(op, name);
    lc_op_require_count(op, name, min_i64(tensor_count(items), count), count);
    return lc_slice(op->graph, items, 0, 0, count, 1);
}

/* Of each row with each vector. */
static Tensor *dot_products(Graph *graph, Tensor *rows, Tensor *vectors) {
    return lc_matmul(graph, rows, lc_move_axis(graph, vectors, 0, 1));
}

static Tensor *weighted_sums(const Op *op, Tensor *rows, int64_t count) {
    return dot_products(op->graph, rows, matrix_of(op, "coefficients", count, tensor_dim(rows, 1)));
}

static Items labels_of(const Op *op) {
    return lc_ml_either(op, "classlabels_ints", "classlabels_strings");
}

/* ---- Linear models -------------------------------------------------------------------------- */

static Tensor *linear_scores(const Op *op, int64_t count) {
    Tensor *scores = weighted_sums(op, float_rows(op), count);
    Tensor *intercepts = lc_ml_floats(op, "intercepts");
    if (tensor_count(intercepts) == 0) {
        return scores;
    }
    lc_op_require_count(op, "intercepts", tensor_count(intercepts), count);
    return lc_binary(op->graph, MAP_ADD, scores, intercepts);
}

static Tensor *lower_linear_regressor(const Op *op) {
    Tensor *scores = linear_scores(op, lc_op_integer(op, "targets", 1));
    return lc_ml_transform(op->graph, lc_ml_post_transform(op), scores);
}

static Tensor *lower_linear_classifier(const Op *op) {
    Graph *graph = op->graph;
    Items labels = labels_of(op);
    PostTransform transform = lc_ml_post_transform(op);
    if (labels.count == 2 && lc_op_reals(op, "intercepts").count < 2 &&
        lc_op_reals(op, "coefficients").count == tensor_dim(lc_ml_rows(op), 1)) {
        Tensor *score = linear_scores(op, 1);
        op_set_output(op, 1, lc_ml_binary_scores(graph, transform, score, SCORE_IS_PROBABILITY));
        return lc_ml_binary_label(graph, labels, score, 0);
    }
    Tensor *scores = linear_scores(op, labels.count);
    op_set_output(op, 1, lc_ml_transform(graph, transform, scores));
    return lc_ml_best_label(graph, labels, scores);
}

/* ---- Support vector machines ---------------------------------------------------------------- */

static Tensor *raise_to(Graph *graph, Tensor *base, double degree) {
    if (degree != 2 && degree != 3) {
        return lc_with_number(graph, MAP_POWER, base, degree);
    }
    Tensor *square = lc_binary(graph, MAP_MULTIPLY, base, base);
    return degree == 2 ? square : lc_binary(graph, MAP_MULTIPLY, square, base);
}

/* The kernel of each row with each support vector. */
static Tensor *similarities(const Op *op, int64_t vector_count) {
    enum { LINEAR, POLYNOMIAL, RADIAL, SIGMOID };
    enum { GAMMA, OFFSET, DEGREE, PARAMETER_COUNT };
    Graph *graph = op->graph;
    int kernel = lc_op_choice(op, "kernel_type", "LINEAR POLY RBF SIGMOID");
    Reals parameters = lc_op_reals(op, "kernel_params");
    if (parameters.count == 0) {
        static const double zeros[PARAMETER_COUNT];
        parameters = (Reals){zeros, PARAMETER_COUNT};
    }
    lc_op_require_count(op, "kernel_params", parameters.count, PARAMETER_COUNT);
    Tensor *rows = float_rows(op);
    Tensor *vectors = matrix_of(op, "support_vectors", vector_count, tensor_dim(rows, 1));
    if (kernel == RADIAL) {
        Tensor *distances = lc_squared_distances(graph, rows, vectors);
        return lc_unary(graph, MAP_EXP,
                        lc_with_number(graph, MAP_MULTIPLY, distances, -parameters.items[GAMMA]));
    }
    Tensor *products = dot_products(graph, rows, vectors);
    if (kernel == LINEAR) {
        return products;
    }
    products = lc_with_number(graph, MAP_MULTIPLY, products, parameters.items[GAMMA]);
    products = lc_with_number(graph, MAP_ADD, products, parameters.items[OFFSET]);
    return kernel == SIGMOID ? lc_unary(graph, MAP_TANH, products)
                             : raise_to(graph, products, parameters.items[DEGREE]);
}

static Tensor *plus_rho(const Op *op, Tensor *sums, int64_t count) {
    return lc_binary(op->graph, MAP_ADD, sums, first_floats(op, "rho", count));
}

static Tensor *lower_svm_regressor(const Op *op) {
    Graph *graph = op->graph;
    int64_t vector_count = lc_op_integer(op, "n_supports", 0);
    Tensor *terms = vector_count != 0 ? similarities(op, vector_count) : float_rows(op);
    Tensor *score = plus_rho(op, weighted_sums(op, terms, 1), 1);
    if (lc_op_flag(op, "one_class", false)) {
        Tensor *is_inside = lc_binary(graph, MAP_LESS, lc_scalar(graph, LICHEN_F32, 0), score);
        return lc_select(graph, is_inside, lc_scalar(graph, LICHEN_F32, 1),
                         lc_scalar(graph, LICHEN_F32, -1));
    }
    return lc_ml_transform(graph, lc_ml_post_transform(op), score);
}

static int64_t count_vectors(const Op *op, Integers per_class) {
    int64_t total = 0;
    for (int64_t i = 0; i < per_class.count; i++) {
        if (per_class.items[i] < 0 || per_class.items[i] > MAX_ELEMENTS - total) {
            lc_reject(op->graph, "\"vectors_per_class\" has %" PRId64 ", which is no valid count",
                      per_class.items[i]);
        }
        total += per_class.items[i];
    }
    return total;
}

/* A decision for each pair of classes. Each support vector has a coefficient against each class but
 * its own, so a decision is the sum of what the vectors of its two classes say of each other. */
static Tensor *pair_decisions(const Op *op, Integers per_class, int64_t vector_count) {
    Graph *graph = op->graph;
    int64_t rivals = per_class.count - 1;
    Tensor *kernels = similarities(op, vector_count);
    if (rivals == 1) {
        return plus_rho(op, weighted_sums(op, kernels, 1), 1);
    }
    Tensor *coefficients = matrix_of(op, "coefficients", rivals, vector_count);
    Tensor **parts = ALLOCATE(graph->attempt, Tensor *, (size_t)per_class.count);
    for (int64_t i = 0, first = 0; i < per_class.count; first += per_class.items[i++]) {
        Tensor *sums =
            dot_products(graph, lc_slice(graph, kernels, 1, first, per_class.items[i], 1),
                         lc_slice(graph, coefficients, 1, first, per_class.items[i], 1));
        parts[i] = lc_unsqueeze(graph, sums, 1);
    }
    Tensor *claims = lc_concat(graph, parts, (int)per_class.count, 1); /* [rows, class, rival] */
    for (int64_t i = 0; i < rivals; i++) {
        Tensor *own = lc_squeeze(graph, lc_slice(graph, claims, 1, i, 1, 1), 1);
        Tensor *against = lc_squeeze(graph, lc_slice(graph, claims, 2, i, 1, 1), 2);
        parts[i] = lc_binary(graph, MAP_ADD, lc_slice(graph, own, 1, i, rivals - i, 1),
                             lc_slice(graph, against, 1, i + 1, rivals - i, 1));
    }
    Tensor *sums = lc_concat(graph, parts, (int)rivals, 1);
    return plus_rho(op, sums, tensor_dim(sums, 1));
}

/* Platt's scaling. */
static Tensor *pair_probabilities(const Op *op, Tensor *decisions) {
    Graph *graph = op->graph;
    int64_t pairs = tensor_dim(decisions, 1);
    Tensor *logits = lc_binary(graph, MAP_MULTIPLY, decisions, first_floats(op, "prob_a", pairs));
    logits = lc_binary(graph, MAP_ADD, logits, first_floats(op, "prob_b", pairs));
    return lc_unary(graph, MAP_SIGMOID, lc_unary(graph, MAP_NEGATE, logits));
}

static Tensor *lower_svm_classifier(const Op *op) {
    Graph *graph = op->graph;
    Items labels = labels_of(op);
    PostTransform transform = lc_ml_post_transform(op);
    Integers per_class = lc_op_integers(op, "vectors_per_class");
    int64_t vector_count = count_vectors(op, per_class);
    if (vector_count == 0) {
        Tensor *scores = plus_rho(op, weighted_sums(op, float_rows(op), labels.count), 1);
        op_set_output(op, 1, lc_ml_transform(graph, transform, scores));
        return lc_ml_best_label(graph, labels, scores);
    }
    lc_op_require_count(op, "vectors_per_class", per_class.count, labels.count);
    Tensor *decisions = pair_decisions(op, per_class, vector_count);
    if (lc_op_reals(op, "prob_a").count > 0) {
        Tensor *probabilities =
            lc_couple_probabilities(graph, pair_probabilities(op, decisions), labels.count);
        op_set_output(op, 1, lc_ml_transform(graph, transform, probabilities));
    } else if (labels.count == 2) {
        ScoreKind kind = transform == POST_NONE ? SCORE_IS_MARGIN : SCORE_IS_PROBABILITY;
        op_set_output(op, 1, lc_ml_binary_scores(graph, transform, decisions, kind));
    } else {
        op_set_output(op, 1, lc_ml_transform(graph, transform, decisions));
    }
    return lc_ml_best_label(graph, labels, lc_count_wins(graph, decisions, labels.count));
}

#define LABELS "classlabels_ints classlabels_strings "
#define LINEAR_MODEL "coefficients intercepts post_transform "
#define SVM "coefficients kernel_params kernel_type post_transform rho support_vectors "

static const Operator rows[] = {
    {"LinearClassifier",
     1,
     {1, 1},
     {1, 2},
     LINEAR_MODEL LABELS "multi_class",
     .lower = lower_linear_classifier},
    {"LinearRegressor", 1, {1, 1}, {1, 1}, LINEAR_MODEL "targets", .lower = lower_linear_regressor},
    {"SVMClassifier",
     1,
     {1, 1},
     {1, 2},
     SVM LABELS "prob_a prob_b vectors_per_class",
     .lower = lower_svm_classifier},
    {"SVMRegressor", 1, {1, 1}, {1, 1}, SVM "n_supports one_class", .lower = lower_svm_regressor},
};

const OperatorFamily lc_onnx_ml_linear = {rows, COUNT_OF(rows), .domain = "ai.onnx.ml",
                                          .types = "numbers"};
